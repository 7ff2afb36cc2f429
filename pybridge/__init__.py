"""Evolve Quake III bots on the real game, then play against them. See docs/api.md."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pybridge.api import *  # noqa: F403
else:
    # The API loads on first use, so that the command line starts without numpy.
    def __getattr__(name: str) -> object:
        api = import_module("pybridge.api")
        if name not in (*api.__all__, "__all__"):
            raise AttributeError(f"module 'pybridge' has no attribute {name!r}")
        return getattr(api, name)

    def __dir__() -> list[str]:
        return import_module("pybridge.api").__all__
