"""The controller's end of the training protocol."""

from collections.abc import Callable
from typing import TypeVar

import msgspec
import numpy as np
import zmq

from pybridge.agent.senses import Floats
from pybridge.arena import wire
from pybridge.arena.types import Observation
from pybridge.errors import ArenaError, PybridgeError
from pybridge.results import STATE_SIZE

M = TypeVar("M", bound=wire.Message)

# Waiting in slices notices a dead server soon, and does not count time spent suspended.
SLICE_MSEC = 100


class Bridge:
    """A socket that one server connects to. `alive` tells whether waiting for it makes sense."""

    def __init__(self, endpoint: str, *, alive: Callable[[], bool], timeout: float) -> None:
        self._alive, self._timeout = alive, timeout
        # A context of its own starts its thread now, on the core that this process is bound to.
        self._context = zmq.Context()
        self._socket = self._context.socket(zmq.DEALER)
        self._socket.linger = 0
        self._socket.rcvtimeo = self._socket.sndtimeo = SLICE_MSEC
        self._socket.maxmsgsize = wire.MAX_MESSAGE_BYTES
        self._socket.bind(endpoint)
        self._grid_shapes: list[tuple[int, int, int]] = []

    def shake_hands(self, setup: wire.Setup) -> None:
        wire.check_protocol(self._receive(wire.Hello).protocol)
        self._send(setup)
        self._receive(wire.Ready)

    def start(self, start: wire.Start) -> Observation:
        matches = len(start.seeds) // 4
        self._grid_shapes = [(matches, sensor.size, sensor.size) for sensor in start.sensors]
        self._send(start)
        return self._observe()

    def step(self, commands: Floats) -> Observation:
        self._send(wire.Act(commands.tobytes()))
        return self._observe()

    def close(self) -> None:
        self._context.destroy()

    def _send(self, message: wire.Message) -> None:
        try:
            self._socket.send(wire.encode(message))
        except zmq.Again:
            raise ArenaError("The server stopped.") from None

    def _observe(self) -> Observation:
        message = self._receive(wire.Observe)
        first, second = self._grid_shapes
        try:
            return Observation(
                np.frombuffer(message.states, "<f4").reshape(first[0], 2, STATE_SIZE),
                (
                    np.frombuffer(message.grids[0], np.uint8).reshape(first),
                    np.frombuffer(message.grids[1], np.uint8).reshape(second),
                ),
            )
        except ValueError:
            raise ArenaError("The server sent an observation of the wrong size.") from None

    def _receive(self, expected: type[M]) -> M:
        try:
            message = wire.decode_from_module(self._wait())
        except msgspec.DecodeError as error:
            raise ArenaError(f"The server sent a malformed message: {error}.") from None
        if isinstance(message, expected):
            return message
        if isinstance(message, wire.Refused):
            raise PybridgeError(f"The server refused a request for its {message.key!r}.")
        raise ArenaError(f"The server sent {type(message).__name__}, not {expected.__name__}.")

    def _wait(self) -> bytes:
        for _ in range(max(1, round(self._timeout * 1000 / SLICE_MSEC))):
            try:
                return self._socket.recv()
            except zmq.Again:
                if not self._alive():
                    raise ArenaError("The server stopped.") from None
        raise ArenaError(f"The server did not answer within {self._timeout:g} seconds.")
