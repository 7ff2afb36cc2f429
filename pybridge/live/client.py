"""Finds and starts the stock game client."""

import os
from dataclasses import dataclass
from pathlib import Path

from pybridge.arena.engine.install import ARCHITECTURE, DEBIAN_ENGINE, Engine, apt_install
from pybridge.arena.engine.maps import MapFiles
from pybridge.arena.engine.process import BASE, MOD, Cvars, EngineProcess
from pybridge.errors import PybridgeError
from pybridge.live.mod import map_pack

CLIENT_PACKAGES = "ioquake3 openarena"
# OpenArena's own client code refuses a server on the Quake III module, so the client runs Quake
# III's on OpenArena's data.
CLIENT_MODULES = tuple(f"{name}{ARCHITECTURE}.so" for name in ("cgame", "ui"))
LOOPBACK: Cvars = {"net_enabled": 1, "net_ip": "127.0.0.1"}
CONTROLS = {
    "w": "+forward",
    "s": "+back",
    "a": "+moveleft",
    "d": "+moveright",
    "f10": "quit",
}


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


def lay_out_client(process: EngineProcess, client: Client, game_map: MapFiles) -> None:
    for pack in client.packs:
        process.link(f"{BASE}/{pack.name}", pack)
    for module in client.modules:
        process.link(f"{MOD}/{module.name}", module)
    process.write(f"{MOD}/{game_map.name}.pk3", map_pack(game_map))
    binds = "".join(f'bind {key} "{action}"\n' for key, action in CONTROLS.items())
    process.write(f"{MOD}/controls.cfg", binds.encode())


def client_cvars(extra: Cvars) -> Cvars:
    native = {"vm_cgame": 0, "vm_ui": 0, "sv_pure": 0, "com_introplayed": 1}
    view = {
        "cl_renderer": "opengl1",
        "r_mode": -2,
        "r_picmip": 0,
        "cg_lagometer": 0,
        "cl_allowdownload": 0,
        "name": "Player",
    }
    # The engine tries the next ports if this one is taken.
    return {**native, **view, **LOOPBACK, "net_port": 27990, **extra}
