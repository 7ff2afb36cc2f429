import errno
import gc
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil
import pytest

from pybridge.agent.file import ROOM_CHAMPION, load_agent
from pybridge.agent.senses import BLIND, EMPTY, Sensor
from pybridge.arena.engine.arena import EngineArena
from pybridge.arena.loop import play_batch
from pybridge.arena.match import Seat, Stock, versus
from pybridge.arena.terms import Terms
from pybridge.errors import PybridgeError
from pybridge.results import Detail
from pybridge.schema import ALIVE, YAW, X, Y, Z
from staging import Brawler, Scene, furnished
from support import descendants, random_agents

pytestmark = pytest.mark.engine

WATCHED = Stock(sensor=Sensor())


def play(matches, **options):
    with closing(EngineArena(**options)) as arena:
        return play_batch(arena, matches, Detail.EVERYTHING)


def assert_same_play(results, others):
    assert any(seat.dealt for result in results for seat in result.seats)
    for one, other in zip(results, others, strict=True):
        assert np.array_equal(one.trace.states, other.trace.states)
        assert np.array_equal(one.trace.grids, other.trace.grids)


def test_full_speed_equals_real_time():
    terms = Terms(seconds=8)
    matches = [versus(terms, agent, Stock(), seed) for seed, agent in enumerate(random_agents(2))]
    assert_same_play(play(matches), play(matches, real_time=True))


@pytest.mark.parametrize("weapon", ["shotgun", "plasma", "rocket"])
def test_shortcuts_change_nothing_in_the_room(weapon):
    players = Stock(sensor=Sensor(size=21)), Stock("Major")
    matches = [versus(Terms(weapon=weapon), *players, seed) for seed in range(3)]
    assert_same_play(play(matches), play(matches, shortcuts=False))


@pytest.mark.game
@pytest.mark.parametrize(
    ("terms", "player"),
    [
        (Terms("duel", map="oa_dm6", seconds=40), Brawler()),
        (Terms("ffa", map="oa_dm1", seconds=20), Brawler()),
        (Terms("team", map="oa_dm4", seconds=20), Brawler()),
        (Terms("ctf", map="oa_bases3", seconds=30), Brawler()),
        (Terms(map="oa_dm1", seconds=30), WATCHED),
    ],
    ids=["duel", "ffa", "team", "ctf", "grid"],
)
def test_a_seed_gives_one_result_whatever_the_batch_server_or_shortcuts(terms, player):
    matches = [versus(terms, player, Stock(), seed) for seed in range(3)]
    together = play(matches, shortcuts=False)
    with closing(EngineArena()) as used:
        # These share the server, and leave it with other routes learnt, or none.
        stranger = WATCHED if player is WATCHED else load_agent(ROOM_CHAMPION)
        before = play_batch(used, [versus(terms, stranger, Stock(), 9)], Detail.EVERYTHING)
        alone = [play_batch(used, [match], Detail.EVERYTHING)[0] for match in matches[::-1]]
        after = play_batch(used, [versus(terms, stranger, Stock(), 9)], Detail.EVERYTHING)
    assert_same_play(together + before, alone[::-1] + after)
    assert not np.array_equal(together[0].trace.states, together[1].trace.states)


@pytest.mark.game
def test_matches_do_not_depend_on_where_a_server_lies_in_memory():
    matches = [versus(Terms(map="oa_dm1", seconds=5), Stock(), Stock(), s) for s in range(24)]
    first, *others = ([r.trace.states for r in play(matches)] for _ in range(6))
    assert all(np.array_equal(first, other) for other in others)


def test_an_agent_acts_before_the_stock_bot_whether_seated_first_or_last(engine):
    """Hit before it moves, the bot flies back for both frames of the decision, not for one."""
    terms, flights = Terms("duel", map=furnished(gear=["weapon_railgun"])), []
    for order in (1, -1):
        seats, poses = [Seat(BLIND), Seat(Stock())], [(0, 0, 0), (200, 0, 180)]
        scene = Scene(engine, terms, [poses[::order]] * 4, seats[::order])
        bot = scene.run(1, *[{"attack": 1}] * 2).states(int(order > 0))[-1]
        assert bot["taken"].tolist() == [100] * 4
        flights.append(bot["x"] - 200)
    assert np.min(flights) > 30
    assert flights[0] == pytest.approx(flights[1], abs=3)


@pytest.mark.parametrize(("mode", "players"), [("ffa", 3), ("ffa", 16), ("team", 2), ("team", 16)])
@pytest.mark.parametrize("agents", [False, True])
def test_every_one_of_2_to_16_seats_plays(engine, mode, players, agents):
    terms, champion = (
        Terms(mode, map="room", seconds=20, players=players),
        load_agent(ROOM_CHAMPION),
    )
    match = versus(terms, champion, champion if agents else Stock(), 1)
    (result,) = play_batch(engine, [match], Detail.EVERYTHING)
    assert [seat.team for seat in result.seats] == (
        ["free"] * players if mode == "ffa" else sorted(["red", "blue"] * (players // 2))[::-1]
    )
    assert result.trace.states[-50:, :, ALIVE].any(0).all()
    assert np.ptp(result.trace.states[-80:, :, X], axis=0).all()
    assert result.frags + result.rival.frags > 0


@pytest.mark.parametrize(("mode", "reference"), [("deathmatch", 650), ("sparring", 2100)])
def test_two_stock_bots_fight_at_full_strength(engine, mode, reference):
    results = play_batch(engine, [versus(Terms(mode), Stock(), Stock(), s) for s in range(20)])
    dealt = np.mean([(result.dealt, result.taken) for result in results])
    assert dealt == pytest.approx(reference, rel=0.2)
    frags = np.mean([(result.frags, result.deaths) for result in results])
    assert frags == (pytest.approx(5, abs=1.2) if mode == "deathmatch" else 0)


def test_short_matches_on_fresh_servers_lose_no_message():
    matches = [versus(Terms(seconds=2), Stock(), Stock(), 1)]
    traces = [play(matches)[0].trace.states for _ in range(15)]
    assert np.ptp(traces, axis=0).max() == 0


@pytest.mark.parametrize("closed", [True, False])
def test_the_server_opens_no_port_and_leaves_nothing(tmp_path, monkeypatch, closed):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    others, arena = set(descendants(psutil.Process(), "ioq3ded")), EngineArena()
    arena.reset(Terms(), [Seat(Sensor()), Seat(Stock())], [1, 2])
    engines = set(descendants(psutil.Process(), "ioq3ded")) - others
    assert len(engines) == 3
    assert not [socket for each in engines for socket in each.net_connections("inet")]
    if closed:
        arena.close()
    else:
        del arena
        gc.collect()
    assert set(descendants(psutil.Process(), "ioq3ded")) <= others
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "call", ["tempfile.mkdtemp", *(f"pathlib.Path.{n}" for n in ("open", "mkdir", "symlink_to"))]
)
def test_a_full_temporary_folder_is_named(tmp_path, monkeypatch, call):
    def full(*arguments, **options):
        if call.endswith("open") and tmp_path not in arguments[0].parents:
            return opened(*arguments, **options)
        raise OSError(errno.ENOSPC, "No space left on device")

    opened = Path.open
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(call, full)
    with pytest.raises(PybridgeError, match=f"{tmp_path}: No space left.*TMPDIR"):
        play([versus(Terms(), Stock(), Stock(), 1)])
    assert not list(tmp_path.iterdir())


@pytest.mark.game
def test_on_stairs_and_slopes_the_way_ahead_is_open():
    results = play([versus(Terms(map="oa_dm4"), WATCHED, Stock(), seed) for seed in range(16)])
    open_ahead = []
    for states, grids in ((r.trace.states[:, 0], r.trace.grids) for r in results):
        ahead = states[4:, [X, Y]] - states[:-4, [X, Y]]
        bearing = np.angle((ahead @ [1, 1j]) * np.exp(-1j * np.radians(states[:-4, YAW])), deg=True)
        rise = states[4:, Z] - states[:-4, Z]
        climbing = (rise > 50) & (np.abs(bearing) < 15) & (np.hypot(*ahead.T) > 100)
        open_ahead += (grids[:-4][climbing & (states[:-4, ALIVE] > 0), 4, 7] >= EMPTY).tolist()
    assert len(open_ahead) > 10
    assert np.mean(open_ahead) > 0.7


@pytest.mark.parametrize(("bot", "words"), [("Sarj", "mean 'Sarge'"), ("Sarge; quit", "no bot")])
def test_a_bad_bot_never_reaches_the_console(bot, words):
    with pytest.raises(PybridgeError, match=words):
        play([versus(Terms(), Stock(bot), Stock(), 1)])
