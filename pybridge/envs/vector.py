"""Many duels as one Gymnasium vector environment, with one message for each step of them all."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from pybridge.agent.senses import Floats
from pybridge.envs.episodes import METADATA, Arrays, Episodes


class DuelVectorEnv(VectorEnv[Arrays, Floats, Any]):
    """All episodes are equally long, so they end, and start again, together."""

    metadata = {**METADATA, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self, num_envs: int = 1, *, render_mode: str | None = None, **options: Any
    ) -> None:
        self._episodes = Episodes(num_envs, **options)
        self.num_envs, self.render_mode = num_envs, render_mode
        self.single_observation_space = self._episodes.observation_space()
        self.single_action_space = self._episodes.action_space()
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Arrays, dict[str, Any]]:
        super().reset(seed=seed)
        self._episodes.reset(self.np_random)
        return self._episodes.observe(), self._infos()

    def step(self, actions: Floats) -> tuple[Arrays, Any, Any, Any, dict[str, Any]]:
        episodes, rewards = self._episodes, np.zeros(self.num_envs)
        if episodes.over:
            episodes.reset(self.np_random)
        else:
            rewards += episodes.step(actions)[:, 0]
        terminated, truncated = np.zeros(self.num_envs, bool), np.full(self.num_envs, episodes.over)
        return episodes.observe(), rewards, terminated, truncated, self._infos()

    def _infos(self) -> Arrays:
        scores = self._episodes.scores()
        return scores | {f"_{name}": np.ones(self.num_envs, bool) for name in scores}

    def render(self) -> Any:
        return tuple(self._episodes.pictures()) if self.render_mode else None

    def close_extras(self, **_: Any) -> None:
        self._episodes.close()
