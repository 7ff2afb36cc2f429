"""Plays a saved demo in the stock client."""

import time
from contextlib import closing
from pathlib import Path

from pybridge.arena.engine.demo import DEMO_SUFFIX
from pybridge.arena.engine.install import Engine
from pybridge.arena.engine.maps import load_map
from pybridge.arena.engine.process import MOD, Cvars, EngineProcess
from pybridge.arena.terms import Terms
from pybridge.errors import PybridgeError
from pybridge.files import MEGABYTE, read_bytes
from pybridge.live.client import check_display, client_cvars, find_client, lay_out_client

SHOWING = "CL_InitCGame"  # the client prints this once it has loaded the demo's map
START_SECONDS = 60


def demo_path(path: Path) -> Path:
    """With the ending by which the client knows a demo."""
    return path.with_name(path.name.removesuffix(DEMO_SUFFIX) + DEMO_SUFFIX)


def play_demo(path: Path, engine: Engine, terms: Terms, settings: Cvars) -> None:
    """Until the demo ends or the client is closed. `terms` give the map."""
    demo, client = read_bytes(path, limit=1024 * MEGABYTE), find_client(engine)
    check_display()
    with closing(EngineProcess()) as process:
        lay_out_client(process, client, load_map(engine, terms.maps[0], terms.room))
        process.write(f"{MOD}/demos/demo{DEMO_SUFFIX}", demo)
        cvars = client_cvars({"net_enabled": 0, "nextdemo": "quit", **settings})
        process.run(process.command(client.program, cvars, ["demo demo"]))
        deadline = time.monotonic() + START_SECONDS
        while process.alive() and (SHOWING in process.log() or time.monotonic() < deadline):
            time.sleep(0.2)
        if SHOWING not in process.log():
            raise PybridgeError(
                f"The client could not play {path}. Give the --map that it was made on. "
                f"{process.last_lines()}"
            )
