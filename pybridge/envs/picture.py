"""A match from above."""

import numpy as np
from numpy.typing import NDArray

from pybridge.agent.senses import Floats
from pybridge.arena.factory import ArenaSpec
from pybridge.arena.floor_plan import GROUND, FloorPlan, floor_plans
from pybridge.arena.match import Match
from pybridge.arena.room import PLAYER_HALF_WIDTH
from pybridge.arena.terms import Terms
from pybridge.schema import ALIVE, YAW, X, Y

PIXELS = 256
SURFACES = np.array([(139, 147, 163), (243, 245, 248), (150, 200, 225), (240, 170, 90)])
OWN_SIDE, OTHERS = (31, 111, 208), (214, 47, 47)
LOWEST_SHADE = 0.75

Picture = NDArray[np.uint8]
Points = NDArray[np.complex128]


class Pictures:
    def __init__(self, spec: ArenaSpec) -> None:
        self._spec = spec
        self._floors: dict[Terms, tuple[Picture, Points]] = {}

    def draw(self, match: Match, states: Floats) -> Picture:
        if match.terms not in self._floors:
            (plan,) = floor_plans(self._spec, match.terms).values()
            self._floors[match.terms] = _floor(plan)
        floor, points = self._floors[match.terms]
        picture, pixel = floor.copy(), abs(points[0, 1] - points[0, 0])
        radius = max(PLAYER_HALF_WIDTH, 3 * pixel)
        for seat, state in zip(match.seats, states, strict=True):
            if state[ALIVE]:
                offsets = points - complex(state[X], state[Y])
                local = offsets * np.exp(-1j * np.radians(state[YAW]))
                gun = (np.abs(local.real - 1.5 * radius) < 1.5 * radius) & (abs(local.imag) < pixel)
                picture[gun | (np.abs(local) < radius)] = OWN_SIDE if seat.scored else OTHERS
        return picture


def _floor(plan: FloorPlan) -> tuple[Picture, Points]:
    """The top floors in the middle of a square, darker where lower, and each pixel's place."""
    side = max(plan.heights.shape[1:])
    margins = [((side - cells) // 2, (side - cells + 1) // 2) for cells in plan.heights.shape[1:]]
    cells = ((np.arange(PIXELS) + 0.5) * side / PIXELS).astype(int)
    heights, surfaces = (np.pad(each[0], margins)[np.ix_(cells, cells)] for each in plan[:2])
    ground = surfaces == GROUND
    colours = SURFACES[surfaces].astype(float)
    if ground.any() and np.ptp(heights[ground]):
        span = heights[ground].min(), heights[ground].max()
        colours[ground] *= np.interp(heights[ground], span, (LOWEST_SHADE, 1))[:, None]
    left, top, width = plan.frame
    y, x = (width * (cells + 0.5 - before) for before, _ in margins)
    return colours.astype(np.uint8), (left + x)[None, :] + 1j * (top - y)[:, None]
