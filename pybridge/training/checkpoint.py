"""All that a run is: its settings, its inputs, what it has learnt, and how it ended."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from pybridge.analysis.runs import Generation, Summary
from pybridge.errors import PybridgeError
from pybridge.files import Arrays, pack_arrays
from pybridge.learn.strategy import State
from pybridge.training.config import RUN_VERSION, Config, build_config, config_text, parse_settings


@dataclass(frozen=True)
class Checkpoint:
    config: Config
    state: State
    inputs: dict[str, str] = field(default_factory=dict)  # the digests of maps and files, by name
    history: list[Generation] = field(default_factory=list)
    # Of the last champion, which is of an earlier generation once a finished run has gone on.
    champion: str = ""
    summary: Summary | None = None
    version: int = RUN_VERSION  # that it was read from

    @property
    def finished(self) -> bool:
        crowned = self.summary.generations if self.summary and self.champion else 0
        return crowned == len(self.history) == self.config.generations


class _Record(msgspec.Struct):
    config: str
    inputs: dict[str, str]
    history: list[dict[str, Any]]
    champion: str
    summary: Summary | None


def pack_checkpoint(checkpoint: Checkpoint) -> bytes:
    record = _Record(
        config_text(checkpoint.config),
        checkpoint.inputs,
        [row._asdict() for row in checkpoint.history],
        checkpoint.champion,
        checkpoint.summary,
    )
    arrays = {f"state.{key}": value for key, value in checkpoint.state.items()}
    run = np.frombuffer(msgspec.json.encode(record), np.uint8)
    return pack_arrays({"version": RUN_VERSION, "run": run, **arrays})


def unpack_checkpoint(arrays: Arrays, path: Path) -> Checkpoint:
    try:
        record = msgspec.json.decode(arrays["run"].tobytes(), type=_Record)
        history = [Generation(**row) for row in record.history]
    except (KeyError, TypeError, msgspec.DecodeError):
        raise PybridgeError(
            f"{path} is not a checkpoint of a run. Choose another folder."
        ) from None
    config = build_config(parse_settings(record.config, path), source=str(path))
    state = state_in(arrays)
    return Checkpoint(config, state, record.inputs, history, record.champion, record.summary)


def state_in(arrays: Arrays) -> State:
    return {key.removeprefix("state."): arrays[key] for key in arrays if key.startswith("state.")}
