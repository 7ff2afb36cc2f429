"""The match loop: observe, decide, command, for a whole batch at a time."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cache
from itertools import groupby
from typing import Any, cast

import numpy as np
from msgspec import structs
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from pybridge.agent.policy import NO_RULE, Policy, Records
from pybridge.agent.senses import Cells, Floats
from pybridge.arena.match import Match, Seat
from pybridge.arena.protocol import Arena, Observation
from pybridge.arena.scoring import result_of
from pybridge.arena.steering import Steering, world_dtype
from pybridge.results import Credit, Detail, Result, Trace
from pybridge.schema import ALIVE, COMMAND_SIZE, DEALT, TAKEN

_thread_pools = cache(ThreadpoolController)


def single_threaded() -> AbstractContextManager[object]:
    """Our matrix products are small: more threads would only spin on cores that engines need."""
    limit: AbstractContextManager[object] = _thread_pools().limit(limits=1)
    return limit


class Side:
    """Neighbouring seats of one team and one kind of policy, in every match of a batch. One call
    decides for them all; its rows are the first such seat of each match, then the second."""

    def __init__(self, line_ups: Sequence[Sequence[Seat]], seats: slice) -> None:
        self.seats = seats
        columns = list(zip(*line_ups, strict=True))[seats]
        self.steering = Steering([cast(Policy, seat.player) for each in columns for seat in each])

    def steer(self, seen: Observation, commands: Floats) -> None:
        seats = self.seats
        if seats.stop - seats.start == 1:
            seat = seats.start
            sensed = seen.states[:, seat], seen.grids[seat], seen.worlds[seat]
            commands[:, seat] = self.steering.commands(*sensed, seen.players, seen.items)
            return
        states = np.concatenate(seen.states.swapaxes(0, 1)[seats])
        grids, worlds = np.concatenate(seen.grids[seats]), np.concatenate(seen.worlds[seats])
        given = self.steering.commands(states, grids, worlds, seen.players, seen.items)
        commands[:, seats] = given.reshape(-1, len(commands), COMMAND_SIZE).swapaxes(0, 1)


def sides_of(line_ups: Sequence[Sequence[Seat]]) -> Iterator[Side]:
    """The sides that policies steer."""
    first = line_ups[0]
    for _, run in groupby(range(len(first)), lambda n: (first[n].kind(), first[n].scored)):
        seats = list(run)
        if isinstance(first[seats[0]].player, Policy):
            yield Side(line_ups, slice(seats[0], seats[-1] + 1))


def play_batch(
    arena: Arena, matches: Sequence[Match], detail: Detail = Detail.SCORE
) -> list[Result]:
    """Play matches of one kind."""
    terms, seats = matches[0].terms, matches[0].seats
    commands = np.zeros((len(matches), len(seats), COMMAND_SIZE), np.float32)
    with single_threaded():
        sides = list(sides_of([match.seats for match in matches]))
        policies = {side.seats.start: side.steering.policy for side in sides}
        notes = _Notes(len(matches), detail, matches[0].followed, sides)
        seen = arena.reset(terms, seats, [match.seed for match in matches])
        for _ in range(terms.decisions):
            for side in sides:
                side.steer(seen, commands)
            notes.add(seen, commands)
            seen = arena.step(commands)
    notes.add(seen, commands)
    learnt = policies.get(0, Policy()).learnt()
    return [
        structs.replace(result_of(match, states), credit=credit, trace=trace, learnt=learnt)
        for match, states, (credit, trace) in zip(matches, seen.states, notes.parts(), strict=True)
    ]


class _Notes:
    """Keeps as much of each observation as the detail asks for."""

    def __init__(self, matches: int, detail: Detail, seat: int, sides: Sequence[Side]) -> None:
        self._matches, self._detail, self._seat = matches, detail, seat
        side = next((each for each in sides if each.seats.start <= seat < each.seats.stop), None)
        self._policy = side.steering.policy if side else None
        self._first_row = (seat - side.seats.start) * matches if side else 0
        self._unexplained = np.full((matches, 1), NO_RULE, np.int16)
        self._reasons: list[NDArray[np.int16]] = []
        self._damage: list[Floats] = []
        self._traced: list[tuple[NDArray[Any], ...]] = []
        self._worlds: list[Floats] = []
        self._rows = 0, 0

    def add(self, seen: Observation, commands: Floats) -> None:
        seat, policy = self._seat, self._policy
        if self._detail >= Detail.RULES:
            explained = None if policy is None else policy.reasons
            reasons = self._unexplained if explained is None else explained[self._first_row :]
            self._reasons.append(reasons[: self._matches].astype(np.int16))
            self._damage.append(seen.states[:, seat].take((ALIVE, DEALT, TAKEN), axis=1))
        if self._detail == Detail.EVERYTHING:
            self._traced.append((seen.states, seen.grids[seat], commands[:, seat].copy()))
            self._worlds.append(seen.worlds[seat])
            self._rows = max(self._rows, (seen.players, seen.items))

    def parts(self) -> Iterator[tuple[Credit | None, Trace | None]]:
        credits: Sequence[Credit | None] = [None] * self._matches
        traces: Sequence[Trace | None] = [None] * self._matches
        if self._reasons:
            alive, *damage = np.stack(self._damage, axis=1).transpose(2, 0, 1)
            reasons = np.stack(self._reasons[:-1], axis=1)
            reasons[alive[:, :-1] == 0] = NO_RULE
            credits = list(map(Credit, reasons, *np.diff(damage).astype(np.int16)))
        if self._traced:
            parts = (np.stack(part, axis=1) for part in zip(*self._traced, strict=True))
            traces = list(map(self._trace, *parts, self._world_records()))
        return zip(credits, traces, strict=True)

    def _world_records(self) -> Iterable[Records | None]:
        if not self._worlds[0].size:
            return [None] * self._matches
        records = np.zeros((self._matches, len(self._worlds), 1), world_dtype(*self._rows))
        floats = records.view(np.float32)
        for time, worlds in enumerate(self._worlds):  # a live server's next map has other items
            floats[:, time, : worlds.shape[1]] = worlds
        return list(records[..., 0])

    def _trace(
        self, states: Floats, grids: Cells, commands: Floats, worlds: Records | None
    ) -> Trace:
        given = None if self._policy is None else commands[:-1]
        return Trace(states, grids, worlds, given, self._seat)
