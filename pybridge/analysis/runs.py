"""What a finished run holds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec
import numpy as np

from pybridge.agent.file import AnyAgent
from pybridge.analysis.interval import Interval
from pybridge.analysis.sample import Sample
from pybridge.analysis.scores import Evaluation
from pybridge.analysis.usage import RuleUsage, count_usage
from pybridge.arena.terms import Terms
from pybridge.results import Outcome


class Generation(NamedTuple):
    """A row of generations.csv, with figures per minute. Best and mean are of net damage."""

    generation: int
    matches: int  # so far
    best: int
    mean: int
    dealt: int
    taken: int
    frags: float | None = None  # version 1 did not keep these
    rival_frags: float | None = None
    deaths: float | None = None
    won: float | None = None  # the share of its matches

    @classmethod
    def of(
        cls, generation: int, matches: int, results: Sequence[Outcome], seconds: int
    ) -> "Generation":
        totals = [(r.dealt, r.taken, r.frags, r.rival.frags, r.deaths) for r in results]
        dealt, taken, *counts = np.array(totals).T * 60 / seconds
        damage = (dealt - taken).max(), (dealt - taken).mean(), dealt.mean(), taken.mean()
        means = [*(each.mean() for each in counts), np.mean([r.won is True for r in results])]
        return cls._make([generation, matches, *map(round, damage), *np.round(means, 3).tolist()])


class Summary(msgspec.Struct, frozen=True):
    generations: int
    net: Interval  # of the champion, on unseen seeds
    nets: list[float]
    against_ancestors: dict[int, Interval]
    # Version 1 kept neither of these, and its score had the terms of training.
    matches: list[Outcome] = []  # those behind the score
    terms: Terms | None = None


@dataclass(frozen=True, kw_only=True)
class Run:
    name: str
    path: str = ""
    settings: Mapping[str, Any]
    duel: Terms
    history: list[Generation]
    champion: AnyAgent
    summary: Summary
    sample: Sample

    @property
    def score_terms(self) -> Terms:
        return self.summary.terms or self.duel

    @property
    def score(self) -> Evaluation | None:
        matches = self.summary.matches
        return Evaluation(matches, self.score_terms.seconds or 0) if matches else None

    def usage(self) -> RuleUsage:
        return count_usage(self.sample.rules, len(self.champion))
