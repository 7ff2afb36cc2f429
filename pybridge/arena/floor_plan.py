"""A map as seen from above, read from the surfaces of its .bsp."""

import re
import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pybridge.arena.engine.maps import load_map
from pybridge.arena.factory import ArenaSpec
from pybridge.arena.room import Room
from pybridge.arena.terms import ROOM_MAP, Terms
from pybridge.errors import PybridgeError

NOTHING, GROUND, WATER, HARMFUL = range(4)
MAX_CELLS = 512  # along the longer side
STOREYS = 3
HEADROOM = 40  # a floor with less above it is hidden
# Floor this far beside or above every item and spawn point is scenery, and would hide the play.
SCENERY = (640, 640, 64)
STEEPEST = 0.7  # the least upward part of a normal that the game lets a player stand on

_ENTITIES, _SHADERS, _VERTICES, _INDICES, _FACES = 0, 1, 10, 11, 13
_SOLID, _LAVA_OR_SLIME, _WATER, _SKY, _PATCH = 1, 24, 32, 4, 2
_PLACE = re.compile(rb'"origin"\s+"\s*(\S+)\s+(\S+)\s+([^\s"]+)')
_IN_PLAY = re.compile(rb'"classname"\s+"(?:item_|weapon_|ammo_|team_|info_player_[ds])', re.I)
# Where a quadratic curve is after each quarter, as weights of its three control points.
_CURVE = np.array([[(1 - t) ** 2, 2 * t * (1 - t), t**2] for t in np.linspace(0, 1, 5)])

Array = NDArray[Any]


class FloorPlan(NamedTuple):
    """Rows run from north to south. Storey 0 is the highest floor of each cell."""

    heights: NDArray[np.int16]  # (storeys, rows, columns)
    surfaces: NDArray[np.uint8]  # the same shape: NOTHING, GROUND, WATER or HARMFUL
    frame: NDArray[np.float64]  # the x and y of the top left corner, and the width of a cell


def floor_plans(spec: ArenaSpec, terms: Terms) -> dict[str, FloorPlan]:
    """By the names of the terms' maps. A live server is on a map of its own, so it gets none."""
    return {
        name: room_plan(terms.room)
        if name == ROOM_MAP
        else read_floor_plan(load_map(spec.engine, name, terms.room).bsp)
        for name in (() if spec.name == "live" else terms.maps)
    }


def room_plan(room: Room) -> FloorPlan:
    """The room's own .bsp has floor under the columns too."""
    middles = (np.arange(MAX_CELLS) + 0.5) * room.size / MAX_CELLS - room.size / 2
    surfaces = np.full((1, MAX_CELLS, MAX_CELLS), GROUND, np.uint8)
    for column in room.columns:
        rows, columns = (abs(middles - at) < column.size / 2 for at in (-column.y, column.x))
        surfaces[0][np.ix_(rows, columns)] = NOTHING
    frame = np.array([-room.size / 2, room.size / 2, room.size / MAX_CELLS])
    return FloorPlan(np.zeros(surfaces.shape, np.int16), surfaces, frame)


def read_floor_plan(bsp: bytes) -> FloorPlan:
    try:
        return _plan_of(*_floors(bsp), _places(bsp))
    except (struct.error, ValueError, IndexError) as error:
        raise PybridgeError(f"The map's surfaces are damaged ({error}). Replace it.") from None


def _lump(bsp: bytes, number: int) -> bytes:
    start, length = struct.unpack_from("<2i", bsp, 8 + 8 * number)
    return bsp[start : start + length]


def _floors(bsp: bytes) -> tuple[Array, Array]:
    """The triangles that face up, as (n, 3 corners, xyz), and the surface of each."""
    flags, contents = np.frombuffer(_lump(bsp, _SHADERS), "<i4").reshape(-1, 18)[:, 16:].T
    kinds = np.select(
        [flags & _SKY > 0, *(contents & bits > 0 for bits in (_LAVA_OR_SLIME, _WATER, _SOLID))],
        [NOTHING, HARMFUL, WATER, GROUND],
    )
    vertices = np.frombuffer(_lump(bsp, _VERTICES), "<f4").reshape(-1, 11)[:, [0, 1, 2, 9]]
    indices = np.frombuffer(_lump(bsp, _INDICES), "<i4")
    parts, surfaces = [np.empty((0, 3, 4))], []
    for face in np.frombuffer(_lump(bsp, _FACES), "<i4").reshape(-1, 26).tolist():
        shader, _, shape, first, count, start, length = face[:7]
        own = vertices[first : first + count]
        if not (kinds[shader] and count and own[:, 3].max() > 0):
            continue
        curved = shape == _PATCH
        for part in _patch(own, *face[24:]) if curved else [own[indices[start : start + length]]]:
            parts.append(part.reshape(-1, 3, 4))
            surfaces += [kinds[shader]] * len(parts[-1])
    corners = np.concatenate(parts)
    triangles = corners[..., :3]
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    level = np.abs(normals[:, 2]) > STEEPEST * np.linalg.norm(normals, axis=1)
    kept = level & (corners[..., 3].sum(1) > 0)
    return triangles[kept], np.array(surfaces, np.uint8)[kept]


def _patch(controls: Array, columns: int, rows: int) -> Iterator[Array]:
    grid = controls.reshape(rows, columns, -1)
    for row in range(0, rows - 2, 2):
        for column in range(0, columns - 2, 2):
            part = grid[row : row + 3, column : column + 3]
            points = _CURVE @ np.tensordot(_CURVE, part, 1)
            a, b, c, d = points[:-1, :-1], points[:-1, 1:], points[1:, 1:], points[1:, :-1]
            yield np.stack([a, b, c, a, c, d], axis=2)


def _places(bsp: bytes) -> Array:
    entities = filter(_IN_PLAY.search, _lump(bsp, _ENTITIES).split(b"}"))
    return np.array([xyz for each in entities for xyz in _PLACE.findall(each)] or [[0] * 3], float)


def _plan_of(triangles: Array, kinds: Array, places: Array) -> FloorPlan:
    least, most = places.min(0) - SCENERY, places.max(0) + SCENERY
    near = (triangles.min(1) < most).all(1) & (triangles.max(1) > least)[:, :2].all(1)
    triangles, kinds = triangles[near], kinds[near]
    flat = np.concatenate([triangles.reshape(-1, 3), places]).clip(least, most)[:, :2]
    low, high = flat.min(0) - 32, flat.max(0) + 32
    cell = max(4, np.ceil((high - low).max() / MAX_CELLS))
    columns, rows = np.ceil((high - low) / cell).astype(int)
    corners = (triangles - [low[0], high[1], 0]) / [cell, -cell, 1] - [0.5, 0.5, 0]
    row, column, height, triangle = _covered(corners, rows, columns)
    place = row * columns + column
    order = np.lexsort((-height, place))
    place, height, kind = place[order], height[order], kinds[triangle[order]]
    shows = (np.diff(place, prepend=-1) > 0) | (np.diff(height, prepend=0) < -HEADROOM)
    place, height, kind = place[shows], height[shows], kind[shows]
    storey = np.minimum(np.arange(len(place)) - np.searchsorted(place, place), STOREYS - 1)
    shape = STOREYS, rows, columns
    plan = FloorPlan(
        np.zeros(shape, np.int16), np.zeros(shape, np.uint8), np.array([low[0], high[1], cell])
    )
    cells = storey, *np.divmod(place, columns)
    plan.heights[cells], plan.surfaces[cells] = np.rint(height), kind
    return plan


def _ranges(starts: Array, stops: Array, limit: int) -> tuple[Array, Array]:
    """Every whole number from each start up to its stop, and the range that it is in."""
    first = np.ceil(starts).clip(0, limit).astype(int)
    counts = np.ceil(stops).clip(0, limit).astype(int) - first
    owners = np.repeat(np.arange(len(counts)), counts)
    return np.arange(len(owners)) + (first - counts.cumsum() + counts)[owners], owners


def _covered(corners: Array, height: int, width: int) -> tuple[Array, Array, Array, Array]:
    """The row, column and height of each cell's middle in each triangle, and that triangle."""
    corners = np.take_along_axis(corners, corners[..., 1].argsort(1)[..., None], 1)
    rows, triangles = _ranges(corners[:, 0, 1], corners[:, 2, 1], height)
    top, middle, bottom = corners[triangles].swapaxes(0, 1)

    def crossing(start: Array, end: Array) -> Array:
        share = (rows - start[:, 1]) / (end[:, 1] - start[:, 1])
        return np.asarray(start + (end - start) * share[:, None])

    upper = (rows < middle[:, 1])[:, None]
    one = crossing(top, bottom)
    other = crossing(np.where(upper, top, middle), np.where(upper, middle, bottom))
    left, right = np.sort([one[:, 0], other[:, 0]], axis=0)
    columns, lines = _ranges(left, right, width)
    one, other = one[lines], other[lines]
    along = (columns - one[:, 0]) / (other[:, 0] - one[:, 0])
    return rows[lines], columns, one[:, 2] + (other[:, 2] - one[:, 2]) * along, triangles[lines]
