"""The messages of the protocol, as docs/protocol.md gives them."""

from collections.abc import Sequence
from typing import Annotated

import msgspec
import numpy as np

from pybridge.agent.senses import MAX_GRID_SIZE, Floats, Sensor
from pybridge.arena.room import Room
from pybridge.arena.types import WEAPON_NUMBERS, Duel, Side, Stock, sensor_of
from pybridge.errors import PybridgeError

PROTOCOL_VERSION = 1
MAX_MESSAGE_BYTES = 4 << 20
MAX_CLIENTS = 64


class Message(msgspec.Struct, tag=str.lower):
    """A msgpack map whose "type" is the class's name in lower case."""


class Hello(Message):
    protocol: int


class Bot(msgspec.Struct):
    bot: str
    skill: int


class FloorPlan(msgspec.Struct):
    half_width: float
    columns: bytes


class Setup(Message):
    protocol: int
    sides: tuple[Bot | None, Bot | None]
    room: FloorPlan | None
    shortcuts: bool


class Ready(Message):
    pass


class Start(Message):
    weapon: int
    sparring: bool
    decisions: int
    sensors: tuple[Sensor, Sensor]
    seeds: bytes
    poses: bytes | None


class Observe(Message):
    states: bytes
    grids: tuple[bytes, bytes]


class Act(Message):
    commands: bytes


class Refused(Message):
    key: str


class Group(msgspec.Struct):
    size: Annotated[int, msgspec.Meta(ge=0, le=MAX_GRID_SIZE)]
    names: Annotated[list[str], msgspec.Meta(max_length=MAX_CLIENTS)]
    states: bytes
    grids: bytes


class Frame(Message):
    protocol: int
    server: int
    tick: int
    agents: Group
    people: Group


class Drive(Message):
    protocol: int
    tick: int
    commands: bytes
    sensor: Sensor
    people_sensor: Sensor | None
    join: list[str]
    leave: list[str]


encode = msgspec.msgpack.Encoder().encode
decode_from_module = msgspec.msgpack.Decoder(Hello | Ready | Observe | Refused).decode
decode_frame = msgspec.msgpack.Decoder(Frame).decode
decode_from_controller = msgspec.msgpack.Decoder(Setup | Start | Act).decode


def check_protocol(version: int) -> None:
    if version != PROTOCOL_VERSION:
        raise PybridgeError(
            f"The game module speaks protocol {version}, and this package speaks "
            f"{PROTOCOL_VERSION}. Reinstall pybridge; on a server, repeat `pybridge mod install`."
        )


def setup_message(sides: tuple[Side, Side], room: Room | None, *, shortcuts: bool) -> Setup:
    first, second = (Bot(s.bot, s.skill) if isinstance(s, Stock) else None for s in sides)
    plan = None
    if room:
        columns = np.array([(c.x, c.y, c.size / 2) for c in room.columns], "<f4")
        plan = FloorPlan(room.size / 2, columns.tobytes())
    return Setup(PROTOCOL_VERSION, (first, second), plan, shortcuts)


def start_message(
    duel: Duel, sides: tuple[Side, Side], seeds: Sequence[int], poses: Floats | None
) -> Start:
    return Start(
        weapon=WEAPON_NUMBERS[duel.weapon],
        sparring=duel.mode == "sparring",
        decisions=duel.decisions,
        sensors=(sensor_of(sides[0]), sensor_of(sides[1])),
        seeds=np.array(seeds, "<u4").tobytes(),
        poses=None if poses is None else np.asarray(poses, "<f4").tobytes(),
    )
