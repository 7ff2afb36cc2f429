"""Which rules fire, and in what order (section VII), and pruning by it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from pybridge.agent.file import AnyAgent
from pybridge.agent.senses import Indices
from pybridge.errors import PybridgeError

Kind = TypeVar("Kind", bound=AnyAgent)


@dataclass(frozen=True, eq=False)
class RuleUsage:
    usage: NDArray[np.float64]  # per rule: its share of all decisions
    pairs: Indices  # (n, 2): each rule and successor that occurred, commonest first
    chances: NDArray[np.float64]  # the joint probability of each pair

    @property
    def reflexivity(self) -> float:
        """ρ: how often a rule follows itself."""
        return float(self.chances[self.pairs[:, 0] == self.pairs[:, 1]].sum())

    @property
    def transitivity(self) -> float:
        return 1 - self.reflexivity

    @property
    def sigma(self) -> float:
        """Σ(pᵢ − 1/k)², which is what fits the figures of Table IV."""
        return float(np.square(self.usage - 1 / len(self.usage)).sum())

    @property
    def deviation(self) -> float:
        return float(self.usage.std())

    def ranking(self) -> Indices:
        return np.argsort(-self.usage, kind="stable")

    def cooccurrence(self, rules: Indices) -> NDArray[np.float64]:
        """The joint probabilities among these rules."""
        places = np.full(len(self.usage), -1)
        places[rules] = np.arange(len(rules))
        pairs = places[self.pairs]
        inside = (pairs >= 0).all(1)
        matrix = np.zeros((len(rules), len(rules)))
        matrix[tuple(pairs[inside].T)] = self.chances[inside]
        return matrix

    def cooccurrence_rows(self) -> list[list[float]]:
        """The whole matrix as lists. Most of a large one is zero, so empty rows are shared."""
        empty: list[float] = [0] * len(self.usage)
        rows = [empty.copy() if share else empty for share in self.usage]
        for (rule, successor), chance in zip(
            self.pairs.tolist(), self.chances.tolist(), strict=True
        ):
            rows[rule][successor] = chance
        return rows


def count_usage(fired: Iterable[NDArray[np.int16]], rules: int) -> RuleUsage:
    """From each match's sequence of rules. No pair spans a death or two matches."""
    matches = np.array(list(fired), np.intp)
    before, after = matches[:, :-1], matches[:, 1:]
    codes, counts = np.unique(
        (before * rules + after)[(before >= 0) & (after >= 0)], return_counts=True
    )
    order = np.argsort(-counts, kind="stable")
    uses = np.bincount(matches[matches >= 0], minlength=rules)
    pairs = np.column_stack(np.divmod(codes[order], rules))
    return RuleUsage(uses / max(uses.sum(), 1), pairs, counts[order] / counts.sum())


def prune(agent: Kind, usage: RuleUsage, *, top: int | None = None) -> Kind:
    """Keeps the `top` most used rules, or else those used more than the mean, in their order."""
    if top is None:
        top = max(1, int((usage.usage > usage.usage.mean()).sum()))
    if top < 1:
        raise PybridgeError(f"An agent needs a rule; keep at least 1, not {top}.")
    if top >= len(agent):
        return agent
    about = f"{agent.about} Pruned from {len(agent)} rules to {top}.".strip()
    return cast(Kind, replace(agent.subset(np.sort(usage.ranking()[:top])), about=about))
