"""An engine process in a private folder of its own."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from pybridge.arena.engine.install import (
    LIBRARIES,
    MODULE_NAMES,
    Engine,
    bundled_libraries,
    find_bridge_module,
)
from pybridge.arena.engine.maps import MapFiles
from pybridge.errors import PybridgeError
from pybridge.interrupts import uninterrupted

BASE, MOD = "base", "pybridge"
SOCKET = "bridge.sock"
Cvars = Mapping[str, object]

# The engine's defaults listen on every address and report to public servers.
OFFLINE: Cvars = {"net_enabled": 0, "cl_motd": 0} | {f"sv_master{n}": "" for n in range(1, 6)}
ENDLESS_GAME: Cvars = {
    "g_gametype": 0,
    "fraglimit": 0,
    "timelimit": 0,
    "capturelimit": 0,
    "bot_nochat": 1,
    "g_log": "",
}


class EngineProcess:
    """Lay the folder out, then run. The engine is given relative paths only, because its
    command line and its sockets cannot take every path that a user's folder may have."""

    def __init__(self) -> None:
        # What is dropped unclosed is closed when it is collected, or at exit.
        self._cleanup = ExitStack()
        self._finalize = weakref.finalize(self, _close_if_ours, self._cleanup, os.getpid())
        with uninterrupted(), self._writing():
            self.folder = Path(tempfile.mkdtemp(prefix="pybridge-"))
            self._cleanup.callback(shutil.rmtree, self.folder, ignore_errors=True)
            self._folder_handle = os.open(self.folder, os.O_RDONLY)
            self._cleanup.callback(os.close, self._folder_handle)
            self._log = self._cleanup.enter_context((self.folder / "engine.log").open("a+b"))
        self._process: subprocess.Popen[bytes] | None = None

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.close()
            raise PybridgeError(
                f"Cannot write to the temporary folder {tempfile.tempdir or ''}: {error.strerror}. "
                "Make room there, or name another in TMPDIR."
            ) from None

    @property
    def endpoint(self) -> str:
        """The socket in the folder, by a path that is always short enough."""
        return f"ipc:///proc/self/fd/{self._folder_handle}/{SOCKET}"

    def write(self, name: str, content: bytes) -> None:
        with self._writing():
            self._place(name).write_bytes(content)

    def link(self, name: str, target: Path) -> None:
        with self._writing():
            self._place(name).symlink_to(target)

    def _place(self, name: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def lay_out_server(self, engine: Engine, game_map: MapFiles) -> None:
        for name in MODULE_NAMES:
            self.link(f"{MOD}/{name}", find_bridge_module())
        for library in bundled_libraries():
            self.link(f"{LIBRARIES}/{library.name}", library)
        self.link(f"{MOD}/stock.so", engine.find_game_module())
        for pack in engine.find_bot_packs():
            self.link(f"{BASE}/{pack.name}", pack)
        self.write(f"{BASE}/default.cfg", b"// The engine needs this file.\n")
        for name, content in game_map.by_path().items():
            self.write(f"{MOD}/{name}", content)

    def start_server(self, engine: Engine, cvars: Cvars, commands: Sequence[str]) -> None:
        module = {"pb_endpoint": f"ipc://{SOCKET}", "vm_game": 0}
        server = {"dedicated": 1, "sv_pure": 0, "pb_owner": os.getpid()}
        settings = {**module, **server, **ENDLESS_GAME, **cvars}
        self.run(self.command(engine.find_server(), settings, commands))

    def command(self, program: Path, cvars: Cvars, commands: Sequence[str]) -> list[str]:
        """The command line to run in the folder."""
        folders = {"fs_basepath": ".", "fs_homepath": ".", "com_basegame": BASE, "fs_game": MOD}
        # The command line takes only 32 commands, so all that can wait goes into a script.
        settings = {**folders, **OFFLINE, **cvars}
        early = [name for name in settings if name.startswith(("fs_", "com_", "net_", "dedicated"))]
        script = "".join(
            f'set {name} "{settings[name]}"\n' for name in settings if name not in early
        )
        self.write(f"{MOD}/autoexec.cfg", script.encode())
        arguments = [word for name in early for word in ("+set", name, str(settings[name]))]
        arguments += [word for command in commands for word in f"+{command}".split()]
        return [str(program), *arguments]

    @uninterrupted()
    def run(self, command: Sequence[str]) -> None:
        try:
            self._process = subprocess.Popen(
                command,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=self._log,
                stderr=subprocess.STDOUT,
                process_group=0,  # Ctrl-C is for the caller, who then ends the whole group
            )
        except OSError as error:
            raise PybridgeError(f"Cannot run {command[0]}: {error.strerror}.") from None
        self._cleanup.callback(_kill_group, self._process)

    def alive(self) -> bool:
        # Asks without reaping, so that the group's number stays ours until `close`.
        flags = os.WEXITED | os.WNOHANG | os.WNOWAIT
        return self._process is not None and os.waitid(os.P_PID, self._process.pid, flags) is None

    def log(self) -> str:
        handle = self._log.fileno()
        return os.pread(handle, os.fstat(handle).st_size, 0).decode(errors="replace")

    def clear_log(self) -> None:
        self._log.truncate(0)

    def last_lines(self) -> str:
        lines = [line for line in self.log().splitlines() if line.strip()]
        return "The engine's last lines:\n" + "\n".join(f"  {line}" for line in lines[-12:])

    def stop(self) -> None:
        """Asks the engine to quit, so that it finishes its files."""
        if self._process and self.alive():
            os.kill(self._process.pid, signal.SIGTERM)
            deadline = time.monotonic() + 3
            while self.alive() and time.monotonic() < deadline:
                time.sleep(0.02)

    @uninterrupted()
    def remove_folder(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    @uninterrupted()
    def close(self) -> None:
        self._finalize()


def _close_if_ours(cleanup: ExitStack, owner: int) -> None:
    if os.getpid() == owner:  # a forked copy of the caller must leave its engines alone
        cleanup.close()


def _kill_group(process: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
