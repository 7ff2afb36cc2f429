"""What an agent can perceive."""

from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from pybridge.schema import MAX_GRID_SIZE, names
from pybridge.settings import Settings

Floats = NDArray[np.float32]
Cells = NDArray[np.uint8]
Indices = NDArray[np.intp]

DECISIONS_PER_SECOND = 10

FILLED, EMPTY, OPPONENT = 0, 1, 20

SENSES = names("senses")
if TYPE_CHECKING:
    Sense = str
else:
    Sense = Literal[SENSES]
MAX_SENSE = 32768
# Senses that change sign when left and right are swapped.
HANDED: tuple[Sense, ...] = ("bearing", "opponent_left", "own_left")
MEMORY_MSEC = 5000

GridWidth = Annotated[float, Meta(ge=30, le=8192)]
Sigma = Annotated[float, Meta(ge=0, le=10)]


def check_grid_size(size: int, name: str) -> None:
    if size % 2 == 0:
        raise ValueError(f"{name} must be odd, so that the agent has the middle cell; got {size}")


class Sensor(Settings, frozen=True):
    """What the arena measures for a player. Size 0 means no grid.

    With `whole_game`, the player senses all of the game, but within human limits.
    """

    size: Annotated[int, Meta(ge=0, le=MAX_GRID_SIZE)] = 15
    width: GridWidth = 600.0
    pitch: bool = False
    whole_game: bool = False

    def __post_init__(self) -> None:
        if self.size:
            check_grid_size(self.size, "size")

    def check(self) -> None:
        if self.whole_game and self.pitch:
            raise ValueError("a whole-game policy chooses its own pitch, so leave out pitch")


BLIND = Sensor(size=0)


def cell_offsets(sensor: Sensor) -> NDArray[np.complex128]:
    """Each cell's centre from the player, as ahead + 1j * left, in the grid's own order."""
    steps = (sensor.size // 2 - np.arange(sensor.size)) * sensor.width / max(sensor.size, 1)
    offsets: NDArray[np.complex128] = (steps[:, None] + 1j * steps[None, :]).ravel()
    return offsets
