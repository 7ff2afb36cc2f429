"""A match: its terms, its seats and its seed."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from pybridge.agent.policy import Policy
from pybridge.agent.senses import BLIND, Sensor
from pybridge.arena.terms import Terms
from pybridge.choices import Level
from pybridge.settings import Settings

Skill = Annotated[int, Meta(ge=1, le=5)]
TEAMS = ("free", "red", "blue")

TRAINING_BOTS = ("Sarge", "Major", "Grunt")
# Many of OpenArena's bots play exactly alike. These play unlike those above, and unlike each other,
# except for Merman and Sergei with a shotgun at skill 5.
NEVER_MET = ("Angelyss", "Kyonshi", "Merman", "Sergei", "Skelebot")


class Stock(Settings, frozen=True):
    """One of the game's own bots. With a sensor, its grids can be recorded."""

    bot: str = "Sarge"
    skill: Skill = 5
    sensor: Sensor = BLIND


Player = Policy | Stock


@dataclass(frozen=True)
class Seat:
    player: Player | Sensor  # a sensor alone is steered by whoever steps the arena
    team: int = 0
    level: Level = 5  # the limits of a whole-game sensor
    scored: bool = False

    @property
    def sensor(self) -> Sensor:
        return self.player if isinstance(self.player, Sensor) else self.player.sensor

    @property
    def stock(self) -> Stock | None:
        return self.player if isinstance(self.player, Stock) else None

    def kind(self) -> Hashable:
        player = self.player.kind() if isinstance(self.player, Policy) else self.player
        return player, self.team, self.level


@dataclass(frozen=True)
class Match:
    terms: Terms  # on one map
    seats: tuple[Seat, ...]
    seed: int
    follow: int | None = None  # the seat whose decisions are kept, if not the first that is scored

    @property
    def followed(self) -> int:
        scored = (number for number, seat in enumerate(self.seats) if seat.scored)
        return next(scored, 0) if self.follow is None else self.follow

    def kind(self) -> Hashable:
        """Matches of one kind can be played in one batch."""
        return self.terms, self.follow, *(seat.kind() for seat in self.seats)


def line_up(
    terms: Terms, player: Player | Sensor, opponent: Player | Sensor, *, last: bool = False
) -> tuple[Seat, ...]:
    """The player has one seat or one team, and the opponent all others. The first side is red."""
    own = terms.seats // 2 if terms.has_teams else 1
    sides = [(player, own, True), (opponent, terms.seats - own, False)]
    return tuple(
        Seat(who, team * terms.has_teams, terms.level, scored)
        for team, (who, count, scored) in enumerate(sides[::-1] if last else sides, start=1)
        for _ in range(count)
    )


def versus(terms: Terms, player: Player, opponent: Player, seed: int, turn: int = 0) -> Match:
    return Match(terms.turn(turn), line_up(terms, player, opponent), seed)
