"""What seats sense, in the forms that learners take."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from pybridge.agent.policy import Records, Seen
from pybridge.agent.senses import MAX_SENSE, MEMORY_MSEC, OPPONENT, SENSES, Floats, Indices, Sensor
from pybridge.errors import PybridgeError
from pybridge.files import Arrays
from pybridge.schema import ITEM_KINDS, MAX_ITEMS, MISSILES, NEVER, names

WORLD_EXTENT = 65536
HEARD, SEEN = 1, 2
WAYS = 8  # in which room and cover are measured
# Most items are back within this time.
RESPAWN_SECONDS = 30


class Range(NamedTuple):
    low: float = -WORLD_EXTENT
    high: float = WORLD_EXTENT
    unit: float = 2048  # what the flat form divides by


# By a field's own name. A field that is not here is a length.
_RANGES = {
    name: Range(*limits)
    for fields, limits in {
        "alive dice on_ground carrying needs_view waiting balked visible": (0, 1, 1),
        "ally dead crouching firing quad cover": (0, 1, 1),
        "team known own_flag their_flag": (0, 2, 2),
        "lock": (0, 3, 3),
        "time": (0, 3601, 600),
        "eye": (-32, 32, 32),
        "vx vy vz ahead left up": (-MAX_SENSE, MAX_SENSE, 1000),
        "opponent_left opponent_away own_forward own_left": (-MAX_SENSE, MAX_SENSE, 1000),
        "yaw bearing": (-180, 180, 180),
        "hurt_yaw": (-180, NEVER, 180),
        "pitch elevation": (-90, 90, 90),
        "clear": (0, 256, 256),
        "room": (-1, 256, 256),
        "health armour hurt": (0, MAX_SENSE, 200),
        "weapon hits": (0, 255, 10),
        "reload unseen": (0, MEMORY_MSEC, MEMORY_MSEC),
        "ammo": (-1, 999, 50),
        "powerups seconds travel taken missing": (0, NEVER, RESPAWN_SECONDS),
        "holding kind": (0, 255, len(ITEM_KINDS)),
    }.items()
    for name in fields.split()
}


def range_of(name: str) -> Range:
    field = next(part for part in reversed(name.split(".")) if not part.isdigit())
    return _RANGES.get(field, Range())


class Form(NamedTuple):
    space: Callable[[], spaces.Space[Any]]  # a new one for each agent, since spaces hold seeds
    observe: Callable[[Seen], Any]  # one row for each seat


def observation_form(name: str, sensor: Sensor, players: int) -> Form:
    if name == "named":
        return Form(partial(_named_space, sensor, players), partial(_named, sensor))
    if name == "flat":
        width = len(FLAT_NAMES if sensor.whole_game else SENSES) + sensor.size**2
        return Form(partial(spaces.Box, -1, 1, (width,)), partial(_flat, sensor))
    raise PybridgeError(f"There is no form of observations {name!r}; use 'named' or 'flat'.")


def _floats(records: Records) -> Floats:
    """Records (seats,) or (seats, rows), as (seats, rows, fields)."""
    return records.reshape(len(records), -1, 1).view(np.float32)


@cache
def _fields(part: str) -> tuple[list[str], Floats, Floats]:
    """The keys and the bounds of one part of the whole game's senses."""
    keys = [f"{part}.{name}" for name in names(part.removesuffix("s"))]
    low, high, _ = np.array([range_of(key) for key in keys], np.float32).T
    return keys, low, high


def _named_space(sensor: Sensor, players: int) -> spaces.Dict:
    parts: dict[str, spaces.Space[Any]] = {}
    if sensor.whole_game:
        rows = {"own": 1, "players": players, "missiles": MISSILES, "items": MAX_ITEMS}
        for part, count in rows.items():
            for key, low, high in zip(*_fields(part), strict=True):
                parts[key] = spaces.Box(low, high, (count,))
    else:
        parts["senses"] = spaces.Box(-MAX_SENSE, MAX_SENSE, (len(SENSES),))
    if sensor.size:
        parts["grid"] = spaces.Box(0, OPPONENT, (sensor.size, sensor.size), np.uint8)
    return spaces.Dict(parts)


def _named(sensor: Sensor, seen: Seen) -> Arrays:
    named: Arrays = {"grid": seen.grids.copy()} if sensor.size else {}
    if not sensor.whole_game:
        return named | {"senses": seen.senses.copy()}
    for part in ("own", "players", "missiles", "items"):
        (keys, low, high), values = _fields(part), _floats(getattr(seen, part))
        rows = MAX_ITEMS if part == "items" else values.shape[1]
        fields = np.zeros((len(keys), len(values), rows), np.float32)
        fields[..., : values.shape[1]] = values.clip(low, high).transpose(2, 0, 1)
        named.update(zip(keys, fields, strict=True))
    return named


# The flat form has the same columns in every mode and on every map.
_ROWS = {"opponents": 4, "allies": 3}
_RAW_NAMES = (
    *(f"own.{name}" for name in names("own")),
    *(
        f"{who}.{i}.{name}"
        for who, n in _ROWS.items()
        for i in range(n)
        for name in names("player")
    ),
    *(f"missiles.{i}.{name}" for i in range(MISSILES) for name in names("missile")),
    *(f"items.{kind}.{name}" for kind in ITEM_KINDS[1:] for name in names("item")),
)
# The first of each three columns.
_PLACES = np.flatnonzero([n.endswith((".x", "_x")) and n != "own.x" for n in _RAW_NAMES])
_VELOCITIES = np.flatnonzero([name.endswith(".vx") for name in _RAW_NAMES])


def _flat_names() -> tuple[str, ...]:
    flat = list(_RAW_NAMES)
    for at in _PLACES:
        stem = flat[at].removesuffix("x").removesuffix("_").removesuffix(".")
        flat[at : at + 3] = (f"{stem}.{name}" for name in ("bearing", "elevation", "distance"))
    for at in _VELOCITIES:
        stem = flat[at].removesuffix("vx")
        flat[at : at + 3] = (f"{stem}velocity.{name}" for name in ("ahead", "left", "up"))
    return tuple(flat)


FLAT_NAMES = _flat_names()
_UNITS, _SENSE_UNITS = (
    np.array([range_of(n).unit for n in each], np.float32) for each in (FLAT_NAMES, SENSES)
)


def _flat(sensor: Sensor, seen: Seen) -> Floats:
    flat = _as_viewed(seen) / _UNITS if sensor.whole_game else seen.senses / _SENSE_UNITS
    if sensor.size:
        flat = np.hstack([flat, seen.grids.reshape(len(flat), -1) / np.float32(OPPONENT)])
    return flat.clip(-1, 1)


def _as_viewed(seen: Seen) -> Floats:
    """The columns of FLAT_NAMES, in the game's units."""
    own = seen.own.copy()
    news, route, yaw = own["news"], own["route"], own["yaw"][:, None]
    players = _nearest_players(seen)
    directed = (news["hurt"] > 0) & (news["hurt_yaw"] < NEVER)
    news["hurt_yaw"] = _wrapped(news["hurt_yaw"] - own["yaw"]) * directed
    route["yaw"] = _wrapped(route["yaw"] - own["yaw"]) * (route["seconds"] < NEVER)
    players["yaw"] = _wrapped(players["yaw"] - yaw) * (players["known"] == SEEN)
    ways = (np.arange(WAYS) + np.rint(yaw * WAYS / 360).astype(np.intp)) % WAYS
    for name in ("room", "cover"):
        own[name] = np.take_along_axis(own[name], ways, axis=1)
    parts = own, players, seen.missiles, nearest_items(seen)[:, 1:]
    flat = np.hstack([_floats(part).reshape(len(own), -1) for part in parts])

    facing = np.exp(-1j * np.radians(yaw))
    x, y, z = (flat[:, _PLACES + axis] for axis in range(3))
    known = (x != 0) | (y != 0) | (z != 0)
    level = (x - own["x"][:, None] + 1j * (y - own["y"][:, None])) * facing
    along, up = np.abs(level), z - (own["z"] + own["eye"])[:, None]
    flat[:, _PLACES] = np.angle(level, deg=True) * known
    flat[:, _PLACES + 1] = (np.degrees(np.arctan2(up, along)) - own["pitch"][:, None]) * known
    flat[:, _PLACES + 2] = np.hypot(along, up) * known
    velocity = (flat[:, _VELOCITIES] + 1j * flat[:, _VELOCITIES + 1]) * facing
    flat[:, _VELOCITIES], flat[:, _VELOCITIES + 1] = velocity.real, velocity.imag
    return flat


def _wrapped(degrees: Floats) -> Floats:
    return (degrees + 180) % 360 - 180


def _taken(records: Records, rows: Indices) -> Records:
    """These rows of each seat's records. Row -1 is an empty one."""
    chosen = _floats(records)[np.arange(len(rows))[:, None], rows]
    chosen[rows < 0] = 0
    taken: Records = chosen.view(records.dtype)[..., 0]
    return taken


def _nearest_players(seen: Seen) -> Records:
    """Those in sight come before those heard, and then the nearest first."""
    players, own = seen.players, seen.own[:, None]
    distance = np.hypot(players["x"] - own["x"], players["y"] - own["y"])
    order = np.argsort(distance + 4 * WORLD_EXTENT * (players["known"] == HEARD), axis=1)
    seats = np.arange(len(order))[:, None]
    known, allied = players["known"][seats, order] > 0, players["ally"][seats, order] > 0
    rows = np.full((len(order), sum(_ROWS.values())), -1)
    first = 0
    for wanted, count in zip((known & ~allied, known & allied), _ROWS.values(), strict=True):
        rank: NDArray[np.intp] = wanted.cumsum(axis=1) - 1
        kept = wanted & (rank < count)
        rows[kept.nonzero()[0], first + rank[kept]] = order[kept]
        first += count
    return _taken(players, rows)


def nearest_items(seen: Seen) -> Records:
    """By kind, the item that is the soonest to have: one seen gone counts as further away."""
    items = seen.items
    wait = np.maximum(RESPAWN_SECONDS - np.minimum(items["taken"], items["missing"]), 0)
    furthest_first = np.argsort(-items["travel"] - wait, axis=1, kind="stable")
    seats = np.arange(len(items))[:, None]
    kinds = items["kind"][seats, furthest_first].astype(np.intp)
    rows = np.full((len(items), len(ITEM_KINDS)), -1)
    rows[seats, kinds * (kinds < len(ITEM_KINDS))] = furthest_first  # the last one stays
    rows[:, 0] = -1
    return _taken(items, rows)
