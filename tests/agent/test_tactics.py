"""The whole-game agent, on made-up senses."""

import json

import numpy as np
import pytest

from pybridge.agent.file import agent_text, load_agent, parse_agent
from pybridge.agent.policy import Seen
from pybridge.agent.tactics import GOALS, LOOKS, REASONS, WEAPONS, Tactician
from pybridge.agent.tactics.weights import FACTORS, LARGEST, LEAST_FACTOR
from pybridge.arena.steering import world_dtype
from pybridge.errors import PybridgeError
from pybridge.schema import ITEM_KINDS, NEVER

DROPPED = 6


def seen_in(worlds, anew=False):
    parts = {name: worlds[name] for name in worlds.dtype.names}
    return Seen(np.full(len(worlds), anew), np.empty((len(worlds), 0, 0), np.uint8), **parts)


class Mind:
    """One fresh player at the origin, looking along x."""

    def __init__(self, *items, players=2):
        self.world = np.zeros(1, world_dtype(players, len(items) + DROPPED))
        self.own, self.players = self.world["own"][0], self.world["players"][0]
        self.items, self.missiles = self.world["items"][0], self.world["missiles"][0]
        self.set(self.own, alive=1, health=100, eye=26, clear=256, weapon=2, dice=0.5, on_ground=1)
        self.own["ammo"], self.own["room"] = -1, 256
        self.own["ammo"][1:3] = 999, 100
        self.own["route"]["seconds"] = 2
        self.items["taken"] = self.items["missing"] = NEVER
        for row, (kind, seconds) in zip(self.items, items, strict=False):
            self.set(row, kind=ITEM_KINDS.index(kind), travel=seconds, x=320 * seconds)
        self.policy = Tactician.by_hand().seated([Tactician.by_hand()])

    @staticmethod
    def set(record, **fields):
        for name, value in fields.items():
            record[name] = value

    def hold(self, *weapons):
        for name in weapons:
            self.own["ammo"][WEAPONS.index(name)], self.own["weapon"] = 50, WEAPONS.index(name)

    def see(self, row=1, **fields):
        self.set(self.players[row], **{"known": 2, "on_ground": 1, "yaw": 180} | fields)

    def decide(self, times=1, moving=True):
        for _ in range(times):
            commands = self.policy.decide(seen_in(self.world, self.own["time"] == 0))
            self.own["time"] += 0.1
            self.own["vx"] = 320 * (moving and times > 6)
            self.own["y"] = 60 - self.own["y"] if moving and times > 6 else self.own["y"]
        why = dict(zip(REASONS, self.policy.reasons[0], strict=True))
        self.goal, self.look = GOALS[why["goal"]], LOOKS[why["look"]]
        return {name: float(column[0]) for name, column in commands.items()}


@pytest.mark.parametrize(("holding", "use"), [("medkit", 1), (ITEM_KINDS[0], 0)])
def test_near_death_it_uses_only_what_it_holds(holding, use):
    mind = Mind()
    mind.set(mind.own, health=10, holding=ITEM_KINDS.index(holding))
    assert (mind.decide()["use"] > 0) == use


@pytest.mark.parametrize(("health", "goal"), [(100, "yellow_armour"), (15, "health_50")])
def test_it_goes_for_what_it_needs(health, goal):
    mind = Mind(("health_50", 2), ("yellow_armour", 2), ("red_armour", NEVER))
    mind.own["health"] = health
    mind.decide()
    assert mind.goal == goal


@pytest.mark.parametrize(("ago", "goal"), [(10, "armour_shard"), (23, "red_armour")])
def test_it_comes_back_when_an_item_is_due(ago, goal):
    mind = Mind(("red_armour", 2), ("armour_shard", 2))
    mind.set(mind.items[0], taken=ago, missing=0)
    mind.decide()
    assert mind.goal == goal


def test_it_gives_up_a_goal_that_comes_no_nearer():
    mind = Mind(("red_armour", 2), ("armour_shard", 2))
    mind.decide(20)
    assert mind.goal == "red_armour"
    mind.decide(35)
    assert mind.goal == "armour_shard"


def test_when_stuck_it_leaves_the_route():
    mind = Mind(("red_armour", 2))
    commands = [mind.decide() for _ in range(15)]
    assert commands[2]["travel"] == 1
    assert any(c["travel"] == 0 and np.hypot(c["forward"], c["right"]) > 0.9 for c in commands)


def test_it_presses_and_shoots_switches():
    mind = Mind(("red_armour", 2))
    mind.set(mind.own["route"], lock=1, switch_x=-300, switch_y=70)
    assert (mind.decide()["goal_y"], mind.goal) == (70, "switch")
    mind.set(mind.own["route"], lock=2, switch_x=300, switch_y=0, switch_z=26)
    assert (mind.decide()["attack"], mind.look) == (1, "switch")


def test_without_routes_it_walks_on_and_turns_from_walls():
    mind = Mind()
    mind.own["route"]["seconds"] = NEVER
    assert mind.decide()["forward"] > 0.5
    mind.own["clear"] = 30
    commands = mind.decide()
    assert commands["turn"] == commands["sweep"] > 15


@pytest.mark.parametrize(("distance", "weapon"), [(450, "lightning"), (1200, "railgun")])
def test_it_picks_its_weapon_by_range(distance, weapon):
    mind = Mind()
    mind.hold("lightning", "railgun", "shotgun")
    mind.see(x=distance)
    assert WEAPONS[int(mind.decide()["weapon"])] == weapon


def test_it_aims_ahead_and_further_with_a_slow_missile():
    turns = {}
    for weapon in ("railgun", "rocket"):
        mind = Mind()
        mind.hold(weapon)
        mind.see(x=600, vy=320)
        turns[weapon] = mind.decide()["turn"]
    assert turns["railgun"] == pytest.approx(np.degrees(0.2 * 320 / 600), rel=0.15)
    assert turns["rocket"] > 2.5 * turns["railgun"]


@pytest.mark.parametrize(("clear", "ally_y", "fires"), [(256, 200, 1), (40, 200, 0), (256, 0, 0)])
def test_it_spares_itself_and_its_teammates(clear, ally_y, fires):
    mind = Mind(players=4)
    mind.hold("rocket")
    mind.set(mind.own, team=1, clear=clear)
    mind.see(2, x=500)
    mind.see(1, x=200, y=ally_y, ally=1)
    assert (mind.decide()["attack"], mind.look) == (fires, "target")


@pytest.mark.parametrize("side", [1, -1])
def test_it_steps_out_of_a_rocket_s_way(side):
    mind = Mind(("red_armour", 2))
    mind.set(mind.missiles[0], weapon=5, x=600, y=20 * side, vx=-900)
    assert mind.decide()["right"] * side > 0.5


def test_it_turns_to_an_unseen_attacker():
    mind = Mind(("red_armour", 2))
    mind.set(mind.own["news"], hurt=10, hurt_yaw=120)
    assert mind.decide()["turn"] == pytest.approx(120, abs=1)


@pytest.mark.parametrize(("carrying", "goal"), [(0, "blue_flag"), (1, "red_flag")])
def test_it_takes_their_flag_and_brings_it_home(carrying, goal):
    mind = Mind(("red_flag", 9), ("blue_flag", 9), ("armour_shard", 2), players=4)
    mind.set(mind.own, team=1, carrying=carrying)
    mind.own["news"]["their_flag"] = carrying
    mind.decide()
    assert mind.goal == goal


def test_in_a_fight_it_crosses_the_line_of_fire_and_turns_back_when_balked():
    mind = Mind(("red_armour", 2))
    mind.see(x=500)
    first = mind.decide()["right"]
    mind.own["route"]["balked"] = 1
    assert first * mind.decide()["right"] < -0.5


def test_it_does_not_turn_back_at_once_when_a_travel_time_jumps():
    mind = Mind(("red_armour", 2), ("yellow_armour", 2))
    mind.decide()
    mind.items["travel"][0] = 8
    mind.decide(3)
    assert mind.goal == "red_armour"
    mind.decide(9)
    assert mind.goal == "yellow_armour"


def test_it_backs_away_from_a_grenade():
    mind = Mind(("red_armour", 2))
    mind.set(mind.missiles[0], weapon=4, x=100)
    assert mind.decide()["forward"] < -0.9


def test_when_stuck_it_dashes_where_there_is_room():
    mind = Mind(("red_armour", 2))
    mind.own["room"] = 0, 0, 200, 0, 0, 0, 0, 0
    dashes = [c for c in (mind.decide() for _ in range(30)) if not c["travel"]]
    assert dashes[0]["right"] < -0.9
    assert len({round(dash["forward"], 1) for dash in dashes}) > 1  # that room may be behind bars


@pytest.mark.parametrize(("alive", "goal"), [(2, "red_armour"), (3, "railgun")])
def test_in_a_crowd_it_wants_a_weapon_first(alive, goal):
    mind = Mind(("red_armour", 2), ("railgun", 2), players=8)
    mind.players["dead"][alive:] = 1
    mind.decide()
    assert mind.goal == goal


@pytest.mark.parametrize(("mate", "goal"), [(-4000, "blue_flag"), (4000, "red_flag")])
def test_the_hindmost_guards_the_flag(mate, goal):
    mind = Mind(("red_flag", -25), ("blue_flag", 9), players=4)
    mind.set(mind.items[0], travel=25)
    mind.set(mind.own, team=1)
    mind.see(1, x=mate, ally=1, known=1)
    mind.decide()
    assert mind.goal == goal


def any_agent(rng, extreme):
    start = Tactician.by_hand()
    weights = start.weights * rng.uniform(0.5, 1.5, len(FACTORS))
    if extreme:
        least = np.where(FACTORS, LEAST_FACTOR * 1.001, -LARGEST)
        weights = np.choose(rng.integers(0, 3, len(weights)), [weights, least, LARGEST])
    return Tactician(weights, start.rules * rng.uniform(-3, 3, start.rules.shape), 'a "bot"')


def any_worlds(rng, seats, decision):
    worlds = np.zeros(seats, world_dtype(4, 12))
    floats = worlds.view(np.float32)
    floats[:] = rng.uniform(0, 900, floats.shape) * (rng.random(floats.shape) < 0.8)
    choices = {
        "own": {"alive": 2, "team": 3, "weapon": 14, "carrying": 2},
        "players": {"known": 3, "ally": 2, "dead": 2, "weapon": 14, "carrying": 2},
        "items": {"kind": len(ITEM_KINDS)},
    }
    for part, fields in choices.items():
        for name, count in fields.items():
            worlds[part][name] = rng.integers(0, count, worlds[part].shape)
    worlds["own"]["route"]["lock"] = rng.integers(0, 4, seats)
    worlds["own"]["time"], worlds["own"]["dice"] = decision / 10, rng.random(seats)
    return worlds


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(6))
def test_any_agent_decides_the_same_after_saving_and_whatever_its_batch(seed):
    rng = np.random.default_rng(seed)
    agents = [any_agent(rng, extreme=seed % 2) for _ in range(19)]
    saved = parse_agent(agent_text(agents[7]), "saved")
    together, alone = agents[0].seated(agents), saved.seated([saved])
    for decision in range(60):
        worlds = any_worlds(rng, len(agents), decision)
        everyone = together.decide(seen_in(worlds, decision == 0))
        for name, column in alone.decide(seen_in(worlds[7:8], decision == 0)).items():
            assert np.isfinite(everyone[name]).all()
            assert column[0] == everyone[name][7], name
    assert saved.about == 'a "bot"'


@pytest.mark.parametrize(
    ("edit", "error"),
    [
        (lambda file: file["tables"]["worth"].update(red_armor=3), "did you mean 'red_armour'"),
        (lambda file: file["tables"]["aim"].pop("watch"), "tables.aim.*missing.*watch"),
        (lambda file: file["tables"]["goals"].update(haste=0), "tables.goals.haste"),
        (lambda file: file["rules"][2].update(circle=float("nan")), r"rules\[2\].circle"),
        (lambda file: file.update(version=4), "Upgrade pybridge"),
        (lambda file: file["tables"]["aim"].update(sneak=0), "tables.aim.*sneak"),
    ],
)
def test_a_wrong_edit_is_named(edit, error):
    file = json.loads(agent_text(load_agent("champion")))
    edit(file)
    with pytest.raises(PybridgeError, match=error):
        parse_agent(json.dumps(file), "bot.json")
