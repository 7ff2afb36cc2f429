"""The real client on a virtual screen. Its player is scripted with xdotool."""

import json
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest

from pybridge import load_agent, load_recording
from pybridge.live.session import Game, Session
from support import PYBRIDGE, descendants, is_running, run, run_json, started, until

pytestmark = [pytest.mark.engine, pytest.mark.game]
SETTINGS = ["--set=r_mode=0", "--set=r_fullscreen=0", "--set=s_initsound=0"]


@pytest.fixture
def screen(monkeypatch):
    with started(["Xvfb", "-displayfd", 1, "-nolisten", "tcp", "-screen", 0, "320x240x24"]) as xvfb:
        monkeypatch.setenv("DISPLAY", f":{xvfb.stdout.readline().strip()}")
        monkeypatch.setenv("LIBGL_ALWAYS_SOFTWARE", "1")
        yield
        xvfb.terminate()
        xvfb.wait()


def xdotool(line):
    subprocess.run(["xdotool", *line.split()], check=True, timeout=60)


def test_a_player_fights_the_champion_and_is_recorded(screen):
    options = ["--record", "me.npz", "--learn", "learnt.json", "--mode", "sparring", "--json"]
    with started([*PYBRIDGE, "play", *options, *SETTINGS]) as game:
        until(Path("me.npz").exists, seconds=120)
        family = descendants(game)
        sockets = [each.laddr.ip for process in family for each in process.net_connections("inet")]
        assert sockets == ["127.0.0.1"] * 2
        xdotool("search --onlyvisible --name .* windowfocus %@ sleep 0.5")
        xdotool("keydown w sleep 2 keyup w keydown d sleep 2 keyup d mousedown 1")
        for _ in range(20):
            xdotool("mousemove_relative 40 0 sleep 0.1")
        xdotool("mouseup 1 sleep 1 key F10")
        printed, errors = game.communicate(timeout=60)
    assert game.returncode == 0, errors
    assert not any(map(is_running, family))
    score = json.loads(printed)
    assert score["agent"]["dealt"] == score["you"]["taken"] > 100

    forward, right, turn, attack = load_recording("me.npz").commands.T
    assert (forward == 1).sum() > 10 and (right == 1).sum() > 10 and attack.sum() > 10
    assert forward.min() == right.min() == 0
    assert forward.argmax() < right.argmax() < attack.argmax()
    assert turn.sum() < -10
    assert not np.array_equal(load_agent("learnt.json").commands, load_agent("champion").commands)


def test_watching_saves_a_demo_that_the_client_plays(screen):
    result = run_json("watch", "champion", "--demo", "fight", "--minutes", 0.4, *SETTINGS)
    assert result["agent"]["dealt"] > 0
    assert Path(result["demo"]).stat().st_size > 2000
    run("watch", result["demo"], *SETTINGS, "--set=timedemo=1")
    Path("empty.dm_71").touch()
    assert "could not play" in run("watch", "empty.dm_71", *SETTINGS, code=1).stderr


def test_without_a_client_the_line_that_joins_is_printed(monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    assert "--no-client" in run("play", code=1).stderr
    with started([*PYBRIDGE, "play", "--no-client"]) as game:
        assert "+connect 127.0.0.1:" in game.stdout.readline()
        (server,) = descendants(game)
        game.send_signal(signal.SIGINT)
        assert "Agent: 0 frags" in game.communicate(timeout=30)[0]
        assert not is_running(server)


def test_a_watcher_is_a_spectator(screen):
    settings = dict(setting.split("=")[1:] for setting in SETTINGS)
    game = Game(agent=load_agent("champion"), spectate=True, client_settings=settings)
    with Session(game) as session:
        until(lambda: session.play(0.5) and "n\\Player\\t\\3" in session.server.log())
        taken = session.person.taken
        session.play(3)
        assert session.person.taken == taken
