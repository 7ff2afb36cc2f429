"""A duel between two learners, as a PettingZoo parallel environment."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv

from pybridge.envs.episodes import METADATA, Episodes, first

PLAYERS = ("player_0", "player_1")
PerPlayer = dict[str, Any]


class DuelParallelEnv(ParallelEnv):  # type: ignore[misc]
    metadata = {**METADATA, "name": "pybridge_duel_v0"}  # noqa: RUF012

    def __init__(self, *, render_mode: str | None = None, **options: Any) -> None:
        self._episodes = Episodes(1, opponent=None, **options)
        self._rng = np.random.default_rng()
        self.render_mode = render_mode
        self.possible_agents = list(PLAYERS)
        self.agents: list[str] = []
        self.observation_spaces = {name: self._episodes.observation_space() for name in PLAYERS}
        self.action_spaces = {name: self._episodes.action_space() for name in PLAYERS}

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Box:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[PerPlayer, PerPlayer]:
        if seed is not None:
            self._rng = np.random.default_rng(seed)
        self._episodes.reset(self._rng)
        self.agents = list(PLAYERS)
        return self._observations(), self._infos()

    def step(
        self, actions: PerPlayer
    ) -> tuple[PerPlayer, PerPlayer, PerPlayer, PerPlayer, PerPlayer]:
        rewards = self._episodes.step(*([actions[name]] for name in PLAYERS))[0].tolist()
        if self._episodes.over:
            self.agents = []
        return (
            self._observations(),
            dict(zip(PLAYERS, rewards, strict=True)),
            dict.fromkeys(PLAYERS, False),
            dict.fromkeys(PLAYERS, self._episodes.over),
            self._infos(),
        )

    def _observations(self) -> PerPlayer:
        return {name: first(self._episodes.observe(side)) for side, name in enumerate(PLAYERS)}

    def _infos(self) -> PerPlayer:
        return {name: first(self._episodes.scores(side)) for side, name in enumerate(PLAYERS)}

    def render(self) -> Any:
        return self._episodes.pictures()[0] if self.render_mode else None

    def close(self) -> None:
        self._episodes.close()
