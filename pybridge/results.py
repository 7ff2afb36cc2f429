"""What comes out of a match: states as it goes, for those who decide on them, and its result."""

from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass
from enum import IntEnum
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from pybridge.agent.senses import COMMAND_SIZE, SENSES, Cells, Floats, Indices, Sensor
from pybridge.files import Arrays

# The columns of a player's state, in wire order.
ALIVE, X, Y, Z, YAW, DEALT, TAKEN, FRAGS, DEATHS = range(9)
SCORE = slice(DEALT, DEATHS + 1)
DID = slice(9, 9 + COMMAND_SIZE)
SENSED = slice(DID.stop, DID.stop + len(SENSES))
STATE_SIZE = SENSED.stop

NO_RULE = -1


class Detail(IntEnum):
    """How much of a match its Result keeps."""

    SCORE = 0
    RULES = 1
    EVERYTHING = 2


@dataclass(frozen=True)
class Score:
    dealt: int
    taken: int
    frags: int
    deaths: int

    @property
    def net(self) -> int:
        return self.dealt - self.taken


@dataclass(frozen=True, eq=False)
class Credit:
    """Per decision of the first player: the rule that fired, and the damage until the next."""

    rules: NDArray[np.int16]  # NO_RULE while dead
    dealt: NDArray[np.int16]
    taken: NDArray[np.int16]


@dataclass(frozen=True, eq=False)
class Trace:
    """Every observation of a match; there is one more of them than there are decisions."""

    states: Floats  # (observations, 2 players, STATE_SIZE)
    grids: Cells  # (observations, size, size), of the first player


@dataclass(frozen=True)
class Result(Score):
    """The first player's score, with the second's as `rival`."""

    seed: int
    rival: Score
    credit: Credit | None = None
    trace: Trace | None = None
    learnt: Arrays | None = None  # the state that a Learner ended with

    def swapped(self) -> "Result":
        """The scores as the second player sees them."""
        own = Score(self.dealt, self.taken, self.frags, self.deaths)
        return Result(**asdict(self.rival), seed=self.seed, rival=own)


class Decider(Protocol):
    """Steers one player in each of several matches."""

    def decide(self, grids: Cells, states: Floats) -> tuple[Floats, Indices]:
        """The commands, and the rules that gave them."""

    def learnt(self) -> Arrays | None: ...


class Learner(ABC):
    """A player that changes as it plays. All its seats learn together, and it stays unchanged
    itself, so that a match that fails can be played again."""

    sensor: Sensor

    @abstractmethod
    def take_seats(self, count: int) -> Decider: ...
