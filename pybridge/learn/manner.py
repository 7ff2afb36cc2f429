"""How a recorded player fights in the whole game: its weapons, its range and its footwork."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pybridge.agent.senses import SENSES
from pybridge.agent.tactics import WEAPONS
from pybridge.agent.tactics.body import RUN_SPEED
from pybridge.recording import Recording

Numbers = NDArray[np.float64]

BANDS = np.array([150, 425, 825])  # the middle of near, middle and far
TAKE_OFF, LEVEL = 10, 3  # units of rise in a decision
SIDESTEP = 0.1  # of full speed
_SPEED_EDGES = np.array([-0.6, -0.2, 0.2, 0.6])


def band_of(distances: ArrayLike) -> NDArray[np.intp]:
    return np.digitize(np.asarray(distances), (BANDS[1:] + BANDS[:-1]) / 2)


class Manner:
    """Each array has a value for each moment at which an opponent was in sight."""

    def __init__(self, recording: Recording) -> None:
        senses = dict(zip(SENSES, recording.senses.T.astype(float), strict=True))
        weapon, loaded, rise = recording.conduct.T
        velocity = senses["own_forward"] + 1j * senses["own_left"]
        velocity *= np.exp(-1j * np.radians(senses["bearing"])) / RUN_SPEED
        side = np.sign(velocity.imag) * (np.abs(velocity.imag) > SIDESTEP)
        fighting = (senses["visible"] > 0) & (weapon > 0) & (weapon < len(WEAPONS))

        self.distance = senses["distance"][fighting]
        self.band = band_of(self.distance)
        self.held = weapon[fighting, None] == np.arange(len(WEAPONS))
        self.loaded = (loaded[fighting, None].astype(int) >> np.arange(len(WEAPONS)) & 1) > 0
        self.approach, self.circle = velocity.real[fighting], np.abs(velocity.imag[fighting])
        self.reverse = (side * np.roll(side, 2) < 0)[fighting]
        self.jump = ((rise > TAKE_OFF) & (np.roll(rise, 1) < LEVEL))[fighting]

    def __len__(self) -> int:
        return len(self.distance)

    def shares(self) -> dict[str, Numbers]:
        classes = {
            "weapons": (self.held.argmax(1), len(WEAPONS)),
            "range": (self.band, len(BANDS)),
            "approach": (np.digitize(self.approach, _SPEED_EDGES), len(_SPEED_EDGES) + 1),
            "circling": (np.digitize(2 * self.circle - 1, _SPEED_EDGES), len(_SPEED_EDGES) + 1),
        }
        return {
            aspect: np.bincount(values, minlength=count) / max(len(self), 1)
            for aspect, (values, count) in classes.items()
        }
