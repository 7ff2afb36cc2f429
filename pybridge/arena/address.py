"""Where a live server and its controller meet."""

import ipaddress
import re
from dataclasses import dataclass
from pathlib import Path

from pybridge.choices import DEFAULT_ENDPOINT
from pybridge.errors import PybridgeError

# Narrow on purpose: the endpoint is written into the server's configuration.
_TCP = re.compile(r"tcp://(?P<host>[\w.-]+|\*):(?P<port>\d{1,5})", re.ASCII)
_IPC = re.compile(r"ipc://[\w./ -]{1,100}", re.ASCII)


@dataclass(frozen=True)
class Address:
    endpoint: str = DEFAULT_ENDPOINT
    key_file: Path | None = None  # the controller's; on loopback it defaults to the user's own

    def __post_init__(self) -> None:
        endpoint = self.endpoint.strip().replace("tcp://localhost:", "tcp://127.0.0.1:")
        if endpoint.startswith("ipc://~/"):
            endpoint = f"ipc://{Path(endpoint.removeprefix('ipc://')).expanduser()}"
        tcp = _TCP.fullmatch(endpoint)
        if not ((tcp and 0 < int(tcp["port"]) < 65536) or _IPC.fullmatch(endpoint)):
            raise PybridgeError(
                f"{endpoint!r} is not an endpoint. Use tcp://HOST:PORT, or ipc://PATH with at "
                "most 100 letters, digits, spaces and . _ - / in the whole path."
            )
        object.__setattr__(self, "endpoint", endpoint)

    @property
    def host(self) -> str | None:
        tcp = _TCP.fullmatch(self.endpoint)
        return tcp["host"] if tcp else None

    @property
    def socket_path(self) -> Path | None:
        return None if self.host else Path(self.endpoint.removeprefix("ipc://"))

    @property
    def is_local(self) -> bool:
        try:
            return not self.host or ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return False
