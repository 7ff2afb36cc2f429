"""Our counts against the game's own log."""

import re
from contextlib import closing
from typing import get_args

import numpy as np
import pytest

from pybridge.agent.file import ROOM_CHAMPION, load_agent
from pybridge.arena.engine.arena import EngineArena
from pybridge.arena.loop import play_batch
from pybridge.arena.match import Seat, Stock, versus
from pybridge.arena.terms import Terms
from pybridge.choices import Weapon
from pybridge.results import Detail
from pybridge.schema import TAKEN, dtype
from staging import LIMITED, Brawler, Scene, furnished

pytestmark = pytest.mark.engine

FLAGS = [("team_CTF_redflag", -300, 0), ("team_CTF_blueflag", 300, 0)]


def logging_arena(**cvars):
    return closing(EngineArena(shortcuts=False, cvars={"g_debugDamage": 1, **cvars}))


def logged_losses(log, seats):
    """Health and armour, of living players, with no overkill."""
    lost = np.zeros((2, seats), int)
    hits = re.findall(r"client:(\d+) health:(-?\d+) damage:(\d+) armor:(\d+)", log)
    for client, health, damage, armour in np.array(hits, int):
        if client < seats and health > 0:
            lost[:, client] += min(health, damage), armour
    return lost


def logged_kills(log, teams):
    counts = [dict.fromkeys(["frags", "deaths", "suicides", "score"], 0) for _ in teams]
    for killer, victim in np.array(re.findall(r"Kill: (\d+) (\d+) ", log), int):
        counts[victim]["deaths"] += 1
        if killer == victim or killer >= len(teams):
            counts[victim]["suicides"] += 1
            counts[victim]["score"] -= 1
        elif teams[killer] == teams[victim] != "free":
            counts[killer]["score"] -= 1
        else:
            counts[killer]["frags"] += 1
            counts[killer]["score"] += 1
    return counts


@pytest.mark.parametrize(
    ("mode", "weapon"),
    [("sparring", "shotgun"), *(("deathmatch", weapon) for weapon in get_args(Weapon))],
)
def test_damage_in_the_room_equals_the_log(mode, weapon):
    with logging_arena() as arena:
        match = versus(Terms(mode, weapon), load_agent(ROOM_CHAMPION), Stock(), 3)
        (result,) = play_batch(arena, [match])
        lost = logged_losses(arena.log(), 2).sum(0).tolist()
    assert sum(lost) > 0
    assert [result.taken, result.rival.taken] == lost
    hurts_its_user = weapon in ("grenade", "rocket", "plasma", "bfg")
    assert result.dealt <= lost[1] if hurts_its_user else result.dealt == lost[1]


@pytest.mark.game
@pytest.mark.parametrize(
    "terms",
    [
        Terms("duel", map="oa_dm4", seconds=240),
        Terms("ffa", map="oa_dm4", seconds=60, players=16),
        Terms("team", map="oa_dm1", seconds=120),
        Terms("ctf", map="am_lavactf", seconds=120),
    ],
    ids=lambda terms: terms.mode,
)
def test_the_whole_games_counts_equal_the_log(terms):
    with logging_arena(g_friendlyFire=1) as arena:
        (result,) = play_batch(arena, [versus(terms, Brawler(), Stock(), 1)])
        log, seats = arena.log(), result.seats
    health, armour = logged_losses(log, len(seats))
    assert armour.any()
    assert [seat.taken for seat in seats] == (health + armour).tolist()
    assert 0 < sum(seat.dealt for seat in seats) <= sum(seat.taken for seat in seats)
    kills = logged_kills(log, [seat.team for seat in seats])
    # CTF adds bonuses to the score; the next test has those.
    for name in ["frags", "deaths", "suicides"] + ["score"] * (terms.mode != "ctf"):
        assert [getattr(seat, name) for seat in seats] == [each[name] for each in kills], name
    assert result.frags + result.rival.frags > 0


def test_captures_and_their_scores_equal_the_log():
    terms = Terms("ctf", map=furnished(FLAGS), seconds=60, players=4)
    match = versus(terms, Brawler(), Stock(skill=1), 1)
    with logging_arena(timelimit=1) as arena:
        (result,) = play_batch(arena, [match], Detail.EVERYTHING)
        log = arena.log()
    captures = [log.count(f"captured the {flag} flag") for flag in ("BLUE", "RED")]
    assert [result.captures, result.rival.captures] == captures
    assert captures[0] > captures[1]
    assert result.won
    states = result.trace.states.view(dtype("state"))[..., 0]
    assert (np.diff(states["carrying"], axis=0) < 0).sum() >= sum(captures)
    # The game logs every score at its time limit. Its clock starts 0.9 seconds before ours.
    final = {int(n): int(score) for score, n in re.findall(r"score: (-?\d+) .*client: (\d+)", log)}
    assert final == dict(enumerate(states["score"][-10]))


def test_damage_includes_armour_and_a_team_kill_is_no_frag():
    terms = Terms("team", map=furnished(gear=["item_armor_combat"]), players=4)
    seats = [Seat(LIMITED, team) for team in (1, 1, 2, 2)]
    ally, enemy, far = (100, 0, 0), (0, 100, 0), (-1500, -1500, 0)
    with logging_arena(g_friendlyFire=1) as arena:
        for yaw, victim in ((0, 1), (90, 2)):
            scene = Scene(arena, terms, [[(0, 0, yaw), ally, enemy, far]], seats).run(2)
            while not scene.states(victim)["deaths"][-1] and len(scene.seen) < 200:
                line = scene.states(victim)[-1, 0][["x", "y"]].tolist()
                turn = np.degrees(np.arctan2(*line[::-1])) - scene.states(0)["yaw"][-1]
                scene.run(1, {"attack": 1, "turn": turn, "pitch": -5})
            health, armour = logged_losses(arena.log(), 4)[:, victim]
            killer, killed = scene.states(0)[-1, 0], scene.states(victim)[-1, 0]
            assert armour == 50
            assert killed[["taken", "deaths", "suicides"]].tolist() == (health + armour, 1, 0)
            wanted = (0, 0, -1) if victim == 1 else (health + armour, 1, 1)
            assert killer[["dealt", "frags", "score"]].tolist() == wanted


@pytest.mark.game
def test_in_sparring_a_pit_costs_one_life(engine):
    terms = Terms("sparring", map="oa_ctf2old")
    matches = [versus(terms, load_agent(ROOM_CHAMPION), Stock(), seed) for seed in range(6)]
    results = play_batch(engine, matches, Detail.EVERYTHING)
    seats = [seat for result in results for seat in result.seats]
    assert sum(seat.suicides for seat in seats) > 3
    for result in results:
        for seat, other in (result.seats, result.seats[::-1]):
            assert seat.taken - other.dealt <= 110 * (seat.suicides + 1)
        assert np.diff(result.trace.states[..., TAKEN], axis=0).max() <= 210


@pytest.mark.game
def test_a_telefrag_in_sparring_costs_one_life(engine):
    terms = Terms("sparring", map="aggressor")
    results = play_batch(engine, [versus(terms, Stock(), Stock(), seed) for seed in range(64)])
    seats = [seat for result in results for seat in result.seats]
    assert any(seat.frags for seat in seats)
    assert max(seat.dealt for seat in seats) < 6600
