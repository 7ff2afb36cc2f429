"""The floor plan of the one-room map, which the engine and the mock both build from."""

import cmath
from itertools import combinations
from typing import Annotated

from msgspec import Meta

from pybridge.settings import Settings

HEIGHT = 256
PLAYER_HALF_WIDTH = 15
STANDING_Z = 24.125
NARROWEST_PASSAGE = 64
SPAWN_COUNT = 8


class Column(Settings, frozen=True):
    x: int = 0
    y: int = 0
    size: Annotated[int, Meta(ge=16)] = 192

    def gap_to(self, x: float, y: float) -> float:
        return max(abs(x - self.x), abs(y - self.y)) - self.size / 2


class Room(Settings, frozen=True):
    """A square room about the origin, with square columns from floor to ceiling."""

    size: Annotated[int, Meta(ge=384, le=4096)] = 1024
    columns: Annotated[tuple[Column, ...], Meta(max_length=16)] = (Column(),)

    def __post_init__(self) -> None:
        gaps = [(self.size - c.size) / 2 - max(abs(c.x), abs(c.y)) for c in self.columns]
        gaps += [a.gap_to(b.x, b.y) - b.size / 2 for a, b in combinations(self.columns, 2)]
        if min(gaps, default=NARROWEST_PASSAGE) < NARROWEST_PASSAGE:
            raise ValueError(
                f"columns must stay {NARROWEST_PASSAGE} units from the walls and from each other"
            )
        self.spawn_points()

    def spawn_points(self) -> list[complex]:
        """A ring of places clear of the columns, as x + 1j * y. Players spawn facing the middle."""
        return [self._clear_point(cmath.tau * i / SPAWN_COUNT) for i in range(SPAWN_COUNT)]

    def _clear_point(self, angle: float) -> complex:
        ring, margin = self.size * 3 // 8, NARROWEST_PASSAGE // 2
        for radius in sorted(range(self.size // 4, self.size), key=lambda r: abs(r - ring)):
            exact = cmath.rect(radius, angle)
            x, y = round(exact.real), round(exact.imag)
            inside = max(abs(x), abs(y)) <= self.size / 2 - margin
            if inside and all(column.gap_to(x, y) >= margin for column in self.columns):
                return complex(x, y)
        raise ValueError("the columns leave no place for a spawn point; make them smaller")
