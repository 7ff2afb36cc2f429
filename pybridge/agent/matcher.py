"""Finds the nearest rule for a batch of agents.

With S the Gaussian filter, the nearest rule c to a grid x has the greatest x·SᵀSc − c·SᵀSc/2. So
matching is one matrix product with weights that are computed once, and x is never smoothed.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pybridge.agent.senses import MAX_SENSE, OPPONENT, SENSES, Cells, Floats, Indices
from pybridge.agent.situations import Situations

Weights = NDArray[np.floating[Any]]

SENSE_STEPS = 4  # senses are matched to a quarter of their unit
# Sums stay exact for inputs within these limits.
MOST_OPPONENTS = 8
SENSE_LIMITS = {"visible": 1, "bearing": 180, "health": 200, "reload": 2000}


@cache
def smoothing_matrix(size: int, sigma: float) -> NDArray[np.float64]:
    """The Gaussian filter along one axis, with zeros beyond the border."""
    if sigma < 0.1:
        return np.eye(size)
    cells = np.arange(size)
    bell = np.exp(-0.5 * ((cells[:, None] - cells) / sigma) ** 2)
    filtered: NDArray[np.float64] = bell / np.exp(-0.5 * (np.arange(-99, 100) / sigma) ** 2).sum()
    return filtered


@lru_cache(maxsize=1)
def _weights(situations: Situations) -> Weights:
    """One row per rule, for the inputs [cells, senses in steps, 1].

    The weights are whole numbers small enough that every sum is exact. The winning rule so depends
    neither on the order of addition nor, through it, on the batch or the processor.
    """
    rules, size = len(situations.grids), situations.sensor.size
    smooth = smoothing_matrix(size, situations.sigma)
    twice = smooth.T @ smooth
    grids = situations.grids.astype(np.float64)
    for_cells = (twice @ grids @ twice).reshape(rules, size * size)
    for_senses = situations.senses / np.square(list(situations.scales.values()))
    lengths = (for_cells * grids.reshape(rules, -1)).sum(1)
    lengths += (for_senses * situations.senses).sum(1)

    greatest_sum = (
        for_cells.sum(1)
        + MOST_OPPONENTS * OPPONENT * for_cells.max(1, initial=0)
        + np.abs(for_senses) @ [SENSE_LIMITS.get(name, MAX_SENSE) for name in situations.scales]
        + lengths / 2
    ).max(initial=1)
    dtype, bits = (np.float64, 52) if situations.scales else (np.float32, 23)
    weights = np.column_stack([for_cells, for_senses / SENSE_STEPS, -lengths / 2])
    return np.asarray(np.rint(weights * 2.0 ** (bits - np.ceil(np.log2(greatest_sum)))), dtype)


class Matcher:
    """Matches for several agents with the same senses and number of rules, one for each row."""

    def __init__(self, agents: Sequence[Situations]) -> None:
        first = agents[0]
        if all(situations is first for situations in agents):
            self._weights = np.ascontiguousarray(_weights(first).T)
        else:
            self._weights = np.stack([_weights(situations) for situations in agents])
        self._used_senses = np.array([SENSES.index(name) for name in first.scales], np.intp)
        cells = first.sensor.size**2
        self._inputs = np.ones((len(agents), cells + len(first.scales) + 1), self._weights.dtype)
        self._cell_inputs, self._sense_inputs = self._inputs[:, :cells], self._inputs[:, cells:-1]
        # Kept, because under Dask's malloc settings a new one would be mapped for each decision.
        self._scores = np.empty((len(agents), len(agents[0])), self._weights.dtype)

    def nearest(self, grids: Cells, senses: Floats) -> Indices:
        """The rule that fires for each agent. Of equally near rules, the first."""
        self._cell_inputs[:] = grids.reshape(self._cell_inputs.shape)
        if self._used_senses.size:
            np.rint(senses[:, self._used_senses] * SENSE_STEPS, out=self._sense_inputs)
        if self._weights.ndim == 2:
            np.matmul(self._inputs, self._weights, out=self._scores)
        else:
            np.matmul(self._weights, self._inputs[:, :, None], out=self._scores[:, :, None])
        rules: Indices = self._scores.argmax(1)
        return rules
