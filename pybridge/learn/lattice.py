"""Rule lists whose situations are laid out in advance, so that only the commands need learning."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray

from pybridge.agent.senses import EMPTY, OPPONENT, Sense, Sensor, cell_offsets
from pybridge.agent.situations import Situations


def _both_sides(*angles: float) -> list[float]:
    return sorted({sign * angle + 0.0 for angle in angles for sign in (-1, 1)})


_FINE = _both_sides(
    0, 1.5, 3, 4.5, 6, 8, 10, 12, 14, 17, 20, 24, 28, 33, 39, 46, 54, 64, 76, 90, 110, 135, 165
)  # fmt: skip
_COARSE = _both_sides(0, 10, 22, 40, 70, 140)
_DISTANCES = [45, 85, 140, 230, 380, 600]
_SIDEWAYS = [-220, 0, 220]

# Each block holds a rule for every combination of its values. A sense it leaves out is 0.
_BLOCKS: Sequence[Mapping[Sense, Sequence[float]]] = [
    # Ready to fire: the aim has to be exact, and allow for the agent's own drift.
    {
        "visible": [1],
        "reload": [0],
        "bearing": _FINE,
        "distance": _DISTANCES,
        "own_left": _SIDEWAYS,
    },
    # Reloading: footwork counts.
    {
        "visible": [1],
        "reload": [150, 300, 500, 800],
        "bearing": _COARSE,
        "distance": _DISTANCES,
        "own_left": _SIDEWAYS,
        "opponent_left": _SIDEWAYS,
    },
    # Out of sight.
    {
        "visible": [0],
        "reload": [0, 500],
        "bearing": _COARSE,
        "distance": [60, 200, 450],
        "unseen": [200, 1000, 3000],
        "own_forward": [0, 250],
    },
]
# Sight outweighs reload, and reload all the rest, so that blocks do not compete.
_SCALES: Mapping[Sense, float] = {
    "visible": 0.002,
    "reload": 5,
    "bearing": 20,
    "distance": 300,
    "own_forward": 300,
    "own_left": 300,
    "opponent_left": 300,
    "unseen": 2000,
}


def extended_lattice() -> Situations:
    rules = [
        [dict(zip(block, values, strict=True)).get(name, 0) for name in _SCALES]
        for block in _BLOCKS
        for values in product(*block.values())
    ]
    return Situations(
        sensor=Sensor(size=0, pitch=True),
        sigma=0.0,
        grids=np.empty((len(rules), 0, 0), np.uint8),
        scales=_SCALES,
        senses=np.array(rules, np.float64),
    )


def paper_lattice(sensor: Sensor) -> Situations:
    """A rule for each cell that the opponent can be in, and a few for walls when it is in none.

    Nothing is smoothed: every cell has its own rule, and a blur would only let walls shift the aim.
    """
    offsets = cell_offsets(sensor)
    with_opponent = np.where(np.eye(len(offsets), dtype=bool), OPPONENT, EMPTY)
    normals = np.exp(2j * np.pi * np.arange(8) / 8)
    depths: NDArray[np.float64] = (offsets * normals[:, None].conj()).real.round(3)
    walls = [depths < share * sensor.width for share in (0.06, 0.18, 0.33)]
    grids = np.vstack([with_opponent, np.full(len(offsets), EMPTY), *walls]).astype(np.uint8)
    return Situations(sensor=sensor, sigma=0.0, grids=grids.reshape(-1, sensor.size, sensor.size))
