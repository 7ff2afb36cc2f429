"""Match seeds. Each purpose has a range of its own, so no score comes from a seed seen before."""

from enum import IntEnum

import numpy as np

from pybridge.errors import PybridgeError

RANGE = 1 << 28
MAX_MATCHES = 1_000_000


class Purpose(IntEnum):
    EVALUATION = 0
    TRAINING = 1
    PLAY_OFF = 2
    FINAL_SCORE = 3
    OBSERVATION = 4  # recordings, and the counts behind analysis and pruning


def match_seeds(purpose: Purpose, count: int, *key: int) -> list[int]:
    """The same key gives the same seeds, and a greater count only adds to them."""
    if not 1 <= count <= MAX_MATCHES or min(key) < 0:
        raise PybridgeError(f"Ask for 1 to {MAX_MATCHES:,} matches, with a seed of 0 or more.")
    draws = np.random.default_rng([purpose, *key]).integers(0, RANGE, count)
    return [purpose * RANGE + draw for draw in draws.tolist()]
