"""The limits under which a whole-game policy plays. Level 5 is a good human player's."""

import numpy as np

from pybridge.schema import dtype, names

LEVELS = {
    level: dict(zip(names("limits"), values, strict=True))
    for level, values in {
        1: (600, 80, 200, 7.0, 0.20, 400, 0, 0.5),
        2: (500, 90, 280, 4.5, 0.15, 600, 150, 0.4),
        3: (400, 100, 360, 3.0, 0.11, 800, 300, 0.3),
        4: (300, 110, 500, 1.8, 0.08, 1000, 450, 0.2),
        5: (200, 120, 720, 1.0, 0.05, 1250, 600, 0.15),
    }.items()
}


def limits_record(level: int) -> bytes:
    return np.array(tuple(LEVELS[level].values()), dtype("limits")).tobytes()
