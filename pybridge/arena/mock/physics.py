"""Quake's ground movement on a flat floor. Points are complex numbers, in arrays (side, match)."""

import numpy as np
from numpy.typing import NDArray

from pybridge.arena.room import PLAYER_HALF_WIDTH, Room

Points = NDArray[np.complex128]
Reals = NDArray[np.float64]
Flags = NDArray[np.bool_]

FRAME_SECONDS = 0.05
RUN_SPEED, STOP_SPEED, FRICTION, ACCELERATION = 320, 100, 6, 10
CONTACT_GAP = 0.125  # the engine stops this far short of a surface
FAR_AWAY = 1e6


def _axes(points: Points) -> Reals:
    """A view with x and y along a last axis."""
    return points.view(np.float64).reshape(*points.shape, 2)


class Physics:
    def __init__(self, room: Room, matches: int) -> None:
        self._wall = room.size / 2 - PLAYER_HALF_WIDTH - CONTACT_GAP
        # The boxes that a player's centre cannot enter: the other player's, then the columns'.
        self._centres = np.zeros((1 + len(room.columns), matches), np.complex128)
        self._centres[1:] = np.reshape([complex(c.x, c.y) for c in room.columns], (-1, 1))
        halves = np.array([PLAYER_HALF_WIDTH, *(column.size / 2 for column in room.columns)])
        self._reach = (halves + PLAYER_HALF_WIDTH + CONTACT_GAP).reshape(-1, 1, 1)

    def run_frame(self, position: Points, velocity: Points, wish: Points, alive: Flags) -> None:
        """Updates position and velocity in place. `wish` is a direction of length 1, or 0."""
        speed = np.abs(velocity)
        slowed = speed - np.maximum(speed, STOP_SPEED) * (FRICTION * FRAME_SECONDS)
        velocity *= np.maximum(slowed, 0) / np.maximum(speed, 1)
        missing = RUN_SPEED - (velocity * wish.conj()).real
        velocity += wish * np.minimum(
            np.maximum(missing, 0), ACCELERATION * FRAME_SECONDS * RUN_SPEED
        )

        # As in the game, the second player meets the first where that one has just moved to.
        for side in range(2):
            self._centres[0] = np.where(alive[1 - side], position[1 - side], FAR_AWAY)
            self._move(position[side], _axes(velocity[side]))
        np.rint(velocity, out=velocity)  # the game keeps whole velocities

    def _move(self, position: Points, motion: Reals) -> None:
        """A step that enters a box ends at the face it hits, and goes on along that face."""
        step = motion * FRAME_SECONDS
        pace = step + 1e-9
        middle, half = _axes(self._centres - position) / pace, self._reach / np.abs(pace)
        enter, leave = middle - half, middle + half
        entry = np.maximum(enter[..., 0], enter[..., 1])
        departure = np.minimum(leave[..., 0], leave[..., 1])
        # Rounding can leave a player a hair inside the box it leans on; hence not `entry > 0`.
        hit = (entry < np.minimum(departure, 1)) & (entry > -0.01)
        boxes, matches = hit.nonzero()
        if boxes.size:
            stopped = matches, enter[boxes, matches].argmax(1)
            step[stopped] *= entry[hit]
            motion[stopped] = 0
        place = _axes(position)
        place += step
        beyond = np.abs(place) > self._wall
        motion[beyond] = 0
        np.copysign(self._wall, place, out=place, where=beyond)
