"""Pools play matches: in this process, or in one worker process per core."""

import os
import socket
import subprocess
import sys
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Self

from pybridge.arena.factory import ArenaSpec
from pybridge.arena.types import Duel, Match
from pybridge.errors import ArenaError
from pybridge.results import Detail, Result
from pybridge.training.jobs import ATTEMPTS, Job, plan_jobs, play_job

Finished = tuple[Job, list[Result]]
# On the engine, larger batches outgrow the cache. The mock only gains from them.
BATCH = {"engine": 32, "mock": 256, "live": 1}


class Pool(ABC):
    """Results come back in the order of the matches, and do not depend on the pool."""

    def __init__(self, spec: ArenaSpec, workers: int) -> None:
        self.spec, self.workers = spec, workers
        self.on_played: Callable[[int], None] = lambda matches: None

    def play(
        self, duel: Duel, matches: Sequence[Match], detail: Detail = Detail.SCORE
    ) -> list[Result]:
        jobs = plan_jobs(duel, matches, detail, workers=self.workers, batch=BATCH[self.spec.name])
        by_place: dict[int, Result] = {}
        for job, results in self._run(jobs):
            by_place.update(zip(job.places, results, strict=True))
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
        ours, theirs = socket.socketpair()
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "pybridge.training.worker", str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.PIPE,  # its end tells the worker that we are gone
                env=os.environ
                | {"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": os.pathsep.join(sys.path)},
                process_group=0,
            )
        self.connection = Connection(ours.detach())
        self.send((spec, core))

    def send(self, message: object) -> None:
        with suppress(OSError):  # a dead worker shows when its answer is due
            self.connection.send(message)

    def close(self) -> None:
        self.connection.close()
        try:
            self.process.communicate(timeout=2)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()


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
                    worker.send(job)
                ready = wait(busy)[0]
                connection = next(each for each in busy if each is ready)
                slot, job, attempt = busy.pop(connection)
                idle.append(slot)
                try:
                    answer = connection.recv()
                except (EOFError, OSError):
                    self._workers.pop(slot).close()
                    if attempt == ATTEMPTS:
                        raise ArenaError("A worker died repeatedly. Is memory short?") from None
                    waiting.append((job, attempt + 1))
                    continue
                if isinstance(answer, Exception):
                    raise answer
                yield job, answer
        finally:
            for slot, _, _ in busy.values():  # their answers must not reach a later call
                self._workers.pop(slot).close()

    def _worker(self, slot: int) -> _Worker:
        if slot not in self._workers:
            self._workers[slot] = _Worker(self.spec, self._cores[slot])
        return self._workers[slot]

    def close(self) -> None:
        while self._workers:
            self._workers.popitem()[1].close()


def open_pool(spec: ArenaSpec, *, workers: int | None = None, scheduler: str | None = None) -> Pool:
    """One worker per core, unless told otherwise."""
    if spec.name == "live":
        return InlinePool(spec)
    if scheduler:
        from pybridge.training.cluster import ClusterPool

        return ClusterPool(spec, scheduler)
    workers = workers or len(os.sched_getaffinity(0))
    return InlinePool(spec) if workers == 1 else ProcessPool(spec, workers)
