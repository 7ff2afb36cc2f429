"""Gymnasium and PettingZoo environments. Importing this registers them: docs/environments.md."""

from pybridge.errors import pip_install

try:
    import gymnasium
    import pettingzoo  # noqa: F401
except ImportError as error:
    raise ImportError(pip_install("gymnasium pettingzoo")) from error

from pybridge.envs.actions import DISCRETE_CHOICES
from pybridge.envs.observations import FLAT_NAMES
from pybridge.envs.parallel import MatchParallelEnv as parallel_env
from pybridge.envs.policy import EnvPolicy

__all__ = ["DISCRETE_CHOICES", "FLAT_NAMES", "EnvPolicy", "parallel_env"]

for _name, _whole_game in {"Duel-v0": False, "Match-v0": True}.items():
    gymnasium.register(
        f"pybridge/{_name}",
        entry_point="pybridge.envs.single:MatchEnv",
        vector_entry_point="pybridge.envs.vector:MatchVectorEnv",
        kwargs={"whole_game": _whole_game},
    )
