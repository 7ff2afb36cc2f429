"""Many matches as one Stable-Baselines3 VecEnv. Importing this needs that library."""

from typing import Any

import numpy as np

from pybridge.envs.episodes import RESET_OPTIONS, refuse_unknown, row
from pybridge.envs.vector import MatchVectorEnv
from pybridge.errors import PybridgeError, pip_install

try:
    from stable_baselines3.common.vec_env import VecEnv
except ImportError as error:
    raise ImportError(pip_install("stable-baselines3")) from error

Infos = list[dict[str, Any]]


class SB3VecEnv(VecEnv):  # type: ignore[misc]
    """Takes Match-v0's keywords, or with `whole_game=False` Duel-v0's. Its forms are those that
    the library's policies take: flat observations and discrete actions."""

    def __init__(self, num_envs: int, **keywords: Any) -> None:
        usual: dict[str, Any] = {"whole_game": True, "observations": "flat", "actions": "discrete"}
        self._envs = envs = MatchVectorEnv(num_envs, **(usual | keywords))
        super().__init__(num_envs, envs.single_observation_space, envs.single_action_space)

    def reset(self) -> Any:
        refuse_unknown({key for each in self._options for key in each}, RESET_OPTIONS, "option")
        options = {key: [each.get(key) for each in self._options] for key in RESET_OPTIONS}
        given = {key: values for key, values in options.items() if values.count(None) < len(values)}
        seen, infos = self._envs.reset(seed=self._seeds, options=given)
        self._reset_seeds()
        self._reset_options()
        self.reset_infos = self._apart(infos)
        return seen

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Any, Any, Any, Infos]:
        seen, rewards, _, over, together = self._envs.step(self._actions)
        infos = self._apart(together)
        for info, ended in zip(infos, over.tolist(), strict=True):
            info["TimeLimit.truncated"] = ended
        if over.any():
            for slot in np.flatnonzero(over).tolist():
                infos[slot]["terminal_observation"] = row(seen, slot)
            seen, together = self._envs.reset(options={"reset_mask": over})
            self.reset_infos = self._apart(together)
        return seen, rewards.astype(np.float32), over, infos

    def get_images(self) -> Any:
        return self._envs.render()

    def close(self) -> None:
        self._envs.close()

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self._envs, attr_name) for _ in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def set_attr(self, *_: Any, **__: Any) -> None:
        raise PybridgeError(
            "These matches are no separate objects. Give keywords when you make the environment, "
            "or call set_options({'opponent': ...}) and reset."
        )

    env_method = set_attr

    def _apart(self, infos: dict[str, Any]) -> Infos:
        columns = {
            key: [row(each, n) for n in range(self.num_envs)] if key == "teacher" else each.tolist()
            for key, each in infos.items()
            if not key.startswith("_")
        }
        return [dict(zip(columns, it, strict=True)) for it in zip(*columns.values(), strict=True)]
