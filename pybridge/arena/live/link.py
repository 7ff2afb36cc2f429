"""The controller's socket, which live servers connect to."""

import logging
import math
import os
import socket
import time
from dataclasses import dataclass
from pathlib import Path

import msgspec
import zmq
from zmq.auth.thread import ThreadAuthenticator

from pybridge.arena import wire
from pybridge.arena.address import Address
from pybridge.arena.live.frame import Drive, Frame, decode_frame
from pybridge.arena.live.keys import Keys, controller_keys
from pybridge.errors import PybridgeError
from pybridge.files import MEGABYTE

MAX_FRAME_BYTES = 2 * MEGABYTE
HARD_LIMIT_BYTES = 4 * MEGABYTE  # past this, ZeroMQ hangs up unread
MAX_BACKLOG = 100
REPEAT_SECONDS = 60
REFUSED = zmq.EVENT_HANDSHAKE_FAILED_PROTOCOL | zmq.EVENT_HANDSHAKE_FAILED_AUTH
HUNG_UP = zmq.EVENT_HANDSHAKE_FAILED_NO_DETAIL  # as a peer without keys does, when asked for them

log = logging.getLogger("pybridge")


@dataclass(frozen=True)
class _OnlyPeer:
    key: bytes

    def callback(self, domain: str, key: bytes) -> bool:
        return key == self.key


def _check_vacant(path: Path) -> None:
    """ZeroMQ deletes whatever is in its way. Only a socket that nobody listens at may go."""
    if not os.path.lexists(path):
        return
    if path.is_symlink() or not path.is_socket():
        raise PybridgeError(f"{path} exists and is not a socket. Choose another endpoint.")
    with socket.socket(socket.AF_UNIX) as probe:
        probe.setblocking(False)
        try:
            probe.connect(str(path))
        except ConnectionRefusedError:
            return
    raise OSError("it is in use")


class LiveLink:
    """Listens for servers. They connect by themselves, whenever they start."""

    def __init__(self, address: Address) -> None:
        keys = controller_keys(address)
        self._context = zmq.Context()
        self._guard: ThreadAuthenticator | None = None
        self._socket = self._context.socket(zmq.ROUTER)
        self._socket.linger = 0
        self._socket.maxmsgsize = HARD_LIMIT_BYTES
        self._socket.rcvhwm = MAX_BACKLOG
        self._refusals = self._socket.get_monitor_socket(REFUSED | (HUNG_UP if keys else 0))
        self._last_warning, self._warned_at = "", -math.inf
        try:
            self._listen(address, keys)
        except BaseException:
            self.close()
            raise

    def _listen(self, address: Address, keys: Keys | None) -> None:
        try:
            if keys:
                self._socket.curve_server = True
                self._socket.curve_publickey = keys.public
                self._socket.curve_secretkey = keys.secret
                self._guard = ThreadAuthenticator(self._context)
                self._guard.configure_curve_callback(credentials_provider=_OnlyPeer(keys.peer))
                self._guard.start()
            if path := address.socket_path:
                _check_vacant(path)
            self._socket.bind(address.endpoint)
            if path:
                path.chmod(0o600)
        except (zmq.ZMQError, OSError, ValueError) as error:
            raise PybridgeError(
                f"Cannot listen at {address.endpoint}: {error}. "
                "Stop the other controller, or choose another endpoint."
            ) from None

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
        for _ in range(MAX_BACKLOG):
            if not self._refusals.poll(0):
                break
            self._refusals.recv_multipart()
            self._warn(
                "Refused a connection whose keys do not fit. If that is your server, repeat "
                "`pybridge mod install` and restart it, or give its controller.key with --keys."
            )
        return list(newest.values())

    def _decode(self, peer: bytes, *parts: bytes) -> Frame | None:
        try:
            if len(parts) != 1 or len(parts[0]) > MAX_FRAME_BYTES:
                raise ValueError("it is too large")
            return decode_frame(peer, parts[0])
        except (*wire.MALFORMED, msgspec.ValidationError, PybridgeError) as error:
            self._warn(f"Dropped a message: {str(error)[:200]!r}")
            return None

    def _warn(self, text: str) -> None:
        """A server that is at fault tries ten times a second."""
        if text != self._last_warning or time.monotonic() - self._warned_at > REPEAT_SECONDS:
            self._last_warning, self._warned_at = text, time.monotonic()
            log.warning("%s", text)

    def answer(self, frame: Frame, drive: Drive) -> None:
        self._socket.send_multipart([frame.peer, drive.encode(frame.tick)])

    def close(self) -> None:
        if self._guard:
            self._guard.stop()
        self._context.destroy(linger=0)
