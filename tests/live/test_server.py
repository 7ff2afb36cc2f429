"""Bots on a server that an admin starts."""

import json
import re
import zipfile
from pathlib import Path

import numpy as np
import psutil
import pytest
from servers import BOTH_GAMES, Still, driving, loopback, names, server, serving, teams

from pybridge import load_agent, save_agent
from pybridge.agent.senses import OPPONENT, Sensor
from pybridge.agent.tactics import Tactician
from pybridge.arena.engine.install import Engine
from pybridge.arena.engine.maps import load_map
from pybridge.arena.live.frame import BLUE, RED, SPECTATOR
from pybridge.arena.room import Room
from pybridge.live.roster import Bot, Roster
from pybridge.schema import X, Y
from support import PYBRIDGE, random_agents, run, run_json, started, until, write_settings

pytestmark = pytest.mark.engine


def test_serve_keeps_one_roster_through_map_changes_and_restarts_of_either_end():
    endpoint = loopback()
    with serving(endpoint, "room-champion", "--name", "Ann", "--name", "Bo") as first:
        with server("+map pybridge_room +addbot Sarge 3", endpoint=endpoint) as console:
            until(lambda: re.search(r"(Ann|Bo) dealt [1-9]", console.ask("pb_status")))
            console.type("pb_add Cy\npb_remove bo")
            until(lambda: console.agents() == ["Ann", "Cy"])
            for change in ("map_restart 0", "map pybridge_room"):
                assert "module ready" in console.ask(change)
                until(lambda: console.decisions() > 4)
                assert console.agents() == ["Ann", "Cy"]
        assert re.match(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d Listening", first.stdout.readline())
        assert "A server has connected" in first.stdout.readline()
        assert "has gone" in first.stdout.readline()
        with server(endpoint=endpoint) as console:
            until(lambda: console.agents() == ["Ann", "Cy"])
            first.kill()
            until(lambda: "not answering" in console.ask("pb_status"))
            with serving(endpoint, "--name", "Xa"):
                until(lambda: console.agents() == ["Cy", "Xa"])
                console.type('set pb_bots "Di Ed"')
                until(lambda: console.agents() == ["Di", "Ed"])
                console.type("kick Di")
                until(lambda: console.agents() == ["Ed"])
                assert '"Ed,' in console.ask("pb_bots")


@pytest.mark.game
@BOTH_GAMES
def test_the_console_answers_and_names_stay_text(openarena):
    odd = ["Big Joe", "Sarge", "[PB]Joe", "^1Red", "a//b +quit"]
    with (
        server("+map pybridge_room +addbot Sarge 3", openarena=openarena) as console,
        driving(console, Roster(Still())) as game,
    ):
        for line, answer in {
            **{f'pb_add "{name}"': f"added {name}" for name in odd},
            "pb_add red": "red is in pb_bots already",
            "pb_add Big Joe": "usage",
            "pb_add Ann level 6": "usage",
            "pb_add": "usage",
            'pb_add "a;quit"': "a name has",
            "pb_add a\\b": "a name has",
            f"pb_add {'x' * 32}": "a name has",
            "pb_remove Nobody": "Nobody is not in pb_bots",
            "pb_remove Big Joe": "usage",
            "pb_add Ann level AUTO": "added Ann",
            "pb_bots": r"Ann\level\auto",
            "pb_add Ann level 2 model major": "changed Ann",
        }.items():
            assert answer in console.ask(line)
        game.until(lambda frame: names(frame) == sorted([*odd, "Ann"]))
        console.ask("map pybridge_room")
        game.until(lambda frame: frame.round == 2 and len(frame.agents) == 6)
        looks = console.looks()
    assert looks.keys() == {*odd, "Ann"}
    assert (looks["Ann"]["model"], looks["Ann"]["skill"]) == ("major", "2")


def test_a_changed_agent_or_roster_is_picked_up_and_a_broken_one_is_not():
    save_agent(random_agents(1)[0], "agent.json")
    Path("bots.toml").write_text('agent = "agent.json"\n[[bot]]\nname = "Ann"')
    with server() as console, serving(console.endpoint, "--roster", "bots.toml") as controller:
        until(lambda: console.decisions() > 2)
        Path("agent.json").write_text("{")
        assert "Keeping the agent" in controller.stderr.readline()
        save_agent(random_agents(1, grid_size=9)[0], "agent.json")
        while "Keeping" in (line := controller.stderr.readline()):
            pass
        assert "Loaded the changed" in line
        before = console.decisions()
        until(lambda: console.decisions() > before + 5)
        Path("bots.toml").write_text('[[bot]]\nname = "Bo"')
        until(lambda: console.agents() == ["Bo"])


def test_the_game_goes_on_without_answers_and_marks_every_opponent():
    watcher = Still()
    watcher.sensor = Sensor(width=2400)
    roster = Roster(watcher, [Bot(name) for name in "abcde"])
    with server() as console, driving(console, roster) as game:
        tick = game.until(lambda frame: len(frame.agents) == 5).tick
        early = until(lambda: [f for f in game._link.receive(1) if f.tick > tick + 15])[0]
        late = until(lambda: [f for f in game._link.receive(1) if f.tick > early.tick + 5])[0]
    assert [each.state[X] for each in early.agents] == [each.state[X] for each in late.agents]
    assert min((each.grid == OPPONENT).sum() for each in late.agents) >= 2


class Spinner(Still):
    """Asks for a half turn in every decision, and notes who began anew."""

    def __init__(self):
        self.begun, self.yaws = [], []

    def decide(self, seen):
        self.begun += np.flatnonzero(seen.anew).tolist()
        self.yaws.append(seen.own["yaw"].copy())
        return {"turn": 179}


def test_each_bot_has_its_own_level_and_only_a_newcomer_begins_anew():
    spinner = Spinner()
    roster = Roster(spinner, [Bot("Slow", level=1), Bot("Quick")])
    with server() as console, driving(console, roster) as game:
        game.until(lambda frame: len(frame.agents) == 2)
        game.play(30)
        turns = np.abs((np.diff(spinner.yaws[5:], axis=0) + 180) % 360 - 180)
        slow, quick = (np.median(turns[turns[:, row] > 0, row]) for row in (0, 1))
        assert slow < 40 < quick
        spinner.begun.clear()
        console.type("pb_add Late")
        game.until(lambda frame: len(frame.agents) == 3)
        game.play(3)
        assert spinner.begun == [2]


def test_48_bots_join_at_once_and_all_stay():
    roster = Roster(Still(), [Bot(f"Number {n}") for n in range(48)])
    with (
        server("+set sv_maxclients 48 +map pybridge_room") as console,
        driving(console, roster) as game,
    ):
        game.until(lambda frame: len(frame.agents) == 48)
        for round_, change in enumerate(("map_restart 0", "map pybridge_room"), start=2):
            console.type(change)
            assert len(game.until(lambda frame, n=round_: frame.round == n).agents) == 48
        assert "ClientDisconnect" not in console.log()


@pytest.mark.game
def test_a_crowd_that_fires_without_pause_does_not_exhaust_openarenas_entities():
    class Firing(Still):
        def decide(self, seen):
            return {"attack": 1, "pitch": -90}

    roster = Roster(Firing(), [Bot(f"Number {n}") for n in range(40)])
    rules = "+set sv_maxclients 40 +set pb_weapon 6 +set pb_sparring 1 +map oa_shouse"
    with server(rules, openarena=True) as console, driving(console, roster) as game:
        game.until(lambda frame: len(frame.agents) == 40)
        assert len(game.play(40)[-1].agents) == 40
        assert "no free entities" not in console.log()


def _moves(game, count):
    """Plays until each of so many bots has left the place where it stood."""
    start, moved = {}, set()

    def all_moved(frame):
        for agent in frame.agents:
            place = agent.state[[X, Y]]
            if np.abs(place - start.setdefault(agent.name, place)).max() > 100:
                moved.add(agent.name)
        return len(moved) >= count

    game.until(all_moved)


@pytest.mark.game
@BOTH_GAMES
def test_fill_keeps_the_count_and_even_teams_in_every_game_type(openarena, caplog):
    roster = Roster(Tactician.by_hand(), [Bot("Ann", team="blue", model="major")], fill=6)
    with (
        server("+set sv_maxclients 8 +map oa_dm4", openarena=openarena) as console,
        driving(console, roster) as game,
    ):

        def change(game_type, game_map, wanted):
            console.type(f"g_gametype {game_type}\nmap {game_map}")
            return game.until(lambda f: f.game_type == game_type and teams(f) == wanted)

        game.until(lambda frame: len(frame.agents) == 6)
        assert len({look["model"] for look in console.looks().values()}) >= 5
        console.type("g_gametype 3")
        assert {frame.game_type for frame in game.play(5)} == {0}

        even = [RED] * 3 + [BLUE] * 3
        change(3, "oa_dm4", even)
        game.until(lambda f: teams(f) == even and {a.name: a.team for a in f.agents}["Ann"] == BLUE)
        assert console.looks()["Ann"]["model"] == "major"
        console.type("addbot Grunt 1 red\naddbot Major 1 red")
        game.until(lambda frame: len(frame.agents) == 4 and teams(frame) == even)
        console.type("kick Grunt\nkick Major")
        game.until(lambda frame: len(frame.agents) == 6 and teams(frame) == even)
        change(4, "oa_bases3", even)
        _moves(game, 6)
        change(1, "oa_dm4", [0, 0, *[SPECTATOR] * 4])
        assert "do not know the goal" not in caplog.text
        if openarena:
            change(10, "oa_dm4", [0] * 6)
            game.until(lambda _: "goal of game type 10" in console.log())
            console.type("map oa_dm1")
            game.until(lambda frame: frame.map == "oa_dm1")
            _moves(game, 6)
            assert caplog.text.count("goal of game type 10") == 1
            assert console.log().count("goal of game type 10") == 1
        change(0, "oa_dm4", [0] * 6)


def test_fill_leaves_a_slot_free_and_bot_minplayers_kicks_none_of_ours():
    roster = Roster(Still(), fill=12)
    with (
        server("+set sv_maxclients 5 +set bot_minplayers 2 +map pybridge_room") as console,
        driving(console, roster) as game,
    ):
        game.until(lambda frame: len(frame.agents) == 4 and frame.tick > 115)  # it looks every 10 s
        assert [len(frame.players) for frame in game.play(5)] == [4] * 5
        assert not [bot for bot in roster.spares if f"{bot.name}^7 was kicked" in console.log()]


@pytest.mark.game
def test_without_navigation_bots_fight_and_the_logs_say_why_they_do_not_roam(caplog):
    Path("baseoa").mkdir()
    with zipfile.ZipFile("baseoa/bare.pk3", "w") as pack:
        pack.writestr("maps/bare.bsp", load_map(Engine(), "room", Room(size=512, columns=())).bsp)
    roster = Roster(load_agent("champion"), [Bot(name) for name in "abcd"])
    with server("+map bare") as console, driving(console, roster) as game:
        game.until(lambda frame: any(agent.score.dealt for agent in frame.agents))
        game.play(2)
        assert console.log().count("bare has no .aas") == caplog.text.count("has no .aas") == 1


@pytest.mark.game
def test_clients_are_asked_for_the_room_only_on_the_room():
    with server("+map oa_dm4", openarena=True) as console:
        assert "pybridge" not in console.ask("sv_referencedPakNames")
        console.ask("map pybridge_room")
        assert "baseoa/pybridge_room" in console.ask("sv_referencedPakNames")


def test_train_and_evaluate_on_a_running_server():
    brief = {"generations": 1, "final": {"play_off_matches": 1, "score_matches": 1}}
    rules = write_settings(**brief, evolution={"parents": 1, "offspring": 1}, duel={"seconds": 1})
    with server("+set pb_weapon 3 +map pybridge_room +addbot Sarge 1") as console:
        there = "--server", console.endpoint
        run("train", rules, "--out", "run", *there)
        result = run_json("evaluate", "room-champion", *there, "--matches", 1, "--seconds", 10)
        own, other = result["matches"][0]["seats"]
        assert result["matches"][0]["dealt"] > 0
        assert own["frags"] == other["deaths"] - other["suicides"]
        until(lambda: console.agents() == [])


def test_a_match_on_an_empty_server_waits_for_an_opponent():
    with server("+set pb_weapon 3 +map pybridge_room") as console:
        line = "evaluate", "room-champion", "--server", console.endpoint, "--json"
        with started([*PYBRIDGE, *line, "--matches=1", "--seconds=1"]) as command:
            assert "addbot" in command.stderr.readline()
            with pytest.raises(psutil.TimeoutExpired):
                command.wait(3)
            console.ask("addbot Sarge 1")
            printed, said = command.communicate(timeout=30)
    assert len(json.loads(printed)["matches"]) == 1 and "addbot" not in said


@pytest.mark.game
def test_whole_game_agents_are_trained_and_scored_without_another_controllers_idle_bots():
    Path("short.toml").write_text(
        'method = "tactics"\n'
        "generations = 1\n[duel]\nseconds = 1\n[tactics]\ncandidates = 4\ntrials = 1\n"
        "[final]\nplay_off_matches = 1\nscore_matches = 1\nseconds = 1\n"
    )
    with server("+map oa_dm4 +addbot Sarge 1", openarena=True) as console:
        with driving(console, Roster(Still(), [Bot("Idle")])) as game:
            game.until(lambda frame: frame.agents)
        there = "--server", console.endpoint
        result = run_json("evaluate", "champion", *there, "--matches", 1, "--seconds", 2)
        assert [seat["agent"] for seat in result["matches"][0]["seats"]] == [True, False]
        assert console.log().index("Idle^7 left") < console.log().index("trainee")
        run("train", "short.toml", "--out", "run", *there)
        assert load_agent("run").agent_class == "whole_game"
