"""The files of a map: generated for the room, or taken from a .pk3."""

import hashlib
import re
import struct
import zipfile
import zlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from pybridge.arena.engine.aas import bsp_checksum, build_aas, made_for
from pybridge.arena.engine.bsp import build_bsp
from pybridge.arena.engine.install import MAP_PACKAGES, Engine, apt_install, open_pack
from pybridge.arena.room import Room
from pybridge.arena.terms import ROOM_MAP, Terms, split_pack
from pybridge.errors import PybridgeError
from pybridge.files import MEGABYTE, stamp
from pybridge.settings import suggest

ROOM_NAME = "pybridge_room"
MAX_MAP_FILE_BYTES = 256 * MEGABYTE
# Only names that are safe on the engine's console and as file names.
_MAP_FILE = re.compile(r"maps/((?!.*\.\.)\w[\w.-]{0,47})\.(bsp|aas)", re.ASCII | re.IGNORECASE)
_FLAGS = {"team_ctf_redflag", "team_ctf_blueflag"}
_SPAWNS = {"info_player_deathmatch", "info_player_start"}

Entries = dict[tuple[str, str], tuple[Path, zipfile.ZipInfo]]


@dataclass(frozen=True)
class MapFiles:
    name: str
    bsp: bytes
    aas: bytes

    def by_path(self) -> dict[str, bytes]:
        return {f"maps/{self.name}.bsp": self.bsp, f"maps/{self.name}.aas": self.aas}

    def digest(self) -> str:
        return hashlib.sha256(self.bsp + self.aas).hexdigest()

    def classes(self, terms: Terms) -> set[str]:
        """Those of the entities that the game spawns under these terms, in lower case."""
        start, length = struct.unpack_from("<2i", self.bsp, 8)
        text = self.bsp[start : start + length].decode("latin-1").lower()
        entities = (dict(re.findall(r'"(.*?)"\s+"(.*?)"', block)) for block in text.split("}"))
        game = terms.mode if terms.has_teams else "ffa"
        barring = "notq3a", "notteam" if terms.has_teams else "notfree"
        return {
            entity.get("classname", "")
            for entity in entities
            if game in entity.get("gametype", game)
            and all(entity.get(key, "0") in ("0", "") for key in barring)
        }


def pack_stamp(name: str) -> object:
    """Changes when the .pk3 in a map's name does."""
    pack, _ = split_pack(name)
    return pack and stamp(Path(pack).expanduser())


def map_for(engine: Engine, terms: Terms) -> MapFiles:
    """The first map of these terms, if they can be played on it."""
    name = terms.maps[0]
    files = load_map(engine, name, terms.room)
    classes = files.classes(terms)
    if terms.mode == "ctf" and not classes >= _FLAGS:
        raise PybridgeError(
            f"The map {name} has no red and blue flags for ctf. Choose a CTF map, such as "
            "oa_bases3, or another --mode."
        )
    if terms.mode != "ctf" and not classes & _SPAWNS:
        raise PybridgeError(
            f"The map {name} has no spawn points for {terms.mode}. Choose another, or --mode ctf."
        )
    return files


def load_map(engine: Engine, name: str, room: Room) -> MapFiles:
    """`name` is "room", an installed map, FILE.pk3 or FILE.pk3:NAME."""
    if name == ROOM_MAP:
        return _room(room)
    pack, wanted = split_pack(name)
    packs = [Path(pack).expanduser()] if pack else engine.all_packs()
    entries = _map_entries(tuple((path.absolute(), stamp(path)) for path in packs))
    chosen = _choose(sorted(found for found, kind in entries if kind == "bsp"), pack, wanted)
    remedy = (
        f"Make one with `bspc -forcesidesvisible -bsp2aas {chosen}.bsp` and add it to the .pk3."
    )
    if (chosen, "aas") not in entries:
        raise PybridgeError(f"The map {name} has no bot navigation: maps/{chosen}.aas. {remedy}")
    files = MapFiles(chosen, _read(*entries[chosen, "bsp"]), _read(*entries[chosen, "aas"]))
    if not (files.bsp.startswith(b"IBSP\x2e\0\0\0") and len(files.bsp) > 16):
        raise PybridgeError(f"maps/{chosen}.bsp in {name} is not a Quake III map. Replace it.")
    if (checksum := made_for(files.aas)) != bsp_checksum(files.bsp):
        fault = "was not made for this build of the map" if checksum else "is damaged"
        raise PybridgeError(f"The bot navigation of {name}, maps/{chosen}.aas, {fault}. {remedy}")
    return files


@lru_cache(maxsize=2)
def _room(room: Room) -> MapFiles:
    bsp = build_bsp(room)
    return MapFiles(ROOM_NAME, bsp, build_aas(room, bsp))


def _choose(maps: list[str], pack: str, wanted: str) -> str:
    if wanted.lower() in maps:
        return wanted.lower()
    if not pack:
        raise PybridgeError(
            f"No installed map {wanted!r}; {suggest(wanted, [ROOM_MAP, *maps])}\n"
            f"For OpenArena's maps, run `{apt_install(MAP_PACKAGES)}`. For your own, give its .pk3."
        )
    if not maps:
        raise PybridgeError(
            f"{pack} holds no map. It needs maps/NAME.bsp and maps/NAME.aas, with only letters, "
            "digits and . _ - in NAME."
        )
    if wanted or len(maps) > 1:
        raise PybridgeError(f"{pack} holds {', '.join(maps)}. Name one, as in {pack}:{maps[0]}")
    return maps[0]


@lru_cache(maxsize=4)
def _map_entries(stamped_packs: tuple[tuple[Path, object], ...]) -> Entries:
    entries = {}
    for path, _ in stamped_packs:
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
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError) as error:
        raise PybridgeError(f"{path} is damaged: {error}. Replace the file.") from None
