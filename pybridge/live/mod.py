"""Installs the module and the room as a mod, for a server that an admin starts."""

import io
import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pybridge.arena.address import Address
from pybridge.arena.engine.install import (
    LIBRARIES,
    MODULE_NAMES,
    Engine,
    apt_install,
    bundled_libraries,
    find_bridge_module,
)
from pybridge.arena.engine.maps import MapFiles, load_map
from pybridge.arena.engine.process import MOD
from pybridge.arena.live import keys as curve
from pybridge.arena.live.keys import SERVER_FILE
from pybridge.arena.room import Room
from pybridge.arena.terms import ROOM_MAP
from pybridge.errors import PybridgeError
from pybridge.ownership import LEDGER, OwnedFiles

OPENARENA_MODULE = Path("/usr/lib/openarena-server/baseoa") / MODULE_NAMES[0]
BASE_GAMES = ("baseq3", "baseoa")
CONFIG, STOCK = "pybridge.cfg", "stock.so"
# Ends a server's copy of the user's own key, to tell it from a key that was made for that server.
USERS_OWN = b"(the user's own)\n"
_ENDPOINT_LINE = re.compile(
    rb'(?im)(?:^|(?<=;))[ \t]*(?:seta?[ \t]+)?pb_endpoint[ \t]+("[^"\n]*"|\S+)'
)


@dataclass(frozen=True)
class Installed:
    folder: Path
    address: Address
    has_own_keys: bool


def map_pack(game_map: MapFiles) -> bytes:
    """The same bytes for the same map, because clients compare packs by checksum."""
    buffer = io.BytesIO()
    # The module opens the last file, which makes the engine offer the pack to clients.
    files = game_map.by_path() | {f"maps/{game_map.name}.offer": b"\n"}
    with zipfile.ZipFile(buffer, "w") as pack:
        for name, content in files.items():
            pack.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def find_openarena_module() -> Path:
    if not OPENARENA_MODULE.is_file():
        raise PybridgeError(
            f"No OpenArena game module at {OPENARENA_MODULE}. Run "
            f"`{apt_install('openarena-server')}`, or give its path with --game-module."
        )
    return OPENARENA_MODULE


def _reachable(endpoint: str) -> Address:
    address = Address(endpoint)
    if address.host in ("*", "0.0.0.0"):
        raise PybridgeError(
            f"A server cannot connect to {address.endpoint}. Give the address of the controller's "
            "machine, such as tcp://127.0.0.1:PORT for this one."
        )
    path = address.socket_path
    return Address(f"ipc://{path.resolve().parent / path.name}") if path else address


def _configuration(old: bytes | None, endpoint: str | None) -> tuple[bytes, Address]:
    """The admin's file, changed only where a new endpoint is given."""
    text = b"set vm_game 0\n" if old is None else old
    lines = list(_ENDPOINT_LINE.finditer(text))
    if lines and not endpoint:
        return text, Address(lines[-1][1].strip(b'"').decode(errors="replace"))
    address = _reachable(endpoint) if endpoint else Address()
    value = f'"{address.endpoint}"'.encode()
    if lines:
        return text[: lines[-1].start(1)] + value + text[lines[-1].end(1) :], address
    return text.removesuffix(b"\n") + b"\nset pb_endpoint " + value + b"\n", address


def _read(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


@contextmanager
def _for_owner_only() -> Iterator[None]:
    usual = os.umask(0o077)
    try:
        yield
    finally:
        os.umask(usual)


def _key_files(old: bytes | None, address: Address, *, fresh: bool) -> dict[str, bytes]:
    if old and not old.endswith(USERS_OWN):
        return {SERVER_FILE: old}
    if fresh or not address.is_local:
        return {name: keys.text() for name, keys in curve.new_pair().items()}
    return {SERVER_FILE: curve.own_keys(SERVER_FILE).text() + USERS_OWN} if address.host else {}


def install_mod(
    home: Path, game_module: Path | None = None, endpoint: str | None = None, *, keys: bool = False
) -> Installed:
    """Can be repeated while the server runs. What is not given stays as it was installed."""
    home = home.expanduser()
    try:
        return _install(home, Engine(game_module=game_module), endpoint, keys=keys)
    except OSError as error:
        raise PybridgeError(
            f"Cannot install in {home}: {error.strerror}. Run this as its owner, or with sudo."
        ) from None


def _install(home: Path, engine: Engine, endpoint: str | None, *, keys: bool) -> Installed:
    folder, room = home / MOD, load_map(engine, ROOM_MAP, Room())
    config, address = _configuration(_read(folder / CONFIG), endpoint)
    stock = None if engine.game_module else _read(folder / STOCK)
    files = dict.fromkeys(MODULE_NAMES, find_bridge_module().read_bytes())
    if not stock:
        stock = files[STOCK] = engine.find_game_module().read_bytes()
    # Clients are asked for every pack in a mod's folder, on every map. So the server reads the
    # room from loose files, and its pack goes with the base game's.
    pack, own_base = f"{room.name}.pk3", "baseoa" if b"baseoa" in stock else "baseq3"
    bases = [home / name for name in BASE_GAMES if name == own_base or (home / name).is_dir()]
    mod = OwnedFiles(folder)
    written = {
        mod: files,
        OwnedFiles(folder / "maps"): {
            Path(name).name: data for name, data in room.by_path().items()
        },
        **{OwnedFiles(base): {pack: map_pack(room)} for base in bases},
    }
    if libraries := {path.name: path.read_bytes() for path in bundled_libraries()}:
        written[OwnedFiles(home / LIBRARIES)] = libraries
    if not mod.exists() and b"pb_endpoint" in (_read(folder / MODULE_NAMES[0]) or b""):
        mod.adopt([*MODULE_NAMES, STOCK, pack])  # an earlier release kept no ledger
    mod.check([pack])
    for place, contents in written.items():
        place.check(name for name in contents if _read(place.folder / name) != contents[name])
    old_key = _read(folder / SERVER_FILE)
    key_files = _key_files(old_key, address, fresh=keys)
    mod.check(key_files.keys() - {SERVER_FILE})

    for place, contents in written.items():
        curve.make_folder(place.folder)
        for name, content in contents.items():
            place.write(name, content)
    mod.remove(pack)
    with _for_owner_only():
        mod.adopt([CONFIG, SERVER_FILE])  # what each held is in what replaces it
        for name, content in key_files.items():
            mod.write(name, content)
    if not key_files:
        mod.remove(SERVER_FILE)
    mod.write(CONFIG, config)
    made = [place.folder / name for place, names in written.items() for name in (*names, LEDGER)]
    curve.hand_over([*made, *(folder / name for name in (CONFIG, *key_files))], owner_of=home)
    has_own_keys = not key_files.get(SERVER_FILE, USERS_OWN).endswith(USERS_OWN)
    return Installed(folder, address, has_own_keys)
