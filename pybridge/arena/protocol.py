"""What every arena does, and what it reports."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from pybridge.agent.senses import Cells, Floats
from pybridge.arena.match import Seat
from pybridge.arena.terms import Terms

MAX_BATCH = 256


class Observation(NamedTuple):
    states: Floats  # (matches, seats, STATE_SIZE)
    grids: Sequence[Cells]  # per seat: (matches, size, size)
    worlds: Sequence[Floats]  # per seat: (matches, floats), with no floats unless it is whole-game
    players: int = 0  # the rows of each kind in a world
    items: int = 0


class Arena(Protocol):
    """Plays a batch of matches in step. On the engine and the mock, a match depends only on its
    terms, seed and commands. A live server plays one at a time, on its own terms and clock."""

    def reset(
        self, terms: Terms, seats: Sequence[Seat], seeds: Sequence[int], poses: Floats | None = None
    ) -> Observation:
        """Start one match per seed. Poses (matches, seats, [x, y, yaw]) replace the spawns."""

    def step(self, commands: Floats) -> Observation:
        """Play 100 ms, given commands (matches, seats, COMMAND_SIZE). A stock bot's are ignored."""

    def close(self) -> None: ...
