"""A private real-time game: a server on loopback, its controller, and usually the client."""

import re
import shlex
import socket
import time
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Self

import numpy as np

from pybridge.arena.address import Address
from pybridge.arena.engine.demo import DEMO_SUFFIX
from pybridge.arena.engine.maps import map_for
from pybridge.arena.engine.process import MOD, EngineProcess
from pybridge.arena.live.frame import Frame, Player
from pybridge.arena.live.link import LiveLink
from pybridge.errors import ArenaError, PybridgeError
from pybridge.files import write_atomically
from pybridge.live import client
from pybridge.live.controller import Controller
from pybridge.live.game import Game
from pybridge.recording import Recording, recording_of
from pybridge.results import Result, Trace

START_SECONDS = 30
COUNTDOWN_SECONDS = 5
# The game shows its scoreboard for at least five seconds, and may then begin another match.
SCOREBOARD_FRAMES = 45
CONSOLE = "console"  # a pipe in the server's private folder


class Session:
    """Use as a context manager, which ends every process on the way out.

    The bots warm up until the person is in the game. After a countdown the match starts afresh,
    and only then do its limits hold.
    """

    def __init__(self, game: Game, *, recording: bool = False) -> None:
        self._game, self._recording = game, recording
        self._begun = False
        self._warm_up_round: int | None = None  # known once the person is in
        self._scoreboard_frames = 0
        self._seated: dict[int, Player] = {}
        self._unsaved: list[Player] = []  # the person's moments

    def __enter__(self) -> Self:
        game = self._game
        self._client_files = client.find_client(game.engine)
        if game.start_client:
            client.check_display()
        for bot in filter(None, (seat.stock for seat in game.match.seats)):
            game.engine.check_bot(bot.bot)
        self._map = map_for(game.engine, game.match.terms)
        client.check_settings_can_be_kept()
        with ExitStack() as stack:
            self.server = stack.enter_context(closing(EngineProcess()))
            self.client = stack.enter_context(closing(EngineProcess()))
            link = stack.enter_context(closing(LiveLink(Address(self.server.endpoint))))
            sensor = game.person if self._recording else None
            self.controller = Controller(link, game.roster(), people_sensor=sensor)
            self._start_server()
            self._prepare_client()
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        with self._cleanup:
            if self._warm_up_round is not None:  # settings that stop the client are not kept
                client.keep_settings(self.client)

    def _start_server(self) -> None:
        game, terms = self._game, self._game.match.terms
        rules = {
            "sv_hostname": "pybridge",
            "sv_maxclients": terms.seats + 2,  # a watcher, and a client that connects again
            "sv_floodProtect": 0,  # it would drop the client's first command
            "g_gametype": terms.game_type,
            "g_teamAutoJoin": int(bool(game.person)),  # the smaller team, which is the person's
            "pb_weapon": terms.only_weapon,
            "pb_sparring": int(terms.mode == "sparring"),
            "pb_seed": game.match.seed,
            "com_pipefile": CONSOLE,
        }
        self.server.lay_out_server(game.engine, self._map)
        self.server.start_server(
            game.engine,
            {**client.LOOPBACK, "net_port": _free_port(game.port), **rules},
            [f"map {self._map.name}"],
        )
        deadline = time.monotonic() + START_SECONDS
        waiting = game.stock_commands()
        while len(self._seated) < terms.seats - bool(game.person):
            if not self.server.alive() or time.monotonic() > deadline:
                raise ArenaError(f"The server did not start. {self.server.last_lines()}")
            if self._answer_frames() and waiting:
                self._command(waiting.pop(0))
        self.address = re.findall(r"Opening IP socket: (\S+)", self.server.log())[-1]

    def _prepare_client(self) -> None:
        game = self._game
        client.lay_out_client(self.client, self._client_files, self._map)
        actions = [] if game.person else [f"follow {self._seated[0].client}"]
        actions += ["record demo"] * game.demo
        cvars = client.client_cvars({"activeAction": ";".join(actions), **game.client_settings})
        program = self._client_files.program
        self._client_command = self.client.command(program, cvars, [f"connect {self.address}"])
        if game.start_client:
            self.client.run(self._client_command)

    @property
    def connect_line(self) -> str:
        """A shell command that starts the client and joins."""
        return f"(cd {shlex.quote(str(self.client.folder))} && {shlex.join(self._client_command)})"

    @property
    def reached_limit(self) -> bool:
        return self._scoreboard_frames > 0

    def play(self, seconds: float) -> bool:
        """Runs the game for a while. Returns False once it is over, or with no time."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            if self._game.start_client and not self.client.alive():
                if self._warm_up_round is None:
                    raise PybridgeError(f"The client did not join. {self.client.last_lines()}")
                return False
            if not self.server.alive():
                raise ArenaError(f"The server stopped. {self.server.last_lines()}")
            self._answer_frames()
            if self._scoreboard_frames >= SCOREBOARD_FRAMES:
                return False
        return seconds > 0

    def result(self) -> Result:
        return self._game.result(self._seated)

    def newly_recorded(self) -> Recording | None:
        """What the person has seen and done since the last call."""
        moments, self._unsaved = self._unsaved, self._unsaved[-1:]
        if not (self._game.person and moments):
            return None
        states, grids = np.array([[m.state] for m in moments]), np.array([m.grid for m in moments])
        return recording_of([Trace(states, grids)], self._game.person, "a person")

    def save_demo(self, path: Path) -> Path:
        self.client.stop()
        for demo in (self.client.folder / MOD / "demos").glob(f"*{DEMO_SUFFIX}"):
            write_atomically(path, demo.read_bytes())
            return path
        raise PybridgeError(f"The client recorded no demo. {self.client.last_lines()}")

    def _answer_frames(self) -> bool:
        frames = self.controller.answer_frames(0.1)
        for frame in frames:
            self._note(frame)
        return bool(frames)

    def _note(self, frame: Frame) -> None:
        if self._warm_up_round is None and frame.people:
            self._warm_up_round = frame.round
            self._command(f"map_restart {COUNTDOWN_SECONDS}")
        if not self._begun and self._warm_up_round not in (None, frame.round):
            self._begun = True
            self._command(";".join(f"set {k} {v}" for k, v in self._game.limits.items()))
        seated = self._game.seated(frame)
        # A person's totals leave with them, so the others' would run on alone.
        person_left = self._game.person and 0 in self._seated and 0 not in seated
        if not self.reached_limit and (frame.intermission or not person_left):
            self._seated |= seated
        if frame.intermission or self.reached_limit:
            self._scoreboard_frames += 1
        elif self._begun and self._recording and 0 in seated and seated[0].state is not None:
            self._unsaved.append(seated[0])

    def _command(self, line: str) -> None:
        # Open for reading too, so that it never waits for a server that has died.
        with (self.server.folder / MOD / CONSOLE).open("r+b", buffering=0) as pipe:
            pipe.write(f"{line}\n".encode())


def _free_port(wanted: int) -> int:
    """The engine would quietly take another."""
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        try:
            probe.bind(("127.0.0.1", wanted))
        except OSError as error:
            raise PybridgeError(
                f"Cannot serve on port {wanted}: {error.strerror}. Choose another --port."
            ) from None
        port: int = probe.getsockname()[1]
    return port
