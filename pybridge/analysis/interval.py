"""Means, ratios and shares with their 95% interval."""

import math
from collections.abc import Sequence

import msgspec
import numpy as np

Values = Sequence[float] | np.ndarray
NORMAL_QUANTILE = 1.959963984540054


class Interval(msgspec.Struct, frozen=True):
    """One value has no spread to measure, and so no bounds."""

    mean: float
    low: float | None
    high: float | None

    def __format__(self, spec: str) -> str:
        mean, low, high = (_text(v, spec or "+.0f") for v in (self.mean, self.low, self.high))
        return mean if self.low is None or self.high is None else f"{mean} ({low} to {high})"


def _text(value: float | None, spec: str) -> str:
    if value is None or math.isnan(value):
        return "–"
    return "∞" if value == math.inf else format(value, spec)


def _student_quantile(count: int) -> float:
    from scipy.special import stdtrit  # slow to import

    return float(stdtrit(count - 1, 0.975))


def mean_interval(values: Values) -> Interval:
    """Student's t interval of the mean."""
    count, mean = len(values), float(np.mean(values))
    if count < 2:
        return Interval(mean, None, None)
    margin = _student_quantile(count) * float(np.std(values, ddof=1)) / math.sqrt(count)
    return Interval(mean, mean - margin, mean + margin)


def _wilson(share: float, total: float, quantile: float) -> tuple[float, float]:
    weight = quantile**2 / total
    middle = (share + weight / 2) / (1 + weight)
    margin = math.sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
    return middle - margin if share > 0 else 0.0, middle + margin if share < 1 else 1.0


def share_interval(count: int, total: int) -> Interval:
    """Wilson's interval, which stays within 0 and 1 and is not empty at either."""
    if not total:
        return Interval(math.nan, None, None)
    return Interval(count / total, *_wilson(count / total, total, NORMAL_QUANTILE))


def _odds(share: float) -> float:
    return share / (1 - share) if share < 1 else math.inf


def ratio_interval(numerators: Values, denominators: Values) -> Interval:
    """The ratio of two sums of counts over the same matches; inf for n : 0, and NaN for 0 : 0.

    The bounds are the odds of Wilson's interval of the numerators' share. Events of one match
    go together, so they count only as many as the spread between matches shows them to be worth."""
    above, below = np.asarray(numerators, float), np.asarray(denominators, float)
    count, events = len(above), float(above.sum() + below.sum())
    if not events:
        return Interval(math.nan, None, None)
    share = float(above.sum()) / events
    ratio = float(above.sum() / below.sum()) if below.any() else math.inf
    if count < 2:
        return Interval(ratio, None, None)
    variance = count * float(np.var(above - share * (above + below), ddof=1)) / events**2
    worth = min(events, share * (1 - share) / variance) if variance else events
    return Interval(ratio, *map(_odds, _wilson(share, worth, _student_quantile(count))))
