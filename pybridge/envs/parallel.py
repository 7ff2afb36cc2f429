"""A match between learners, as a PettingZoo parallel environment."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.utils import EzPickle
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

from pybridge.envs.actions import stacked
from pybridge.envs.episodes import METADATA, RESET_OPTIONS, Episodes, refuse_unknown, row
from pybridge.errors import PybridgeError
from pybridge.schema import STATE_SIZE

PerPlayer = dict[str, Any]
# A 32-bit float counts exactly up to here.
GREATEST_TOTAL = 1 << 24


class MatchParallelEnv(ParallelEnv, EzPickle):  # type: ignore[misc]
    metadata = {**METADATA, "name": "pybridge_duel_v0"}  # noqa: RUF012

    def __init__(self, *, render_mode: str | None = None, **keywords: Any) -> None:
        EzPickle.__init__(self, render_mode=render_mode, **keywords)
        self._episodes = episodes = Episodes(
            1, whole_side=True, render_mode=render_mode, **keywords
        )
        self._rng = np.random.default_rng()
        self.render_mode = render_mode
        self.possible_agents = [f"player_{seat}" for seat in range(episodes.own)]
        self.agents: list[str] = []
        self.observation_spaces = {n: episodes.observations.space() for n in self.possible_agents}
        self.action_spaces = {name: episodes.actions.space() for name in self.possible_agents}
        shape = episodes.terms.seats, STATE_SIZE
        self.state_space = spaces.Box(-GREATEST_TOTAL, GREATEST_TOTAL, shape)

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[PerPlayer, PerPlayer]:
        # PettingZoo's own test demands that these options are taken.
        options = {} if options in (None, {"options": 1}) else options
        refuse_unknown(options, RESET_OPTIONS, "reset option")
        if seed is not None:
            self._rng = np.random.default_rng(seed)
        self._episodes.reset({0: self._rng}, **options)
        self.agents = list(self.possible_agents)
        return self._each(self._episodes.observe()), self._each(self._episodes.infos())

    def step(
        self, actions: PerPlayer
    ) -> tuple[PerPlayer, PerPlayer, PerPlayer, PerPlayer, PerPlayer]:
        episodes, names = self._episodes, self.possible_agents
        if self.agents and set(actions) != set(names):
            raise PybridgeError(f"Give one action for each of {names}; got {list(actions)}.")
        rewards = episodes.step(stacked([actions[name] for name in self.agents]))
        over = bool(episodes.over[0])
        if over:
            self.agents = []
        return (
            self._each(episodes.observe()),
            self._each(rewards.tolist()),
            dict.fromkeys(names, False),
            dict.fromkeys(names, over),
            self._each(episodes.infos()),
        )

    def state(self) -> NDArray[np.float32]:
        """The referee's view of every seat: rows of the schema's `state`."""
        state: NDArray[np.float32] = self._episodes.states[0].copy()
        return state

    def render(self) -> Any:
        return self._episodes.pictures()[0] if self.render_mode else None

    def close(self) -> None:
        self._episodes.close()

    def _each(self, batch: Any) -> PerPlayer:
        return {name: row(batch, seat) for seat, name in enumerate(self.possible_agents)}
