"""The records of schema.toml as numpy types, and the columns of their fields."""

import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

_SCHEMA = tomllib.loads((files("pybridge") / "schema.toml").read_text("utf-8"))

PROTOCOL: int = _SCHEMA["constants"]["protocol"]
MAX_SEATS: int = _SCHEMA["constants"]["max_seats"]
MAX_GRID_SIZE: int = _SCHEMA["constants"]["max_grid_size"]
MAX_ITEMS: int = _SCHEMA["constants"]["max_items"]
MISSILES: int = _SCHEMA["constants"]["missiles"]
NEVER: int = _SCHEMA["constants"]["never"]
ITEM_KINDS: tuple[str, ...] = ("none", *_SCHEMA["items"])


def _fields(record: str) -> Iterator[tuple[str, dict[str, Any]]]:
    for name, field in _SCHEMA["records"][record].items():
        yield name, field if isinstance(field, dict) else {}


@cache
def dtype(record: str) -> np.dtype[np.void]:
    return np.dtype(
        [
            (name, dtype(field["record"]) if "record" in field else "<f4", field.get("count", ()))
            for name, field in _fields(record)
        ]
    )


@cache
def names(record: str) -> tuple[str, ...]:
    """One for each float of the record, as in `news.hurt` or `ammo.3`."""
    flat: list[str] = []
    for name, field in _fields(record):
        parts = names(field["record"]) if "record" in field else range(field.get("count", 0))
        flat += [f"{name}.{part}" for part in parts] or [name]
    return tuple(flat)


def columns(record: str, *fields: str) -> list[int]:
    return [names(record).index(field) for field in fields]


def span(record: str, field: str) -> slice:
    """The columns of an embedded record, or of a field with a count."""
    inside = [i for i, name in enumerate(names(record)) if name.startswith(f"{field}.")]
    return slice(inside[0], inside[-1] + 1)


MOVE_SIZE, COMMAND_SIZE, STATE_SIZE = (len(names(each)) for each in ("move", "command", "state"))

# A command begins with a move: the paper's f, r, φ and a.
FORWARD, RIGHT, TURN, ATTACK = columns("move", "forward", "right", "turn", "attack")
PITCH, WEAPON = columns("command", "pitch", "weapon")

ALIVE, X, Y, Z, YAW = columns("state", "alive", "x", "y", "z", "yaw")
DEALT, TAKEN, FRAGS, DEATHS = columns("state", "dealt", "taken", "frags", "deaths")
ELEVATION, LOADED = columns("state", "elevation", "loaded")
DID, SENSED = span("state", "did"), span("state", "senses")
