"""What a set of matches adds up to."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from pybridge.analysis.interval import Interval, mean_interval, ratio_interval, share_interval
from pybridge.arena.factory import ArenaSpec
from pybridge.arena.match import Match
from pybridge.results import Outcome, Score, SeatResult, total


@dataclass(frozen=True)
class Evaluation:
    """Counts are those of the side that is scored, over all matches. Its rivals are all others."""

    matches: Sequence[Outcome]
    seconds: int
    # To play them again:
    played: Sequence[Match] = field(default=(), compare=False, repr=False)
    arena: ArenaSpec = field(default_factory=ArenaSpec, compare=False, repr=False)

    @property
    def nets(self) -> list[float]:
        """Damage dealt minus damage taken in each match, per minute."""
        return [match.net * 60 / self.seconds for match in self.matches]

    @property
    def net(self) -> Interval:
        return mean_interval(self.nets)

    def lead_over(self, other: "Evaluation") -> Interval:
        """The difference in net damage on paired seeds."""
        return mean_interval(np.subtract(self.nets, other.nets))

    @property
    def own(self) -> Score:
        return total(self.matches)

    @property
    def rival(self) -> Score:
        return total(match.rival for match in self.matches)

    @property
    def frags(self) -> int:
        return self.own.frags

    @property
    def rival_frags(self) -> int:
        return self.rival.frags

    @property
    def deaths(self) -> int:
        return self.own.deaths

    @property
    def suicides(self) -> int:
        return self.own.suicides

    @property
    def frag_leads(self) -> list[int]:
        return [match.frags - match.rival.frags for match in self.matches]

    @property
    def frag_ratio(self) -> Interval:
        """Seat for seat: in a crowd, its frags to those of the average opponent."""
        matches, odds = self.matches, _odds(self.matches[0])
        ratio = ratio_interval([m.frags for m in matches], [m.rival.frags for m in matches])
        if ratio.low is None or ratio.high is None:
            return Interval(odds * ratio.mean, None, None)
        return Interval(odds * ratio.mean, odds * ratio.low, odds * ratio.high)

    @property
    def margins(self) -> list[float]:
        """In each match, the game's own score minus the opponents', seat for seat."""
        return [match.score - match.rival.score / _odds(match) for match in self.matches]

    @property
    def still(self) -> float:
        """The share of the time in which it tried to move and did not."""
        return float(np.mean([seat.still for seat in self._own_seats()])) / self.seconds

    @property
    def longest_still(self) -> float:
        return max(seat.longest_still for seat in self._own_seats())

    def _own_seats(self) -> list[SeatResult]:
        return [seat for match in self.matches for seat in match.seats if seat.agent]

    @property
    def wins(self) -> int:
        return sum(match.won is True for match in self.matches)

    @property
    def draws(self) -> int:
        return sum(match.won is None for match in self.matches)

    @property
    def win_share(self) -> Interval:
        return share_interval(self.wins, len(self.matches))

    def part(self, numbers: Sequence[int]) -> "Evaluation":
        played = [self.played[number] for number in numbers] if self.played else ()
        return replace(self, matches=[self.matches[number] for number in numbers], played=played)

    def by_map(self) -> dict[str, "Evaluation"]:
        maps: dict[str, list[int]] = {}
        for number, match in enumerate(self.matches):
            maps.setdefault(match.map, []).append(number)
        return {name: self.part(numbers) for name, numbers in maps.items()}


def _odds(match: Outcome) -> float:
    """Opponents for each seat that is scored."""
    own = sum(seat.agent for seat in match.seats)
    return (len(match.seats) - own) / own if 0 < own < len(match.seats) else 1
