"""The contracts of Stable-Baselines3 and SuperSuit, in one test each since both load slowly."""

import warnings
from contextlib import closing

import gymnasium
import numpy as np
import pytest

from pybridge import PybridgeError
from pybridge.envs import FLAT_NAMES, parallel_env

pytestmark = [pytest.mark.engine, pytest.mark.learners]
TERMS = {"map": "oa_dm1", "seconds": 1}
FORMS = {"observations": "flat", "actions": "discrete"}


def test_sb3_accepts_the_environment_and_its_own_vector_of_it_equals_ours():
    from stable_baselines3.common.env_checker import check_env
    from stable_baselines3.common.vec_env import DummyVecEnv

    from pybridge.envs.sb3 import SB3VecEnv

    def single():
        return gymnasium.make("pybridge/Match-v0", **TERMS, **FORMS)

    with closing(single()) as env, warnings.catch_warnings(action="error"):
        check_env(env)

    with closing(SB3VecEnv(2, **TERMS)) as ours, closing(DummyVecEnv([single] * 2)) as theirs:
        for envs in ours, theirs:
            envs.seed(3)
            envs.set_options([{"opponent": "champion"}, {}])
        np.testing.assert_equal(ours.reset(), theirs.reset())
        ours.action_space.seed(1)
        for step in range(1, 22):
            actions = np.array([ours.action_space.sample() for _ in range(2)])
            *got, infos = ours.step(actions)
            *expected, their_infos = theirs.step(actions)
            np.testing.assert_equal(got, expected)
            np.testing.assert_equal(infos, their_infos)
            assert got[2].all() == (step % 10 == 0)
        with pytest.raises(PybridgeError, match="set_options"):
            ours.env_method("anything")


def test_supersuits_wrappers_work_also_after_a_reset():
    import supersuit

    with closing(parallel_env(mode="duel", **TERMS, **FORMS)) as env:
        env.reset(seed=1)
        wrapped = supersuit.frame_stack_v1(supersuit.flatten_v0(env), 3)
        wrapped = supersuit.agent_indicator_v0(wrapped)
        wrapped.reset(seed=1)
        vector = supersuit.pettingzoo_env_to_vec_env_v1(wrapped)
        with closing(supersuit.concat_vec_envs_v1(vector, 2, base_class="gymnasium")) as envs:
            envs.reset(seed=1)
            for _ in range(12):
                seen = envs.step(np.zeros((4, 9), int))[0]
    assert seen.shape == (4, 3 * len(FLAT_NAMES) + 2)
    assert seen[:, -2:].tolist() == [[1, 0], [0, 1]] * 2
