"""A policy as it is recorded."""

from collections.abc import Sequence
from typing import Self

from pybridge.agent.policy import Commands, Policy, Seen
from pybridge.agent.senses import Sensor


class Watched(Policy):
    """A policy with no grid, for which one is measured all the same."""

    def __init__(self, policy: Policy, sensor: Sensor) -> None:
        self.policy, self.sensor, self.learns = policy, sensor, policy.learns

    def seated(self, policies: Sequence[Self]) -> Policy:
        return Watched(self.policy.seated([self.policy] * len(policies)), self.sensor)

    def decide(self, seen: Seen) -> Commands:
        return self.policy.decide(seen._replace(grids=seen.grids[:, :0, :0]))
