"""Scores players on fixed seeds."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, log2

import numpy as np

from pybridge.agent.rules import Agent
from pybridge.analysis.interval import Interval, mean_interval
from pybridge.arena.types import Duel, Match, Player, Stock
from pybridge.results import Detail, Result
from pybridge.training.pool import Pool
from pybridge.training.seeds import Purpose, match_seeds


@dataclass(frozen=True)
class Evaluation:
    matches: list[Result]
    seconds: int

    @property
    def nets(self) -> list[float]:
        """Damage dealt minus damage taken in each match, per minute."""
        return [match.net * 60 / self.seconds for match in self.matches]

    @property
    def net(self) -> Interval:
        return mean_interval(self.nets)

    def lead_over(self, other: "Evaluation") -> Interval:
        """The difference on paired seeds."""
        return mean_interval(np.subtract(self.nets, other.nets))


def evaluate_on(
    pool: Pool, duel: Duel, player: Player, opponent: Player, seeds: Sequence[int]
) -> Evaluation:
    """In each frame the first player moves first. Against a stock bot that is the agent, as it is
    a person on a server; two players of one kind take that place by turns."""
    same_kind = isinstance(player, Stock) == isinstance(opponent, Stock)
    swaps = [seed % 2 == 1 if same_kind else isinstance(player, Stock) for seed in seeds]
    matches = [
        Match(opponent, player, seed) if swapped else Match(player, opponent, seed)
        for seed, swapped in zip(seeds, swaps, strict=True)
    ]
    results = zip(pool.play(duel, matches), swaps, strict=True)
    return Evaluation([r.swapped() if swapped else r for r, swapped in results], duel.seconds)


def observe(
    pool: Pool, duel: Duel, player: Player, opponent: Player, *, minutes: float, seed: int
) -> list[Result]:
    """Matches kept in full detail, on seeds that no score uses."""
    seeds = match_seeds(Purpose.OBSERVATION, ceil(minutes * 60 / duel.seconds), seed)
    return pool.play(duel, [Match(player, opponent, each) for each in seeds], Detail.EVERYTHING)


def play_off(
    pool: Pool,
    duel: Duel,
    finalists: Sequence[Agent],
    opponents: Sequence[Stock],
    *,
    matches: int,
    seed: int,
) -> Agent:
    """Successive halving on shared seeds: the matches go to those who might still be the best."""
    rounds = ceil(log2(len(finalists)))
    totals, left = np.zeros(len(finalists)), list(range(len(finalists)))
    for round_number in range(rounds):
        each = max(1, matches // (rounds * len(left)))
        games = [
            Match(finalists[finalist], opponents[turn % len(opponents)], match_seed)
            for finalist in left
            for turn, match_seed in enumerate(match_seeds(Purpose.PLAY_OFF, each, seed, round_number))
        ]
        totals[left] += np.reshape([r.net for r in pool.play(duel, games)], (-1, each)).sum(1)
        left = sorted(left, key=lambda finalist: -totals[finalist])[: ceil(len(left) / 2)]
    return finalists[left[0]]
