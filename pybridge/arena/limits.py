"""The limits under which a whole-game policy plays. Level 5 is a good human player's."""

import numpy as np
from numpy.typing import ArrayLike

from pybridge.agent.senses import Floats
from pybridge.choices import Level
from pybridge.schema import NEVER, columns, names

# Only `auto` goes down to 0, or between two levels.
_TABLE = {
    0: (900, 60, 240, 1, 0.05, 25, 0.5, 0, 0, 0.6, 0),
    1: (900, 70, 260, 1, 0.05, 18, 0.5, 200, 0, 0.5, 0.4),
    2: (400, 90, 300, 1, 0.05, 4.5, 0.5, 600, 150, 0.4, 4),
    3: (300, 100, 400, 1, 0.05, 1.5, 0.7, 800, 300, 0.3, 10),
    4: (200, 110, 500, 1, 0.05, 1.5, 0.85, 1000, 450, 0.2, 20),
    5: (200, 120, 720, 1, 0.05, 0, 1, 1250, 600, 0.15, NEVER),
}
LEVELS = {n: dict(zip(names("limits"), _TABLE[n], strict=True)) for n in _TABLE if n}
_COLUMNS = np.array(list(_TABLE.values())).T
FIRST_AUTO_LEVEL, AUTO_STEP = 1.0, 0.6
_LEAD = columns("state", "frags", "deaths", "suicides")


def first_level(level: Level) -> float:
    return FIRST_AUTO_LEVEL if level == "auto" else level


def limits_records(levels: ArrayLike) -> bytes:
    levels = np.asarray(levels, float)
    rows = np.stack([np.interp(levels, list(_TABLE), column) for column in _COLUMNS], axis=-1)
    return rows.astype("<f4").tobytes()


def followed(levels: ArrayLike, opponents_gain: ArrayLike) -> Floats:
    """A step up for each frag that the opponent gains, and one down for each that it loses."""
    moved: Floats = np.clip(np.add(levels, np.multiply(AUTO_STEP, opponents_gain)), 0, 5)
    return moved


class SeatLevels:
    """The levels in a batch of matches, as (match, seat). Those at `auto` follow their score."""

    def __init__(self, given: list[Level], matches: int) -> None:
        self._auto = np.array([level == "auto" for level in given])
        self.levels = np.tile(np.array([first_level(n) for n in given], np.float32), (matches, 1))
        self._leads, self._fixed = np.zeros_like(self.levels), "auto" not in given

    def follow(self, states: Floats) -> bool:
        """Whether a level may have changed."""
        if self._fixed:
            return False
        frags, deaths, suicides = np.moveaxis(states[..., _LEAD], -1, 0)
        leads = (frags - deaths + suicides) * self._auto
        gain, self._leads = self._leads - leads, leads
        self.levels = followed(self.levels, gain)
        return bool(gain.any())
