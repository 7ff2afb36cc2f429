"""Errors meant for the user. Each message names the cause and the fix."""


class PybridgeError(Exception):
    """Something the user can put right."""


class ArenaError(PybridgeError):
    """A server or worker died, hung or broke the protocol. Its matches can be played again."""
