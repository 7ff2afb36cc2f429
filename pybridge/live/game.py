"""What a private game is: who plays, under which rules, and how it stands."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from msgspec import structs

from pybridge.agent.policy import Policy
from pybridge.agent.senses import Sensor
from pybridge.arena.engine.install import Engine
from pybridge.arena.engine.process import Cvars
from pybridge.arena.live.frame import Frame, Player
from pybridge.arena.match import TEAMS, Match
from pybridge.arena.scoring import result_of
from pybridge.arena.terms import Terms
from pybridge.live.roster import Bot, Roster
from pybridge.results import TOTALS, Result
from pybridge.schema import STATE_SIZE

AGENT_NAME = "Agent"


def usual_limits(terms: Terms) -> dict[str, int]:
    """Those that the mode has. 0 is none: with one weapon, the game goes on until it is closed."""
    if terms.mode == "ctf":
        return {"capturelimit": 5, "timelimit": 10}
    return {"fraglimit": 20 * terms.whole_game, "timelimit": 10 * terms.whole_game}


@dataclass(frozen=True, kw_only=True)
class Game:
    """If the first seat is a sensor, the person takes it. Otherwise they watch that seat."""

    match: Match
    engine: Engine = field(default_factory=Engine)
    limits: Mapping[str, int] = field(default_factory=dict)  # by the game's own names
    port: int = 0  # any
    demo: bool = False
    start_client: bool = True
    client_settings: Cvars = field(default_factory=dict)

    @property
    def person(self) -> Sensor | None:
        first = self.match.seats[0].player
        return first if isinstance(first, Sensor) else None

    def names(self) -> list[str]:
        """One for each seat; no two are alike."""
        own, other = ("Ally", AGENT_NAME) if self.person else (AGENT_NAME, "Rival")
        names, taken = [], Counter[str]()
        for seat in self.match.seats:
            name = seat.stock.bot if seat.stock else own if seat.scored else other
            name = "You" if isinstance(seat.player, Sensor) else name
            taken[name] += 1
            names.append(f"{name}{taken[name]}" if taken[name] > 1 else name)
        return names

    def roster(self) -> Roster:
        bots = [
            Bot(name, seat.player, seat.level, ("", "red", "blue")[seat.team])
            for name, seat in zip(self.names(), self.match.seats, strict=True)
            if isinstance(seat.player, Policy)
        ]
        return Roster(bots[0].agent if bots else None, bots)

    def stock_commands(self) -> list[str]:
        return [
            f"addbot {bot.bot} {bot.skill} {TEAMS[seat.team]} 0 {name}"
            for name, seat in zip(self.names(), self.match.seats, strict=True)
            if (bot := seat.stock)
        ]

    def seated(self, frame: Frame) -> dict[int, Player]:
        """The frame's players by seat. Of several people, the first has the person's."""
        bots = {player.name: player for player in frame.players if player.kind != "person"}
        seated = {seat: bots[name] for seat, name in enumerate(self.names()) if name in bots}
        return seated | ({0: frame.people[0]} if self.person and frame.people else {})

    def result(self, seated: Mapping[int, Player]) -> Result:
        """For the first seat's side, which is the team that the person has ended up on."""
        seats, names = list(self.match.seats), self.names()
        states = np.zeros((len(seats), STATE_SIZE), np.float32)
        for seat, player in seated.items():
            states[seat, TOTALS], names[seat] = structs.astuple(player.score), player.name
        if self.match.terms.has_teams and 0 in seated and (team := seated[0].team) in (1, 2):
            seats[0] = replace(seats[0], team=team)
            seats = [replace(seat, scored=seat.team == team) for seat in seats]
        result = result_of(replace(self.match, seats=tuple(seats)), states)
        named = (structs.replace(s, name=name) for s, name in zip(result.seats, names, strict=True))
        return structs.replace(result, seats=tuple(named))
