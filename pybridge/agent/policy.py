"""The one interface for whatever decides."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from copy import copy
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pybridge.agent.senses import Cells, Floats, Sensor
from pybridge.errors import PybridgeError
from pybridge.files import Arrays
from pybridge.schema import SENSED
from pybridge.settings import checked

Records = NDArray[np.void]
Commands = ArrayLike | Mapping[str, ArrayLike]

NO_RULE = -1


class Seen(NamedTuple):
    """What a batch of seats senses. Row i of each array is seat i's; schema.toml has the fields.

    A whole-game sensor fills `own`, `players`, `missiles` and `items`, and any other `states`.
    """

    anew: NDArray[np.bool_]  # the seat has just begun, so what a policy remembers of it is void
    grids: Cells  # (seats, size, size)
    states: Floats = np.empty((0, SENSED.stop), np.float32)
    own: Records = np.empty(0, np.void)  # (seats,)
    players: Records = np.empty(0, np.void)  # (seats, players)
    missiles: Records = np.empty(0, np.void)  # (seats, 4)
    items: Records = np.empty(0, np.void)  # (seats, items)

    @property
    def senses(self) -> Floats:
        return self.states[:, SENSED]


class Policy:
    """Decides for a batch of seats at once. A subclass gives `sensor` and `decide`."""

    sensor: Sensor
    # Why it decided as it last did, as (seats, reasons). The first reason is the rule that fired.
    reasons: NDArray[np.integer[Any]] | None = None
    # Whether its seats learn from each other, so that its matches must be played together.
    learns = False

    def decide(self, seen: Seen) -> Commands:
        """Rows of (forward, right, turn, attack), or columns under the names of a command."""
        raise NotImplementedError

    def kind(self) -> Hashable:
        """Policies of one kind can be seated together."""
        return id(self)

    def seated(self, policies: Sequence[Self]) -> "Policy":
        """What decides for these policies of its kind, one for each seat. State belongs there, so
        that a match whose server failed can be played again. By default it is a shallow copy:
        what `decide` assigns to `self` stays with those seats."""
        return copy(self)

    def learnt(self) -> Arrays | None:
        """What a seated policy that learns has come to know."""
        return None


class CallablePolicy(Policy):
    """A callable with a sensor, from grids and senses to moves."""

    def __init__(self, function: Callable[[Cells, Floats], Commands], sensor: Sensor) -> None:
        self.function, self.sensor = function, sensor

    def decide(self, seen: Seen) -> Commands:
        return self.function(seen.grids, seen.senses)

    def kind(self) -> Hashable:
        return id(self.function)


def as_policy(thing: object) -> Policy:
    decides = isinstance(thing, Policy) and type(thing).decide is not Policy.decide
    sensor = getattr(thing, "sensor", None)
    if isinstance(thing, type) or not (decides or callable(thing)):
        raise PybridgeError(
            f"{thing!r:.80} cannot play. Give an agent, its path, a pybridge.Stock, or an instance "
            "of a pybridge.Policy that has a `decide` method."
        )
    if not isinstance(sensor, Sensor):
        raise PybridgeError(
            f"The policy {thing!r:.80} does not say what it senses. Give it an attribute such as "
            "`sensor = pybridge.Sensor()`."
        )
    checked(sensor)
    if isinstance(thing, Policy) and decides:
        return thing
    if sensor.whole_game or not callable(thing):
        raise PybridgeError("For whole-game senses, subclass pybridge.Policy and write `decide`.")
    return CallablePolicy(thing, sensor)
