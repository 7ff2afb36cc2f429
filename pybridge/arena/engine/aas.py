"""Writes a room's navigation file (AAS 4), which the stock bots need in order to move.

The space that a player's origin can occupy is cut into boxes along the columns' edges. As in the
game's own optimised files, there are no faces or edges: only ladders need them.
"""

import struct
from itertools import product

import numpy as np
from Cryptodome.Hash import MD4

from pybridge.arena.engine.bsp import pack_lumps
from pybridge.arena.room import HEIGHT, PLAYER_HALF_WIDTH, Room

Cell = tuple[int, int]

FLOOR_Z, CEILING_Z = 24, HEIGHT - 32
SOLID = 0
HEADER_BYTES = 12 + 14 * 8
STANDING, CROUCHING, GROUNDED, WALK = 2, 4, 1, 2


class _Areas:
    """The boxes between the cuts, with the free ones numbered from 1."""

    def __init__(self, room: Room) -> None:
        wall = room.size / 2 - PLAYER_HALF_WIDTH
        reach = [(column, column.size / 2 + PLAYER_HALF_WIDTH) for column in room.columns]
        self.cuts: list[list[float]] = [
            sorted({-wall, wall, *(c.x + side * r for c, r in reach for side in (-1, 1))}),
            sorted({-wall, wall, *(c.y + side * r for c, r in reach for side in (-1, 1))}),
            [FLOOR_Z, CEILING_Z],
        ]
        cells = product(range(len(self.cuts[0]) - 1), range(len(self.cuts[1]) - 1))
        free = [
            (i, j)
            for i, j in cells
            if all(
                c.gap_to(*self.box((i, j)).mean(0)[:2]) > PLAYER_HALF_WIDTH for c in room.columns
            )
        ]
        self.numbers = {cell: number for number, cell in enumerate(free, start=1)}

    def box(self, cell: Cell) -> np.ndarray:
        """The low and the high corner."""
        return np.array([cuts[i : i + 2] for cuts, i in zip(self.cuts, (*cell, 0), strict=True)]).T


class _Tree:
    """A binary tree of axial planes whose leaves are the areas, or solid."""

    def __init__(self, areas: _Areas) -> None:
        self._areas = areas
        self.planes = b""
        self.nodes = [(0, 0, 0)]
        self._split([(-1, len(cuts)) for cuts in areas.cuts])

    def _split(self, spans: list[tuple[int, int]]) -> int:
        """Each span is a range of slabs; slab i lies between cuts i and i + 1."""
        cuts = self._areas.cuts
        if any(high <= 0 or low >= len(c) - 1 for (low, high), c in zip(spans, cuts, strict=True)):
            return SOLID
        axis = next((axis for axis in (2, 0, 1) if spans[axis][1] - spans[axis][0] > 1), None)
        if axis is None:
            return -self._areas.numbers.get((spans[0][0], spans[1][0]), SOLID)
        low, high = spans[axis]
        middle = (low + high) // 2
        number, plane = len(self.nodes), 2 * (len(self.nodes) - 1)
        normal, distance = np.eye(3)[axis], cuts[axis][middle]
        self.planes += struct.pack("<4fi4fi", *normal, distance, axis, *-normal, -distance, axis)
        self.nodes.append((0, 0, 0))
        front, back = (
            self._split([*spans[:axis], half, *spans[axis + 1 :]])
            for half in ((middle, high), (low, middle))
        )
        self.nodes[number] = (plane, front, back)
        return number


def _walks(areas: _Areas, cell: Cell) -> list[bytes]:
    """The ways out of an area: through the middle of each side that it shares with another."""
    low, high = areas.box(cell)
    walks = []
    for step in ((1, 0), (-1, 0), (0, 1), (0, -1)):
        if neighbour := areas.numbers.get((cell[0] + step[0], cell[1] + step[1])):
            direction = np.array([*step, 0])
            door = (low + high) / 2 + direction * (high - low) / 2
            door[2] = FLOOR_Z + 0.125
            start, end = door - 0.1 * direction, door + 5 * direction
            walks.append(struct.pack("<i8x6fiH2x", neighbour, *start, *end, WALK, 1))
    return walks


def made_for(aas: bytes) -> bytes | None:
    """The checksum of the BSP that a navigation file belongs to, or None if the file is damaged."""
    if aas[:8] not in (b"EAAS\4\0\0\0", b"EAAS\5\0\0\0") or len(aas) < HEADER_BYTES:
        return None
    mask = 119 if aas[4] == 5 else 0  # version 5 masks its header
    header = bytes(byte ^ (index * mask) % 256 for index, byte in enumerate(aas[8:HEADER_BYTES]))
    ends = (start + length for start, length in struct.iter_unpack("<2I", header[4:]) if length)
    return header[:4] if max(ends, default=0) <= len(aas) else None


def bsp_checksum(bsp: bytes) -> bytes:
    words = np.frombuffer(MD4.new(bsp).digest(), "<u4")
    return bytes(np.bitwise_xor.reduce(words).tobytes())


def build_aas(room: Room, bsp: bytes) -> bytes:
    areas = _Areas(room)
    tree = _Tree(areas)
    # Entry 0 of most tables is a dummy.
    boxes, settings, walks = bytes(48), bytes(28), [bytes(44)]
    for cell, number in areas.numbers.items():
        low, high = areas.box(cell)
        exits = _walks(areas, cell)
        boxes += struct.pack("<i8x9f", number, *low, *high, *(low + high) / 2)
        presence, cluster = STANDING | CROUCHING, 1
        settings += struct.pack(
            "<7i", 0, GROUNDED, presence, cluster, number - 1, len(exits), len(walks)
        )
        walks += exits
    count, half = len(areas.numbers), PLAYER_HALF_WIDTH
    player_boxes = b"".join(
        struct.pack("<2i6f", presence, 0, -half, -half, -24, half, half, top)
        for presence, top in ((STANDING, 32), (CROUCHING, 16))
    )
    return pack_lumps(
        b"EAAS" + struct.pack("<i", 4) + bsp_checksum(bsp),
        [
            player_boxes,
            bytes(12),  # vertices
            tree.planes,
            bytes(8),  # edges
            bytes(4),  # edge index
            bytes(24),  # faces
            bytes(4),  # face index
            boxes,
            settings,
            b"".join(walks),
            np.array(tree.nodes, "<i4").tobytes(),
            bytes(20),  # portals
            bytes(4),  # portal index
            bytes(16) + struct.pack("<4i", count, count, 0, 0),  # the one cluster
        ],
    )
