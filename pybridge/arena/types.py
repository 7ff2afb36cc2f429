"""The Arena protocol, and the terms of a duel."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, NamedTuple, Protocol, get_args

from msgspec import Meta

from pybridge.agent.rules import Agent, Policy
from pybridge.agent.senses import BLIND, DECISIONS_PER_SECOND, Cells, Floats, Sensor
from pybridge.arena.room import Room
from pybridge.choices import Mode, Weapon
from pybridge.results import Learner
from pybridge.schema import Settings

WEAPON_NUMBERS = {name: number for number, name in enumerate(get_args(Weapon), start=1)}
Skill = Annotated[int, Meta(ge=1, le=5)]

ROOM_MAP = "room"
MAX_BATCH = 256


def is_pack(map_name: str) -> bool:
    return map_name.lower().endswith(".pk3")


class Duel(Settings, frozen=True):
    """The rules and the place of a match."""

    mode: Mode = "deathmatch"
    weapon: Weapon = "shotgun"
    map: str = ROOM_MAP
    seconds: Annotated[int, Meta(ge=1, le=3600)] = 60
    room: Room = Room()

    @property
    def decisions(self) -> int:
        return self.seconds * DECISIONS_PER_SECOND


class Stock(Settings, frozen=True):
    """One of the game's own bots. With a sensor, its grids can be recorded."""

    bot: str = "Sarge"
    skill: Skill = 5
    sensor: Sensor = BLIND


Player = Agent | Learner | Policy | Stock
# A side of a batch: a stock bot, or the sensor of a player that the caller steers.
Side = Stock | Sensor


def side_of(player: Player) -> Side:
    return player if isinstance(player, Stock) else player.sensor


def sensor_of(side: Side) -> Sensor:
    return side.sensor if isinstance(side, Stock) else side


@dataclass(frozen=True)
class Match:
    first: Player
    second: Player
    seed: int


class Observation(NamedTuple):
    states: Floats  # (matches, 2 sides, STATE_SIZE)
    grids: tuple[Cells, Cells]  # per side: (matches, size, size)


class Arena(Protocol):
    """Plays a batch of duels in step. A match depends only on its terms, seed and commands."""

    def reset(
        self,
        duel: Duel,
        sides: tuple[Side, Side],
        seeds: Sequence[int],
        poses: Floats | None = None,
    ) -> Observation:
        """Start one match per seed. Poses (matches, 2, [x, y, yaw]) replace the spawn points."""

    def step(self, commands: Floats) -> Observation:
        """Play 100 ms, given commands (matches, 2, 4). Those for a stock bot are ignored."""

    def close(self) -> None: ...
