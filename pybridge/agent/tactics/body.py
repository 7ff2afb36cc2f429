"""A batch's own state, and the geometry that all parts share. Places are x + iy, with z apart."""

import numpy as np
from numpy.typing import NDArray

from pybridge.agent.policy import Records
from pybridge.agent.senses import DECISIONS_PER_SECOND, Floats

Places = NDArray[np.complex64]
Mask = NDArray[np.bool_]

TICK = 1 / DECISIONS_PER_SECOND
DELAY = 0.2  # of all that it learns of others, at the level that it trains at
FRAME = TICK / 2
RUN_SPEED = 320
# The game's physics in a frame: the share of its speed that a runner keeps, and the most it gains.
GRIP, GAIN_ON_FOOT, GAIN_IN_THE_AIR = 0.7, 160, 16


def places(records: Records, prefix: str = "") -> Places:
    found = np.empty(records.shape, np.complex64)
    found.real, found.imag = records[prefix + "x"], records[prefix + "y"]
    return found


def yaw_of(offsets: Places) -> Floats:
    yaws: Floats = np.degrees(np.arctan2(offsets.imag, offsets.real))
    return yaws


def heading(yaws: Floats) -> Places:
    found: Places = np.exp(np.radians(yaws) * 1j)
    return found


def wrapped(degrees: Floats) -> Floats:
    return (degrees + 180) % 360 - 180


def dot(one: Places, other: Places) -> Floats:
    return one.real * other.real + one.imag * other.imag


def cross(one: Places, other: Places) -> Floats:
    """How far `other` lies to the left of `one`."""
    return one.real * other.imag - one.imag * other.real


class Body:
    def __init__(self, own: Records) -> None:
        self.own, self.route, self.news = own, own["route"], own["news"]
        self.place, self.velocity = places(own), places(own, "v")
        self.z: Floats = own["z"]
        self.yaw: Floats = own["yaw"]
        self.time: Floats = own["time"]
        self.dice: Floats = own["dice"]
        self.alive: Mask = own["alive"] > 0

    def velocities(self, way: Places) -> tuple[Places, Places]:
        """In each of the next two frames, if it runs that way."""
        on_foot = self.own["on_ground"] > 0
        kept = np.where(on_foot, np.float32(GRIP), 1)
        gain = np.where(on_foot, np.float32(GAIN_ON_FOOT), GAIN_IN_THE_AIR)

        def after(velocity: Places) -> Places:
            left = velocity * kept
            pushed: Places = left + way * np.minimum(
                np.maximum(RUN_SPEED - dot(left, way), 0), gain
            )
            return pushed

        first = after(self.velocity)
        return first, after(first)

    def roll(self, number: int) -> Floats:
        """A further random number, from later digits of the dice."""
        rolled: Floats = self.dice * 61**number % 1
        return rolled
