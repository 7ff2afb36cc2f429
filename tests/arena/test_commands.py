"""What a whole-game seat can do, on the real engine."""

import numpy as np
import pytest

from pybridge.agent.senses import BLIND
from pybridge.agent.tactics.body import FRAME, Body, heading
from pybridge.arena.match import Seat
from pybridge.arena.terms import WEAPON_NUMBERS, Terms
from pybridge.schema import ITEM_KINDS, NEVER
from staging import HALL, LIMITED, Scene, furnished, place

pytestmark = pytest.mark.engine

DUEL = Terms("duel", map="room", room=HALL)
APART = [[(0, 700, 90), (-1800, -1800, 0)]]
# With no limits there is no aim error, so angles are exact.
EXACT = [Seat(BLIND)] * 2
BEYOND_THE_COLUMN = {"travel": 1, "goal_x": 0, "goal_y": 1400, "goal_z": 24}


def test_a_sweep_follows_the_turn_in_the_second_frame(engine):
    scene = Scene(engine, DUEL, [[(0, 0, 0), (0, -900, 0)]] * 2, EXACT)
    scene.run(1, {"forward": 1, "turn": [90, 0], "sweep": [0, 90]})
    at_once, swept = scene.states(0)[-1]
    assert [at_once["yaw"], swept["yaw"]] == [90, 90]
    assert abs(at_once["x"]) < 0.1 < 5 < swept["x"]


def test_the_agent_foresees_where_its_keys_take_it(engine):
    scene = Scene(engine, DUEL, [[(0, 0, 0), (0, -900, 0)]]).run(6, {"forward": 1})
    for forward, right in [(-1, 0), (0, 1), (0, 1), (1, 0), (0, -1)]:
        before = Body(scene.world(0)["own"][-1])
        after = Body(scene.run(1, {"forward": forward, "right": right}).world(0)["own"][-1])
        moves = before.velocities(heading(after.yaw) * (forward - 1j * right))
        assert abs(before.place + sum(moves) * FRAME - after.place) < 1


def test_pitch_is_upward_and_a_sweep_adds_to_it(engine):
    scene = Scene(engine, DUEL, [[(0, 0, 0), (0, -900, 0)]] * 2)
    own = scene.run(4, {"pitch": [20, -30], "sweep_pitch": [10, 0]}).world(0)["own"][-1]
    assert own["pitch"] == pytest.approx([30, -30], abs=7)
    to_the_floor = (own["z"] + own["eye"])[1] / np.sin(np.radians(-own["pitch"][1]))
    assert own["clear"] == pytest.approx([256, to_the_floor], abs=1)


def test_up_jumps_and_down_crouches(engine):
    scene = Scene(engine, DUEL, [[(0, 0, 0), (300, 0, 180)]] * 2).run(1).run(5, {"up": [1, -1]})
    own, as_seen = scene.world(0)["own"], scene.world(1)["players"][-1, :, 0]
    assert np.ptp(own["z"], axis=0) == pytest.approx([45, 0], abs=2)
    assert own["eye"][-1].tolist() == [26, 12]
    assert as_seen[["on_ground", "crouching"]].tolist() == [(0, 0), (1, 1)]


def test_it_holds_the_weapon_that_it_picks_if_it_has_it(engine):
    terms = Terms("duel", map=furnished(gear=["weapon_railgun", "item_armor_combat"]))
    machinegun, rocket, rail = (WEAPON_NUMBERS[n] for n in ("machinegun", "rocket", "railgun"))
    scene = Scene(engine, terms, APART * 3).run(7, {"weapon": [machinegun, rocket, 0]})
    own = scene.run(3, {"attack": 1}).world(0)["own"]
    assert own["weapon"][-1].tolist() == [machinegun, rail, rail]
    assert own["ammo"][-1, 1, [machinegun, rocket, rail]].tolist() == [100, -1, 9]
    assert own[-1, 1][["armour", "reload"]].tolist() == (50, 1250)


def test_use_spends_the_item_that_it_holds(engine):
    terms = Terms("duel", map=furnished(gear=["holdable_teleporter"]))
    own = Scene(engine, terms, APART * 2).run(2).run(2, {"use": [1, 0]}).world(0)["own"]
    assert own["holding"][-1].tolist() == [0, ITEM_KINDS.index("teleporter")]
    assert (np.linalg.norm(place(own[-1]) - place(own[0]), axis=1) > 100).tolist() == [True, False]


def test_it_travels_round_a_wall_while_it_aims_elsewhere(engine):
    scene = Scene(engine, Terms("duel", map="room"), [[(0, -300, 90), (-480, -480, 0)]] * 2)
    own = scene.run(50, {**BEYOND_THE_COLUMN, "goal_y": 300, "turn": [0, 25]}).world(0)["own"]
    arrived = np.linalg.norm(place(own) - [0, 300, 24], axis=2) < 30
    assert arrived[-1].all()
    assert abs(np.diff(arrived.argmax(0))) <= 2
    assert np.abs(own["yaw"][:, 0] - 90).max() < 30
    assert 0 < own["route"]["seconds"][1, 0] < NEVER


def test_the_papers_agents_know_no_routes(engine):
    states = Scene(engine, DUEL, APART, [Seat(BLIND), Seat(LIMITED)]).run(9, BEYOND_THE_COLUMN)
    assert np.ptp(states.states(0)["y"]) == 0


def test_keys_add_to_a_route_unless_they_lead_into_a_wall(engine):
    poses = [[(x, 0, 90), (-1800, -1800, 0)] for x in (1000, 2032)]
    order = {"travel": 0.3, "right": 1, "goal_x": [1000, 2032], "goal_y": 600, "goal_z": 24}
    own = Scene(engine, DUEL, poses).run(4, order).world(0)["own"][-1]
    assert own["route"]["balked"].tolist() == [0, 1]
    assert own["x"][0] > 1060
    assert own["y"][1] > 80


def test_pushing_against_a_wall_counts_as_standing_still(engine):
    scene = Scene(engine, DUEL, [[(2032, 0, 0), (0, 0, 0)]] * 2, EXACT).run(20, {"forward": [1, 0]})
    for name in ("still", "longest_still"):
        assert scene.states(0)[name][-1] == pytest.approx([2, 0])


@pytest.mark.game
def test_on_a_real_map_it_reaches_items_in_about_their_travel_time(engine):
    count, terms = 12, Terms("duel", map="oa_dm4")
    scene = Scene(engine, terms, None, [Seat(LIMITED)] * 2, [1] * count).run(5)
    items = scene.world(0)["items"][-1, 0]
    goals = items[(items["travel"] > 2) & (items["travel"] < 12)][:count]
    scene.run(200, {"travel": 1, **{f"goal_{axis}": goals[axis] for axis in "xyz"}})
    near = np.linalg.norm(place(scene.world(0)["own"][5:]) - place(goals), axis=2) < 64
    reached = near.any(0)
    assert reached.mean() > 0.8
    assert np.median((near.argmax(0) / 10 / goals["travel"])[reached]) == pytest.approx(1, abs=0.4)
