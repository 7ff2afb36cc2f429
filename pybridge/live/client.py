"""Finds and starts the stock game client, and keeps its player's settings."""

import os
import re
from codecs import BOM_UTF8
from dataclasses import dataclass
from pathlib import Path

import click

from pybridge.arena.engine.install import ARCHITECTURE, DEBIAN_ENGINE, Engine, apt_install
from pybridge.arena.engine.maps import MapFiles
from pybridge.arena.engine.process import BASE, MOD, OFFLINE, Cvars, EngineProcess
from pybridge.errors import PybridgeError
from pybridge.files import MEGABYTE, read_bytes
from pybridge.live.mod import map_pack
from pybridge.ownership import OwnedFiles

CLIENT_PACKAGES = "ioquake3 openarena"
# OpenArena's own client code refuses a server on the Quake III module, so the client runs Quake
# III's on OpenArena's data.
CLIENT_MODULES = tuple(f"{name}{ARCHITECTURE}.so" for name in ("cgame", "ui"))
LOOPBACK: Cvars = {"net_enabled": 1, "net_ip": "127.0.0.1"}
# The engine tries the next ports if this one is taken.
FIXED: Cvars = {"vm_cgame": 0, "vm_ui": 0, "sv_pure": 0, "cl_allowdownload": 0, "net_port": 27990}
_OURS = re.compile(
    r"(net|fs|vm)_.*|com_(basegame|gamename|homepath|pipefile|standalone|.*protocol)|dedicated"
    rf"|activeaction|nextdemo|{'|'.join([*FIXED, *OFFLINE])}",
    re.IGNORECASE,
)
# The client writes the first. The second is for the player to write, and comes after it.
KEPT, BY_HAND = "q3config.cfg", "autoexec.cfg"
FIRST_SETTINGS = b"""
bind w "+forward"
bind s "+back"
bind a "+moveleft"
bind d "+moveright"
bind f10 "quit"
seta name "Player"
seta cl_renderer "opengl1"
seta r_mode "-2"
seta r_picmip "0"
seta cg_lagometer "0"
seta com_introplayed "1"
"""


@dataclass(frozen=True)
class Client:
    program: Path
    modules: list[Path]
    packs: list[Path]


def find_client(engine: Engine) -> Client:
    folders = [engine.server.parent] if engine.server else []
    programs = [
        folder / name
        for folder in (*folders, DEBIAN_ENGINE)
        for name in ("ioquake3", f"ioquake3.{ARCHITECTURE}")
    ]
    program = next((path for path in programs if path.is_file()), None)
    modules = [(program or programs[0]).parent / "baseq3" / name for name in CLIENT_MODULES]
    packs = engine.all_packs()
    has_art = any(pack.name.lower() == "pak0.pk3" for pack in packs)
    if not (program and has_art and all(module.is_file() for module in modules)):
        raise PybridgeError(
            f"The game client or its data is missing. Run `{apt_install(CLIENT_PACKAGES)}`."
        )
    return Client(program, modules, packs)


def check_display() -> None:
    if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise PybridgeError(
            "There is no display to open the game on. Run this on a desktop, or use --no-client."
        )


def parse_setting(pair: str) -> tuple[str, str]:
    """NAME=VALUE, if the client's console would take it as just that."""
    name, equals, value = (part.strip() for part in pair.partition("="))
    if not (equals and re.fullmatch(r"\w{1,63}", name, re.ASCII)):
        raise PybridgeError(f"{pair!r} is not a setting. Write NAME=VALUE, as in com_maxfps=125.")
    if _OURS.fullmatch(name):
        raise PybridgeError(f"pybridge sets {name} itself. Leave it out.")
    if not re.fullmatch(r'((?!["\\;+%]|//|/\*)[ -~]){0,255}', value):
        raise PybridgeError(
            f"The game cannot take {value!r:.80} for {name}. Use up to 255 ASCII characters, "
            'without " \\ ; + % // and /*.'
        )
    return name.lower(), value


def settings_folder() -> OwnedFiles:
    return OwnedFiles(Path(click.get_app_dir("pybridge")) / "client")


def lay_out_client(process: EngineProcess, client: Client, game_map: MapFiles) -> None:
    for pack in client.packs:
        process.link(f"{BASE}/{pack.name}", pack)
    for module in client.modules:
        process.link(f"{MOD}/{module.name}", module)
    process.write(f"{MOD}/{game_map.name}.pk3", map_pack(game_map))
    paths = filter(Path.is_file, (settings_folder().folder / name for name in (KEPT, BY_HAND)))
    scripts = [read_bytes(path, limit=MEGABYTE).removeprefix(BOM_UTF8) for path in paths]
    process.write(f"{MOD}/{KEPT}", b"\n".join([FIRST_SETTINGS, *scripts, b""]))


def check_settings_can_be_kept() -> None:
    kept = settings_folder()
    if kept.changed(KEPT):
        raise PybridgeError(
            f"{kept.folder / KEPT} would be replaced after the game, and it is not as pybridge "
            f"wrote it. Move your changes to {BY_HAND} beside it, and delete it."
        )
    try:
        kept.folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise PybridgeError(
            f"Cannot make {kept.folder} for your settings: {error.strerror}. "
            "Name another place in XDG_CONFIG_HOME."
        ) from None


def keep_settings(process: EngineProcess) -> None:
    """Ends the client first, since it may be writing them."""
    process.stop()
    if written := (process.folder / MOD / KEPT).read_bytes():
        settings_folder().write(KEPT, written)


def client_cvars(extra: Cvars) -> Cvars:
    return {**FIXED, **LOOPBACK, **extra}
