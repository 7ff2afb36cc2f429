"""Gives a player the grid that a recording of it needs."""

from collections.abc import Sequence
from typing import Self

from msgspec import structs

from pybridge.agent.policy import Commands, Policy, Seen
from pybridge.agent.senses import Sensor
from pybridge.arena.match import Player, Stock
from pybridge.errors import PybridgeError


def with_grid(player: Player, grid: Sensor | None) -> Player:
    """The player as it is recorded: with its own grid if it has one, or else with this one."""
    own, wanted = player.sensor, grid or Sensor()
    if own.whole_game or wanted.whole_game:
        raise PybridgeError(
            "A recording holds the papers' senses and moves, and not the whole game's. "
            "Record a stock bot, or an agent with those senses, such as room-champion."
        )
    if isinstance(player, Stock):
        return structs.replace(player, sensor=grid or (own if own.size else wanted))
    if not own.size:
        return _Watched(player, structs.replace(wanted, pitch=own.pitch))
    if grid and (grid.size, grid.width) != (own.size, own.width):
        raise PybridgeError(
            f"This agent is recorded with its own grid, of size {own.size} and width "
            f"{own.width:g}. Ask for no other."
        )
    return player


class _Watched(Policy):
    """A policy with no grid, for which one is measured all the same."""

    def __init__(self, policy: Policy, sensor: Sensor) -> None:
        self.policy, self.sensor, self.learns = policy, sensor, policy.learns

    def seated(self, policies: Sequence[Self]) -> Policy:
        return _Watched(self.policy.seated([self.policy] * len(policies)), self.sensor)

    def decide(self, seen: Seen) -> Commands:
        return self.policy.decide(seen._replace(grids=seen.grids[:, :0, :0]))
