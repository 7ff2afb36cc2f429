"""The one rule for writing: pybridge replaces a file only if it wrote that file and nobody has
changed it since, or if it is told to, by --force or by a `save_` call."""

import hashlib
import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

import msgspec

from pybridge.errors import PybridgeError
from pybridge.files import write_atomically
from pybridge.interrupts import uninterrupted

LEDGER = ".pybridge.json"


def check_output(path: Path, *, force: bool) -> None:
    """For a file that the user names. Call it before the work, so that none is lost."""
    if os.path.lexists(path) and not force:
        raise PybridgeError(f"{path} exists. Choose another name, or add --force.")
    if not path.parent.is_dir():
        raise PybridgeError(f"There is no folder {path.parent}. Make it first.")
    try:
        # A name as long as the one that the file will first be written under.
        with uninterrupted(), tempfile.NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}"):
            pass
    except OSError as error:
        raise PybridgeError(f"Cannot write {path}: {error.strerror}. Choose another.") from None


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class OwnedFiles:
    """The files that pybridge keeps in a folder. A ledger there holds their digests."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._ledger = folder / LEDGER

    def exists(self) -> bool:
        return self._ledger.exists()

    def changed(self, name: str) -> bool:
        """Whether something is there that is not as we wrote it."""
        path = self.folder / name
        if not os.path.lexists(path):
            return False
        return not path.is_file() or _digest(path.read_bytes()) not in self._read().get(name, ())

    def check(self, names: Iterable[str]) -> None:
        for name in filter(self.changed, names):
            raise PybridgeError(
                f"{self.folder / name} would be replaced, and it is not as pybridge wrote it. "
                "Move it away or delete it, then repeat this command."
            )

    def adopt(self, names: Iterable[str]) -> None:
        """Takes over these files as they are, where they are known to be ours."""
        paths = [self.folder / name for name in names]
        found = {path.name: [_digest(path.read_bytes())] for path in paths if path.is_file()}
        write_atomically(self._ledger, msgspec.json.encode(self._read() | found))

    def write(self, name: str, content: bytes | str, *, durable: bool = True) -> None:
        content, path = (
            content.encode() if isinstance(content, str) else content,
            self.folder / name,
        )
        old = path.read_bytes() if path.is_file() else None
        if old != content:
            self.check([name])
        # Both versions count as ours, so that a kill between the two writes is safe.
        digests = [_digest(each) for each in (content, old) if each is not None]
        ledger = msgspec.json.encode(self._read() | {name: digests})
        write_atomically(self._ledger, ledger)
        write_atomically(path, content, durable=durable)

    def remove(self, name: str) -> None:
        self.check([name])
        (self.folder / name).unlink(missing_ok=True)

    def _read(self) -> dict[str, list[str]]:
        try:
            return msgspec.json.decode(self._ledger.read_bytes(), type=dict[str, list[str]])
        except (FileNotFoundError, msgspec.DecodeError):
            return {}
