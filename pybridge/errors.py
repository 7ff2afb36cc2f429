"""Errors meant for the user. Each message names the cause and the fix."""

import shlex
import sys


class PybridgeError(Exception):
    """Something the user can put right."""


class ArenaError(PybridgeError):
    """A server or worker died, hung or broke the protocol. Its matches can be played again."""


def pip_install(packages: str) -> str:
    """Names the packages and this Python, so that it fits a clone, a wheel and any environment."""
    return f"Run `{shlex.quote(sys.executable)} -m pip install {packages}`."
