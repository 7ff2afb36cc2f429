"""Many matches as one Gymnasium vector environment. Those alike take one message for each step."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from pybridge.envs.episodes import METADATA, RESET_OPTIONS, Episodes, refuse_unknown
from pybridge.errors import PybridgeError
from pybridge.files import Arrays


class MatchVectorEnv(VectorEnv[Any, Any, Any]):
    metadata = {**METADATA, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self, num_envs: int = 1, *, render_mode: str | None = None, **keywords: Any
    ) -> None:
        self._episodes = Episodes(num_envs, render_mode=render_mode, **keywords)
        self._generators = [self.np_random] * num_envs
        self.num_envs, self.render_mode = num_envs, render_mode
        self.single_observation_space = self._episodes.observations.space()
        self.single_action_space = self._episodes.actions.space()
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Any, Arrays]:
        options = options or {}
        refuse_unknown(options, [*RESET_OPTIONS, "reset_mask"], "reset option")
        mask = np.asarray(options.get("reset_mask", np.ones(self.num_envs, bool)))
        if mask.shape != (self.num_envs,) or mask.dtype != bool:
            raise PybridgeError(f"reset_mask must hold {self.num_envs} booleans; got {mask!r:.80}.")
        if not (self._episodes.started or mask.all()):
            raise PybridgeError("No episode is running. Call reset without a reset_mask first.")
        self._seed(seed, mask)
        self._start(mask, *map(options.get, RESET_OPTIONS))
        return self._episodes.observe(), self._infos(mask)

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, Arrays]:
        episodes, over = self._episodes, self._episodes.over
        only_starts = episodes.started and over.all()
        rewards = np.zeros(self.num_envs) if only_starts else episodes.step(actions)
        if over.any():
            self._start(over)
        never = np.zeros(self.num_envs, bool)
        return episodes.observe(), rewards, never, episodes.over, self._infos(~never)

    def render(self) -> Any:
        return tuple(self._episodes.pictures()) if self.render_mode else None

    def close_extras(self, **_: Any) -> None:
        self._episodes.close()

    def _seed(self, seed: Any, mask: NDArray[np.bool_]) -> None:
        """One seed makes one generator, from which the matches draw in turn."""
        if seed is None:
            return
        if np.ndim(seed) == 0:
            super().reset(seed=int(seed))
            generators = [self.np_random] * self.num_envs
        elif len(seed) == self.num_envs:
            generators = [
                old if new is None else seeding.np_random(int(new))[0]
                for old, new in zip(self._generators, seed, strict=True)
            ]
        else:
            raise PybridgeError(f"Give one seed, or a list of {self.num_envs}; got {len(seed)}.")
        for slot in np.flatnonzero(mask):
            self._generators[slot] = generators[slot]

    def _start(self, mask: NDArray[np.bool_], *options: object) -> None:
        slots = np.flatnonzero(mask).tolist()
        self._episodes.reset({slot: self._generators[slot] for slot in slots}, *options)

    def _infos(self, mask: NDArray[np.bool_]) -> Arrays:
        infos = self._episodes.infos()
        return infos | {f"_{name}": mask.copy() for name in infos}
