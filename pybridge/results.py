"""What comes out of a match."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum

import msgspec
import numpy as np
from numpy.typing import NDArray

from pybridge.agent.policy import Records
from pybridge.agent.senses import Cells, Floats
from pybridge.files import Arrays
from pybridge.schema import columns


class Detail(IntEnum):
    """How much of a match its Result keeps."""

    SCORE = 0
    RULES = 1
    EVERYTHING = 2


class Score(msgspec.Struct, frozen=True):
    """Totals, under the names that the schema's state gives them."""

    dealt: int = 0
    taken: int = 0
    frags: int = 0
    deaths: int = 0
    suicides: int = 0
    score: int = 0
    captures: int = 0

    @property
    def net(self) -> int:
        return self.dealt - self.taken


TOTALS = columns("state", *Score.__struct_fields__)


class SeatResult(Score, frozen=True, kw_only=True):
    name: str = ""
    agent: bool = False  # whether the seat is on the side that is being scored
    team: str = "free"
    still: float = 0
    longest_still: float = 0


def total(scores: Iterable[Score]) -> Score:
    rows = [msgspec.structs.astuple(score)[: len(TOTALS)] for score in scores]
    return Score(*map(sum, zip(*rows, strict=True)))


@dataclass(frozen=True, eq=False)
class Credit:
    """Per decision of the followed seat: why it was taken, and the damage until the next."""

    reasons: NDArray[np.int16]  # (decisions, reasons); NO_RULE while dead
    dealt: NDArray[np.int16]
    taken: NDArray[np.int16]

    @property
    def rules(self) -> NDArray[np.int16]:
        return self.reasons[:, 0]


@dataclass(frozen=True, eq=False)
class Trace:
    """Every observation of a match; there is one more of them than there are decisions."""

    states: Floats  # (observations, seats, STATE_SIZE)
    # Of the followed seat alone:
    grids: Cells  # (observations, size, size)
    worlds: Records | None = None  # (observations,): its whole-game senses, if it has them
    commands: Floats | None = None  # (decisions, COMMAND_SIZE), if a policy gave them
    seat: int = 0


class Outcome(Score, frozen=True, kw_only=True):
    """The totals of the side that is being scored, and every seat's own."""

    seed: int = 0
    map: str = ""
    won: bool | None = None  # None for a draw
    seats: tuple[SeatResult, ...] = ()

    @property
    def rival(self) -> Score:
        """The totals of all the other seats."""
        return total(seat for seat in self.seats if not seat.agent)


class Result(Outcome, frozen=True, kw_only=True):
    """An outcome, with the detail that was asked for."""

    credit: Credit | None = None
    trace: Trace | None = None
    learnt: Arrays | None = None  # what a policy that learns ended with

    def outcome(self) -> Outcome:
        return Outcome(**{name: getattr(self, name) for name in Outcome.__struct_fields__})
