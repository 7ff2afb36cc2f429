"""The left-hand sides of a rule list, and the measure of their distance from the present."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Annotated, Any

import numpy as np
from msgspec import Meta
from numpy.typing import ArrayLike, NDArray

from pybridge.agent.senses import (
    EMPTY,
    FILLED,
    MAX_SENSE,
    OPPONENT,
    Cells,
    Sense,
    Sensor,
    Sigma,
)
from pybridge.errors import PybridgeError
from pybridge.settings import Settings, checked

MAX_RULES = 20_000
Scale = Annotated[float, Meta(ge=1e-3, le=1e6)]


def numbers(given: ArrayLike, name: str) -> NDArray[Any]:
    with suppress(ValueError):
        if (array := np.atleast_1d(given)).dtype.kind in "biuf":
            return array
    raise PybridgeError(f"An agent's {name} must be an array of numbers, not {given!r:.60}.")


class _Measure(Settings, frozen=True):
    sensor: Sensor
    sigma: Sigma
    scales: dict[Sense, Scale]

    def check(self) -> None:
        if self.sensor.whole_game:
            raise ValueError("a rule list has the papers' senses, so leave out whole_game")
        if self.sensor.size == 1 or not (self.sensor.size or self.scales):
            raise ValueError("an agent needs a grid of at least 3 cells a side, or senses")


@dataclass(frozen=True, eq=False, kw_only=True)
class Situations:
    """Agents that share one such object are matched together in a single matrix product."""

    sensor: Sensor
    sigma: float
    grids: Cells  # (rules, size, size)
    # Per sense in use, the difference that counts as a distance of 1.
    scales: Mapping[Sense, float] = field(default_factory=dict)
    senses: NDArray[np.float64] = field(default_factory=lambda: np.empty((0, 0)))  # (rules, scales)

    def __post_init__(self) -> None:
        measure = checked(_Measure(self.sensor, self.sigma, dict(self.scales)), source="Situations")
        grids, size = numbers(self.grids, "grids"), measure.sensor.size
        rules = len(grids)
        senses = numbers(self.senses if self.scales else np.empty((rules, 0)), "senses")
        senses = senses.astype(np.float64)
        if not 1 <= rules <= MAX_RULES:
            raise PybridgeError(f"An agent has from 1 to {MAX_RULES} rules, not {rules}.")
        if grids.shape != (rules, size, size) or senses.shape != (rules, len(self.scales)):
            raise PybridgeError(
                f"For {rules} rules, grids must have the shape {(rules, size, size)} and senses "
                f"{(rules, len(self.scales))}; they have {grids.shape} and {senses.shape}."
            )
        if not ((grids == FILLED) | (grids == EMPTY) | (grids == OPPONENT)).all():
            raise PybridgeError(f"A rule's cells must be {FILLED}, {EMPTY} or {OPPONENT}.")
        if not (np.abs(senses) <= MAX_SENSE).all():
            raise PybridgeError(f"A rule's senses must be numbers within ±{MAX_SENSE}.")
        grids = grids.astype(np.uint8)
        grids.flags.writeable = senses.flags.writeable = False
        for name, value in (("grids", grids), ("senses", senses)):
            object.__setattr__(self, name, value)
        for name in measure.__struct_fields__:
            object.__setattr__(self, name, getattr(measure, name))

    def __len__(self) -> int:
        return len(self.grids)
