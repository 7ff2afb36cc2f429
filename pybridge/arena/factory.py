"""Names an arena in a form that can be sent to a worker."""

from dataclasses import dataclass, field
from typing import get_args

from pybridge.arena.address import Address
from pybridge.arena.engine.install import Engine
from pybridge.arena.protocol import Arena
from pybridge.arena.terms import ROOM_MAP, Terms
from pybridge.choices import ArenaName
from pybridge.errors import PybridgeError


@dataclass(frozen=True)
class ArenaSpec:
    name: ArenaName = "engine"
    engine: Engine = field(default_factory=Engine)
    address: Address = field(default_factory=Address)  # where a live server looks for us

    def __post_init__(self) -> None:
        if self.name not in get_args(ArenaName):
            raise PybridgeError(f"There is no arena {self.name!r}; use engine or mock.")

    def check(self, terms: Terms) -> dict[str, str]:
        """Refuses a map that cannot be played, before any is. Returns each map's digest."""
        if self.name != "engine":
            return {}
        from pybridge.arena.engine.maps import map_for

        self.engine.find_server()
        turns = {name: terms.turn(n) for n, name in enumerate(terms.maps) if name != ROOM_MAP}
        if ROOM_MAP in terms.maps and terms.mode == "ctf":
            raise PybridgeError("The room has no flags. Choose a CTF map, or another --mode.")
        return {name: map_for(self.engine, turn).digest() for name, turn in turns.items()}

    def open(self) -> Arena:
        # Imported here, so that each arena starts without loading the other.
        if self.name == "mock":
            from pybridge.arena.mock.arena import MockArena

            return MockArena()
        if self.name == "live":
            from pybridge.arena.live.arena import LiveArena

            return LiveArena(self.address)
        from pybridge.arena.engine.arena import EngineArena

        return EngineArena(self.engine)
