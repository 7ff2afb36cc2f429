"""The folder of a run. Every file in it is replaced whole, so a kill at any moment is safe."""

import fcntl
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
import numpy as np

from pybridge.agent.file import load_agent
from pybridge.analysis.runs import Generation, Run, Sample, Summary
from pybridge.errors import PybridgeError
from pybridge.files import (
    MEGABYTE,
    check_version,
    read_arrays,
    read_bytes,
    write_arrays,
    write_atomically,
)
from pybridge.learn.strategy import State
from pybridge.training.config import RUN_VERSION, Config, build_config, read_settings, settings_of

log = logging.getLogger("pybridge")


@dataclass(frozen=True)
class Checkpoint:
    state: State
    history: list[Generation] = field(default_factory=list)


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.champion = path / "champion.json"
        self.report = path / "report.html"
        self._config = path / "config.toml"
        self._log = path / "generations.csv"
        self._checkpoint = path / "checkpoint.npz"
        self._previous = path / "checkpoint.previous.npz"
        self._sample = path / "sample.npz"
        self._summary = path / "summary.json"

    @contextmanager
    def locked(self) -> Iterator[None]:
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            handle = os.open(self.path, os.O_RDONLY)
        except OSError as error:
            raise PybridgeError(
                f"Cannot make the folder {self.path}: {error.strerror}. Choose another --out."
            ) from None
        try:
            try:
                fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise PybridgeError(
                    f"Another run is using {self.path}. Wait for it, or choose another --out."
                ) from None
            yield
        finally:
            os.close(handle)

    def is_empty(self) -> bool:
        return all(entry.name.endswith(".partial") for entry in self.path.iterdir())

    def has_config(self) -> bool:
        return self._config.exists()

    def read_config(self) -> Config:
        if not self.has_config():
            raise PybridgeError(f"{self.path} is not a run: it has no config.toml.")
        return build_config(read_settings(self._config), source=str(self._config))

    def write_config(self, config: Config) -> None:
        write_atomically(self._config, msgspec.toml.encode(settings_of(config)))

    def read_checkpoint(self) -> Checkpoint | None:
        """The last good generation, or None before the first."""
        found = [path for path in (self._checkpoint, self._previous) if path.exists()]
        for path in found:
            try:
                arrays = read_arrays(path)
            except PybridgeError as error:
                if path is found[-1]:
                    raise PybridgeError(f"{error} Restore it, or start a new run.") from None
                log.warning("%s Using the checkpoint before it.", error)
                continue
            check_version(path, arrays.pop("version").item(), newest=RUN_VERSION)
            history = [Generation(*row) for row in arrays.pop("history").tolist()]
            return Checkpoint({key.removeprefix("state."): arrays[key] for key in arrays}, history)
        return None

    def write_checkpoint(self, checkpoint: Checkpoint) -> None:
        arrays = {f"state.{key}": value for key, value in checkpoint.state.items()}
        history = np.array(checkpoint.history, np.int64)
        newest = self._checkpoint.with_name(".checkpoint.new.partial")
        write_arrays(newest, {"version": RUN_VERSION, "history": history, **arrays})
        if self._checkpoint.exists():
            self._checkpoint.replace(self._previous)
        newest.replace(self._checkpoint)
        self.write_log(checkpoint.history)

    def write_log(self, history: list[Generation]) -> None:
        rows = [Generation._fields, *history]
        text = "".join(",".join(map(str, row)) + "\n" for row in rows)
        write_atomically(self._log, text, durable=False)

    def write_outcome(self, summary: Summary, sample: Sample) -> None:
        self.report.unlink(missing_ok=True)  # it tells of an earlier champion
        write_arrays(self._sample, sample._asdict())
        write_atomically(self._summary, msgspec.json.format(msgspec.json.encode(summary)) + b"\n")

    def read_summary(self) -> Summary | None:
        if not self._summary.exists():
            return None
        try:
            return msgspec.json.decode(read_bytes(self._summary, limit=16 * MEGABYTE), type=Summary)
        except msgspec.DecodeError as error:
            raise PybridgeError(
                f"{self._summary} is damaged: {error}. Delete it, and train with --resume."
            ) from None

    def read_run(self) -> Run:
        """A finished run, whole."""
        config, summary, checkpoint = (
            self.read_config(),
            self.read_summary(),
            self.read_checkpoint(),
        )
        if not (summary and checkpoint and summary.generations == config.generations):
            raise PybridgeError(
                f"The run in {self.path} has not finished. Continue it with "
                f"`pybridge train --resume --out {self.path}`."
            )
        return Run(
            name=self.path.resolve().name,
            settings=settings_of(config),
            duel=config.duel,
            history=checkpoint.history,
            champion=load_agent(self.champion),
            summary=summary,
            sample=Sample(**read_arrays(self._sample)),
        )
