"""Debian's OpenArena server with the mod, on loopback, for the scripts that measure live play."""

import re
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from pybridge.arena.engine.process import OFFLINE
from pybridge.live.mod import find_openarena_module, install_mod

PATIENCE_SECONDS = 60
STATUS = re.compile(r"(\d+) of (\d+) decisions on time, at most (\S+) ms .* at most (\d+) ms")


def free_port(kind: socket.SocketKind) -> int:
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@contextmanager
def running(command: list[str], log: Path) -> Iterator[subprocess.Popen[str]]:
    with (
        log.open("a") as file,
        subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=file, stderr=file, text=True, bufsize=1
        ) as process,
    ):
        try:
            yield process
        finally:
            process.kill()


class Server:
    def __init__(self, home: Path) -> None:
        self.home, self.port = home, free_port(socket.SOCK_DGRAM)
        self._endpoint = f"tcp://127.0.0.1:{free_port(socket.SOCK_STREAM)}"
        install_mod(home, find_openarena_module(), self._endpoint, keys=True)

    @contextmanager
    def started(self, game_map: str, settings: Mapping[str, object]) -> Iterator[None]:
        loopback = {"dedicated": 1, "net_enabled": 1, "net_ip": "127.0.0.1", "net_port": self.port}
        folders = {"fs_homepath": self.home, "fs_game": "pybridge"}
        command = ["/usr/games/openarena-server"]
        for name, value in {**OFFLINE, **loopback, **folders, **settings}.items():
            command += ["+set", name, str(value) or '""']
        command += ["+exec", "pybridge.cfg", "+map", game_map]
        with running(command, self.home / "server.log") as self._process:
            yield

    @contextmanager
    def served(self, *arguments: str) -> Iterator[subprocess.Popen[str]]:
        keys = self.home / "pybridge" / "controller.key"
        command = [sys.executable, "-m", "pybridge", "serve", *arguments]
        command += [f"--endpoint={self._endpoint}", f"--keys={keys}"]
        with running(command, self.home / "serve.log") as process:
            yield process

    def type(self, line: str) -> None:
        print(line, file=self._process.stdin)

    def status(self) -> str:
        known = len(self.log())
        self.type("pb_status\necho end of status")
        deadline = time.monotonic() + PATIENCE_SECONDS
        while "end of status" not in (answer := self.log()[known:]):
            if time.monotonic() > deadline:
                raise SystemExit(f"{answer[-1500:]}\nThe server does not answer.")
            time.sleep(0.05)
        return answer

    def log(self, name: str = "server.log") -> str:
        return (self.home / name).read_text(errors="replace")


def punctuality(log: str) -> str:
    """From what the module prints at the end of each map."""
    on_time, decisions, added, gaps = zip(
        *(map(float, row) for row in STATUS.findall(log)), strict=True
    )
    late = sum(decisions) - sum(on_time)
    return (
        f"{late:.0f} of {sum(decisions):.0f} decisions late: {late / sum(decisions):.3%}. "
        f"At most {max(added)} ms added to a frame, and {max(gaps):.0f} ms between frames."
    )
