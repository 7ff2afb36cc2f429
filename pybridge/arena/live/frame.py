"""The two messages of the live protocol: a server's frame, and the drive that answers it."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isqrt
from typing import Annotated, Literal, NamedTuple

import msgspec
import numpy as np
from msgspec import Meta

from pybridge.agent.senses import Cells, Floats, Sensor
from pybridge.arena import wire
from pybridge.results import Score
from pybridge.schema import MAX_ITEMS, PROTOCOL, STATE_SIZE

MAX_SLOTS = 64
ANY_TEAM, RED, BLUE, SPECTATOR = range(4)


class Listed(msgspec.Struct, frozen=True):
    """An entry of the server's pb_bots. What is 0 or empty is left to the controller."""

    name: str
    model: str = ""
    agent: str = ""
    team: Annotated[int, Meta(ge=ANY_TEAM, le=BLUE)] = ANY_TEAM
    level: Annotated[int, Meta(ge=0, le=6)] = 0  # 6 is auto


class _Player(msgspec.Struct):
    client: Annotated[int, Meta(ge=0)]
    name: bytes
    kind: Literal["agent", "stock", "person"]
    team: Annotated[int, Meta(ge=ANY_TEAM, le=SPECTATOR)]
    since: int
    entered: int
    totals: bytes
    state: bytes | None = None
    grid: bytes = b""
    world: bytes = b""


class _Frame(msgspec.Struct):
    server: int
    round: int
    tick: int
    map: bytes
    base_game: bytes
    game_type: int
    slots: Annotated[int, Meta(ge=1, le=MAX_SLOTS)]
    private_slots: int
    items: Annotated[int, Meta(ge=0, le=MAX_ITEMS)]
    navigation: int
    intermission: int
    roster: list[Listed]
    players: list[_Player]


@dataclass(frozen=True, eq=False)
class Player:
    client: int
    name: str
    kind: str  # "agent", "stock" or "person"
    team: int
    since: int  # the game's time when it connected, or the round began
    entered: bool  # False while a person's client loads the map
    score: Score
    state: Floats | None  # None for a player that is not observed
    grid: Cells
    world: Floats

    def senses_with(self, sensor: Sensor) -> bool:
        """A new sensor takes effect in the frame after it is asked for."""
        return (len(self.grid), bool(len(self.world))) == (sensor.size, sensor.whole_game)


@dataclass(frozen=True, eq=False)
class Frame:
    peer: bytes
    server: int  # stays the same over map changes
    round: int  # grows with each map or restart
    tick: int  # starts again with each round
    map: str
    base_game: str
    game_type: int
    slots: int
    private_slots: int
    items: int  # 0 until someone senses the whole game
    navigation: bool
    intermission: bool
    roster: Sequence[Listed]
    players: Sequence[Player]

    @property
    def agents(self) -> list[Player]:
        return [player for player in self.players if player.kind == "agent"]

    @property
    def people(self) -> list[Player]:
        """Those who have entered the game."""
        return [player for player in self.players if player.kind == "person" and player.entered]


def _text(raw: bytes) -> str:
    return "".join(letter if " " <= letter <= "~" else "?" for letter in raw.decode("latin-1"))


def _player(sent: _Player, frame: _Frame) -> Player:
    if sent.client >= frame.slots or (sent.kind == "agent" and sent.state is None):
        raise ValueError("a player is out of place")
    state = None if sent.state is None else wire.floats(sent.state, STATE_SIZE)
    world = wire.worlds(sent.world, 1, frame.slots, frame.items)[0]
    if not (np.isfinite(world).all() and (state is None or np.isfinite(state).all())):
        raise ValueError("a number is not finite")
    return Player(
        *(sent.client, _text(sent.name), sent.kind, sent.team, sent.since, bool(sent.entered)),
        Score(*np.frombuffer(sent.totals, "<i4").tolist()),
        state,
        wire.grids(sent.grid, 1, isqrt(len(sent.grid)))[0],
        world,
    )


def decode_frame(peer: bytes, data: bytes) -> Frame:
    """Raises one of wire.MALFORMED, or a PybridgeError for another protocol."""
    message = wire.decode(data)
    wire.check_protocol(message["protocol"])
    sent = msgspec.convert(message, _Frame)
    fields: wire.Message = msgspec.structs.asdict(sent) | {
        "map": _text(sent.map),
        "base_game": _text(sent.base_game),
        "navigation": bool(sent.navigation),
        "intermission": bool(sent.intermission),
        "players": [_player(player, sent) for player in sent.players],
    }
    return Frame(peer, **fields)


class Order(NamedTuple):
    """A bot that should be in the game. Without a command it stands still."""

    name: str
    sensor: Sensor
    level: float = 5
    team: int = ANY_TEAM
    model: str = "sarge"
    command: Floats | None = None


class Drive(NamedTuple):
    """Any agent that has no order here leaves the game."""

    orders: Sequence[Order] = ()
    people_sensor: Sensor | None = None
    say: Sequence[str] = ()  # lines for the server's console
    run: int = 0  # when it changes, `names` replace those of the run before in pb_bots
    names: Sequence[str] = ()

    def encode(self, tick: int) -> bytes:
        bots = [
            order._asdict()
            | {
                "sensor": wire.sensor_fields(order.sensor, order.level),
                "level": max(1, round(order.level)),  # what the scoreboard shows
                "command": None if order.command is None else order.command.tobytes(),
            }
            for order in self.orders
        ]
        return wire.encode(
            "drive",
            protocol=PROTOCOL,
            tick=tick,
            bots=bots,
            people_sensor=self.people_sensor and wire.sensor_fields(self.people_sensor, 5),
            say=self.say,
            run=self.run,
            names=self.names,
        )
