"""Matches that start and end apart, on arenas that can only play a batch of one kind in step."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from pybridge.agent.policy import Seen
from pybridge.agent.senses import Floats, Sensor
from pybridge.arena.factory import ArenaSpec
from pybridge.arena.loop import sides_of
from pybridge.arena.match import Match
from pybridge.arena.protocol import Arena
from pybridge.arena.steering import world_dtype
from pybridge.schema import COMMAND_SIZE, MAX_ITEMS, STATE_SIZE

# Enough to keep a server warm for each training map.
MAX_IDLE_ARENAS = 16


def _first_own(match: Match) -> int:
    return next(number for number, seat in enumerate(match.seats) if seat.scored)


def own_side_first(match: Match) -> Match:
    """With its seats in the order of `Matches.states`."""
    first = _first_own(match)
    return replace(match, seats=match.seats[first:] + match.seats[:first])


class _Batch:
    """Matches that began together. One that is given up plays on unseen, until the others end."""

    def __init__(self, arena: Arena, matches: Mapping[int, Match]) -> None:
        played = list(matches.values())
        self.arena, self.place = arena, _place(played[0])
        self.slots, self.rows = np.array(list(matches)), np.arange(len(played))
        self.order = np.roll(np.arange(len(played[0].seats)), -_first_own(played[0]))
        self._sides = list(sides_of([match.seats for match in played]))
        self._commands = np.zeros((len(played), len(played[0].seats), COMMAND_SIZE), np.float32)
        self.seen = arena.reset(played[0].terms, played[0].seats, [match.seed for match in played])

    def step(self, commands: Floats) -> None:
        self._commands[self.rows[:, None], self.order[: commands.shape[1]]] = commands[self.slots]
        for side in self._sides:
            side.steer(self.seen, self._commands)
        self.seen = self.arena.step(self._commands)

    def give_up(self, slots: Sequence[int]) -> None:
        kept = ~np.isin(self.slots, slots)
        self.slots, self.rows = self.slots[kept], self.rows[kept]


def _place(match: Match) -> Hashable:
    """Matches that agree in this are played by the same server."""
    return match.terms, *(seat.stock for seat in match.seats)


class Matches:
    """A fixed number of slots, with a match in each. The caller steers `own` seats of each,
    which come first in `states`."""

    def __init__(self, spec: ArenaSpec, slots: int, seats: int, own: int, sensor: Sensor) -> None:
        self._spec, self._sensor = spec, sensor
        self._batches: list[_Batch] = []
        self._idle: list[tuple[Hashable, Arena]] = []
        self.states = np.zeros((slots, seats, STATE_SIZE), np.float32)
        self._grids = np.zeros((slots, own, sensor.size, sensor.size), np.uint8)
        # A world ends with its items, so one from any map fits at the start of this.
        self._world_type = world_dtype(seats, MAX_ITEMS)
        floats = self._world_type.itemsize // 4 * sensor.whole_game
        self._worlds, self._items = np.zeros((slots, own, floats), np.float32), 0
        self._seen = self._view()

    def start(self, matches: Mapping[int, Match]) -> None:
        self.end(list(matches))
        kinds: dict[Hashable, dict[int, Match]] = {}
        for slot, match in matches.items():
            kinds.setdefault(match.kind(), {})[slot] = match
        for alike in kinds.values():
            arena = self._arena_for(_place(next(iter(alike.values()))))
            try:
                self._batches.append(_Batch(arena, alike))
            except BaseException:
                arena.close()
                raise
            self._worlds[list(alike)] = 0
            self._note(self._batches[-1])
        while len(self._idle) > MAX_IDLE_ARENAS:
            self._idle.pop(0)[1].close()

    def step(self, commands: Floats) -> None:
        """Plays 100 ms of each match that has not ended. Commands are (slots, own, size)."""
        for batch in self._batches:
            batch.step(commands)
            self._note(batch)

    def end(self, slots: Sequence[int]) -> None:
        """Their last observations stay."""
        for batch in self._batches:
            batch.give_up(slots)
        self._idle += [(each.place, each.arena) for each in self._batches if not len(each.slots)]
        self._batches = [each for each in self._batches if len(each.slots)]

    def seen(self) -> Seen:
        """Of the caller's seats, slot by slot. The next step changes it."""
        return self._seen

    def _view(self) -> Seen:
        slots, own, size, _ = self._grids.shape
        anew, grids = np.zeros(slots * own, bool), self._grids.reshape(slots * own, size, size)
        if not self._sensor.whole_game:
            return Seen(anew, grids, self.states[:, :own].reshape(-1, STATE_SIZE))
        world = self._worlds.view(self._world_type).ravel()
        parts = {name: world[name] for name in ("own", "players", "missiles")}
        return Seen(anew, grids, **parts, items=world["items"][:, : self._items])

    def close(self) -> None:
        self.end(range(len(self.states)))
        while self._idle:
            self._idle.pop()[1].close()

    def _arena_for(self, place: Hashable) -> Arena:
        for index, (idle_place, _) in enumerate(self._idle):
            if idle_place == place:
                return self._idle.pop(index)[1]
        return self._spec.open()

    def _note(self, batch: _Batch) -> None:
        seen, whole = batch.seen, len(batch.slots) == len(self.states)
        slots, rows = (slice(None), slice(None)) if whole else (batch.slots, batch.rows)
        self.states[slots] = seen.states[rows].take(batch.order, axis=1)
        for own, seat in enumerate(batch.order[: self._grids.shape[1]].tolist()):
            self._grids[slots, own] = seen.grids[seat][rows]
            self._worlds[slots, own, : seen.worlds[seat].shape[1]] = seen.worlds[seat][rows]
        if seen.items > self._items or not self._sensor.whole_game:
            self._items = max(self._items, seen.items)
            self._seen = self._view()
