"""Gives a player the grid that a recording of it needs."""

from msgspec import structs

from pybridge.agent.senses import Sensor
from pybridge.agent.watched import Watched
from pybridge.arena.match import Player, Stock
from pybridge.errors import PybridgeError


def with_grid(player: Player, grid: Sensor | None) -> Player:
    """The player as it is recorded: with its own grid if it has one, or else with this one."""
    own, wanted = player.sensor, grid or Sensor()
    if wanted.whole_game:
        raise PybridgeError("A recording's sensor gives only its grid. Leave out whole_game.")
    if isinstance(player, Stock):
        return structs.replace(player, sensor=grid or (own if own.size else wanted))
    if not own.size:
        return Watched(player, structs.replace(wanted, pitch=own.pitch, whole_game=own.whole_game))
    if grid and (grid.size, grid.width) != (own.size, own.width):
        raise PybridgeError(
            f"This agent is recorded with its own grid, of size {own.size} and width "
            f"{own.width:g}. Ask for no other."
        )
    return player
