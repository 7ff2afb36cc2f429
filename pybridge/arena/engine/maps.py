"""The files of a map: generated for the room, or taken from a .pk3."""

import re
import zipfile
import zlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from pybridge.arena.engine.aas import build_aas
from pybridge.arena.engine.bsp import build_bsp
from pybridge.arena.engine.install import Engine, apt_install, open_pack
from pybridge.arena.room import Room
from pybridge.arena.types import ROOM_MAP, is_pack
from pybridge.errors import PybridgeError
from pybridge.files import MEGABYTE
from pybridge.schema import suggest

ROOM_NAME = "pybridge_room"
MAX_MAP_FILE_BYTES = 256 * MEGABYTE
# Only names that are safe on the engine's console and as file names.
_MAP_FILE = re.compile(r"maps/([\w-]{1,48})\.(bsp|aas)", re.ASCII | re.IGNORECASE)


@dataclass(frozen=True)
class MapFiles:
    name: str
    bsp: bytes
    aas: bytes

    def by_path(self) -> dict[str, bytes]:
        return {f"maps/{self.name}.bsp": self.bsp, f"maps/{self.name}.aas": self.aas}


@lru_cache(maxsize=2)
def load_map(engine: Engine, name: str, room: Room) -> MapFiles:
    """`name` is "room", an installed map, or the path of a .pk3 that holds one map."""
    if name.lower() == ROOM_MAP:
        bsp = build_bsp(room)
        return MapFiles(ROOM_NAME, bsp, build_aas(room, bsp))
    entries = _map_entries([Path(name)] if is_pack(name) else engine.all_packs())
    playable = sorted(
        found for found, kind in entries if kind == "bsp" and (found, "aas") in entries
    )
    if is_pack(name) and len(playable) != 1:
        raise PybridgeError(
            f"{name} must hold exactly one map with bot navigation (maps/NAME.bsp and "
            f"maps/NAME.aas); it holds {len(playable)}."
        )
    chosen = playable[0] if is_pack(name) else name.lower()
    if chosen not in playable:
        raise PybridgeError(
            f"No installed map {name!r} with bot navigation; {suggest(name, [ROOM_MAP, *playable])}"
            f"\nFor OpenArena's maps, run `{apt_install('openarena-081-maps')}`."
        )
    return MapFiles(chosen, _read(*entries[chosen, "bsp"]), _read(*entries[chosen, "aas"]))


def _map_entries(packs: list[Path]) -> dict[tuple[str, str], tuple[Path, zipfile.ZipInfo]]:
    entries = {}
    for path in packs:
        with open_pack(path) as pack:
            for entry in pack.infolist():
                if found := _MAP_FILE.fullmatch(entry.filename):
                    entries[found[1].lower(), found[2].lower()] = path, entry
    return entries


def _read(path: Path, entry: zipfile.ZipInfo) -> bytes:
    if entry.file_size > MAX_MAP_FILE_BYTES:
        raise PybridgeError(f"{entry.filename} in {path} is over the limit of 256 MB.")
    try:
        with open_pack(path) as pack:
            return pack.read(entry)
    except (zipfile.BadZipFile, zlib.error) as error:
        raise PybridgeError(f"{path} is damaged: {error}. Replace the file.") from None
