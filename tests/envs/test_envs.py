"""`pybridge/Duel-v0`, and what all the environments share."""

import pickle
import shutil
from contextlib import closing

import gymnasium
import numpy as np
import psutil
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test

import pybridge.envs
from pybridge import Duel, PybridgeError, Sensor, Stock, load_agent
from pybridge.agent.file import agent_path
from support import descendants, is_running, until

ID, SHORT = "pybridge/Duel-v0", Duel(seconds=10)


@pytest.mark.filterwarnings("ignore:.*symmetric and normalized")
def test_gymnasiums_check(arena_name):
    with closing(gymnasium.make(ID, arena=arena_name, render_mode="rgb_array")) as env:
        check_env(env.unwrapped)


def test_pettingzoos_check(arena_name):
    with closing(pybridge.envs.parallel_env(arena=arena_name, duel=SHORT)) as env:
        parallel_api_test(env, num_cycles=150)


def test_vector_episodes_repeat_add_up_and_start_again(arena_name):
    def episode():
        observations, _ = envs.reset(seed=3)
        returns = np.zeros(3)
        for _ in range(SHORT.decisions):
            actions = [(1, 0, bearing, 1) for bearing in observations["senses"][:, 1]]
            observations, rewards, _, truncated, infos = envs.step(actions)
            returns += rewards
        assert truncated.all()
        assert observations in envs.observation_space
        assert np.array_equal(returns, infos["dealt"] - infos["taken"])
        return returns.tolist()

    with closing(gymnasium.make_vec(ID, 3, arena=arena_name, duel=SHORT)) as envs:
        assert episode() == episode()
        assert len(set(episode())) == 3
        _, rewards, _, truncated, infos = envs.step(np.zeros((3, 4)))
        assert not (rewards.any() or truncated.any() or infos["dealt"].any())


def test_a_seed_gives_the_episodes_that_the_first_release_gave():
    envs = gymnasium.make_vec(ID, 3, arena="mock")
    envs.reset(seed=3)
    infos = [envs.step([[1, 0, 5, 1]] * 3)[4] for _ in range(50)][-1]
    assert (infos["dealt"].tolist(), infos["taken"].tolist()) == ([110, 110, 0], [122, 122, 124])


def rollout(env, steps=30, **reset):
    """Running in a circle and firing: each step's senses, as (steps, [matches,] senses)."""
    seen = [env.reset(**reset)[0]["senses"]]
    action = np.broadcast_to(np.float32([1, 0, 5, 1]), env.action_space.shape)
    return np.array(seen + [env.step(action)[0]["senses"] for _ in range(steps)])


def test_an_agent_can_be_the_opponent(arena_name):
    options = {"opponent": load_agent("room-champion"), "duel": SHORT, "render_mode": "rgb_array"}
    with closing(gymnasium.make(ID, arena=arena_name, **options)) as env:
        env.reset(seed=1)
        assert len(np.unique(env.render().reshape(-1, 3), axis=0)) == 4
        assert sum(env.step(np.float32([1, 0, 5, 0]))[1] for _ in range(100)) < -100


def test_an_opponent_may_be_given_by_its_name_or_path(tmp_path):
    path = shutil.copy(agent_path("room-champion"), tmp_path / "mine.json")
    opponents = load_agent(path), "room-champion", path, "mine.json", Stock()
    *same, stock = (
        rollout(gymnasium.make(ID, arena="mock", opponent=o), seed=1) for o in opponents
    )
    assert all(np.array_equal(same[0], other) for other in same[1:])
    assert not np.array_equal(same[0], stock)


@pytest.mark.engine
def test_the_champion_and_terms_as_a_dict_are_accepted():
    terms = {"Weapon": "Railgun", "seconds": 10}
    with closing(gymnasium.make(ID, opponent="champion", duel=terms)) as env:
        env.reset(seed=1)
        steps = [env.step(np.zeros(4, np.float32)) for _ in range(100)]
    assert steps[-1][3]
    assert min(step[1] for step in steps) == -100  # a rail


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"duel": {"wepon": "railgun"}}, "did you mean 'weapon'"),
        ({"oponent": "stock"}, "did you mean 'opponent'"),
        ({"duel": SHORT, "seconds": 5}, "inside `duel`"),
        ({"opponent": "missing.json"}, "missing.json"),
        ({"opponent": 5}, "5 cannot play"),
        ({"opponent": ["stock"] * 2}, "a list of 1"),
        ({"teammate": "stock"}, "No seat is left"),
        ({"observations": "pixels"}, "'named' or 'flat'"),
        ({"actions": "box"}, "'named' or 'discrete'"),
        ({"reward": "frags"}, "must be a function"),
        ({"sensor": {"size": 4}}, "must be odd"),
    ],
)
def test_a_bad_keyword_is_named(keywords, cause):
    with pytest.raises(PybridgeError, match=cause):
        gymnasium.make(ID, arena="mock", **keywords)


@pytest.mark.parametrize(
    ("form", "action", "cause"),
    [
        ("named", [0, 0, np.nan, 0], "turn is NaN"),
        ("named", [0, 0], "shape"),
        ("named", "fire", "forward, right, turn, attack"),
        ("discrete", [0, 0, np.nan, 0], "turn is NaN"),
        ("discrete", [0, 0, 0, 2], "attack is 2"),
        ("discrete", [-1, 0, 0, 0], "forward is -1"),
        ("discrete", [0, 0], "shape"),
    ],
)
def test_a_bad_action_is_named_and_the_episode_goes_on(form, action, cause):
    env = gymnasium.make(ID, arena="mock", actions=form).unwrapped
    yaw = env.reset(seed=1)[1]["yaw"]
    with pytest.raises(PybridgeError, match=cause):
        env.step(action)
    assert (env.step([0, 0, 1, 0])[4]["yaw"] - yaw) % 360 == pytest.approx(1, abs=0.01)


MAKERS = {
    "single": lambda **keywords: gymnasium.make(ID, **keywords).unwrapped,
    "vector": lambda **keywords: gymnasium.make_vec(ID, 2, **keywords),
    "parallel": pybridge.envs.parallel_env,
}


@pytest.mark.engine
@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_an_environment_that_is_dropped_ends_its_servers(make):
    before = set(descendants(psutil.Process()))
    env = make()
    env.reset(seed=1)
    servers = set(descendants(psutil.Process())) - before
    assert servers
    del env
    until(lambda: not any(map(is_running, servers)), seconds=20)


@pytest.mark.engine
def test_after_a_server_dies_step_raises_and_reset_starts_another():
    before = set(descendants(psutil.Process()))
    with closing(gymnasium.make_vec(ID, 2)) as envs:
        expected = rollout(envs, 5, seed=1)
        (server,) = set(psutil.Process().children()) - before
        server.kill()
        for cause in ("server stopped", "Call reset first"):
            with pytest.raises(PybridgeError, match=cause):
                envs.step(np.zeros((2, 4)))
        assert np.array_equal(rollout(envs, 5, seed=1), expected)


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_an_unknown_reset_option_is_refused(make):
    with pytest.raises(PybridgeError, match="did you mean 'opponent'"):
        make(arena="mock").reset(options={"oponent": "stock"})


def test_a_list_of_seeds_and_opponents_gives_the_single_environments_episodes(arena_name):
    seeds, opponents = [7, 8, 9], [Stock(skill=1), "room-champion", Stock(skill=1)]
    with closing(gymnasium.make_vec(ID, 3, arena=arena_name)) as envs:
        together = rollout(envs, seed=seeds, options={"opponent": opponents})
    for slot, (seed, opponent) in enumerate(zip(seeds, opponents, strict=True)):
        with closing(gymnasium.make(ID, arena=arena_name, opponent=opponent)) as env:
            assert np.array_equal(rollout(env, seed=seed), together[:, slot])


def test_a_reset_mask_leaves_the_other_matches_alone(arena_name):
    with closing(gymnasium.make_vec(ID, 3, arena=arena_name, max_episode_steps=20)) as envs:
        whole = rollout(envs, 20, seed=[1, 2, 3])
        rollout(envs, 8, seed=[1, 2, 3])
        mask = np.array([False, True, False])
        after = rollout(envs, 11, seed=[None, 1, None], options={"reset_mask": mask})
        assert np.array_equal(after[:, ~mask], whole[8:20, ~mask])
        assert np.array_equal(after[:, 1], whole[:12, 0])

        ends = np.array([envs.step(np.zeros((3, 4)))[3] for _ in range(22)])
        assert [np.flatnonzero(each).tolist() for each in ends.T] == [[0, 21], [8], [0, 21]]
        with pytest.raises(PybridgeError, match="3 booleans"):
            envs.reset(options={"reset_mask": [1]})


@pytest.mark.parametrize("name", ["single", "parallel"])
def test_an_environment_can_be_copied_after_a_reset(arena_name, name):
    with closing(MAKERS[name](arena=arena_name, sensor=Sensor(size=0), observations="flat")) as env:
        first = env.reset(seed=1)
        with closing(pickle.loads(pickle.dumps(env))) as copy:
            np.testing.assert_equal(copy.reset(seed=1), first)
