"""Writes a room as a BSP file (IBSP 46): collision, entities, and lit, textured surfaces."""

import cmath
import math
import struct
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pybridge.arena.room import HEIGHT, STANDING_Z, Room

Vector = NDArray[np.float64]

FLOOR, WALL, COLUMN = range(3)
TEXTURES = (
    b"textures/gothic_floor/largerblock3b3",
    b"textures/gothic_block/blocks18c",
    b"textures/gothic_block/blocks15",
)
TEXTURE_UNITS = 192
WALL_THICKNESS = 64
SPAWN_LIFT = 9  # the game starts a player this far above the spawn point
LIGHTMAP_PAGE, LIGHTMAP_TILE = 128, 16
TILES_PER_ROW = LIGHTMAP_PAGE // LIGHTMAP_TILE
LIGHT_GRID_STEP = np.array([64, 64, 128])


class Box(NamedTuple):
    low: Vector
    high: Vector
    texture: int


class Quad(NamedTuple):
    corner: Vector
    across: Vector
    up: Vector  # across × up points out of the front
    texture: int

    @property
    def normal(self) -> Vector:
        normal = np.cross(self.across, self.up)
        return np.asarray(normal / np.linalg.norm(normal), np.float64)


def pack_lumps(magic: bytes, lumps: Sequence[bytes]) -> bytes:
    """A file that starts with `magic`, then lists each lump's offset and length."""
    offset, directory, body = len(magic) + 8 * len(lumps), b"", b""
    for lump in lumps:
        directory += struct.pack("<2i", offset + len(body), len(lump))
        body += lump + bytes(-len(lump) % 4)
    return magic + directory + body


def _box(x: float, y: float, half: float, texture: int) -> Box:
    return Box(np.array([x - half, y - half, 0]), np.array([x + half, y + half, HEIGHT]), texture)


def _shell(inside: Box) -> Iterator[Box]:
    for axis in range(3):
        low, high = inside.low - WALL_THICKNESS, inside.high + WALL_THICKNESS
        on_axis = np.arange(3) == axis
        yield Box(low, np.where(on_axis, inside.low, high), WALL)
        yield Box(np.where(on_axis, inside.high, low), high, WALL)


def _faces(box: Box, *, inward: bool) -> Iterator[Quad]:
    edges = np.diag(box.high - box.low)
    for axis, (across, up) in enumerate([(1, 2), (0, 2), (0, 1)][: 3 if inward else 2]):
        for outward, corner in ((-1, box.low), (1, box.low + edges[axis])):
            is_floor = axis == 2 and outward < 0
            quad = Quad(corner, edges[across], edges[up], FLOOR if is_floor else box.texture)
            if (quad.normal[axis] == outward) == inward:
                quad = quad._replace(corner=corner + quad.across, across=-quad.across)
            yield quad


def _entities(room: Room) -> bytes:
    entities = [{"classname": "worldspawn", "message": "pybridge room"}]
    for point in room.spawn_points():
        place, facing = f"{point.real:g} {point.imag:g}", math.degrees(cmath.phase(-point))
        entities += [
            {
                "classname": "info_player_deathmatch",
                "origin": f"{place} {STANDING_Z - SPAWN_LIFT}",
                "angle": f"{round(facing)}",
            },
            # With no goal and no enemy in sight, a stock bot stands still for ever.
            {"classname": "item_botroam", "origin": f"{place} 32", "weight": "100"},
        ]
    blocks = ("".join(f'"{key}" "{value}"\n' for key, value in e.items()) for e in entities)
    return "".join(f"{{\n{block}}}\n" for block in blocks).encode() + b"\0"


def _lightmap_tile(quad: Quad, room: Room) -> NDArray[np.uint8]:
    """Warm lamps under the ceiling, one above each spawn point."""
    steps = np.linspace(0, 1, LIGHTMAP_TILE)
    points = quad.corner + steps[None, :, None] * quad.across + steps[:, None, None] * quad.up
    lamps = np.array([(point.real, point.imag, HEIGHT * 0.7) for point in room.spawn_points()])
    rays = lamps - points[:, :, None]
    distances = np.linalg.norm(rays, axis=-1)
    facing = np.maximum(rays @ quad.normal / distances, 0)
    light = 50 + 55 * (facing / (1 + (distances / (room.size / 4)) ** 2)).sum(-1)
    return np.asarray(np.minimum(light[..., None] * [1.0, 0.95, 0.85], 255), np.uint8)


def _surfaces(quads: list[Quad], room: Room) -> tuple[bytes, bytes, bytes]:
    """The vertex, surface and lightmap lumps."""
    pages = np.zeros((2, LIGHTMAP_PAGE, LIGHTMAP_PAGE, 3), np.uint8)
    vertices = surfaces = b""
    for index, quad in enumerate(quads):
        page, tile = divmod(index, TILES_PER_ROW**2)
        top, left = (LIGHTMAP_TILE * place for place in divmod(tile, TILES_PER_ROW))
        pages[page, top : top + LIGHTMAP_TILE, left : left + LIGHTMAP_TILE] = _lightmap_tile(
            quad, room
        )
        repeats = np.linalg.norm([quad.across, quad.up], axis=1) / TEXTURE_UNITS
        for u, v in ((0, 0), (0, 1), (1, 1), (1, 0)):  # clockwise from the front
            position = quad.corner + u * quad.across + v * quad.up
            texel = (np.array([u, v]) * (LIGHTMAP_TILE - 1) + [left, top] + 0.5) / LIGHTMAP_PAGE
            floats = (*position, *(repeats * [u, -v]), *texel, *quad.normal)
            vertices += struct.pack("<10f4B", *floats, 255, 255, 255, 255)
        no_fog, planar = -1, 1
        head = (quad.texture, no_fog, planar, 4 * index, 4, 0, 6, page, left, top)
        surfaces += struct.pack("<12i36x3f8x", *head, LIGHTMAP_TILE, LIGHTMAP_TILE, *quad.normal)
    return vertices, surfaces, pages.tobytes()


def _light_grid(low: Vector, high: Vector) -> bytes:
    """Even light for the player models: ambient, directed, and a direction from above."""
    counts = np.floor(high / LIGHT_GRID_STEP) - np.ceil(low / LIGHT_GRID_STEP) + 1
    return bytes([90, 86, 78, 110, 105, 95, 20, 0]) * int(counts.prod())


def build_bsp(room: Room) -> bytes:
    inside = _box(0, 0, room.size / 2, WALL)
    columns = [_box(column.x, column.y, column.size / 2, COLUMN) for column in room.columns]
    solids = [*_shell(inside), *columns]
    quads = [*_faces(inside, inward=True), *(q for c in columns for q in _faces(c, inward=False))]
    low, high = inside.low - WALL_THICKNESS, inside.high + WALL_THICKNESS
    bounds = [int(value) for value in (*low, *high)]

    # Plane 0 lies under the whole map. It splits one leaf with everything from an opaque one.
    planes = [(0.0, 0.0, 1.0, low[2]), (0.0, 0.0, -1.0, -low[2])]
    brushes = sides = b""
    for index, solid in enumerate(solids):
        brushes += struct.pack("<3i", 6 * index, 6, solid.texture)
        for axis, normal in enumerate(np.eye(3)):  # the engine wants −x +x −y +y −z +z
            for distance, faces_down in ((solid.low[axis], 1), (solid.high[axis], 0)):
                sides += struct.pack("<2i", len(planes) + faces_down, solid.texture)
                planes += [(*normal, distance), (*(0 - normal), -distance)]
    opaque_leaf = struct.pack("<12i", -1, -1, *[0] * 10)
    room_leaf = struct.pack("<12i", 0, 0, *bounds, 0, len(quads), 0, len(solids))
    vertices, surfaces, lightmaps = _surfaces(quads, room)
    solid_contents = 1
    return pack_lumps(
        b"IBSP" + struct.pack("<i", 46),
        [
            _entities(room),
            b"".join(struct.pack("<64s2i", name, 0, solid_contents) for name in TEXTURES),
            np.array(planes, "<f4").tobytes(),
            struct.pack("<9i", 0, -2, -1, *bounds),  # the one node
            opaque_leaf + room_leaf,
            np.arange(len(quads), dtype="<i4").tobytes(),  # the leaf's surfaces
            np.arange(len(solids), dtype="<i4").tobytes(),  # the leaf's brushes
            struct.pack("<6f4i", *low, *high, 0, len(quads), 0, len(solids)),  # the world model
            brushes,
            sides,
            vertices,
            struct.pack("<6i", 0, 1, 2, 0, 2, 3),  # every quad's two triangles
            b"",  # fog
            surfaces,
            lightmaps,
            _light_grid(low, high),
            b"",  # visibility
        ],
    )
