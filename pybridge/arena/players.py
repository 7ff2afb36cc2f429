"""A player, from whatever a program may name one with."""

from os import PathLike

from pybridge.agent.file import load_agent, unambiguous
from pybridge.agent.policy import as_policy
from pybridge.arena.match import Player, Stock
from pybridge.settings import given_as


def as_player(thing: object) -> Player:
    """A stock bot or its fields, "stock", a shipped agent's name, a path, or a policy."""
    if isinstance(thing, Stock | dict):
        return given_as(thing, Stock)
    if isinstance(thing, str) and thing == "stock":
        unambiguous(thing)
        return Stock()
    return load_agent(thing) if isinstance(thing, str | PathLike) else as_policy(thing)
