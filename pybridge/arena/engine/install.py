"""Finds the engine, its data and our game module, and says how to get whatever is missing."""

import os
import platform
import re
import zipfile
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from pybridge.errors import PybridgeError
from pybridge.settings import suggest

DEBIAN_ENGINE = Path("/usr/lib/ioquake3")
DEBIAN_DATA = Path("/usr/share/games/openarena/baseoa")
# Only this pack is used, so that results do not depend on which other packs are installed.
DEBIAN_BOT_PACK = "pak6-misc.pk3"
MAP_PACKAGES = "openarena-081-maps openarena-085-data openarena-088-data"
BUILD_PACKAGES = "build-essential libzmq3-dev libmsgpack-dev"
LIBRARIES = "q3_pybridge.libs"

ARCHITECTURE = platform.machine()
# Debian's name, then those of newer engines.
_SUFFIXES = dict.fromkeys([ARCHITECTURE, ARCHITECTURE.replace("aarch64", "arm64"), ""])
MODULE_NAMES = tuple(f"qagame{suffix}.so" for suffix in _SUFFIXES)


def apt_install(packages: str) -> str:
    return f"sudo apt-get install --no-install-recommends {packages}"


@dataclass(frozen=True, kw_only=True)
class Engine:
    """Where the game is. Paths left out come from the environment, or else are Debian's."""

    server: Path | None = None
    data: Path | None = None
    game_module: Path | None = None
    timeout: float = 5.0  # seconds of silence after which a server counts as hung

    def find_server(self) -> Path:
        path = _chosen(self.server, "PYBRIDGE_ENGINE") or DEBIAN_ENGINE / "ioq3ded"
        if not (path.is_file() and os.access(path, os.X_OK)):
            raise PybridgeError(
                f"No ioquake3 server at {path}. Run `{apt_install('ioquake3-server')}`, "
                "or give the path of an ioq3ded with --engine."
            )
        return path

    def find_game_module(self) -> Path:
        chosen = _chosen(self.game_module, "PYBRIDGE_GAME_MODULE")
        if chosen:
            candidates = [chosen]
        else:
            folders = self.find_server().parent, DEBIAN_ENGINE
            candidates = [folder / "baseq3" / name for folder in folders for name in MODULE_NAMES]
        for path in filter(Path.is_file, candidates):
            with path.open("rb") as file:
                if file.read(4) == b"\x7fELF":
                    return path
            raise PybridgeError(
                f"{path} is not a native library, and a .qvm cannot be wrapped. "
                f"Give the game's {MODULE_NAMES[0]} with --game-module."
            )
        raise PybridgeError(
            f"No Quake III game module at {candidates[0]}. Run `{apt_install('ioquake3-server')}`, "
            f"or give the path of a {MODULE_NAMES[0]} with --game-module."
        )

    def own_data(self) -> Path | None:
        return _chosen(self.data, "PYBRIDGE_DATA")

    def all_packs(self) -> list[Path]:
        """In load order: a later pack overrides an earlier one."""
        return sorted((self.own_data() or DEBIAN_DATA).glob("*.pk3"), key=lambda p: p.name.lower())

    def find_bot_packs(self) -> list[Path]:
        own = self.own_data()
        packs = [path for path in self.all_packs() if own or path.name == DEBIAN_BOT_PACK]
        if not _bot_names(tuple(packs)):
            raise PybridgeError(
                f"No .pk3 with bots in {own or DEBIAN_DATA}. Run "
                f"`{apt_install('openarena-081-misc')}`, or give a baseq3 folder with --data."
            )
        return packs

    def bot_names(self) -> list[str]:
        return _bot_names(tuple(self.find_bot_packs()))

    def check_bot(self, name: str) -> None:
        names = self.bot_names()
        if name.lower() not in map(str.lower, names):
            raise PybridgeError(f"The game data has no bot {name!r}; {suggest(name, names)}")


def find_bridge_module() -> Path:
    spec = find_spec("pybridge_q3mod")
    for folder in (spec and spec.submodule_search_locations) or ():
        if (path := Path(folder) / "q3mod.so").is_file():
            return path
    raise PybridgeError(
        f"pybridge was installed without its game module. Run `{apt_install(BUILD_PACKAGES)}`, "
        "then repeat your pip install with `--force-reinstall --no-cache-dir`."
    )


def bundled_libraries() -> list[Path]:
    """Those of a manylinux wheel. The module looks for them in LIBRARIES, beside its own folder."""
    return sorted((find_bridge_module().parents[1] / LIBRARIES).glob("*"))


def open_pack(path: Path) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(path)
    except (OSError, zipfile.BadZipFile) as error:
        raise PybridgeError(f"Cannot open {path} as a .pk3: {error}. Replace the file.") from None


def _chosen(path: Path | None, variable: str) -> Path | None:
    text = path or os.environ.get(variable)
    return Path(text).expanduser().absolute() if text else None


@cache
def _bot_names(packs: tuple[Path, ...]) -> list[str]:
    scripts = {}
    for path in packs:
        with open_pack(path) as pack:
            for name in pack.namelist():
                if re.fullmatch(r"scripts/(bots\.txt|[^/]+\.bot)", name, re.IGNORECASE):
                    scripts[name.lower()] = pack.read(name).decode("latin-1")
    return sorted(set(re.findall(r'(?mi)^\s*name\s+"?([\w-]+)"?\s*$', "\n".join(scripts.values()))))
