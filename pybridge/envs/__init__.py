"""Gymnasium and PettingZoo environments. Importing this registers `pybridge/Duel-v0`."""

try:
    import gymnasium
    import pettingzoo  # noqa: F401
except ImportError as error:
    raise ImportError('In the pybridge folder, run `pip install ".[envs]"`.') from error

from pybridge.envs.parallel import DuelParallelEnv as parallel_env

__all__ = ["parallel_env"]

gymnasium.register(
    "pybridge/Duel-v0",
    entry_point="pybridge.envs.single:DuelEnv",
    vector_entry_point="pybridge.envs.vector:DuelVectorEnv",
)
