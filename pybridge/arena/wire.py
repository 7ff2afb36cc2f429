"""The messages of the protocol, as docs/protocol.md gives them."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import msgpack
import numpy as np

from pybridge.agent.senses import Cells, Floats, Sensor
from pybridge.arena.limits import first_level, limits_records
from pybridge.arena.match import Seat
from pybridge.arena.room import Room
from pybridge.arena.steering import world_dtype
from pybridge.arena.terms import Terms
from pybridge.errors import PybridgeError
from pybridge.schema import PROTOCOL

Message = dict[str, Any]
# What reading a message that is not as it should be can raise.
MALFORMED = (ValueError, TypeError, KeyError, IndexError, OverflowError, msgpack.UnpackException)


def encode(kind: str, **fields: object) -> bytes:
    encoded: bytes = msgpack.packb({"type": kind, **fields})
    return encoded


def decode(data: bytes) -> Message:
    message = msgpack.unpackb(data)
    if not (isinstance(message, dict) and "type" in message):
        raise ValueError("it is not a map with a type")
    return message


def check_protocol(version: object) -> None:
    if version != PROTOCOL:
        raise PybridgeError(
            f"The game module speaks protocol {version}, and this package speaks "
            f"{PROTOCOL}. Reinstall pybridge; on a server, repeat `pybridge mod install`."
        )


@lru_cache(maxsize=256)
def sensor_fields(sensor: Sensor, level: float) -> Message:
    limits = limits_records(level) if sensor.whole_game else None
    return {"size": sensor.size, "width": sensor.width, "limits": limits}


def setup_message(seats: Sequence[Seat], room: Room | None, *, shortcuts: bool) -> bytes:
    entrants = [
        {"team": seat.team} | ({"bot": bot.bot, "skill": bot.skill} if (bot := seat.stock) else {})
        for seat in seats
    ]
    plan = None
    if room:
        columns = np.array([(c.x, c.y, c.size / 2) for c in room.columns], "<f4")
        plan = {"half_width": room.size / 2, "columns": columns.tobytes()}
    return encode("setup", protocol=PROTOCOL, seats=entrants, room=plan, shortcuts=shortcuts)


def start_message(
    terms: Terms, seats: Sequence[Seat], seeds: Sequence[int], poses: Floats | None
) -> bytes:
    return encode(
        "start",
        weapon=terms.only_weapon,
        sparring=terms.mode == "sparring",
        decisions=terms.decisions,
        sensors=[sensor_fields(seat.sensor, first_level(seat.level)) for seat in seats],
        seeds=np.array(seeds, "<u4").tobytes(),
        poses=None if poses is None else np.asarray(poses, "<f4").tobytes(),
    )


def floats(data: bytes, *shape: int) -> Floats:
    return np.frombuffer(data, "<f4").reshape(shape)


def grids(data: bytes, count: int, size: int) -> Cells:
    return np.frombuffer(data, np.uint8).reshape(count, size, size)


def worlds(data: bytes, count: int, players: int, items: int) -> Floats:
    return floats(data, count, world_dtype(players, items).itemsize // 4 if data else 0)
