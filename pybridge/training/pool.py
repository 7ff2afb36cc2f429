"""Pools play matches: in this process, or in worker processes."""

import os
import pickle
import signal
import socket
import subprocess
import sys
import tempfile
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Self

from pybridge.arena.factory import ArenaSpec
from pybridge.arena.match import Match
from pybridge.arena.terms import Terms
from pybridge.errors import ArenaError, PybridgeError
from pybridge.interrupts import uninterrupted
from pybridge.results import Detail, Result
from pybridge.training.jobs import ATTEMPTS, Job, pack_job, plan_jobs, play_job, results_in

Finished = tuple[Job, list[Result]]


class Pool(ABC):
    """Results come back in the order of the matches, and do not depend on the pool."""

    def __init__(self, spec: ArenaSpec, workers: int) -> None:
        self.spec, self.workers = spec, workers
        self.on_played: Callable[[int], None] = lambda matches: None
        self.minutes = 0.0  # of all the matches that it has played
        self._checked: dict[Terms, dict[str, str]] = {}

    def check(self, terms: Terms) -> dict[str, str]:
        """Refuses a map that cannot be played, before any is. Returns each map's digest."""
        if terms not in self._checked:
            self._checked[terms] = self._check(terms)
        return self._checked[terms]

    def _check(self, terms: Terms) -> dict[str, str]:
        return self.spec.check(terms)

    def play(self, matches: Sequence[Match], detail: Detail = Detail.SCORE) -> list[Result]:
        jobs = plan_jobs(matches, detail, workers=self.workers, arena=self.spec.name)
        by_place: dict[int, Result] = {}
        for job, results in self._run(jobs):
            by_place.update(zip(job.places, results, strict=True))
            self.minutes += len(results) * job.matches[0].terms.minutes
            self.on_played(len(results))
        return [by_place[place] for place in range(len(matches))]

    @abstractmethod
    def _run(self, jobs: list[Job]) -> Iterator[Finished]: ...

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class InlinePool(Pool):
    def __init__(self, spec: ArenaSpec) -> None:
        super().__init__(spec, workers=1)
        self._arena = spec.open()

    def _run(self, jobs: list[Job]) -> Iterator[Finished]:
        for job in jobs:
            yield job, play_job(self._arena, job)

    def close(self) -> None:
        self._arena.close()


class _Worker:
    """A fresh interpreter, so that callers need no `__main__` guard and may have threads."""

    def __init__(self, spec: ArenaSpec, core: int | None) -> None:
        # Its temporary files go in a folder that whichever of us lives longer removes.
        try:
            self._folder = tempfile.TemporaryDirectory(
                prefix="pybridge-", ignore_cleanup_errors=True
            )
        except OSError as error:
            raise PybridgeError(
                f"Cannot make a temporary folder: {error.strerror}. "
                "Make room for one, or name another place in TMPDIR."
            ) from None
        program = [sys.executable, "-P", "-m", "pybridge.training.worker"]
        ours, theirs = socket.socketpair()
        with theirs:
            self.process = subprocess.Popen(
                [*program, str(theirs.fileno()), self._folder.name],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.PIPE,  # its end tells the worker that we are gone
                env=os.environ
                | {"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": os.pathsep.join(sys.path)},
                process_group=0,
            )
        self.connection = Connection(ours.detach())
        self.send(pickle.dumps((spec, core)))

    def send(self, message: bytes) -> None:
        with suppress(OSError):  # a dead worker shows when its answer is due
            self.connection.send_bytes(message)

    @uninterrupted()
    def close(self) -> int:
        """Returns how it ended."""
        self.connection.close()
        with self._folder:
            try:
                self.process.communicate(timeout=2)
            except subprocess.TimeoutExpired:
                self.process.kill()
            return self.process.wait()


def _cause_of_death(status: int) -> str:
    if status == -signal.SIGKILL:
        return "it was killed. Is memory short?"
    return f"{signal.strsignal(-status)}." if status < 0 else f"it exited with status {status}."


class ProcessPool(Pool):
    def __init__(self, spec: ArenaSpec, workers: int) -> None:
        super().__init__(spec, workers)
        # A worker and its matches take turns, so they run fastest on one core. Binding them to it
        # is only safe when we fill every core: otherwise two runs would pick the same ones.
        cores = sorted(os.sched_getaffinity(0))
        self._cores: Sequence[int | None] = cores if workers == len(cores) else [None] * workers
        self._workers: dict[int, _Worker] = {}

    def _run(self, jobs: list[Job]) -> Iterator[Finished]:
        waiting = deque((job, 1) for job in jobs)
        idle = deque(range(self.workers))
        busy: dict[Connection, tuple[int, Job, int]] = {}
        try:
            while waiting or busy:
                slots = [idle.popleft() for _ in range(min(len(idle), len(waiting)))]
                # All start before any is sent a job, because sending waits for the worker.
                for slot, worker in [(slot, self._worker(slot)) for slot in slots]:
                    job, attempt = waiting.popleft()
                    busy[worker.connection] = slot, job, attempt
                    worker.send(pack_job(job))
                ready = wait(busy)[0]
                connection = next(each for each in busy if each is ready)
                slot, job, attempt = busy.pop(connection)
                idle.append(slot)
                try:
                    answer = connection.recv_bytes()
                except (EOFError, OSError):
                    cause = _cause_of_death(self._workers.pop(slot).close())
                    if attempt == ATTEMPTS:
                        raise ArenaError(f"A worker died repeatedly: {cause}") from None
                    waiting.append((job, attempt + 1))
                    continue
                yield job, results_in(answer)
        finally:
            for slot, _, _ in busy.values():  # their answers must not reach a later call
                self._workers.pop(slot).close()

    def _worker(self, slot: int) -> _Worker:
        if slot not in self._workers:
            with uninterrupted():
                self._workers[slot] = _Worker(self.spec, self._cores[slot])
        return self._workers[slot]

    @uninterrupted()
    def close(self) -> None:
        while self._workers:
            self._workers.popitem()[1].close()
