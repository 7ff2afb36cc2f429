"""The match loop: observe, match, command, for a whole batch at a time."""

from collections.abc import Callable, Hashable, Sequence
from functools import cache
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from pybridge.agent.matcher import Matcher, layout
from pybridge.agent.rules import Agent, Policy
from pybridge.agent.senses import COMMAND_SIZE, Cells, Floats, Indices
from pybridge.arena.types import Arena, Duel, Match, Observation, Player, Stock, side_of
from pybridge.errors import PybridgeError
from pybridge.results import (
    ALIVE,
    DEALT,
    NO_RULE,
    SCORE,
    SENSED,
    TAKEN,
    Credit,
    Detail,
    Result,
    Score,
    Trace,
)

# Maps one side's grids and senses to its commands, and the rules that gave them.
Decider = Callable[[Cells, Floats], tuple[Floats, Indices]]

_thread_pools = cache(ThreadpoolController)


def batch_key(match: Match) -> Hashable:
    """Matches with equal keys can be played in one batch."""
    return tuple(
        layout(player) if isinstance(player, Agent) else _identity(player)
        for player in (match.first, match.second)
    )


def _identity(player: Policy | Stock) -> Hashable:
    return player if isinstance(player, Stock) else id(player)


def checked_commands(commands: Any, shape: tuple[int, ...]) -> Floats:
    """Commands from users' code, which a server would otherwise misread in silence."""
    array = np.asarray(commands, np.float32)
    if array.shape != shape or not np.isfinite(array).all():
        raise PybridgeError(
            f"Commands must be finite (forward, right, turn, attack) values of shape {shape}; "
            f"got shape {array.shape}."
        )
    return array.clip([-1, -1, -180, 0], [1, 1, 180, 1]).astype(np.float32)


def _decider(players: Sequence[Player]) -> Decider | None:
    first = players[0]
    if isinstance(first, Stock):
        return None
    if not isinstance(first, Agent):
        shape, no_rules = (len(players), COMMAND_SIZE), np.full(len(players), NO_RULE)
        return lambda grids, senses: (checked_commands(first(grids, senses), shape), no_rules)
    matcher = Matcher(cast(Sequence[Agent], players))

    def decide(grids: Cells, senses: Floats) -> tuple[Floats, Indices]:
        rules = matcher.nearest(grids, senses)
        return matcher.commands(rules), rules

    return decide


def play_batch(
    arena: Arena, duel: Duel, matches: Sequence[Match], detail: Detail = Detail.SCORE
) -> list[Result]:
    """Play matches that share a batch_key."""
    sides = side_of(matches[0].first), side_of(matches[0].second)
    commands = np.zeros((len(matches), 2, COMMAND_SIZE), np.float32)
    fired = np.full((duel.decisions, len(matches), 2), NO_RULE, np.int16)
    seen: list[Observation] = []
    # The products are small: more threads would only spin on cores that the engines need.
    with _thread_pools().limit(limits=1):
        deciders = [_decider([m.first for m in matches]), _decider([m.second for m in matches])]
        steered = [(side, decide) for side, decide in enumerate(deciders) if decide]
        observation = arena.reset(duel, sides, [match.seed for match in matches])
        for decision in range(duel.decisions):
            if detail:
                seen.append(observation)
            for side, decide in steered:
                commands[:, side], fired[decision, :, side] = decide(
                    observation.grids[side], observation.states[:, side, SENSED]
                )
            observation = arena.step(commands)
    return _results(matches, [*seen, observation], fired[:, :, 0].T, detail)


def _results(
    matches: Sequence[Match], seen: list[Observation], fired: NDArray[np.int16], detail: Detail
) -> list[Result]:
    scores = seen[-1].states[:, :, SCORE].astype(int).tolist()
    credits: Sequence[Credit | None] = [None] * len(matches)
    traces: Sequence[Trace | None] = [None] * len(matches)
    if detail:
        states = np.stack([observation.states for observation in seen], axis=1)
        rules = np.where(states[:, :-1, 0, ALIVE] > 0, fired, NO_RULE)
        dealt, taken = (np.diff(states[:, :, 0, i]).astype(np.int16) for i in (DEALT, TAKEN))
        credits = list(map(Credit, rules, dealt, taken))
    if detail == Detail.EVERYTHING:
        grids = np.stack([observation.grids[0] for observation in seen], axis=1)
        traces = list(map(Trace, states, grids))
    return [
        Result(dealt, taken, frags, deaths, match.seed, Score(*rival), credit, trace)
        for match, ((dealt, taken, frags, deaths), rival), credit, trace in zip(
            matches, scores, credits, traces, strict=True
        )
    ]
