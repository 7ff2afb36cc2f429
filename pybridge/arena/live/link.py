"""The controller's end of the live protocol."""

import logging
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import zmq
from zmq.auth.thread import ThreadAuthenticator

from pybridge.agent.senses import Cells, Floats, Sensor
from pybridge.arena import wire
from pybridge.arena.address import Address, Keys
from pybridge.errors import PybridgeError
from pybridge.results import STATE_SIZE

MAX_FRAME_BYTES = 1 << 20
MAX_BACKLOG = 1000

log = logging.getLogger("pybridge")


def check_name(name: str) -> str:
    if not re.fullmatch(r"[\w-]{1,31}", name, re.ASCII):
        raise PybridgeError(f"{name!r} cannot name a bot. Use 1 to 31 letters, digits, _ and -.")
    return name


class Players(NamedTuple):
    names: list[str]
    states: Floats  # (players, STATE_SIZE)
    grids: Cells


@dataclass(frozen=True)
class Frame:
    peer: bytes
    server: int  # stays the same over map changes
    tick: int  # starts again with each map
    agents: Players
    people: Players


def _players(group: wire.Group) -> Players:
    count = len(group.names)
    states = np.frombuffer(group.states, "<f4").reshape(count, STATE_SIZE)
    if not np.isfinite(states).all():
        raise ValueError("a state is not finite")
    grids = np.frombuffer(group.grids, np.uint8).reshape(count, group.size, group.size)
    return Players(group.names, states, grids)


@dataclass(frozen=True)
class _OnlyPeer:
    key: bytes

    def callback(self, domain: str, key: bytes) -> bool:
        return key == self.key


class LiveLink:
    """Listens for servers. They connect by themselves, whenever they start."""

    def __init__(self, address: Address) -> None:
        keys = address.keys()
        self._context = zmq.Context()
        self._guard: ThreadAuthenticator | None = None
        self._socket = self._context.socket(zmq.ROUTER)
        self._socket.linger = 0
        self._socket.maxmsgsize = wire.MAX_MESSAGE_BYTES
        try:
            if keys:
                self._require(keys)
            self._socket.bind(address.endpoint)
        except (zmq.ZMQError, ValueError) as error:
            self.close()
            raise PybridgeError(
                f"Cannot listen at {address.endpoint}: {error}. "
                "Stop the other controller, or choose another endpoint."
            ) from None
        if (path := address.endpoint.removeprefix("ipc://")) != address.endpoint:
            Path(path).chmod(0o600)

    def _require(self, keys: Keys) -> None:
        self._socket.curve_server = True
        self._socket.curve_publickey, self._socket.curve_secretkey = keys.public, keys.secret
        self._guard = ThreadAuthenticator(self._context)
        self._guard.configure_curve_callback(credentials_provider=_OnlyPeer(keys.peer))
        self._guard.start()

    def receive(self, timeout: float) -> list[Frame]:
        """The newest frame of each server, as soon as there is one. Older ones are past use."""
        deadline = time.monotonic() + timeout
        newest: dict[int, Frame] = {}
        while not newest and self._socket.poll(max(0, round(1e3 * (deadline - time.monotonic())))):
            for _ in range(MAX_BACKLOG):
                if frame := self._decode(*self._socket.recv_multipart()):
                    newest[frame.server] = frame
                if not self._socket.poll(0):
                    break
            if time.monotonic() > deadline:
                break
        return list(newest.values())

    def _decode(self, peer: bytes, *parts: bytes) -> Frame | None:
        try:
            if len(parts) != 1 or len(parts[0]) > MAX_FRAME_BYTES:
                raise ValueError("it is too large")
            frame = wire.decode_frame(parts[0])
            wire.check_protocol(frame.protocol)
            groups = _players(frame.agents), _players(frame.people)
        except (msgspec.DecodeError, ValueError, RecursionError, PybridgeError) as error:
            log.warning("Dropped a message: %r", str(error)[:200])
            return None
        return Frame(peer, frame.server, frame.tick, *groups)

    def answer(
        self,
        frame: Frame,
        commands: Floats | None,
        sensor: Sensor,
        *,
        people_sensor: Sensor | None = None,
        join: Sequence[str] = (),
        leave: Sequence[str] = (),
    ) -> None:
        """Without commands, the agents stand still."""
        raw = b"" if commands is None else commands.astype("<f4").tobytes()
        version, names = wire.PROTOCOL_VERSION, (list(join), list(leave))
        drive = wire.Drive(version, frame.tick, raw, sensor, people_sensor, *names)
        self._socket.send_multipart([frame.peer, wire.encode(drive)])

    def close(self) -> None:
        if self._guard:
            self._guard.stop()
        self._context.destroy()
