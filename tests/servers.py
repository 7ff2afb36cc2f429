"""A real-time server as an admin starts it, and its controller."""

import re
import socket
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from pybridge.agent.policy import Policy
from pybridge.agent.senses import Sensor
from pybridge.arena.address import Address
from pybridge.arena.engine.install import Engine
from pybridge.arena.engine.process import OFFLINE
from pybridge.arena.live.link import LiveLink
from pybridge.live.controller import Controller
from pybridge.live.mod import find_openarena_module, install_mod
from support import PYBRIDGE, free_port, started, until

BOTH_GAMES = pytest.mark.parametrize("openarena", [False, True], ids=["quake3", "openarena"])


class Still(Policy):
    sensor = Sensor(size=0, whole_game=True)

    def decide(self, seen):
        return {}


class Console:
    def __init__(self, process, endpoint, port):
        self.process, self.endpoint, self.port = process, endpoint, port

    def log(self):
        return Path("server.log").read_text(errors="replace")

    def type(self, line):
        print(line, file=self.process.stdin, flush=True)

    def ask(self, line):
        """What the server prints in answer."""
        known = len(self.log())
        self.type(f"{line}\necho that was all")
        until(lambda: "that was all" in self.log()[known:])
        return self.log()[known:]

    def agents(self):
        return sorted(re.findall(r"pybridge: (.+) dealt", self.ask("pb_status")))

    def decisions(self):
        return int(re.findall(r"of (\d+) decisions", self.ask("pb_status"))[-1])

    def looks(self):
        """Each player's name, with what the clients were last told of it."""
        lines = re.findall(r"ClientUserinfoChanged: \d+ (.*)", self.log())
        infos = [dict(re.findall(r"([^\\]+)\\([^\\]*)\\?", line)) for line in lines]
        return {info["n"]: info for info in infos}


def loopback():
    return f"tcp://127.0.0.1:{free_port()}"


@contextmanager
def server(commands="+map pybridge_room", *, openarena=False, endpoint=None, keys=False):
    endpoint, port = endpoint or loopback(), free_port(socket.SOCK_DGRAM)
    Path("baseoa").mkdir(exist_ok=True)
    install_mod(Path(), find_openarena_module() if openarena else None, endpoint, keys=keys)
    Path("baseoa/default.cfg").write_text("//")
    for pack in Engine().all_packs():
        if not Path("baseoa", pack.name).exists():
            Path("baseoa", pack.name).symlink_to(pack)
    folders = {"fs_basepath": ".", "fs_homepath": ".", "com_basegame": "baseoa"}
    network = {"dedicated": 1, "net_enabled": 1, "net_ip": "127.0.0.1", "net_port": port}
    line = " ".join(
        f'+set {name} "{value}"' for name, value in (OFFLINE | folders | network).items()
    )
    line += f" +set fs_game pybridge +exec pybridge.cfg {commands}"
    with Path("server.log").open("w") as log:
        streams = {"stdin": subprocess.PIPE, "stdout": log, "stderr": log}
        with started([Engine().find_server(), *line.split()], **streams) as process:
            console = Console(process, endpoint, port)
            until(lambda: "module ready" in console.log())
            yield console


def serving(endpoint, *arguments):
    return started([*PYBRIDGE, "serve", *arguments, "--endpoint", endpoint])


class Driving(Controller):
    def until(self, condition):
        """Plays on to the first frame that meets the condition."""
        return until(lambda: [frame for frame in self.answer_frames(0.5) if condition(frame)])[0]

    def play(self, ticks):
        frames = []
        self.until(lambda frame: frames.append(frame) or len(frames) >= ticks)
        return frames


@contextmanager
def driving(console, roster):
    with closing(LiveLink(Address(console.endpoint))) as link:
        yield Driving(link, roster)


def names(frame):
    return sorted(agent.name for agent in frame.agents)


def teams(frame):
    return sorted(player.team for player in frame.players)
