"""The shotgun: eleven pellets of ten points, once a second."""

import numpy as np

from pybridge.arena.mock.physics import Flags, Points, Reals
from pybridge.arena.room import PLAYER_HALF_WIDTH

RELOAD_MSEC = 1000
PELLETS, PELLET_DAMAGE, SPREAD = 11, 10, 700 / 8192
KNOCKBACK = 5  # speed per point of damage
HALF_HEIGHT, EYE_ABOVE_MIDDLE = 28, 22

# Like the game, a fixed set of 256 patterns: (pattern, across or up, pellet).
_PATTERNS = np.random.default_rng(0).uniform(-SPREAD, SPREAD, (256, 2, PELLETS))


def pellets_on_target(target: Points, facing: Points, pitched: Flags, dice: Reals) -> Reals:
    """Per shot, for a target at ahead + 1j * left."""
    spread = _PATTERNS[(dice * len(_PATTERNS)).astype(np.intp)] * target.real[:, None, None]
    outline = PLAYER_HALF_WIDTH * (np.abs(facing.real) + np.abs(facing.imag)) * (target.real > 0)
    across = np.abs(spread[:, 0] - target.imag[:, None]) < outline[:, None]
    up = np.abs(spread[:, 1] + EYE_ABOVE_MIDDLE * ~pitched[:, None]) < HALF_HEIGHT
    hits: Reals = (across & up).sum(1)
    return hits
