"""Scores players on fixed seeds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil, log2

import numpy as np

from pybridge.agent.rules import Agent
from pybridge.analysis.interval import Interval, mean_interval
from pybridge.analysis.usage import RuleUsage, count_usage
from pybridge.arena.seeds import Purpose, match_seeds
from pybridge.arena.types import Duel, Match, Player, Stock
from pybridge.recording import Recording, recording_of
from pybridge.results import Detail, Result
from pybridge.training.pool import Pool

SKILLS = range(1, 6)
# Many of OpenArena's bots play exactly alike. These play unlike the three that the default method
# trains against, and unlike each other, except for Merman and Sergei at skill 5.
NEVER_MET = ("Angelyss", "Kyonshi", "Merman", "Sergei", "Skelebot")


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


def ladder(
    pool: Pool, duel: Duel, player: Player, bots: Sequence[str], seeds: Sequence[int]
) -> dict[Stock, Evaluation]:
    opponents = [Stock(bot, skill) for bot in bots for skill in SKILLS]
    return {stock: evaluate_on(pool, duel, player, stock, seeds) for stock in opponents}


def record_stock(
    pool: Pool, duel: Duel, model: Stock, *, minutes: float, seed: int
) -> Iterator[Recording]:
    """What a stock bot with a sensor sees and does against its own like. Yields the recording so
    far after each batch, so that a caller can keep it safe from interruption."""
    opponent, traces = Stock(model.bot, model.skill), []
    source = f"{model.bot} at skill {model.skill}, {duel.mode}, on the {pool.spec.name}"
    matches = [Match(model, opponent, each) for each in _observation_seeds(duel, minutes, seed)]
    batch = 30 * pool.workers
    for first in range(0, len(matches), batch):
        results = pool.play(duel, matches[first : first + batch], Detail.EVERYTHING)
        traces += [result.trace for result in results if result.trace]
        yield recording_of(traces, model.sensor, source)


def _observation_seeds(duel: Duel, minutes: float, seed: int) -> list[int]:
    return match_seeds(Purpose.OBSERVATION, ceil(minutes * 60 / duel.seconds), seed)


def measure_usage(
    pool: Pool, duel: Duel, agent: Agent, opponent: Player, *, minutes: float, seed: int
) -> RuleUsage:
    results = observe(pool, duel, agent, opponent, minutes=minutes, seed=seed, detail=Detail.RULES)
    return count_usage([r.credit.rules for r in results if r.credit], len(agent))


def observe(
    pool: Pool,
    duel: Duel,
    player: Player,
    opponent: Player,
    *,
    minutes: float,
    seed: int,
    detail: Detail = Detail.EVERYTHING,
) -> list[Result]:
    """Matches kept in detail, on seeds that no score uses."""
    seeds = _observation_seeds(duel, minutes, seed)
    return pool.play(duel, [Match(player, opponent, each) for each in seeds], detail)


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
            for turn, match_seed in enumerate(
                match_seeds(Purpose.PLAY_OFF, each, seed, round_number)
            )
        ]
        totals[left] += np.reshape([r.net for r in pool.play(duel, games)], (-1, each)).sum(1)
        left = sorted(left, key=lambda finalist: -totals[finalist])[: ceil(len(left) / 2)]
    return finalists[left[0]]
