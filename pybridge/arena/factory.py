"""Names an arena in a form that can be sent to a worker."""

from dataclasses import dataclass, field

from pybridge.arena.engine.install import Engine
from pybridge.arena.types import Arena, ArenaName
from pybridge.errors import PybridgeError


@dataclass(frozen=True)
class ArenaSpec:
    name: ArenaName = "engine"
    engine: Engine = field(default_factory=Engine)

    def __post_init__(self) -> None:
        if self.name not in ("engine", "mock"):
            raise PybridgeError(f"There is no arena {self.name!r}; use engine or mock.")

    def open(self) -> Arena:
        # Imported here, so that each arena starts without loading the other.
        if self.name == "mock":
            from pybridge.arena.mock.arena import MockArena

            return MockArena()
        from pybridge.arena.engine.arena import EngineArena

        return EngineArena(self.engine)
