"""The folder of a run. The checkpoint makes it one, and every other file is made from that. Each
is replaced whole, so a kill at any moment is safe."""

import fcntl
import json
import logging
import os
import shlex
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

import msgspec

from pybridge.agent.file import parse_agent
from pybridge.analysis.runs import Generation, Run
from pybridge.analysis.sample import Sample
from pybridge.errors import PybridgeError
from pybridge.files import check_version, read_arrays, write_atomically
from pybridge.ownership import OwnedFiles
from pybridge.training.checkpoint import Checkpoint, pack_checkpoint, unpack_checkpoint
from pybridge.training.config import (
    RUN_VERSION,
    Config,
    build_config,
    changes_between,
    config_text,
    expanded,
    settings_of,
)
from pybridge.training.migration import from_version_1, from_version_2, stored_settings

CONFIG, LOG, CHAMPION = "config.toml", "generations.csv", "champion.json"
SUMMARY, SAMPLE, REPORT = "summary.json", "sample.npz", "report.html"
CHECKPOINTS = "checkpoint.npz", "checkpoint.previous.npz"
DAMAGE_COLUMNS = 6  # the log of a one-weapon mode ends after these

log = logging.getLogger("pybridge")


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = expanded(path)
        self.champion, self.report = self.path / CHAMPION, self.path / REPORT
        self._owned = OwnedFiles(self.path)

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
        """But for what a kill leaves of a first checkpoint."""
        return all(entry.match(".*checkpoint.*.partial") for entry in self.path.iterdir())

    def has(self, name: str) -> bool:
        return (self.path / name).exists()

    def has_begun(self) -> bool:
        return any(map(self.has, CHECKPOINTS))

    @property
    def resume_command(self) -> str:
        return f"pybridge train --resume --out {shlex.quote(str(self.path))}"

    def read_checkpoint(self) -> Checkpoint | None:
        """The last good generation, or None if this is no run."""
        found = [self.path / name for name in CHECKPOINTS if self.has(name)]
        for path in found:
            try:
                arrays = read_arrays(path)
            except PybridgeError as error:
                if path is found[-1]:
                    raise PybridgeError(f"{error} Restore it, or start a new run.") from None
                continue
            if "version" not in arrays or not arrays.keys() & {"run", "history"}:
                return None
            check_version(path, version := arrays["version"].tolist(), newest=RUN_VERSION)
            if version == 1:
                return from_version_1(arrays, self.path)
            checkpoint = unpack_checkpoint(arrays, path)
            if version == 2:
                checkpoint = from_version_2(checkpoint)
            return replace(checkpoint, config=self._with_edits(checkpoint.config))
        return None

    def _with_edits(self, config: Config) -> Config:
        """The user may change the number of generations in config.toml, and nothing else."""
        path = self.path / CONFIG
        if not path.exists() or self._is_cut(CONFIG, config):
            return config
        fix = "Undo that, or delete the file to have it made again."
        try:
            edited = build_config(stored_settings(path), source=str(path))
        except PybridgeError as error:
            raise PybridgeError(f"{error}\n{path} has been changed. {fix}") from None
        if changes := changes_between(config, edited):
            raise PybridgeError(
                f"{path} is not what the run was trained under: {'; '.join(changes)}. {fix}"
            )
        return edited

    def _is_cut(self, name: str, config: Config) -> bool:
        """Whether the file breaks off, as no edit would leave it. A crash can pad it with zeros."""
        path = self.path / name
        if not (path.is_file() and self._owned.changed(name)):
            return False
        if path.suffix == ".npz":
            with suppress(PybridgeError):
                return not read_arrays(path)
            return True
        text = path.read_bytes().rstrip(b"\0").decode(errors="replace")
        if name == CONFIG:
            return text != (whole := config_text(config)) and whole.startswith(text)
        if name == REPORT:
            return "<!doctype html>".startswith(text[:15]) and "</html>" not in text
        with suppress(ValueError, RecursionError):
            json.loads(text)
            return False
        return "{".startswith(text[:1]) and "\n}" not in text

    def take_over(self, checkpoint: Checkpoint, config: Config) -> None:
        """Before a run goes on under `config`: refuses if that would replace an edited file, and
        sets damaged ones aside, to be made again."""
        names = [CONFIG, CHAMPION, SUMMARY, SAMPLE, REPORT, CHECKPOINTS[0]]
        cut = [name for name in names if self._is_cut(name, checkpoint.config)]
        ours = [name for name in self._recognised(checkpoint) if name not in cut]
        if CONFIG not in (*cut, *ours) and config != checkpoint.config:
            self._owned.check([CONFIG])
        self._owned.check(n for n in (LOG, *names[1:-1]) if n not in (*cut, *ours))

        for name in cut:
            kept = (self.path / name).rename(self._spare_name(name, "damaged"))
            remedy = "Using the checkpoint before it" if name in CHECKPOINTS else "Making it again"
            log.warning("%s is damaged, and is now %s. %s.", self.path / name, kept.name, remedy)
        for name in self._lost_by_conversion(checkpoint, ours):
            spare = self._spare_name(name, f"v{checkpoint.version}")
            write_atomically(spare, (self.path / name).read_bytes())
        if unlisted := list(filter(self._owned.changed, ours)):
            self._owned.adopt(unlisted)

    def _lost_by_conversion(self, checkpoint: Checkpoint, ours: list[str]) -> list[str]:
        champion = [CHAMPION] if CHAMPION in ours else []
        if checkpoint.version == 1:  # an edit cannot always be told
            return champion
        if checkpoint.version == 2 and checkpoint.config.duel.whole_game:  # its retired weights
            return [*champion, next(filter(self.has, CHECKPOINTS))]
        return []

    def _recognised(self, checkpoint: Checkpoint) -> Iterator[str]:
        """The files that are ours by their content, whether or not the ledger lists them. Version
        1 kept no ledger, and a copy of a folder can leave that hidden file out."""
        unlisted = checkpoint.version == 1 or not self._owned.exists()
        for name in (CONFIG, LOG, CHAMPION, SUMMARY, SAMPLE, REPORT):
            if not (self.path / name).is_file():
                continue
            text = (self.path / name).read_bytes().decode(errors="replace")
            if name == CONFIG:
                ours = _is_as_written(text)
            elif name == CHAMPION:
                ours = text == checkpoint.champion
            elif name == REPORT:
                ours = unlisted and "<title>pybridge: " in text[:512]
            else:
                ours = unlisted or (name == LOG and _log(checkpoint).startswith(text.rstrip("\0")))
            if ours:
                yield name

    def _spare_name(self, name: str, word: str) -> Path:
        path = self.path / name
        spares = (path.with_stem(f"{path.stem}.{word}" + f"-{n}" * (n > 1)) for n in count(1))
        return next(spare for spare in spares if not os.path.lexists(spare))

    def write_checkpoint(self, checkpoint: Checkpoint) -> None:
        """Checkpoints are known by their content, so they need no place in the ledger."""
        latest, previous = (self.path / name for name in CHECKPOINTS)
        newest = self.path / ".checkpoint.new.partial"
        write_atomically(newest, pack_checkpoint(checkpoint))
        if latest.exists():
            latest.replace(previous)
        newest.replace(latest)
        self.write_progress(checkpoint)

    def write_progress(self, checkpoint: Checkpoint) -> None:
        if not self._owned.changed(CONFIG):  # else it is the user's wording of the same settings
            self._update(CONFIG, config_text(checkpoint.config))
        self._update(LOG, _log(checkpoint), durable=False)

    def forget_sample(self) -> None:
        """It and the report tell of an earlier champion."""
        self._owned.remove(REPORT)
        self._owned.remove(SAMPLE)

    def write_champion(self, checkpoint: Checkpoint) -> None:
        self._update(CHAMPION, checkpoint.champion)
        self._update(SUMMARY, json.dumps(msgspec.to_builtins(checkpoint.summary), indent=2) + "\n")

    def write_sample(self, sample: Sample) -> None:
        self._owned.write(SAMPLE, sample.pack())

    def write_report(self) -> None:
        from pybridge.analysis.report import report_page  # slow to import

        self._owned.write(REPORT, report_page([self.read_run()]))

    def _update(self, name: str, text: str, *, durable: bool = True) -> None:
        if not (self.has(name) and (self.path / name).read_bytes() == text.encode()):
            self._owned.write(name, text, durable=durable)

    def read_run(self) -> Run:
        """A finished run, with the champion that it scored."""
        checkpoint = self.read_checkpoint()
        if not checkpoint:
            raise PybridgeError(f"{self.path} is not a run: it has no checkpoint of `train`.")
        config, summary, resume = checkpoint.config, checkpoint.summary, self.resume_command
        if summary and not checkpoint.champion:
            raise PybridgeError(
                f"{self.champion} is not the agent that the run scored. Move it away if you have "
                f"edited it. `{resume}` makes it again."
            )
        if not (summary and checkpoint.finished):
            raise PybridgeError(f"The run in {self.path} has not finished. Continue it: {resume}")
        try:
            sample = Sample.read(self.path / SAMPLE)
        except PybridgeError as error:
            raise PybridgeError(f"{error} `{resume}` makes it again.") from None
        if checkpoint.version > 1 and self._owned.exists() and self._owned.changed(SAMPLE):
            raise PybridgeError(
                f"{self.path / SAMPLE} is not this run's. Move it away; `{resume}` makes it again."
            )
        return Run(
            name=self.path.resolve().name,
            path=str(self.path),
            settings=settings_of(config),
            duel=config.duel,
            history=checkpoint.history,
            champion=parse_agent(checkpoint.champion, str(self.champion)),
            summary=summary,
            sample=sample,
        )


def _is_as_written(config: str) -> bool:
    """Whether it holds nothing but settings, so that writing it again loses no comment."""
    with suppress(tomllib.TOMLDecodeError):
        return msgspec.toml.encode(tomllib.loads(config)).decode() == config
    return False


def _log(checkpoint: Checkpoint) -> str:
    columns = None if checkpoint.config.duel.whole_game else DAMAGE_COLUMNS
    rows = [Generation._fields, *checkpoint.history]
    return "".join(",".join(map(str, row[:columns])) + "\n" for row in rows)
