import re
import zipfile
from contextlib import closing
from pathlib import Path
from typing import get_args

import numpy as np
import psutil
import pytest

from pybridge import Detail, Duel, Engine, PybridgeError, Room, Sensor, Stock, load_agent
from pybridge.agent.senses import EMPTY
from pybridge.arena.engine.arena import EngineArena
from pybridge.arena.engine.maps import load_map
from pybridge.arena.loop import play_batch
from pybridge.arena.types import Match
from pybridge.choices import Weapon
from pybridge.results import ALIVE, Z
from support import descendants, random_agents

pytestmark = pytest.mark.engine


def play(duel, matches, **options):
    with closing(EngineArena(**options)) as arena:
        return play_batch(arena, duel, matches, Detail.EVERYTHING)


def assert_same_play(results, others):
    for one, other in zip(results, others, strict=True):
        assert one.dealt + one.taken > 0
        assert np.array_equal(one.trace.states, other.trace.states)
        assert np.array_equal(one.trace.grids, other.trace.grids)


@pytest.mark.parametrize(
    ("mode", "weapon"),
    [("sparring", "shotgun"), *(("deathmatch", weapon) for weapon in get_args(Weapon))],
)
def test_damage_equals_the_games_own_log(mode, weapon):
    with closing(EngineArena(shortcuts=False, cvars={"g_debugDamage": 1})) as arena:
        match = Match(load_agent("champion"), Stock(), 3)
        (result,) = play_batch(arena, Duel(mode=mode, weapon=weapon), [match])
        hits = re.findall(r"client:(\d+) health:(-?\d+) damage:(\d+)", arena.log())
    lost = [0, 0]
    for client, health, damage in np.array(hits, int):
        if client < 2:
            lost[client] += min(max(health, 0), damage)
    assert sum(lost) > 0
    assert [result.taken, result.rival.taken] == lost
    hurts_its_user = weapon in ("grenade", "rocket", "plasma", "bfg")
    assert result.dealt <= lost[1] if hurts_its_user else result.dealt == lost[1]


def test_full_speed_equals_real_time():
    matches = [Match(agent, Stock(), seed) for seed, agent in enumerate(random_agents(2))]
    duel = Duel(seconds=12)
    assert_same_play(play(duel, matches), play(duel, matches, real_time=True))


@pytest.mark.parametrize("weapon", ["shotgun", "plasma", "rocket"])
def test_shortcuts_change_nothing(weapon):
    matches = [Match(Stock(sensor=Sensor(size=21)), Stock("Major"), seed) for seed in range(3)]
    duel = Duel(weapon=weapon)
    assert_same_play(play(duel, matches), play(duel, matches, shortcuts=False))


@pytest.mark.parametrize(("mode", "reference"), [("deathmatch", 650), ("sparring", 2100)])
def test_two_stock_bots_fight_at_full_strength(mode, reference):
    results = play(Duel(mode=mode), [Match(Stock(), Stock(), seed) for seed in range(20)])
    dealt = np.mean([(result.dealt, result.taken) for result in results])
    assert dealt == pytest.approx(reference, rel=0.2)
    frags = np.mean([(result.frags, result.deaths) for result in results])
    assert frags == (pytest.approx(5, abs=1.2) if mode == "deathmatch" else 0)


def test_short_matches_on_fresh_servers_lose_no_message():
    for seed in range(25):
        assert play(Duel(seconds=2), [Match(Stock(), Stock(), seed)])[0].seed == seed


def test_the_server_opens_no_port_and_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with closing(EngineArena()) as arena:
        arena.reset(Duel(), (Sensor(), Stock()), [1, 2])
        engines = descendants(psutil.Process(), "ioq3ded")
        assert len(engines) == 3
        assert not [socket for engine in engines for socket in engine.net_connections("inet")]
    assert not descendants(psutil.Process(), "ioq3ded")
    assert not list(tmp_path.iterdir())


def test_a_map_can_come_from_a_pack():
    room = load_map(Engine(), "room", Room(640))
    with zipfile.ZipFile("my map.pk3", "w") as pack:
        pack.writestr("maps/Mine.bsp", room.bsp)
        pack.writestr("maps/Mine.aas", room.aas)
    matches = [Match(Stock(sensor=Sensor()), Stock(), 1)]
    assert_same_play(play(Duel(map="my map.pk3"), matches), play(Duel(room=Room(640)), matches))


@pytest.mark.game
def test_on_stairs_and_slopes_the_way_ahead_is_open():
    results = play(
        Duel(map="oa_dm4"), [Match(Stock(sensor=Sensor()), Stock(), seed) for seed in range(16)]
    )
    open_ahead = []
    for states, grids in ((r.trace.states[:, 0], r.trace.grids) for r in results):
        ahead = states[4:, 1:3] - states[:-4, 1:3]
        bearing = np.angle((ahead @ [1, 1j]) * np.exp(-1j * np.radians(states[:-4, 4])), deg=True)
        rise = states[4:, Z] - states[:-4, Z]
        climbing = (rise > 50) & (np.abs(bearing) < 15) & (np.hypot(*ahead.T) > 100)
        open_ahead += (grids[:-4][climbing & (states[:-4, ALIVE] > 0), 4, 7] >= EMPTY).tolist()
    assert len(open_ahead) > 10
    assert np.mean(open_ahead) > 0.7


@pytest.mark.game
def test_matches_do_not_depend_on_where_a_server_lies_in_memory():
    duel = Duel(map="oa_dm1", seconds=5)
    matches = [Match(Stock(), Stock(), seed) for seed in range(24)]
    first, *others = ([r.trace.states for r in play(duel, matches)] for _ in range(6))
    assert all(np.array_equal(first, other) for other in others)


@pytest.mark.game
def test_a_telefrag_in_sparring_costs_one_life():
    with closing(EngineArena()) as arena:
        duel = Duel("sparring", map="aggressor")
        results = [
            result
            for seeds in (range(32), range(32, 64))
            for result in play_batch(arena, duel, [Match(Stock(), Stock(), s) for s in seeds])
        ]
    scores = [score for result in results for score in (result, result.rival)]
    assert any(score.frags for score in scores)
    assert max(score.dealt for score in scores) < 6600


@pytest.mark.parametrize(
    ("duel", "bot", "words"),
    [
        (Duel(), "Sarj", "did you mean 'Sarge'"),
        (Duel(), "Sarge; quit", "no bot"),
        (Duel(map="room; quit"), "Sarge", "No installed map"),
        (Duel(map="broken.pk3"), "Sarge", "Cannot open"),
        (Duel(map="named.pk3"), "Sarge", "exactly one map"),
    ],
)
def test_a_bad_name_never_reaches_the_console(duel, bot, words):
    Path("broken.pk3").write_text("not a pack")
    with zipfile.ZipFile("named.pk3", "w") as pack:
        pack.writestr("maps/a;quit.bsp", b"")
        pack.writestr("maps/a;quit.aas", b"")
    with pytest.raises(PybridgeError, match=words):
        play(duel, [Match(Stock(bot), Stock(), 1)])
