"""What was learnt in an environment, as a policy that plays anywhere."""

from collections.abc import Callable
from typing import Any

from pybridge.agent.policy import Commands, Policy, Seen
from pybridge.agent.senses import Sensor
from pybridge.envs.actions import action_form
from pybridge.envs.observations import observation_form
from pybridge.schema import MAX_SEATS
from pybridge.settings import given_as

WHOLE_GAME = Sensor(size=0, whole_game=True)


class EnvPolicy(Policy):
    """`act` takes a batch of observations and returns their actions, as for a vector environment
    that has these keywords."""

    def __init__(
        self,
        act: Callable[[Any], Any],
        *,
        observations: str = "named",
        actions: str = "named",
        sensor: Sensor = WHOLE_GAME,
    ) -> None:
        self.sensor, self._act = given_as(sensor, Sensor), act
        self._observe = observation_form(observations, self.sensor, MAX_SEATS).observe
        self._commands = action_form(actions, self.sensor).commands

    def decide(self, seen: Seen) -> Commands:
        return self._commands(self._act(self._observe(seen)), seen)
