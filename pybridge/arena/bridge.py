"""The controller's end of the training protocol."""

from collections.abc import Callable, Sequence

import zmq

from pybridge.agent.senses import Floats
from pybridge.arena import wire
from pybridge.arena.limits import SeatLevels, limits_records
from pybridge.arena.match import Seat
from pybridge.arena.protocol import Observation
from pybridge.arena.terms import Terms
from pybridge.errors import ArenaError, PybridgeError
from pybridge.schema import STATE_SIZE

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
        try:
            self._socket.bind(endpoint)
        except zmq.ZMQError as error:
            self.close()
            raise PybridgeError(
                f"Cannot make a socket in the temporary folder: {zmq.strerror(error.errno or 0)}. "
                "Make room there, or name another in TMPDIR."
            ) from None
        self._matches, self._sizes = 0, list[int]()
        self._limits: bytes | None = None  # those that the next commands bring

    def shake_hands(self, setup: bytes) -> None:
        wire.check_protocol(self._receive("hello").get("protocol"))
        self._send(setup)
        self._receive("ready")

    def start(
        self, terms: Terms, seats: Sequence[Seat], seeds: Sequence[int], poses: Floats | None
    ) -> Observation:
        self._matches, self._sizes = len(seeds), [seat.sensor.size for seat in seats]
        self._send(wire.start_message(terms, seats, seeds, poses))
        self._levels, self._limits = SeatLevels([seat.level for seat in seats], len(seeds)), None
        return self._observe()

    def step(self, commands: Floats) -> Observation:
        self._send(wire.encode("act", commands=commands.tobytes(), limits=self._limits))
        seen, levels = self._observe(), self._levels
        self._limits = limits_records(levels.levels) if levels.follow(seen.states) else None
        return seen

    def close(self) -> None:
        self._context.destroy()

    def _send(self, message: bytes) -> None:
        try:
            self._socket.send(message)
        except zmq.Again:
            raise ArenaError("The server stopped.") from None

    def _observe(self) -> Observation:
        message, count, seats = self._receive("observe"), self._matches, len(self._sizes)
        try:
            items, grids = message["items"], zip(message["grids"], self._sizes, strict=True)
            return Observation(
                wire.floats(message["states"], count, seats, STATE_SIZE),
                [wire.grids(data, count, size) for data, size in grids],
                [wire.worlds(data, count, seats, items) for data in message["worlds"]],
                seats,
                items,
            )
        except wire.MALFORMED:
            raise ArenaError("The server sent an observation of the wrong size.") from None

    def _receive(self, expected: str) -> wire.Message:
        try:
            message = wire.decode(self._wait())
        except wire.MALFORMED as error:
            raise ArenaError(f"The server sent a malformed message: {error}.") from None
        if message["type"] == expected:
            return message
        if message["type"] == "refused":
            raise PybridgeError(f"The server refused a request for its {message.get('key')!r}.")
        raise ArenaError(f"The server sent {message['type']}, not {expected}.")

    def _wait(self) -> bytes:
        for _ in range(max(1, round(self._timeout * 1000 / SLICE_MSEC))):
            try:
                return self._socket.recv()
            except zmq.Again:
                if not self._alive():
                    raise ArenaError("The server stopped.") from None
        raise ArenaError(f"The server did not answer within {self._timeout:g} seconds.")
