"""The whole game as an environment."""

import subprocess
import sys
from contextlib import closing

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.recfunctions import structured_to_unstructured
from pettingzoo.test import parallel_api_test

import pybridge
from pybridge.agent.policy import Seen
from pybridge.arena.steering import world_dtype
from pybridge.arena.terms import DEATHMATCH_MAPS
from pybridge.envs import DISCRETE_CHOICES, FLAT_NAMES, EnvPolicy, parallel_env
from pybridge.envs.observations import observation_form
from pybridge.envs.picture import OTHERS, OWN_SIDE, SURFACES
from pybridge.envs.policy import WHOLE_GAME
from pybridge.schema import ITEM_KINDS, NEVER, columns

ID = "pybridge/Match-v0"
MAPS = {"duel": "oa_dm1", "ffa": "oa_dm1", "team": "oa_dm4", "ctf": "oa_bases3", "sparring": "room"}
SIMPLE = {"observations": "flat", "actions": "discrete"}


def choose(**choices):
    return [each.index(choices.get(name, each[0])) for name, each in DISCRETE_CHOICES.items()]


def aim(flat):
    """Fetches the shotgun, and shoots whom it knows of."""
    turns, tilts = (np.array(DISCRETE_CHOICES[name]) for name in ("turn", "tilt"))
    bearing, elevation, known = (
        flat[:, FLAT_NAMES.index(f"opponents.0.{name}"), None]
        for name in ("bearing", "elevation", "known")
    )
    actions = np.tile(choose(goal="shotgun"), (len(flat), 1))
    actions[:, 2] = abs(turns - np.where(known, 180 * bearing, 18)).argmin(1)
    actions[:, 3] = known[:, 0] == 1
    actions[:, 4] = abs(tilts - 90 * elevation).argmin(1)
    return actions


@pytest.mark.engine
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("mode", "forms"), [("duel", {}), ("ctf", SIMPLE), ("sparring", {"sensor": {"size": 5}})]
)
def test_gymnasiums_check_has_no_warning(mode, forms):
    keywords = {"mode": mode, "map": MAPS[mode], "render_mode": "rgb_array", **forms}
    with closing(gymnasium.make(ID, **keywords)) as env:
        check_env(env.unwrapped)


@pytest.mark.engine
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("mode", "keywords", "agents"),
    [
        ("duel", {}, 2),
        ("ffa", {"players": 16, **SIMPLE}, 16),
        ("team", {"opponent": "stock"}, 3),
        ("ctf", SIMPLE, 6),
    ],
)
def test_pettingzoos_check_has_no_warning(mode, keywords, agents):
    with closing(parallel_env(mode=mode, map=MAPS[mode], seconds=2, **keywords)) as env:
        parallel_api_test(env, num_cycles=30)
        assert len(env.possible_agents) == agents
        assert env.state() in env.state_space
        for name, seen in env.reset()[0].items():
            assert seen in env.observation_space(name)


@pytest.mark.engine
def test_events_add_up_to_the_referees_totals():
    events = []

    def reward(happened):
        events.append(happened)
        return happened["dealt"] + happened["allies.dealt"]

    keywords = {"mode": "team", "players": 4, "map": "room", "seconds": 20, "reward": reward}
    with closing(parallel_env(opponent="stock", **keywords, **SIMPLE)) as env:
        seen, returns = env.reset(seed=1)[0], 0
        while env.agents:
            actions = aim(np.array(list(seen.values())))
            seen, rewards, _, _, infos = env.step(dict(zip(seen, actions, strict=True)))
            returns += rewards["player_0"]
        dealt, score = env.state()[:, columns("state", "dealt", "score")].T
    total = {name: sum(each[name] for each in events).tolist() for name in events[0]}
    assert returns == dealt[:2].sum() > 0
    assert total["dealt"] == total["allies.dealt"][::-1] == [i["dealt"] for i in infos.values()]
    assert total["opponents.dealt"] == [dealt[2:].sum()] * 2
    assert total["won"] == events[-1]["won"].tolist() == [np.sign(score @ [1, 1, -1, -1])] * 2


class Checking(pybridge.Policy):
    """The champion, which holds its senses against their named form as it plays."""

    def __init__(self):
        self.champion = pybridge.load_agent("champion")
        self.sensor, self.decisions = self.champion.sensor, []
        self.form = observation_form("named", self.sensor, 6)

    def decide(self, seen):
        if seen.anew.all():
            self.seats = self.champion.seated([self.champion] * len(seen.anew))
        named = self.form.observe(seen)
        for part in Seen._fields[3:]:
            raw = structured_to_unstructured(getattr(seen, part).reshape(len(seen.anew), -1))
            shown = np.dstack([values for key, values in named.items() if key.startswith(part)])
            np.testing.assert_array_equal(shown[:, : raw.shape[1]], raw, part)
        self.decisions.append(seen.own["time"])
        return self.seats.decide(seen)


@pytest.mark.engine
@pytest.mark.parametrize("mode", ["ffa", "ctf"])
def test_the_bounds_cut_nothing_that_happens_in_play(mode):
    policy, terms = Checking(), {"mode": mode, "map": MAPS[mode], "players": 6, "seconds": 40}
    pybridge.evaluate(policy, matches=2, duel=terms, workers=1)
    assert len(policy.decisions) >= 400


@pytest.mark.engine
@pytest.mark.parametrize(
    ("reward", "cause"), [(lambda e: e["frag"], "did you mean 'frags'"), (lambda e: None, "finite")]
)
def test_a_faulty_reward_is_named(reward, cause):
    with closing(gymnasium.make(ID, map="oa_dm1", reward=reward)) as env:
        env.reset(seed=1)
        with pytest.raises(pybridge.PybridgeError, match=cause):
            env.step({})


@pytest.mark.engine
def test_matches_on_different_maps_are_those_of_single_environments():
    keywords = {"map": ["oa_dm1", "oa_dm4"], "render_mode": "rgb_array", "actions": "discrete"}
    action, seeds = choose(goal="rocket"), [1, 2, 3, 4]

    def play(env, seed, action):
        env.reset(seed=seed)
        return [env.step(action)[0] for _ in range(10)][-1]

    with closing(gymnasium.make_vec(ID, 4, **keywords)) as envs:
        together, pictures = play(envs, seeds, [action] * 4), envs.render()
        assert together in envs.observation_space
    assert len(np.unique(together["items.x"][:, 0])) == 2
    with closing(gymnasium.make(ID, **keywords)) as env:
        for slot, seed in enumerate(seeds):
            alone = play(env, seed, action)
            np.testing.assert_equal(alone, {key: rows[slot] for key, rows in together.items()})
            assert np.array_equal(env.render(), pictures[slot])
    for picture in pictures:
        assert 0.1 < (picture == SURFACES[0]).all(2).mean() < 0.9
        assert (picture == OWN_SIDE).all(2).any() and (picture == OTHERS).all(2).any()


@pytest.mark.engine
def test_by_default_it_learns_on_the_training_maps():
    assert gymnasium.make(ID).unwrapped._episodes.terms.maps == DEATHMATCH_MAPS.training
    assert parallel_env(duel={"mode": "ffa"})._episodes.terms.maps == DEATHMATCH_MAPS.training


@pytest.mark.engine
def test_a_policy_of_the_simple_forms_plays_in_an_environment_and_out_of_it():
    terms, policy = {"mode": "duel", "map": "room", "seconds": 20}, EnvPolicy(aim, **SIMPLE)
    assert pybridge.evaluate(policy, matches=4, duel=terms, workers=1).own.dealt > 100
    with closing(gymnasium.make_vec(ID, 4, opponent=policy, **terms, **SIMPLE)) as envs:
        flat = envs.reset(seed=1)[0]
        for _ in range(200):
            flat, _, _, _, infos = envs.step(aim(flat))
    assert infos["dealt"].sum() > 100 and infos["taken"].sum() > 100


@pytest.mark.engine
def test_a_discrete_goal_leads_to_that_kind_of_item():
    keywords = {"map": "oa_dm1", "opponent": {"skill": 1}, "actions": "discrete"}
    with closing(gymnasium.make(ID, **keywords)) as env:
        assert env.reset(seed=1)[0]["own.ammo.5"] == -1
        assert any(env.step(choose(goal="rocket"))[0]["own.ammo.5"] > 0 for _ in range(600))


def made_up_senses(yaw, x, y):
    """One scene, turned and moved as a whole."""
    world, turn = np.zeros(1, world_dtype(4, 3)), np.exp(1j * np.radians(yaw))
    own, players, items = world["own"], world["players"][0], world["items"][0]
    own["x"], own["y"], own["yaw"], own["eye"], own["route"]["seconds"] = x, y, yaw, 26, NEVER
    for rows, offsets in ((players[1:], [100, 512j, 300]), (items, [200, -400, 50j])):
        places = complex(x, y) + turn * np.array(offsets)
        rows["x"], rows["y"], rows["z"] = places.real, places.imag, 26
    players["known"], players["ally"] = [0, 1, 2, 1], [0, 0, 0, 1]
    players["vx"][2], players["vy"][2], players["yaw"][2] = (
        turn.real * 300,
        turn.imag * 300,
        yaw + 45,
    )
    items["kind"] = [ITEM_KINDS.index(kind) for kind in ("rocket", "rocket", "quad")]
    items["travel"], items["taken"], items["missing"] = [1, 3, 6], [2, NEVER, NEVER], NEVER
    parts = {name: world[name] for name in Seen._fields[3:]}
    return Seen(np.ones(1, bool), np.empty((1, 0, 0), np.uint8), **parts)


@given(st.integers(-180, 180), st.integers(-4000, 4000), st.integers(-4000, 4000))
def test_the_flat_form_is_as_the_player_views_it(yaw, x, y):
    (flat,) = observation_form("flat", WHOLE_GAME, 4).observe(made_up_senses(yaw, x, y))
    expected = {
        "opponents.0.bearing": 0.5,  # the one in sight comes first
        "opponents.0.elevation": 0,
        "opponents.0.distance": 0.25,
        "opponents.0.velocity.ahead": 0.3,
        "opponents.0.yaw": 0.25,
        "opponents.1.distance": 100 / 2048,
        "opponents.1.yaw": 0,
        "opponents.2.distance": 0,
        "allies.0.distance": 300 / 2048,
        "items.rocket.distance": 400 / 2048,  # the nearer one has just been taken
        "items.quad.travel": 0.2,
        "items.railgun.distance": 0,
        "own.route.yaw": 0,
    }
    found = {name: flat[FLAT_NAMES.index(name)] for name in expected}
    assert found == pytest.approx(expected, abs=1e-3)


def test_the_id_with_its_module_is_found_without_an_import():
    program = "import gymnasium; gymnasium.make('pybridge.envs:pybridge/Duel-v0', arena='mock')"
    subprocess.run([sys.executable, "-c", program], check=True, timeout=120)


@pytest.mark.engine
@pytest.mark.parametrize(
    ("terms", "opponent"),
    [({"mode": "duel"}, "stock"), ({"mode": "team", "players": 4}, "champion")],
)
def test_an_evaluated_match_is_played_again_by_following_the_teacher(terms, opponent):
    terms = {**terms, "map": ["oa_dm4", "oa_dm1"], "seconds": 20}
    score = pybridge.evaluate("champion", opponent, matches=4, terms=terms, workers=1, seed=2)
    mates = {"teammate": "champion"} if opponent == "champion" else {}
    keywords = {"opponent": opponent, "teacher": "champion", **terms, **mates}
    with closing(gymnasium.make_vec(ID, 4, **keywords)) as envs:
        infos = envs.reset(options={"match": list(score.matches)})[1]
        for _ in range(200):
            infos = envs.step(infos["teacher"])[-1]
    firsts = [next(seat for seat in match.seats if seat.agent) for match in score.matches]
    assert infos["dealt"].tolist() == [seat.dealt for seat in firsts] and infos["dealt"].any()
    assert infos["taken"].tolist() == [seat.taken for seat in firsts]
    assert len({match.seats[0].agent for match in score.matches}) == 1 + bool(mates)


@pytest.mark.engine
def test_the_teachers_discrete_actions_fight():
    with closing(gymnasium.make_vec(ID, 4, map="oa_dm4", teacher="champion", **SIMPLE)) as envs:
        infos = envs.reset(seed=1)[1]
        for _ in range(400):
            assert infos["teacher"] in envs.action_space
            infos = envs.step(infos["teacher"])[-1]
    assert infos["dealt"].sum() > 400


@pytest.mark.engine
@pytest.mark.parametrize(("teacher", "cause"), [("stock", "cannot"), ("room-champion", "Duel-v0")])
def test_a_teacher_that_cannot_teach_is_refused(teacher, cause):
    with pytest.raises(pybridge.PybridgeError, match=cause):
        gymnasium.make(ID, teacher=teacher)
