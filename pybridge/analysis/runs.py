"""What a finished run holds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from pybridge.agent.rules import Agent
from pybridge.agent.senses import Cells, Floats
from pybridge.analysis.interval import Interval
from pybridge.analysis.usage import RuleUsage, count_usage
from pybridge.arena.types import Duel
from pybridge.results import Result


class Generation(NamedTuple):
    """A row of generations.csv. Damage is per minute, and best and mean are at equal weights."""

    generation: int
    matches: int  # so far
    best: int
    mean: int
    dealt: int
    taken: int


class Summary(msgspec.Struct, frozen=True):
    generations: int
    net: Interval  # of the champion, on unseen seeds
    nets: list[float]
    against_ancestors: dict[int, Interval]


class Sample(NamedTuple):
    """Some of the champion's matches, kept so that a report needs no arena."""

    rules: NDArray[np.int16]  # (matches, decisions)
    states: Floats  # (matches, decisions + 1, 2, STATE_SIZE)
    grids: Cells  # of the first match

    @classmethod
    def of(cls, results: Sequence[Result]) -> "Sample":
        traces = [result.trace for result in results if result.trace]
        rules = np.stack([result.credit.rules for result in results if result.credit])
        return cls(rules, np.stack([trace.states for trace in traces]), traces[0].grids)


@dataclass(frozen=True, kw_only=True)
class Run:
    name: str
    settings: Mapping[str, Any]
    duel: Duel
    history: list[Generation]
    champion: Agent
    summary: Summary
    sample: Sample

    def usage(self) -> RuleUsage:
        return count_usage(self.sample.rules, len(self.champion))
