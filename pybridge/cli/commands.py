"""The commands. Each is loaded when it is asked for, and imports what it needs when it runs."""

import logging
from collections import UserDict
from importlib import import_module
from typing import Any

import click

from pybridge.errors import PybridgeError

# Each command's module in this package.
MODULES = {
    **{name: name for name in ("bench", "doctor", "evaluate", "experiment", "rate", "record")},
    **dict.fromkeys(["analyze", "prune", "report"], "analysis"),
    **dict.fromkeys(["play", "watch"], "play"),
    **dict.fromkeys(["serve", "mod"], "live"),
    "train": "train",
}


class _LazyCommands(UserDict[str, Any]):
    def __getitem__(self, name: str) -> Any:
        return vars(import_module(f"pybridge.cli.{self.data[name]}"))[name]


@click.group(
    commands=_LazyCommands(MODULES),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="q3-pybridge")
def cli() -> None:
    """Train Quake III bots on the real game, then play against them.

    Start with `pybridge train --out run`, then `pybridge play run`.
    """


def run() -> int | str | None:
    """Returns what to exit with."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("pybridge").setLevel(logging.INFO)
    try:
        status: int | None = cli(prog_name="pybridge", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except click.Abort:
        return 130
    except PybridgeError as error:
        return f"Error: {error}"
    except Exception as error:
        from pybridge.cli.user_code import fault_of

        if fault := fault_of(error):
            return f"Error: {fault}"
        if isinstance(error, OSError):
            return f"Error: {error}. Check the path, its permissions and the free space."
        raise
    return status
