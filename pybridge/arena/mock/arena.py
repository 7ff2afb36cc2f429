"""The Arena on the mock."""

from collections.abc import Sequence

from pybridge.agent.senses import Floats
from pybridge.arena.match import NEVER_MET, TRAINING_BOTS, Seat
from pybridge.arena.mock.world import World
from pybridge.arena.protocol import Observation
from pybridge.arena.terms import ROOM_MAP, Terms
from pybridge.errors import PybridgeError
from pybridge.settings import suggest

# Its one scripted opponent stands in for the characters that the methods and studies name.
BOTS = (*TRAINING_BOTS, *NEVER_MET)


class MockArena:
    def __init__(self) -> None:
        self._world: World | None = None

    def reset(
        self, terms: Terms, seats: Sequence[Seat], seeds: Sequence[int], poses: Floats | None = None
    ) -> Observation:
        if any(seat.sensor.whole_game for seat in seats):
            raise PybridgeError(
                "The mock arena has none of a whole-game agent's senses. Use --arena engine, or "
                "an agent for the room, such as room-champion."
            )
        if terms.whole_game or terms.weapon != "shotgun" or terms.map != ROOM_MAP:
            raise PybridgeError(
                "The mock arena has only the shotgun and the room. For others, use --arena engine."
            )
        for bot in (seat.stock.bot for seat in seats if seat.stock):
            if bot.lower() not in map(str.lower, BOTS):
                raise PybridgeError(f"The mock arena has no bot {bot!r}; {suggest(bot, BOTS)}")
        self._world = World(terms, seats, seeds, poses)
        return self._world.observe()

    def step(self, commands: Floats) -> Observation:
        if not self._world:
            raise PybridgeError("No match is running. Call reset first.")
        self._world.step(commands)
        return self._world.observe()

    def close(self) -> None:
        self._world = None
