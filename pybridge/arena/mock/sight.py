"""What can be seen in a room: lines of sight, and grids."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pybridge.agent.senses import OPPONENT, Cells, Sensor, cell_offsets
from pybridge.arena.mock.physics import CONTACT_GAP, Flags, Points
from pybridge.arena.room import Room

Coordinates = NDArray[np.floating[Any]]


def misses_columns(
    room: Room, x: Coordinates, y: Coordinates, dx: Coordinates, dy: Coordinates, clear: Flags
) -> Flags:
    """Unsets `clear` for each segment from (x, y) by (dx, dy) that a column stops."""
    run, rise = np.abs(dx), np.abs(dy)
    for column in room.columns:
        u, v, half = x - column.x, y - column.y, column.size / 2
        # A segment misses a square if x, y or the segment's normal separates them.
        beside = np.maximum(np.abs(2 * u + dx) - run, np.abs(2 * v + dy) - rise) > 2 * half
        clear &= beside | (np.abs(u * dy - v * dx) > half * (run + rise))
    return clear


class GridSensor:
    def __init__(self, room: Room, sensor: Sensor) -> None:
        self._room, self._size = room, sensor.size
        self._cells_per_unit = sensor.size / sensor.width
        offsets = cell_offsets(sensor)
        self._ahead, self._left = offsets.real.astype(np.float32), offsets.imag.astype(np.float32)

    def grids(
        self, position: Points, facing: Points, alive: Flags, opponent: Points, visible: Flags
    ) -> Cells:
        """One side's grids. `opponent` is its offset as ahead + 1j * left."""
        size, matches = self._size, len(position)
        if not size:
            return np.empty((matches, 0, 0), np.uint8)
        parts = np.array([position.real, position.imag, facing.real, facing.imag], np.float32)
        x, y, cos, sin = parts[:, :, None]
        dx, dy = cos * self._ahead - sin * self._left, sin * self._ahead + cos * self._left
        wall = (self._room.size / 2 - CONTACT_GAP) * alive[:, None].astype(np.float32)
        inside = np.maximum(np.abs(x + dx), np.abs(y + dy)) < wall
        cells = misses_columns(self._room, x, y, dx, dy, inside).view(np.uint8)

        cell = np.rint(opponent * self._cells_per_unit)
        marked = (
            visible & (np.maximum(np.abs(cell.real), np.abs(cell.imag)) <= size // 2)
        ).nonzero()
        numbers = size * size // 2 - cell.real * size - cell.imag
        cells[marked, numbers[marked].astype(np.intp)] = OPPONENT
        return cells.reshape(matches, size, size)
