from contextlib import closing

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test

import pybridge.envs
from pybridge import Duel, PybridgeError, load_agent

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


def test_an_agent_can_be_the_opponent(arena_name):
    options = {"opponent": load_agent("champion"), "duel": SHORT, "render_mode": "rgb_array"}
    with closing(gymnasium.make(ID, arena=arena_name, **options)) as env:
        env.reset(seed=1)
        assert len(np.unique(env.render().reshape(-1, 3), axis=0)) == 4
        assert sum(env.step(np.float32([1, 0, 5, 0]))[1] for _ in range(100)) < -100


@pytest.mark.parametrize("action", [[0, 0, np.nan, 0], [0, 0], "fire"])
def test_a_bad_action_is_named(action):
    env = gymnasium.make(ID, arena="mock").unwrapped
    env.reset(seed=1)
    with pytest.raises(PybridgeError, match="forward, right, turn, attack"):
        env.step(action)
