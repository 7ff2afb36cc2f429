"""The real client as a visitor to an admin's server, typed at through its console."""

import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from servers import Still, driving, server

from pybridge.arena.engine.install import Engine
from pybridge.arena.engine.process import OFFLINE
from pybridge.arena.live.frame import SPECTATOR
from pybridge.live.client import find_client
from pybridge.live.roster import Roster
from support import started, until

pytestmark = [pytest.mark.engine, pytest.mark.game]


@contextmanager
def visitor(console):
    client = find_client(Engine())
    for folder, files in (("baseoa", client.packs), ("pybridge", client.modules)):
        Path("client", folder).mkdir(parents=True)
        for file in files:
            Path("client", folder, file.name).symlink_to(file)
    settings = OFFLINE | {"net_enabled": 1, "net_ip": "127.0.0.1", "cl_allowDownload": 1}
    settings |= {"vm_cgame": 0, "vm_ui": 0, "cl_renderer": "opengl1", "r_mode": 0, "r_picmip": 4}
    settings |= {"r_fullscreen": 0, "s_initsound": 0, "com_maxfps": 10, "r_norefresh": 1}
    settings |= {"fs_basepath": ".", "fs_homepath": ".", "com_basegame": "baseoa"}
    line = " ".join(f'+set {name} "{value}"' for name, value in settings.items())
    line += f" +set fs_game pybridge +connect 127.0.0.1:{console.port}"
    with Path("client.log").open("w") as log:
        streams = {"stdin": subprocess.PIPE, "stdout": log, "stderr": log}
        with started([client.program, *line.split()], cwd="client", **streams) as process:
            yield process


def test_a_visitor_plays_next_has_the_only_vote_and_downloads_only_the_room(screen):
    rules = "+set sv_pure 0 +set sv_allowDownload 1 +set g_gametype 1 +map oa_dm1"
    with server(rules) as console, driving(console, Roster(Still(), fill=5)) as game:
        game.until(lambda frame: len(frame.agents) == 5)
        with visitor(console) as client:
            game.until(lambda f: f.people and f.people[0].team != SPECTATOR and len(f.agents) == 4)
            assert not list(Path("client").glob("*/pybridge_room*"))
            console.type("g_gametype 0\nmap pybridge_room")
            game.until(lambda frame: frame.map == "pybridge_room" and frame.people)
            assert Path("client/baseoa/pybridge_room.pk3").exists()
            console.type("pb_add Newcomer")
            game.until(lambda frame: "Newcomer" in [agent.name for agent in frame.agents])

            def voted():
                # What is typed while the client still loads the map is lost.
                print("callvote fraglimit 77", file=client.stdin, flush=True)
                game.play(15)
                return "Vote passed" in console.log() or "Vote failed" in console.log()

            until(voted)
            assert "Vote passed" in console.log()
