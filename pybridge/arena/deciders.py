"""Turns each kind of player into something that steers a batch of seats."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from pybridge.agent.matcher import Matcher
from pybridge.agent.rules import Agent, Policy
from pybridge.agent.senses import COMMAND_SIZE, TURN, Cells, Floats, Indices
from pybridge.arena.types import Player, Stock
from pybridge.errors import PybridgeError
from pybridge.results import NO_RULE, SENSED, Decider, Learner

LEAST_COMMAND = np.array([-1, -1, -180, 0], np.float32)
GREATEST_COMMAND = np.array([1, 1, 180, 1], np.float32)


def checked_commands(commands: Any, shape: tuple[int, ...]) -> Floats:
    """Commands from users' code, brought into range and with keys rounded to pressed or not."""
    try:
        array = np.asarray(commands, np.float32)
        if array.shape != shape or not np.isfinite(array).all():
            raise ValueError(f"got shape {array.shape}")
    except (TypeError, ValueError) as error:
        raise PybridgeError(
            f"Commands must be finite (forward, right, turn, attack) values of shape {shape}; "
            f"{error}."
        ) from None
    checked: Floats = array.clip(LEAST_COMMAND, GREATEST_COMMAND)
    np.rint(checked, out=checked, where=np.arange(COMMAND_SIZE) != TURN)
    return checked


class _RuleDecider:
    def __init__(self, agents: Sequence[Agent]) -> None:
        self._matcher = Matcher(agents)

    def decide(self, grids: Cells, states: Floats) -> tuple[Floats, Indices]:
        rules = self._matcher.nearest(grids, states[:, SENSED])
        return self._matcher.commands(rules), rules

    def learnt(self) -> None:
        return None


class _PolicyDecider:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy

    def decide(self, grids: Cells, states: Floats) -> tuple[Floats, Indices]:
        commands = self._policy(grids, states[:, SENSED])
        return checked_commands(commands, (len(states), COMMAND_SIZE)), np.full(
            len(states), NO_RULE
        )

    def learnt(self) -> None:
        return None


def decider_for(players: Sequence[Player]) -> Decider | None:
    """The players are agents of one layout, or all the same. A stock bot steers itself."""
    first = players[0]
    if isinstance(first, Stock):
        return None
    if isinstance(first, Agent):
        return _RuleDecider(cast(Sequence[Agent], players))
    if isinstance(first, Learner):
        return first.take_seats(len(players))
    return _PolicyDecider(first)
