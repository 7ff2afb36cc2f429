"""The real client on a virtual screen. Its player is scripted with xdotool."""

import json
import re
import signal
import socket
import subprocess
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from pybridge import PybridgeError, load_agent, load_recording
from pybridge.arena.engine.process import EngineProcess
from pybridge.cli.play import play, watch
from pybridge.live.client import BY_HAND, KEPT, parse_setting, settings_folder
from pybridge.live.session import Session
from support import PYBRIDGE, descendants, free_port, is_running, run, run_json, started, until

pytestmark = [pytest.mark.engine, pytest.mark.game]
# Drawing in software is costly, so little is drawn, and seldom.
CHEAP = {"r_mode": 0, "r_fullscreen": 0, "s_initsound": 0, "r_picmip": 4, "com_maxfps": 15}
SETTINGS = [f"--set={name}={value}" for name, value in CHEAP.items()]


@pytest.fixture(autouse=True)
def _own_settings(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))


def xdotool(line):
    subprocess.run(["xdotool", *line.split()], check=True, timeout=60)


def wait_for_recording(game):
    until(lambda: Path("me.npz").exists() or game.poll() is not None, seconds=120)
    assert game.poll() is None, game.stderr.read()


def test_a_player_fights_the_room_champion_and_is_recorded(screen):
    options = ["--record", "me.npz", "--learn", "learnt.json", "--mode", "sparring", "--json"]
    with started([*PYBRIDGE, "play", *options, *SETTINGS]) as game:
        wait_for_recording(game)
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
    assert not np.array_equal(
        load_agent("learnt.json").commands, load_agent("room-champion").commands
    )


def test_a_match_is_played_to_its_limit_and_the_next_has_the_players_settings(screen):
    kept = settings_folder().folder
    kept.mkdir(parents=True)
    (kept / BY_HAND).write_bytes(b"\xef\xbb\xbfseta m_pitch -0.022\r\nbind q +zoom")
    options = ["--mode=ffa", "--players=4", "--fraglimit=1", "--set=name=[PB] ^1Ann"]
    result = run_json("play", *options, "--set=sensitivity=2.5", *SETTINGS)
    assert (result["map"], result["finished"], result["won"]) == ("oa_dm1", True, False)
    assert [seat["name"] for seat in result["seats"]] == ["[PB] ^1Ann", "Agent", "Agent2", "Agent3"]
    assert max(seat["score"] for seat in result["seats"]) >= 1

    (kept / BY_HAND).unlink()
    with started([*PYBRIDGE, "record", "--human", "--out=me.npz", "--json"]) as game:
        wait_for_recording(game)
        game.send_signal(signal.SIGINT)
        assert json.loads(game.communicate(timeout=60)[0])["seats"][0]["name"] == "[PB] ^1Ann"
    assert load_recording("me.npz").source == "a person"
    lines = (kept / KEPT).read_text().splitlines()
    assert {'seta sensitivity "2.5"', 'seta m_pitch "-0.022"', 'bind q "+zoom"'} <= set(lines)

    (kept / KEPT).write_text("// mine")
    assert BY_HAND in run("play", code=1).stderr
    assert (kept / KEPT).read_text() == "// mine"


def test_a_watcher_is_a_spectator_and_saves_a_demo_that_the_client_plays(screen, monkeypatch):
    log, save_demo = [], Session.save_demo

    def read_log_first(session, path):
        log.extend(session.server.log().splitlines())
        return save_demo(session, path)

    monkeypatch.setattr(Session, "save_demo", read_log_first)
    line = ["room-champion", "--fraglimit=1", "--demo=fight", "--json", *SETTINGS]
    result = json.loads(CliRunner().invoke(watch, line, catch_exceptions=False).stdout)
    assert (result["map"], result["finished"], result["demo"]) == ("room", True, "fight.dm_71")
    assert result["agent"]["dealt"] + result["agent"]["taken"] >= 100
    assert "\\t\\3" in [line for line in log if "n\\Player\\" in line][-1]
    run("watch", "fight.dm_71", "--set=timescale=8")
    Path("empty.dm_71").touch()
    assert "could not play" in run("watch", "empty.dm_71", code=1).stderr


def test_the_client_shows_every_death_in_the_demo_of_an_evaluated_match(screen, monkeypatch):
    line = ["champion", "--mode=ffa", "--players=4", "--map=oa_dm4", "--seconds=30", "--matches=2"]
    score = run_json("evaluate", *line, "--replay=match.dm_71", "--replay-match=2")
    logs, close = [], EngineProcess.close
    monkeypatch.setattr(EngineProcess, "close", lambda it: (logs.append(it.log()), close(it)))
    line = ["match.dm_71", "--set=timescale=6", *SETTINGS]
    assert CliRunner().invoke(watch, line, catch_exceptions=False).exit_code == 0
    obituaries = re.findall(r"(?m)^(?:agent|Sarge\w)\^7 (?!entered)", logs[-1])
    assert len(obituaries) == sum(seat["deaths"] for seat in score["matches"][1]["seats"]) > 2


def test_watch_takes_an_opponent_a_mode_and_a_seed():
    options = ["--mode=team", "--players=4", "--opponent=stock", "--bot=Major", "--level=2"]
    result = run_json("watch", "champion", *options, "--seed=3", "--no-client", "--minutes=0.01")
    assert result["map"] == "oa_dm4"
    seats = [f"{seat['team']} {seat['name']}" for seat in result["seats"]]
    assert seats == ["red Agent", "red Agent2", "blue Major", "blue Major2"]


def test_without_a_client_the_line_that_joins_is_printed(monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    assert "--no-client" in run("play", code=1).stderr
    port = free_port(socket.SOCK_DGRAM)
    with started([*PYBRIDGE, "play", "--no-client", "--port", port]) as game:
        assert f"+connect 127.0.0.1:{port}" in game.stdout.readline()
        (server,) = descendants(game)
        assert "another --port" in run("play", "--no-client", "--port", port, code=1).stderr
        game.send_signal(signal.SIGINT)
        assert "Agent: 0 frags" in game.communicate(timeout=30)[0]
        assert not is_running(server)


@pytest.mark.parametrize(
    ("command", "line", "cause"),
    [
        (play, "champion --mode ffa --learn new.json", "only in --mode duel"),
        (play, "stock --learn new.json", "Only an agent"),
        (play, "--learn notes.txt", "--force"),
        (play, "--record notes.txt", "--force"),
        (watch, "champion --demo notes", "--force"),
        (play, "--record new --learn ./new", "different files"),
        (play, "--skill 2", "describe a stock bot"),
        (play, "room-champion --level 2", "whole-game agent"),
        (play, "--teammate stock", "team or ctf"),
        (play, "--mode ctf --fraglimit 3", "no --fraglimit"),
        (play, "--mode ctf --map oa_dm1", "flags"),
    ],
)
def test_what_cannot_be_done_is_refused_before_the_game(command, line, cause):
    notes = Path("notes.txt"), Path("notes.dm_71")
    for path in notes:
        path.write_text("mine")
    result = CliRunner().invoke(command, [*line.split(), "--no-client", "--minutes=0.01"])
    assert cause in f"{result.output} {result.exception}"
    assert {path: path.read_text() for path in Path().iterdir()} == dict.fromkeys(notes, "mine")


@pytest.mark.parametrize(
    "pair", ["name", "a b=1", 'name=a";quit', "com_maxfps=1 +quit", "NET_IP=::", "com_basegame=x"]
)
def test_a_setting_stays_one_setting_of_the_players_own(pair):
    with pytest.raises(PybridgeError):
        parse_setting(pair)
    assert parse_setting("Com_MaxFPS = 125") == ("com_maxfps", "125")
