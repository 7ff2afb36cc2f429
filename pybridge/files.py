"""Reading files within limits, and writing them whole or not at all."""

import io
import os
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pybridge.errors import PybridgeError
from pybridge.interrupts import uninterrupted

Arrays = dict[str, NDArray[Any]]

MEGABYTE = 1 << 20
MAX_ARCHIVE_BYTES = 2048 * MEGABYTE


def read_bytes(path: Path, *, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise PybridgeError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if len(content) > limit:
        raise PybridgeError(f"{path} is over the limit of {limit // MEGABYTE} MB for such a file.")
    return content


def read_text(path: Path, *, limit: int, wanted: str) -> str:
    try:
        return read_bytes(path, limit=limit).decode("utf-8-sig")
    except UnicodeDecodeError:
        if zipfile.is_zipfile(path):
            raise PybridgeError(f"{path} is an archive, not {wanted}. Check the path.") from None
        raise PybridgeError(f"{path} is not UTF-8 text. Give {wanted}, saved as UTF-8.") from None


def stamp(path: Path) -> object:
    """Changes when the file does."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size


def write_atomically(path: Path, content: bytes | str, *, durable: bool = True) -> None:
    """Replace the file in one step. `durable` waits for the disk, to outlast a power cut."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        partial.unlink(missing_ok=True)  # a leftover might be a link to somebody's file
        with partial.open("xb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            if durable:
                os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        if partial.exists():
            partial.unlink()
        raise PybridgeError(
            f"Cannot write {path}: {error.strerror}. Check the folder and its free space."
        ) from None


@contextmanager
def scratch_folder(within: Path | None = None) -> Iterator[Path]:
    """A temporary folder that Ctrl-C cannot leave behind."""
    with uninterrupted():  # from its end on, a folder that is dropped removes itself
        folder = tempfile.TemporaryDirectory(prefix="pybridge-", dir=within)
    try:
        yield Path(folder.name)
    finally:
        with uninterrupted():
            folder.cleanup()


def check_version(path: Path, found: object, *, newest: int) -> None:
    if not isinstance(found, int | float) or found not in range(1, newest + 1):
        raise PybridgeError(
            f"{path} has format version {found}, and this release reads up to version {newest}. "
            "Upgrade pybridge."
        )


def pack_arrays(arrays: Mapping[str, Any]) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, **arrays)
    return buffer.getvalue()


def read_arrays(path: Path) -> Arrays:
    try:
        with zipfile.ZipFile(path) as packed:
            if sum(entry.file_size for entry in packed.infolist()) > MAX_ARCHIVE_BYTES:
                raise PybridgeError(f"{path} unpacks to more than the limit of 2 GB.")
        with np.load(path, allow_pickle=False) as archive:
            return dict(archive)
    except (OSError, EOFError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise PybridgeError(f"{path} is missing or damaged ({error}).") from None
