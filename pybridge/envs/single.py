"""One seat of one match, as a Gymnasium environment."""

from typing import Any

import gymnasium
from gymnasium.utils import EzPickle

from pybridge.envs.actions import stacked
from pybridge.envs.episodes import METADATA, RESET_OPTIONS, Episodes, refuse_unknown, row

Info = dict[str, Any]


class MatchEnv(gymnasium.Env[Any, Any], EzPickle):
    metadata = dict(METADATA)  # noqa: RUF012

    def __init__(self, *, render_mode: str | None = None, **keywords: Any) -> None:
        EzPickle.__init__(self, render_mode=render_mode, **keywords)
        self._episodes = Episodes(1, render_mode=render_mode, **keywords)
        self.render_mode = render_mode
        self.observation_space = self._episodes.observations.space()
        self.action_space = self._episodes.actions.space()

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        refuse_unknown(options or {}, RESET_OPTIONS, "reset option")
        super().reset(seed=seed)
        self._episodes.reset({0: self.np_random}, **(options or {}))
        return row(self._episodes.observe()), row(self._episodes.infos())

    def step(self, action: Any) -> tuple[Any, float, bool, bool, Info]:
        episodes = self._episodes
        reward = float(episodes.step(stacked([action]))[0])
        return row(episodes.observe()), reward, False, bool(episodes.over[0]), row(episodes.infos())

    def render(self) -> Any:
        return self._episodes.pictures()[0] if self.render_mode else None

    def close(self) -> None:
        self._episodes.close()
