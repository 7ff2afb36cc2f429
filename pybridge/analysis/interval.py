"""Means with their 95% interval."""

from collections.abc import Sequence

import msgspec
import numpy as np


class Interval(msgspec.Struct, frozen=True):
    """One value has no spread to measure, and so no bounds."""

    mean: float
    low: float | None
    high: float | None

    def __format__(self, spec: str) -> str:
        spec = spec or "+.0f"
        if self.low is None or self.high is None:
            return format(self.mean, spec)
        return f"{self.mean:{spec}} ({self.low:{spec}} to {self.high:{spec}})"


def mean_interval(values: Sequence[float] | np.ndarray) -> Interval:
    """Student's t interval of the mean."""
    count, mean = len(values), float(np.mean(values))
    if count < 2:
        return Interval(mean, None, None)
    from scipy.special import stdtrit  # slow to import

    margin = float(stdtrit(count - 1, 0.975) * np.std(values, ddof=1) / np.sqrt(count))
    return Interval(mean, mean - margin, mean + margin)
