"""A duel from above."""

import numpy as np
from numpy.typing import NDArray

from pybridge.agent.senses import Floats
from pybridge.arena.room import PLAYER_HALF_WIDTH
from pybridge.arena.types import ROOM_MAP, Duel
from pybridge.results import ALIVE, YAW, X, Y

PIXELS = 256
FLOOR, SOLID, PLAYERS = (243, 245, 248), (139, 147, 163), ((31, 111, 208), (214, 47, 47))


def top_down(duel: Duel, states: Floats) -> NDArray[np.uint8]:
    """On a map other than the room, only the players, about the first."""
    in_room, size = duel.map.lower() == ROOM_MAP, duel.room.size
    centre = 0 if in_room else complex(states[0, X], states[0, Y])
    steps = np.linspace(-size / 2, size / 2, PIXELS)
    points = centre + steps[None, :] - 1j * steps[:, None]
    picture = np.full((PIXELS, PIXELS, 3), FLOOR, np.uint8)
    for column in duel.room.columns if in_room else ():
        reach = np.maximum(np.abs(points.real - column.x), np.abs(points.imag - column.y))
        picture[reach <= column.size / 2] = SOLID
    for state, colour in zip(states, PLAYERS, strict=True):
        if state[ALIVE]:
            local = (points - complex(state[X], state[Y])) * np.exp(-1j * np.radians(state[YAW]))
            gun = (np.abs(local.real - 25) < 25) & (np.abs(local.imag) < size / PIXELS)
            picture[gun | (np.abs(local) < PLAYER_HALF_WIDTH)] = colour
    return picture
