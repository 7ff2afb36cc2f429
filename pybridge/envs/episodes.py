"""What the three environments share: a batch of duels seen as episodes."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.random import Generator
from numpy.typing import NDArray

from pybridge.agent.senses import COMMAND_SIZE, MAX_SENSE, OPPONENT, SENSES, Floats, Sensor
from pybridge.arena.deciders import GREATEST_COMMAND, LEAST_COMMAND, checked_commands, decider_for
from pybridge.arena.engine.install import Engine
from pybridge.arena.factory import ArenaSpec
from pybridge.arena.seeds import RANGE, Purpose
from pybridge.arena.types import MAX_BATCH, Duel, Observation, Player, Stock, side_of
from pybridge.choices import ArenaName
from pybridge.envs.picture import top_down
from pybridge.errors import PybridgeError
from pybridge.results import DEALT, SCORE, SENSED, TAKEN, Decider
from pybridge.settings import checked

Arrays = dict[str, NDArray[Any]]
METADATA = {"render_modes": ["rgb_array"], "render_fps": 10}


class Episodes:
    """With `opponent=None` the caller steers both sides."""

    def __init__(
        self,
        count: int,
        *,
        opponent: Player | None = Stock(),
        arena: ArenaName = "engine",
        duel: Duel = Duel(),
        sensor: Sensor = Sensor(),
        engine: Engine = Engine(),
    ) -> None:
        if not 1 <= count <= MAX_BATCH:
            raise PybridgeError(f"num_envs must be from 1 to {MAX_BATCH}; got {count}.")
        self._count, self._duel, self._sensor = count, checked(duel), checked(sensor)
        self._opponent = opponent
        self._sides = sensor, sensor if opponent is None else checked(side_of(opponent))
        self._arena = ArenaSpec(arena, engine).open()
        self._decider: Decider | None = None
        self._observation: Observation | None = None
        self._decisions_left = 0

    def observation_space(self) -> spaces.Dict:
        size = self._sensor.size
        parts: dict[str, spaces.Space[Any]] = {
            "senses": spaces.Box(-MAX_SENSE, MAX_SENSE, (len(SENSES),), np.float32)
        }
        if size:
            parts["grid"] = spaces.Box(0, OPPONENT, (size, size), np.uint8)
        return spaces.Dict(parts)

    @staticmethod
    def action_space() -> spaces.Box:
        return spaces.Box(LEAST_COMMAND, GREATEST_COMMAND)

    @property
    def over(self) -> bool:
        return self._decisions_left == 0

    def reset(self, rng: Generator) -> None:
        seeds = (Purpose.TRAINING * RANGE + rng.integers(0, RANGE, self._count)).tolist()
        if self._opponent is not None:
            self._decider = decider_for([self._opponent] * self._count)
        self._observation = self._arena.reset(self._duel, self._sides, seeds)
        self._decisions_left = self._duel.decisions

    def step(self, *actions: Any) -> Floats:
        """Takes each steered side's commands. Returns the rewards (matches, 2)."""
        if self.over:
            raise PybridgeError("No episode is running. Call reset first.")
        before = self._current()
        commands = np.zeros((self._count, 2, COMMAND_SIZE), np.float32)
        for side, action in enumerate(actions):
            commands[:, side] = checked_commands(action, (self._count, COMMAND_SIZE))
        if self._decider:
            commands[:, 1] = self._decider.decide(before.grids[1], before.states[:, 1])[0]
        self._observation = self._arena.step(commands)
        self._decisions_left -= 1
        change = self._observation.states - before.states
        return change[..., DEALT] - change[..., TAKEN]

    def observe(self, side: int = 0) -> Arrays:
        states, grids = self._current()
        senses: Arrays = {"senses": states[:, side, SENSED].copy()}
        return {"grid": grids[side].copy(), **senses} if self._sensor.size else senses

    def scores(self, side: int = 0) -> Arrays:
        totals = self._current().states[:, side, SCORE].T.astype(np.int64)
        return dict(zip(("dealt", "taken", "frags", "deaths"), totals, strict=True))

    def pictures(self) -> list[NDArray[np.uint8]]:
        return [top_down(self._duel, states) for states in self._current().states]

    def close(self) -> None:
        self._arena.close()

    def _current(self) -> Observation:
        if not self._observation:
            raise PybridgeError("No episode is running. Call reset first.")
        return self._observation


def first(batch: Arrays) -> dict[str, Any]:
    return {name: values[0] for name, values in batch.items()}
