"""Pairs of what a player saw and what it did next, and their file."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np

from pybridge.agent.senses import (
    ATTACK,
    COMMAND_SIZE,
    DECISIONS_PER_SECOND,
    FORWARD,
    RIGHT,
    SENSES,
    Cells,
    Floats,
    Sensor,
)
from pybridge.errors import PybridgeError
from pybridge.files import check_version, read_arrays, write_arrays
from pybridge.results import ALIVE, DID, SENSED, Trace
from pybridge.settings import convert

VERSION = 1
# Bots press keys by degrees. Rounding at sin 22.5° gives the nearest of the eight directions.
KEY_THRESHOLD = 0.38


@dataclass(frozen=True, eq=False)
class Recording:
    sensor: Sensor
    source: str
    grids: Cells  # (pairs, size, size)
    senses: Floats  # (pairs, 11)
    commands: Floats  # (pairs, 4)

    def __len__(self) -> int:
        return len(self.commands)

    @property
    def minutes(self) -> float:
        return len(self) / DECISIONS_PER_SECOND / 60


def pressed_keys(axes: Floats) -> Floats:
    return (axes > KEY_THRESHOLD).astype(np.float32) - (axes < -KEY_THRESHOLD)


def recording_of(traces: Sequence[Trace], sensor: Sensor, source: str) -> Recording:
    """Pairs each grid of the first player with its next 100 ms. Time spent dead is left out."""
    grids, senses, commands = [], [], []
    for trace in traces:
        states = trace.states[:, 0]
        living = (states[:-1, ALIVE] > 0) & (states[1:, ALIVE] > 0)
        grids.append(trace.grids[:-1][living])
        senses.append(states[:-1, SENSED][living])
        commands.append(states[1:, DID][living])
    did = np.concatenate(commands)
    did[:, [FORWARD, RIGHT]] = pressed_keys(did[:, [FORWARD, RIGHT]])
    did[:, ATTACK] = did[:, ATTACK] > 0
    return Recording(sensor, source, np.concatenate(grids), np.concatenate(senses), did)


def save_recording(recording: Recording, path: str | PathLike[str]) -> None:
    write_arrays(
        Path(path),
        {
            "recording_version": VERSION,
            "source": recording.source,
            "grid_width": recording.sensor.width,
            "grids": recording.grids,
            "senses": recording.senses,
            "commands": recording.commands,
        },
    )


def load_recording(source: str | PathLike[str]) -> Recording:
    path = Path(source)
    fix = "Make one with `pybridge record`."
    try:
        arrays = read_arrays(path)
    except PybridgeError as error:
        raise PybridgeError(f"{error} {fix}") from None
    try:
        check_version(path, arrays["recording_version"].item(), newest=VERSION)
        pairs, size, _ = arrays["grids"].shape
        grid = {"size": size, "width": arrays["grid_width"].item()}
        recording = Recording(
            convert(grid, Sensor, source=str(path)),
            str(arrays["source"]),
            arrays["grids"].reshape(pairs, size, size).astype(np.uint8),
            arrays["senses"].reshape(pairs, len(SENSES)).astype(np.float32),
            arrays["commands"].reshape(pairs, COMMAND_SIZE).astype(np.float32),
        )
    except (KeyError, ValueError):
        raise PybridgeError(f"{path} is not a recording. {fix}") from None
    if not pairs:
        raise PybridgeError(f"{path} holds no moment in which the player was alive. {fix}")
    return recording
