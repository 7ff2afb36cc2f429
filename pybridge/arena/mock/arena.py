"""The Arena on the mock."""

from collections.abc import Sequence

from pybridge.agent.senses import Floats
from pybridge.arena.mock.world import World
from pybridge.arena.types import ROOM_MAP, Duel, Observation, Side
from pybridge.errors import PybridgeError


class MockArena:
    def __init__(self) -> None:
        self._world: World | None = None

    def reset(
        self,
        duel: Duel,
        sides: tuple[Side, Side],
        seeds: Sequence[int],
        poses: Floats | None = None,
    ) -> Observation:
        if duel.weapon != "shotgun" or duel.map.lower() != ROOM_MAP:
            raise PybridgeError(
                "The mock arena has only the shotgun and the room. For others, use --arena engine."
            )
        self._world = World(duel, sides, seeds, poses)
        return self._world.observe()

    def step(self, commands: Floats) -> Observation:
        if not self._world:
            raise PybridgeError("No match is running. Call reset first.")
        self._world.step(commands)
        return self._world.observe()

    def close(self) -> None:
        self._world = None
