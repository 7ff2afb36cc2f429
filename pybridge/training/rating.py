"""Ratings from a round robin, by the Bradley-Terry model, in Elo points."""

from collections.abc import Mapping
from math import log

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq, minimize
from scipy.special import expit, log_expit

from pybridge.analysis.interval import NORMAL_QUANTILE, Interval
from pybridge.analysis.scores import Evaluation

Numbers = NDArray[np.float64]
ELO_POINTS = 400 / log(10)  # in one unit of log odds


def points_table(scores: Mapping[tuple[int, int], Evaluation], players: int) -> Numbers:
    """What each row won against each column. A draw is half a win for both."""
    points = np.zeros((players, players))
    for (first, second), score in scores.items():
        points[first, second] = score.wins + score.draws / 2
        points[second, first] = len(score.matches) - points[first, second]
    return points


def ratings(points: Numbers, *, anchor: int) -> list[Interval]:
    """Each player's lead over the anchor, with its 95% interval by the profile likelihood."""
    # Each gets one draw, shared among its opponents, so that an unbeaten one has a finite rating.
    points = points + (1 - np.eye(len(points))) / (2 * (len(points) - 1))
    best, least_misfit = _fit(points, np.zeros(len(points)), fixed=[anchor])

    def bound(player: int, direction: int) -> float:
        def excess(shift: float) -> float:
            start = best + shift * (np.arange(len(best)) == player)
            misfit = _fit(points, start, fixed=[anchor, player])[1]
            return misfit - least_misfit - NORMAL_QUANTILE**2 / 2

        reach = float(direction)
        while excess(reach) < 0:
            reach *= 2
        return ELO_POINTS * float(best[player] + brentq(excess, 0, reach, xtol=1e-4))

    return [
        Interval(0.0, None, None)
        if player == anchor
        else Interval(ELO_POINTS * float(best[player]), bound(player, -1), bound(player, 1))
        for player in range(len(points))
    ]


def _fit(points: Numbers, start: Numbers, *, fixed: list[int]) -> tuple[Numbers, float]:
    """The likeliest strengths with some held as they start, and their negative log likelihood."""
    free = ~np.isin(np.arange(len(start)), fixed)

    def misfit(shifts: Numbers) -> tuple[float, Numbers]:
        strengths = start + free * shifts
        leads = strengths[:, None] - strengths
        surprises = points * expit(-leads)
        return -float((points * log_expit(leads)).sum()), free * (surprises.T - surprises).sum(1)

    found = minimize(misfit, np.zeros(len(start)), jac=True, method="BFGS")
    return start + free * found.x, float(found.fun)
