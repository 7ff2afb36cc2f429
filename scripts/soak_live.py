"""Runs the server of docs/serving.md with 8 agents and 4 stock bots, through map changes and
controller kills, and prints how punctual it was.

    python scripts/soak_live.py [MINUTES]
"""

import itertools
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PYBRIDGE = [sys.executable, "-m", "pybridge"]
MAPS = ["oa_dm4", "aggressor", "pybridge_room", "oa_dm1", "wrackdm17"]
STOCK_BOTS = ["Sarge", "Major", "Grunt", "Beret"]
ROUND_SECONDS, DOWN_SECONDS = 60, 3
STATUS = re.compile(r"(\d+) of (\d+) decisions on time, at most (\S+) ms .* at most (\d+) ms")


def start_controller() -> subprocess.Popen[bytes]:
    names = [f"--name=Agent{number}" for number in range(1, 9)]
    return subprocess.Popen([*PYBRIDGE, "serve", "champion", *names], stdout=subprocess.DEVNULL)


def soak(home: Path, minutes: int) -> str:
    subprocess.run([*PYBRIDGE, "mod", "install", home, "--openarena"], check=True)
    settings = f"+set fs_homepath {home} +set fs_game pybridge +exec pybridge.cfg +set dedicated 1"
    private = "+set net_enabled 1 +set net_ip 127.0.0.1 " + " ".join(
        f"+set sv_master{number}" for number in range(1, 6)
    )
    game = f"+set sv_maxclients 16 +set fraglimit 0 +map {MAPS[-1]}"
    bots = " ".join(f"+addbot {bot} 4" for bot in STOCK_BOTS)
    with (home / "server.log").open("w") as log:
        server = subprocess.Popen(
            ["/usr/games/openarena-server", *f"{settings} {private} {game} {bots}".split()],
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            text=True,
            bufsize=1,
        )
    controller, maps = start_controller(), itertools.cycle(MAPS)
    try:
        for minute in range(minutes):
            time.sleep(ROUND_SECONDS / 2)
            controller.kill()
            controller.wait()
            time.sleep(DOWN_SECONDS)
            controller = start_controller()
            time.sleep(ROUND_SECONDS / 2 - DOWN_SECONDS)
            change = f"map {next(maps)}" if minute % 3 else "map_restart 0"
            print("quit" if minute == minutes - 1 else change, file=server.stdin)
        server.wait(timeout=10)
    finally:
        for process in (controller, server):
            process.kill()
            process.wait()
    return (home / "server.log").read_text(errors="replace")


def main() -> None:
    minutes = int(sys.argv[1]) if len(sys.argv) > 1 else 30
    with tempfile.TemporaryDirectory() as home:
        log = soak(Path(home), minutes)
    on_time, decisions, added, gaps = zip(
        *(map(float, row) for row in STATUS.findall(log)), strict=True
    )
    agents = len(re.findall(r"pybridge: Agent\d dealt", log)) / len(decisions)
    print(
        f"{len(decisions)} maps or restarts, {minutes} kills, {agents:g} agents at each map's end"
    )
    share = sum(on_time) / sum(decisions)
    print(f"{sum(on_time):.0f} of {sum(decisions):.0f} decisions on time: {share:.3%}")
    print(f"At most {max(added)} ms added to a frame, and {max(gaps):.0f} ms between frames")


if __name__ == "__main__":
    main()
