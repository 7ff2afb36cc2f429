"""The Arena on a running server: one match at a time, in real time, under that server's rules."""

import time
from collections.abc import Sequence

import numpy as np

from pybridge.agent.senses import COMMAND_SIZE, Floats, Sensor
from pybridge.arena.address import Address
from pybridge.arena.live.link import Frame, LiveLink
from pybridge.arena.types import Duel, Observation, Side, Stock
from pybridge.errors import ArenaError, PybridgeError
from pybridge.results import SCORE, STATE_SIZE

NAME = "trainee"
PATIENCE_SECONDS = 10  # enough for a map change


class LiveArena:
    """The opponents are whoever is on the server. The agent stays in the game between matches."""

    def __init__(self, address: Address) -> None:
        self._address, self._link = address, LiveLink(address)
        self._sensor = Sensor()
        self._frame: Frame | None = None
        self._score, self._server_totals = np.zeros((2, 4), np.float32)

    def reset(
        self,
        duel: Duel,
        sides: tuple[Side, Side],
        seeds: Sequence[int],
        poses: Floats | None = None,
    ) -> Observation:
        if isinstance(sides[0], Stock) or not isinstance(sides[1], Stock) or len(seeds) > 1:
            raise PybridgeError(
                "On a running server, one agent plays whoever is there. "
                "For any other pairing, leave out --server."
            )
        self._sensor = sides[0]
        if self._frame:  # also tells the server the new sensor
            self._link.answer(self._frame, None, self._sensor)
        self._await_frame()
        self._score[:] = 0
        return self._observation()

    def step(self, commands: Floats) -> Observation:
        frame, seat = self._current()
        given = np.zeros((len(frame.agents.names), COMMAND_SIZE), np.float32)
        given[seat] = commands[0, 0]
        self._link.answer(frame, given, self._sensor)
        self._await_frame()
        return self._observation()

    def close(self) -> None:
        # A server forgets what it has not read when we hang up, so wait until the agent is gone.
        frames, deadline = [self._frame] if self._frame else [], time.monotonic() + 2
        while frames and NAME in frames[0].agents.names and time.monotonic() < deadline:
            self._link.answer(frames[0], None, self._sensor, leave=[NAME])
            frames = self._link.receive(0.5)
        self._link.close()

    def _current(self) -> tuple[Frame, int]:
        if not self._frame:
            raise PybridgeError("No match is running. Call reset first.")
        return self._frame, self._frame.agents.names.index(NAME)

    def _await_frame(self) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            for frame in self._link.receive(0.5):
                if NAME in frame.agents.names and frame.agents.grids.shape[1] == self._sensor.size:
                    self._frame = frame
                    totals = frame.agents.states[frame.agents.names.index(NAME), SCORE]
                    self._score += (totals - self._server_totals).clip(min=0)  # 0 on a new map
                    self._server_totals = totals
                    return
                self._link.answer(frame, None, self._sensor, join=[NAME])
        raise ArenaError(
            f"No server with a free slot called {self._address.endpoint} within "
            f"{PATIENCE_SECONDS} seconds. Start one as `pybridge mod install` describes."
        )

    def _observation(self) -> Observation:
        frame, seat = self._current()
        states = np.zeros((1, 2, STATE_SIZE), np.float32)
        states[0, 0] = frame.agents.states[seat]
        states[0, :, SCORE] = self._score, self._score[[1, 0, 3, 2]]
        return Observation(states, (frame.agents.grids[None, seat], np.empty((1, 0, 0), np.uint8)))
