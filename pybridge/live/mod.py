"""Installs the module and the room as a mod, for a server that an admin starts."""

import io
import os
import zipfile
from dataclasses import dataclass
from pathlib import Path

import zmq

from pybridge.arena.address import Address, Keys
from pybridge.arena.engine.install import MODULE_NAMES, Engine, apt_install, find_bridge_module
from pybridge.arena.engine.maps import MapFiles, load_map
from pybridge.arena.engine.process import MOD
from pybridge.arena.room import Room
from pybridge.arena.types import ROOM_MAP
from pybridge.errors import PybridgeError
from pybridge.files import write_atomically

OPENARENA_MODULE = Path("/usr/lib/openarena-server/baseoa") / MODULE_NAMES[0]


@dataclass(frozen=True)
class Installed:
    folder: Path
    controller_keys: Path | None


def map_pack(game_map: MapFiles) -> bytes:
    """The same bytes for the same map, because clients compare packs by checksum."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as pack:
        for name, content in game_map.by_path().items():
            pack.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def find_openarena_module() -> Path:
    if not OPENARENA_MODULE.is_file():
        raise PybridgeError(
            f"No OpenArena game module at {OPENARENA_MODULE}. Run "
            f"`{apt_install('openarena-server')}`, or give its path with --game-module."
        )
    return OPENARENA_MODULE


def install_mod(home: Path, engine: Engine, address: Address, *, keys: bool = False) -> Installed:
    """Writes only inside home/pybridge, and can be repeated while the server runs."""
    folder, room = home / MOD, load_map(engine, ROOM_MAP, Room())
    files = {
        **dict.fromkeys(MODULE_NAMES, find_bridge_module().read_bytes()),
        "stock.so": engine.find_game_module().read_bytes(),
        f"{room.name}.pk3": map_pack(room),
        "pybridge.cfg": f'set vm_game 0\nset pb_endpoint "{address.endpoint}"\n'.encode(),
    }
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            write_atomically(folder / name, content)
        if (keys or not address.is_private) and not (folder / "bridge.key").exists():
            _make_keys(folder / "bridge.key", folder / "controller.key")
    except OSError as error:
        raise PybridgeError(f"Cannot write to {folder}: {error.strerror}.") from None
    return Installed(
        folder, folder / "controller.key" if (folder / "bridge.key").exists() else None
    )


def _make_keys(for_server: Path, for_controller: Path) -> None:
    server, controller = zmq.curve_keypair(), zmq.curve_keypair()
    pairs = {for_controller: Keys(*controller, server[0]), for_server: Keys(*server, controller[0])}
    for path, keys in pairs.items():
        with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(keys.text())
