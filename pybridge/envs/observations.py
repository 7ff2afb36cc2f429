"""What seats sense, in the forms that learners take."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from pybridge.agent.policy import Records, Seen
from pybridge.agent.senses import MAX_SENSE, MEMORY_MSEC, OPPONENT, SENSES, Floats, Sensor
from pybridge.errors import PybridgeError
from pybridge.files import Arrays
from pybridge.schema import ITEM_KINDS, MAX_ITEMS, MISSILES, NEVER, columns, names

WORLD_EXTENT = 65536
HEARD, SEEN = 1, 2
MAX_CLIENTS = 64  # a live server has a row for each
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
_PLACE_AXES = _PLACES + np.arange(3)[:, None]
_X, _Y, _Z, _EYE, _YAW, _PITCH = columns("own", "x", "y", "z", "eye", "yaw", "pitch")
_HURT, _ROUTE = columns("own", "news.hurt", "route.seconds")
_KNOWN, _ALLY, _THEIR_X, _THEIR_Y = columns("player", "known", "ally", "x", "y")
_KIND, _TRAVEL, _TAKEN, _MISSING = columns("item", "kind", "travel", "taken", "missing")
# Of the last blow, of the route, and of each player.
_YAWS = np.flatnonzero([name.endswith("yaw") and name != "own.yaw" for name in _RAW_NAMES])
# The columns of room and cover, as they follow each other from each of the ways.
_WAYS = np.reshape([_RAW_NAMES.index(f"own.{it}.0") for it in ("room", "cover")], (2, 1))
_WAYS_FROM = np.array([(_WAYS + np.roll(np.arange(WAYS), -n)).ravel() for n in range(WAYS)])
# Where the Nth opponent, ally or unknown player goes. All that do not fit share a spare row.
_SPARE_ROW = sum(_ROWS.values())
_ROW_OF = np.full((3, MAX_CLIENTS + 1), _SPARE_ROW)
_ROW_OF[0, 1:5], _ROW_OF[1, 1:4] = np.split(np.arange(_SPARE_ROW), [_ROWS["opponents"]])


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
    own = _floats(seen.own)[:, 0]
    players = _nearest_players(_floats(seen.players), own)
    parts = own, players, _floats(seen.missiles), _nearest_items(_floats(seen.items))[:, 1:]
    flat = np.concatenate([part.reshape(len(own), -1) for part in parts], axis=1)

    yaw, yaws = own[:, _YAW, None], flat[:, _YAWS]
    meant = np.empty(yaws.shape, bool)
    meant[:, 0] = (own[:, _HURT] > 0) & (yaws[:, 0] < NEVER)
    meant[:, 1], meant[:, 2:] = own[:, _ROUTE] < NEVER, players[:, :, _KNOWN] == SEEN
    flat[:, _YAWS] = ((yaws - yaw + 180) % 360 - 180) * meant
    ways = _WAYS_FROM[np.rint(yaw[:, 0] * (WAYS / 360)).astype(np.intp) % WAYS]
    flat[:, _WAYS_FROM[0]] = own[np.arange(len(own))[:, None], ways]

    x, y, z = places = flat[:, _PLACE_AXES].swapaxes(0, 1)
    known = places.any(0)
    x, y, z = x - own[:, _X, None], y - own[:, _Y, None], z - (own[:, _Z] + own[:, _EYE])[:, None]
    along = np.sqrt(x * x + y * y)
    places[0] = (np.degrees(np.arctan2(y, x)) - yaw + 180) % 360 - 180
    places[1] = np.degrees(np.arctan2(z, along)) - own[:, _PITCH, None]
    places[2] = np.sqrt(along * along + z * z)
    flat[:, _PLACE_AXES] = (places * known).swapaxes(0, 1)
    facing = np.exp(-1j * np.radians(yaw))
    velocity = (flat[:, _VELOCITIES] + 1j * flat[:, _VELOCITIES + 1]) * facing
    flat[:, _VELOCITIES], flat[:, _VELOCITIES + 1] = velocity.real, velocity.imag
    return flat


def _nearest_players(players: Floats, own: Floats) -> Floats:
    """Those in sight come before those heard, and then the nearest first."""
    known, allied = players[:, :, _KNOWN], players[:, :, _ALLY].astype(np.intp)
    x, y = players[:, :, _THEIR_X] - own[:, _X, None], players[:, :, _THEIR_Y] - own[:, _Y, None]
    away = np.sqrt(x * x + y * y)
    away += 4 * WORLD_EXTENT * (known == HEARD)
    seats = np.arange(len(own))[:, None]
    order = np.argsort(away, axis=1)
    players, side = players[seats, order], np.where(known > 0, allied, 2)[seats, order]
    rank = (side[:, :, None] == np.arange(3)).cumsum(1)[seats, np.arange(side.shape[1]), side]
    nearest = np.zeros((len(own), _SPARE_ROW + 1, players.shape[2]), np.float32)
    nearest[seats, _ROW_OF[side, rank]] = players
    return nearest[:, :_SPARE_ROW]


def _seconds_to_have(items: Floats) -> Floats:
    """One seen gone counts as further away."""
    gone = np.minimum(items[:, :, _TAKEN], items[:, :, _MISSING])
    seconds: Floats = items[:, :, _TRAVEL] + np.maximum(RESPAWN_SECONDS - gone, 0)
    return seconds


def _nearest_items(items: Floats) -> Floats:
    seats = np.arange(len(items))[:, None]
    # Backward, so that of equals the first stays.
    furthest_first = np.argsort(_seconds_to_have(items), axis=1, kind="stable")[:, ::-1]
    kinds = items[seats, furthest_first, _KIND].astype(np.intp)
    rows = np.full((len(items), len(ITEM_KINDS)), -1)
    rows[seats, kinds * (kinds < len(ITEM_KINDS))] = furthest_first  # the last one stays
    rows[:, 0] = -1
    nearest: Floats = items[seats, rows] * (rows >= 0)[:, :, None]
    return nearest


def nearest_items(seen: Seen) -> Records:
    """By kind, the item that is the soonest to have."""
    nearest: Records = _nearest_items(_floats(seen.items)).view(seen.items.dtype)[..., 0]
    return nearest


def nearest_item(seen: Seen, kinds: Floats) -> Floats:
    """For each seat, that item of one kind, as the fields of its record."""
    items = _floats(seen.items)
    row = np.where(items[:, :, _KIND] == kinds[:, None], _seconds_to_have(items), np.inf).argmin(1)
    nearest = items[np.arange(len(items)), row]
    found: Floats = nearest * (nearest[:, _KIND] == kinds)[:, None]
    return found
