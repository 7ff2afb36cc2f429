"""The match loop: observe, match, command, for a whole batch at a time."""

from collections.abc import Hashable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from pybridge.agent.matcher import layout
from pybridge.agent.rules import Agent
from pybridge.agent.senses import COMMAND_SIZE
from pybridge.arena.deciders import decider_for
from pybridge.arena.types import Arena, Duel, Match, Observation, Player, Stock, side_of
from pybridge.results import (
    ALIVE,
    DEALT,
    NO_RULE,
    SCORE,
    TAKEN,
    Credit,
    Detail,
    Result,
    Score,
    Trace,
)

_thread_pools = cache(ThreadpoolController)


def single_threaded() -> AbstractContextManager[object]:
    """Our matrix products are small: more threads would only spin on cores that engines need."""
    limit: AbstractContextManager[object] = _thread_pools().limit(limits=1)
    return limit


def batch_key(match: Match) -> Hashable:
    """Matches with equal keys can be played in one batch."""
    return tuple(_kind(player) for player in (match.first, match.second))


def _kind(player: Player) -> Hashable:
    if isinstance(player, Agent):
        return layout(player)
    return player if isinstance(player, Stock) else id(player)


def play_batch(
    arena: Arena, duel: Duel, matches: Sequence[Match], detail: Detail = Detail.SCORE
) -> list[Result]:
    """Play matches that share a batch_key."""
    sides = side_of(matches[0].first), side_of(matches[0].second)
    commands = np.zeros((len(matches), 2, COMMAND_SIZE), np.float32)
    fired = np.full((duel.decisions, len(matches), 2), NO_RULE, np.int16)
    seen: list[Observation] = []
    with single_threaded():
        deciders = decider_for([m.first for m in matches]), decider_for([m.second for m in matches])
        steered = [(side, decider.decide) for side, decider in enumerate(deciders) if decider]
        observation = arena.reset(duel, sides, [match.seed for match in matches])
        for decision in range(duel.decisions):
            if detail:
                seen.append(observation)
            for side, decide in steered:
                commands[:, side], fired[decision, :, side] = decide(
                    observation.grids[side], observation.states[:, side]
                )
            observation = arena.step(commands)
    results = _results(matches, [*seen, observation], fired[:, :, 0].T, detail)
    learnt = deciders[0] and deciders[0].learnt()
    return [replace(result, learnt=learnt) for result in results] if learnt else results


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
