"""Pairs of what a player saw and what it did next, and their file."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Self

import msgspec
import numpy as np

from pybridge.agent.senses import DECISIONS_PER_SECOND, SENSES, Cells, Floats, Sensor
from pybridge.errors import PybridgeError
from pybridge.files import (
    MAX_ARCHIVE_BYTES,
    Arrays,
    check_version,
    pack_arrays,
    read_arrays,
    read_bytes,
    write_atomically,
)
from pybridge.results import Trace
from pybridge.schema import ALIVE, ATTACK, DID, FORWARD, MOVE_SIZE, RIGHT, SENSED, columns
from pybridge.settings import convert

VERSION = 2
# Bots press keys by degrees. Rounding at sin 22.5° gives the nearest of the eight directions.
KEY_THRESHOLD = 0.38
# Begins a recording that is still being made. A line of JSON follows, then a row for each pair.
JOURNAL = b"pybridge journal\n"
COLUMNS = ("grids", "senses", "commands", "conduct")
CONDUCT_SIZE = 3
_ARMS = columns("state", "weapon", "loaded")
(_HEIGHT,) = columns("state", "z")


@dataclass(frozen=True, eq=False)
class Recording:
    sensor: Sensor
    source: str
    grids: Cells  # (pairs, size, size)
    senses: Floats  # (pairs, 11)
    commands: Floats  # (pairs, 4)
    # (pairs, 3): the weapon in hand, the bits of those loaded, and its rise. 0 if left out.
    conduct: Floats = field(default_factory=lambda: np.empty(0, np.float32))

    def __post_init__(self) -> None:
        if not self.conduct.size:
            object.__setattr__(self, "conduct", np.zeros((len(self), CONDUCT_SIZE), np.float32))

    def __len__(self) -> int:
        return len(self.commands)

    @property
    def minutes(self) -> float:
        return len(self) / DECISIONS_PER_SECOND / 60


def pressed_keys(axes: Floats) -> Floats:
    return (axes > KEY_THRESHOLD).astype(np.float32) - (axes < -KEY_THRESHOLD)


def recording_of(traces: Sequence[Trace], sensor: Sensor, source: str) -> Recording:
    """Pairs each grid of the first player with its next 100 ms. Time spent dead is left out."""
    grids, senses, commands, conduct = [], [], [], []
    for trace in traces:
        states = trace.states[:, 0]
        living = (states[:-1, ALIVE] > 0) & (states[1:, ALIVE] > 0)
        grids.append(trace.grids[:-1][living])
        senses.append(states[:-1, SENSED][living])
        commands.append(states[1:, DID][living])
        conduct.append(np.column_stack([states[:-1, _ARMS], np.diff(states[:, _HEIGHT])])[living])
    did = np.concatenate(commands)
    did[:, [FORWARD, RIGHT]] = pressed_keys(did[:, [FORWARD, RIGHT]])
    did[:, ATTACK] = did[:, ATTACK] > 0
    seen, grid = (np.concatenate(grids), np.concatenate(senses)), Sensor(sensor.size, sensor.width)
    return Recording(
        grid if sensor.whole_game else sensor, source, *seen, did, np.concatenate(conduct)
    )


def joined(parts: Iterable[Recording]) -> Recording:
    every = list(parts)
    stacked = (np.concatenate([getattr(part, name) for part in every]) for name in COLUMNS)
    return Recording(every[0].sensor, every[0].source, *stacked)


def _row(size: int) -> np.dtype[np.void]:
    shapes = ("u1", (size, size)), ("<f4", len(SENSES)), ("<f4", MOVE_SIZE), ("<f4", CONDUCT_SIZE)
    return np.dtype(list(zip(COLUMNS, shapes, strict=True)))


def check_length(minutes: float, sensor: Sensor) -> None:
    """Refuses a recording that would be too large to read."""
    most = MAX_ARCHIVE_BYTES // (60 * DECISIONS_PER_SECOND * _row(sensor.size).itemsize)
    if minutes >= most:
        raise PybridgeError(
            f"With this grid, {most} minutes reach a recording's limit of 2 GB. "
            "Record fewer, or a smaller grid."
        )


def _head(recording: Recording) -> dict[str, object]:
    return {
        "recording_version": VERSION,
        "source": recording.source,
        "grid_width": recording.sensor.width,
    }


def recording_bytes(recording: Recording) -> bytes:
    return pack_arrays(_head(recording) | {name: getattr(recording, name) for name in COLUMNS})


def save_recording(recording: Recording, path: str | PathLike[str]) -> None:
    if not isinstance(recording, Recording):
        raise PybridgeError(
            f"{recording!r:.80} is not a recording. Give what `record` returned, then the path."
        )
    write_atomically(Path(path).expanduser(), recording_bytes(recording))


class Recorder:
    """Writes a recording as it grows. Until it is closed the file is a journal, to which each part
    is added once, and which `load_recording` reads as far as it goes."""

    def __init__(self, path: Path) -> None:
        self.path, self.pairs = path, 0

    def add(self, part: Recording) -> None:
        rows = np.empty(len(part), _row(part.sensor.size))
        for name in COLUMNS:
            rows[name] = getattr(part, name)
        if self.pairs:
            with self.path.open("ab") as file:
                file.write(rows.tobytes())
                file.flush()
                os.fsync(file.fileno())
        elif len(part):
            head = msgspec.json.encode(_head(part) | {"grid_size": part.sensor.size})
            write_atomically(self.path, JOURNAL + head + b"\n" + rows.tobytes())
        self.pairs += len(part)

    def close(self) -> None:
        if self.pairs:
            save_recording(load_recording(self.path), self.path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _read_either_form(path: Path) -> Arrays:
    if not path.is_file():
        return read_arrays(path)
    with path.open("rb") as file:
        if file.read(len(JOURNAL)) != JOURNAL:
            return read_arrays(path)
    _, line, body = read_bytes(path, limit=MAX_ARCHIVE_BYTES).split(b"\n", 2)
    head = msgspec.json.decode(line, type=dict[str, int | float | str])
    row = _row(int(head["grid_size"]))
    rows = np.frombuffer(body, row, len(body) // row.itemsize)  # a kill may have cut the last
    stacked = {name: rows[name] for name in COLUMNS}
    return {key: np.asarray(value) for key, value in head.items()} | stacked


def load_recording(source: str | PathLike[str]) -> Recording:
    path = Path(source).expanduser()
    fix = "Make one with `pybridge record`."
    try:
        try:
            arrays = _read_either_form(path)
        except (PybridgeError, OSError) as error:
            raise PybridgeError(f"{error} {fix}") from None
        check_version(path, arrays["recording_version"].item(), newest=VERSION)
        pairs, size, _ = arrays["grids"].shape
        if arrays["recording_version"] == 1:  # it knew no weapons
            arrays["conduct"] = np.zeros((pairs, CONDUCT_SIZE))
        grid = {"size": size, "width": arrays["grid_width"].item()}
        recording = Recording(
            convert(grid, Sensor, source=str(path)),
            str(arrays["source"]),
            arrays["grids"].reshape(pairs, size, size).astype(np.uint8),
            arrays["senses"].reshape(pairs, len(SENSES)).astype(np.float32),
            arrays["commands"].reshape(pairs, MOVE_SIZE).astype(np.float32),
            arrays["conduct"].reshape(pairs, CONDUCT_SIZE).astype(np.float32),
        )
    except (KeyError, ValueError, msgspec.DecodeError):
        raise PybridgeError(f"{path} is not a recording. {fix}") from None
    if not pairs:
        raise PybridgeError(f"{path} holds no moment in which the player was alive. {fix}")
    return recording
