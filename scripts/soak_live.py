"""Runs the server of docs/serving.md with --fill 12 through a rotation of game types, while stock
bots and a real client come and go and the controller is killed. Prints the worst that it saw."""

import argparse
import itertools
import math
import os
import re
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from openarena_server import Server, punctuality, running

FILL = 12
TOURNAMENT = 1
# Game type, instagib, map.
ROTATION = [
    (0, 0, "oa_dm4"),
    (1, 0, "oa_dm1"),
    (3, 0, "oa_dm5"),
    (4, 0, "oa_bases3"),
    (0, 1, "oa_dm6"),
]
RULES = {"sv_maxclients": 16, "fraglimit": 0, "capturelimit": 0}
CLIENT = {"net_enabled": 1, "net_ip": "127.0.0.1", "sv_master1": '""', "r_mode": 0, "r_picmip": 4}
CLIENT |= {"r_fullscreen": 0, "s_initsound": 0, "com_maxfps": 10, "cl_renderer": "opengl1"}
CLIENT["r_norefresh"] = 1  # drawing without a GPU would take a core from the server
BOT = re.compile(r"pybridge: (.+) dealt .*; (\w+) at (\S+) (\S+) (\S+)")
EVERYONE = re.compile(r"everyone: (\d+) playing, (\d+) red, (\d+) blue, (\d+) spectating")
SAME_PLACE = 48


class Watch:
    """The longest that each fault lasted while the controller was up, sampled twice a second."""

    def __init__(self, server: Server) -> None:
        self._server, self.game_type = server, 0
        self.longest = dict.fromkeys(["a wrong count", "uneven teams", "spectating", "idling"], 0.0)
        self._since: dict[tuple[str, str], float] = {}
        self._anchors: dict[str, list[float]] = {}

    def go_on(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            status, now = self._server.status(), time.monotonic()
            faults = self._faults(status) if "controller up" in status else ()
            self._since = {fault: self._since.get(fault, now) for fault in faults}
            for (kind, _), since in self._since.items():
                self.longest[kind] = max(self.longest[kind], now - since)
            time.sleep(0.45)

    def _faults(self, status: str) -> Iterator[tuple[str, str]]:
        free, red, blue, spectating = map(int, EVERYONE.findall(status)[-1])
        if free + red + blue + spectating != FILL:
            yield "a wrong count", ""
        if abs(red - blue) > 1:
            yield "uneven teams", ""
        for name, team, *numbers in BOT.findall(status):
            place = list(map(float, numbers))
            if team == "spectating":
                if self.game_type != TOURNAMENT:
                    yield "spectating", name
            elif math.dist(place, self._anchors.setdefault(name, place)) < SAME_PLACE:
                yield "idling", name
            else:
                self._anchors[name] = place


@contextmanager
def screen(folder: Path) -> Iterator[None]:
    command = "Xvfb -displayfd 1 -nolisten tcp -screen 0 320x240x24".split()  # noqa: SIM905
    with running(command, log := folder / "screen.log") as xvfb:
        while not (number := re.search(r"^(\d+)\n", log.read_text(), re.MULTILINE)):
            if xvfb.poll() is not None:
                raise SystemExit(log.read_text())
            time.sleep(0.1)
        os.environ |= {"DISPLAY": f":{number[1]}", "LIBGL_ALWAYS_SOFTWARE": "1"}
        yield
        xvfb.terminate()
        xvfb.wait()


def soak(server: Server, minutes: int, client_home: Path) -> Watch:
    client = ["/usr/games/openarena", "+set", "fs_homepath", str(client_home)]
    client += " ".join(f"+set {name} {value}" for name, value in CLIENT.items()).split()
    client += ["+connect", f"127.0.0.1:{server.port}"]
    watch = Watch(server)
    with server.started("oa_dm4", RULES), ExitStack() as controller:
        controller.enter_context(server.served(f"--fill={FILL}"))
        for _, (game_type, instagib, game_map) in zip(range(minutes), itertools.cycle(ROTATION)):
            server.type(f"g_gametype {game_type}; g_instantgib {instagib}; map {game_map}")
            watch.game_type = game_type
            watch.go_on(5)
            server.type("addbot Sarge 4; addbot Grunt 4")
            with running(client, server.home / "client.log") as person:
                watch.go_on(25)
                print("team auto" if game_type > TOURNAMENT else "", file=person.stdin)
                controller.close()
                watch.go_on(3)
                controller.enter_context(server.served(f"--fill={FILL}"))
                watch.go_on(12)
                print("quit", file=person.stdin)
                watch.go_on(5)
            server.type("kick Sarge; kick Grunt")
            watch.go_on(10)
        server.type("killserver")
        server.status()
    return watch


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("minutes", nargs="?", type=int, default=30)
    parser.add_argument("--logs", type=Path, help="a new folder to keep the logs in")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, screen(Path(scratch)):
        home = (given.logs or Path(scratch, "server")).absolute()
        home.mkdir()
        server = Server(home)
        watch, log = soak(server, given.minutes, Path(scratch, "client")), server.log()
    visits = len(re.findall(r"UnnamedPlayer\^7 connected", log))
    print(f"{given.minutes} maps and controller kills; the client joined {visits} times.")
    print(
        ", ".join(f"{kind}: {seconds:.1f} s" for kind, seconds in watch.longest.items()), "at most."
    )
    print(f"{log.count('Server command overflow')} players dropped by the engine.")
    print(
        punctuality("\n".join(re.findall(r"on this map.*(?=\n(?:.*\n)??==== ShutdownGame)", log)))
    )


if __name__ == "__main__":
    main()
