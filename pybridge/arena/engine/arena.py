"""The Arena on real servers: one warmed-up server for each map and line-up."""

from collections import OrderedDict
from collections.abc import Hashable, Sequence
from pathlib import Path

from pybridge.agent.senses import Floats
from pybridge.arena import wire
from pybridge.arena.bridge import Bridge
from pybridge.arena.engine.install import Engine
from pybridge.arena.engine.maps import map_for, pack_stamp
from pybridge.arena.engine.process import MOD, Cvars, EngineProcess
from pybridge.arena.match import Seat
from pybridge.arena.protocol import Observation
from pybridge.arena.terms import ROOM_MAP, Terms
from pybridge.errors import ArenaError, PybridgeError

MAX_SERVERS = 8
# The engine reads "20e3" as 20 for a frame's length, and as 20000 for its sleep between frames.
FULL_SPEED: Cvars = {"fixedtime": 50, "sv_fps": "20e3"}


class _Server:
    def __init__(self, engine: Engine) -> None:
        self.process = EngineProcess()
        self.bridge = Bridge(
            self.process.endpoint, alive=self.process.alive, timeout=engine.timeout
        )

    def close(self) -> None:
        self.bridge.close()
        self.process.close()


class EngineArena:
    """With `real_time`, the server keeps the wall clock's pace and the module takes no shortcuts.
    `shortcuts=False` drops only the shortcuts. Neither changes a match; tests hold them to that.
    With a `film`, it plays one match, and writes there what that seat's client would be sent."""

    def __init__(
        self,
        engine: Engine | None = None,
        *,
        real_time: bool = False,
        shortcuts: bool = True,
        cvars: Cvars | None = None,
        film: tuple[Path, int] | None = None,
    ) -> None:
        self._film = film
        self._engine = engine or Engine()
        self._shortcuts = shortcuts and not real_time
        pace = {**FULL_SPEED, "sv_fps": 20} if real_time else FULL_SPEED
        self._cvars = {"pb_driver": "batch", **pace, **(cvars or {})}
        self._servers: OrderedDict[Hashable, _Server] = OrderedDict()  # the one in use is last

    def reset(
        self, terms: Terms, seats: Sequence[Seat], seeds: Sequence[int], poses: Floats | None = None
    ) -> Observation:
        # The bots' table of entities is sized for a room's duel, so other modes take no floor plan.
        room = terms.room if terms.map == ROOM_MAP and not terms.whole_game else None
        setup = wire.setup_message(seats, room, shortcuts=self._shortcuts)
        key = terms.map, pack_stamp(terms.maps[0]), terms.room, terms.game_type, setup
        try:
            if key not in self._servers:
                self._launch(key, terms, seats, setup)
            self._servers.move_to_end(key)
            self._current().process.clear_log()
            return self._current().bridge.start(terms, seats, seeds, poses)
        except BaseException as error:
            raise self._give_up(key, error) from None

    def step(self, commands: Floats) -> Observation:
        bridge = self._current().bridge
        try:
            return bridge.step(commands)
        except BaseException as error:
            raise self._give_up(next(reversed(self._servers)), error) from None

    def log(self) -> str:
        """What the server has printed since the last reset."""
        return self._current().process.log()

    def close(self) -> None:
        while self._servers:
            self._servers.popitem()[1].close()

    def _current(self) -> _Server:
        if not self._servers:
            raise PybridgeError("No match is running. Call reset first.")
        return next(reversed(self._servers.values()))

    def _launch(self, key: Hashable, terms: Terms, seats: Sequence[Seat], setup: bytes) -> None:
        self._engine.find_server()
        for seat in seats:
            if seat.stock:
                self._engine.check_bot(seat.stock.bot)
        game_map = map_for(self._engine, terms)
        if len(self._servers) >= MAX_SERVERS:
            self._servers.popitem(last=False)[1].close()
        server = self._servers[key] = _Server(self._engine)
        cvars = {"sv_maxclients": len(seats), "g_gametype": terms.game_type, **self._cvars}
        server.process.lay_out_server(self._engine, game_map)
        if self._film:
            server.process.link(f"{MOD}/film", self._film[0])
            cvars["pb_film"] = self._film[1]
        server.process.start_server(self._engine, cvars, [f"devmap {game_map.name}"])
        server.bridge.shake_hands(setup)
        # Everything is loaded. With the folder gone, not even a kill leaves anything behind.
        server.process.remove_folder()

    def _give_up(self, key: Hashable, error: BaseException) -> BaseException:
        """An exchange that broke off leaves the server out of step, so end it."""
        if server := self._servers.pop(key, None):
            if isinstance(error, ArenaError):
                error = ArenaError(f"{error} {server.process.last_lines()}")
            server.close()
        return error
