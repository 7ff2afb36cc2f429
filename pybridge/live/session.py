"""A private real-time game: a server on loopback, its controller, and usually the client."""

import re
import shlex
import socket
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np

from pybridge.agent.rules import Agent
from pybridge.agent.senses import BLIND, Cells, Floats, Sensor
from pybridge.arena.address import Address
from pybridge.arena.engine.install import Engine
from pybridge.arena.engine.maps import load_map
from pybridge.arena.engine.process import MOD, Cvars, EngineProcess
from pybridge.arena.live.link import Frame, LiveLink
from pybridge.arena.types import WEAPON_NUMBERS, Duel, Stock
from pybridge.errors import ArenaError, PybridgeError
from pybridge.files import write_atomically
from pybridge.live.client import LOOPBACK, check_display, client_cvars, find_client, lay_out_client
from pybridge.live.controller import Controller
from pybridge.live.demo import DEMO_SUFFIX
from pybridge.recording import Recording, recording_of
from pybridge.results import SCORE, Score, Trace

AGENT_NAME = "Agent"
START_SECONDS = 15
# What the client does once it is in the game.
SPECTATE = f"follow {AGENT_NAME}"
RECORD_DEMO = "record demo"


@dataclass(frozen=True, kw_only=True)
class Game:
    duel: Duel = field(default_factory=Duel)
    engine: Engine = field(default_factory=Engine)
    agent: Agent | None = None
    online: bool = False
    bots: Sequence[Stock] = ()
    record: Sensor | None = None  # the grid with which to record the person
    spectate: bool = False
    demo: bool = False
    start_client: bool = True
    client_settings: Cvars = field(default_factory=dict)


class Session:
    """Use as a context manager, which ends every process on the way out."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self.person = self.agent = Score(0, 0, 0, 0)
        self._states: list[Floats] = []
        self._grids: list[Cells] = []

    def __enter__(self) -> Self:
        game = self._game
        self._client_files = find_client(game.engine)
        if game.start_client:
            check_display()
        for bot in game.bots:
            game.engine.check_bot(bot.bot)
        self._map = load_map(game.engine, game.duel.map, game.duel.room)
        with ExitStack() as stack:
            self.server = stack.enter_context(closing(EngineProcess()))
            self.client = stack.enter_context(closing(EngineProcess()))
            link = stack.enter_context(closing(LiveLink(Address(self.server.endpoint))))
            self.controller = Controller(
                link,
                game.agent,
                [AGENT_NAME] if game.agent else [],
                online=game.online,
                people_sensor=game.record or BLIND,
            )
            self._start_server()
            self._prepare_client()
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def _start_server(self) -> None:
        game = self._game
        with socket.socket(type=socket.SOCK_DGRAM) as probe:
            probe.bind(("127.0.0.1", 0))
            free_port = probe.getsockname()[1]
        rules = {
            "sv_floodProtect": 0,  # it would drop the client's first command
            "pb_weapon": WEAPON_NUMBERS[game.duel.weapon],
            "pb_sparring": int(game.duel.mode == "sparring"),
        }
        self.server.lay_out_server(game.engine, self._map)
        self.server.start_server(
            game.engine,
            {**LOOPBACK, "net_port": free_port, "sv_hostname": "pybridge", **rules},
            [f"map {self._map.name}", *(f"addbot {bot.bot} {bot.skill}" for bot in game.bots)],
        )
        deadline = time.monotonic() + START_SECONDS
        while not any(
            frame.agents.names or not game.agent for frame in self.controller.answer_frames(0.1)
        ):
            if not self.server.alive() or time.monotonic() > deadline:
                raise ArenaError(f"The server did not start. {self.server.last_lines()}")
        self.address = re.findall(r"Opening IP socket: (\S+)", self.server.log())[-1]

    def _prepare_client(self) -> None:
        game = self._game
        lay_out_client(self.client, self._client_files, self._map)
        actions = [SPECTATE] * game.spectate + [RECORD_DEMO] * game.demo
        cvars = client_cvars({"activeAction": ";".join(actions), **game.client_settings})
        commands = ["exec controls.cfg", f"connect {self.address}"]
        self._client_command = self.client.command(self._client_files.program, cvars, commands)
        if game.start_client:
            self.client.run(self._client_command)

    @property
    def connect_line(self) -> str:
        """A shell command that starts the client and joins."""
        return f"(cd {shlex.quote(str(self.client.folder))} && {shlex.join(self._client_command)})"

    def play(self, seconds: float) -> bool:
        """Runs the game for a while. Returns False once the client has closed, or with no time."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            if self._game.start_client and not self.client.alive():
                if not self._states:
                    raise PybridgeError(f"The client did not join. {self.client.last_lines()}")
                return False
            if not self.server.alive():
                raise ArenaError(f"The server stopped. {self.server.last_lines()}")
            for frame in self.controller.answer_frames(0.1):
                self._note(frame)
        return seconds > 0

    def _note(self, frame: Frame) -> None:
        if frame.agents.names:
            self.agent = Score(*frame.agents.states[0, SCORE].astype(int).tolist())
        if frame.people.names:
            self.person = Score(*frame.people.states[0, SCORE].astype(int).tolist())
            self._states.append(frame.people.states[:1])
            self._grids.append(frame.people.grids[0])

    def recording(self) -> Recording | None:
        if not (self._game.record and self._states):
            return None
        trace = Trace(np.array(self._states), np.array(self._grids))
        return recording_of([trace], self._game.record, "a person") or None

    def save_demo(self, path: Path) -> Path:
        self.client.stop()
        for demo in (self.client.folder / MOD / "demos").glob(f"*{DEMO_SUFFIX}"):
            write_atomically(path, demo.read_bytes())
            return path
        raise PybridgeError(f"The client recorded no demo. {self.client.last_lines()}")
