"""Where a live server and its controller meet, and the keys that guard a remote meeting."""

import ipaddress
import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pybridge.choices import DEFAULT_ENDPOINT
from pybridge.errors import PybridgeError
from pybridge.files import MEGABYTE, read_text

# Narrow on purpose: the endpoint is written into the server's configuration.
_TCP = re.compile(r"tcp://(?P<host>[\w.-]+|\*):(?P<port>\d{1,5})", re.ASCII)
_IPC = re.compile(r"ipc://[\w./ -]{1,100}", re.ASCII)


class Keys(NamedTuple):
    """A key file holds these three CURVE keys, one a line."""

    public: bytes
    secret: bytes
    peer: bytes

    def text(self) -> bytes:
        return b"\n".join(self) + b"\n"


@dataclass(frozen=True)
class Address:
    endpoint: str = DEFAULT_ENDPOINT
    key_file: Path | None = None

    def __post_init__(self) -> None:
        tcp = _TCP.fullmatch(self.endpoint)
        if not ((tcp and 0 < int(tcp["port"]) < 65536) or _IPC.fullmatch(self.endpoint)):
            raise PybridgeError(
                f"{self.endpoint!r} is not an endpoint. Use tcp://HOST:PORT, or ipc://PATH with at "
                "most 100 letters, digits, spaces and . _ - / in the path."
            )
        object.__setattr__(
            self, "endpoint", self.endpoint.replace("://localhost:", "://127.0.0.1:")
        )

    @property
    def is_private(self) -> bool:
        tcp = _TCP.fullmatch(self.endpoint)
        try:
            return not tcp or ipaddress.ip_address(tcp["host"]).is_loopback
        except ValueError:
            return False

    def keys(self) -> Keys | None:
        if not self.key_file:
            if self.is_private:
                return None
            raise PybridgeError(
                f"{self.endpoint} is reachable from other machines, so it needs keys. "
                "`pybridge mod install DIR --endpoint ...` makes them; pass its file with --keys."
            )
        words = read_text(self.key_file, limit=MEGABYTE).encode().split()
        if [len(word) for word in words] != [40] * 3:
            raise PybridgeError(f"{self.key_file} is not a key file of `pybridge mod install`.")
        return Keys(*words)
