"""Plays 16 duels at once through Gymnasium, turning to the opponent and firing."""

import gymnasium
import numpy as np

import pybridge
import pybridge.envs

envs = gymnasium.make_vec("pybridge/Duel-v0", num_envs=16, opponent=pybridge.Stock(skill=1))
observations, _ = envs.reset(seed=1)
returns, truncated = np.zeros(envs.num_envs), np.zeros(envs.num_envs, bool)
while not truncated.all():
    actions = np.zeros((envs.num_envs, 4), np.float32)
    actions[:, 2] = observations["senses"][:, pybridge.SENSES.index("bearing")]
    actions[:, 3] = 1
    observations, rewards, _, truncated, _ = envs.step(actions)
    returns += rewards
envs.close()
print(f"Net damage a minute: {returns.mean():+.0f}")
