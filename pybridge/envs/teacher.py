"""What another policy would do in a learner's place, for cloning."""

from collections.abc import Sequence

import numpy as np

from pybridge.agent.policy import Policy, Seen
from pybridge.agent.senses import Floats, Sensor
from pybridge.arena.players import as_player
from pybridge.arena.steering import whole_commands
from pybridge.errors import PybridgeError


class Teacher:
    def __init__(self, given: object, sensor: Sensor, seats: int) -> None:
        policy = as_player(given)
        if not isinstance(policy, Policy):
            raise PybridgeError("A stock bot cannot teach. Give an agent, such as 'champion'.")
        own = self._sensor = policy.sensor
        same_grid = (own.size, own.width) == (sensor.size, sensor.width)
        if own.whole_game != sensor.whole_game or (own.size and not same_grid):
            raise PybridgeError(
                f"The teacher senses {own}, and the environment {sensor}. Use Match-v0 for a "
                "whole-game teacher, Duel-v0 for any other, and the teacher's grid as `sensor`."
            )
        self._policy, self._anew = policy.seated([policy] * seats), np.ones(seats, bool)

    def renew(self, rows: Sequence[int]) -> None:
        self._anew[rows] = True

    def commands(self, seen: Seen, states: Floats) -> Floats:
        anew, self._anew, size = self._anew, np.zeros_like(self._anew), self._sensor.size
        given = self._policy.decide(seen._replace(anew=anew, grids=seen.grids[:, :size, :size]))
        return whole_commands(given, self._sensor, states)
