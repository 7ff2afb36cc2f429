"""An agent is a list of rules, each a situation and the command to give in it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from pybridge.agent.senses import Cells, Floats, Indices, Sense, Sensor

AgentClass = Literal["paper", "extended"]
MAX_RULES = 20_000


@dataclass(frozen=True, eq=False, kw_only=True)
class Situations:
    """The left-hand sides of a rule list, and the measure of their distance from the present.

    Agents that share one such object are matched together in a single matrix product.
    """

    sensor: Sensor
    sigma: float
    grids: Cells  # (rules, size, size)
    # Per sense in use, the difference that counts as a distance of 1.
    scales: Mapping[Sense, float] = field(default_factory=dict)
    senses: NDArray[np.float64] = field(default_factory=lambda: np.empty((0, 0)))  # (rules, scales)

    def __post_init__(self) -> None:
        if not self.scales:
            object.__setattr__(self, "senses", np.empty((len(self.grids), 0)))


@dataclass(frozen=True, eq=False, repr=False)
class Agent:
    situations: Situations
    commands: Floats  # (rules, 4)
    about: str = ""

    def __len__(self) -> int:
        return len(self.commands)

    def __repr__(self) -> str:
        return f"<Agent: {self.agent_class} class, {len(self)} rules>"

    @property
    def sensor(self) -> Sensor:
        return self.situations.sensor

    @property
    def agent_class(self) -> AgentClass:
        return "extended" if self.situations.scales or self.sensor.pitch else "paper"

    def subset(self, rules: Indices) -> "Agent":
        whole = self.situations
        kept = replace(whole, grids=whole.grids[rules], senses=whole.senses[rules])
        return Agent(kept, self.commands[rules])


class Policy(Protocol):
    """Any controller other than a rule list. It decides for a batch of matches at once."""

    @property
    def sensor(self) -> Sensor: ...

    def __call__(self, grids: Cells, senses: Floats, /) -> Floats:
        """Map grids (matches, size, size) and senses (matches, 11) to commands (matches, 4)."""
