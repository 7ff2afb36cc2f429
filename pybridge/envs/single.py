"""One duel as a Gymnasium environment."""

from typing import Any

import gymnasium

from pybridge.agent.senses import Floats
from pybridge.envs.episodes import METADATA, Arrays, Episodes, first


class DuelEnv(gymnasium.Env[Any, Any]):
    metadata = dict(METADATA)  # noqa: RUF012

    def __init__(self, *, render_mode: str | None = None, **options: Any) -> None:
        self._episodes = Episodes(1, **options)
        self.render_mode = render_mode
        self.observation_space = self._episodes.observation_space()
        self.action_space = self._episodes.action_space()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Arrays, dict[str, Any]]:
        super().reset(seed=seed)
        self._episodes.reset(self.np_random)
        return first(self._episodes.observe()), first(self._episodes.scores())

    def step(self, action: Floats) -> tuple[Arrays, float, bool, bool, dict[str, Any]]:
        episodes = self._episodes
        reward = float(episodes.step([action])[0, 0])
        return first(episodes.observe()), reward, False, episodes.over, first(episodes.scores())

    def render(self) -> Any:
        return self._episodes.pictures()[0] if self.render_mode else None

    def close(self) -> None:
        self._episodes.close()
