"""A pool on Dask workers. Each runs its own engines, so only policies and results travel."""

import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from pybridge.arena.factory import ArenaSpec
from pybridge.arena.protocol import Arena
from pybridge.arena.terms import Terms
from pybridge.errors import ArenaError, PybridgeError, pip_install
from pybridge.training.jobs import Job, answer_job, pack_job, results_in
from pybridge.training.pool import Finished, Pool

T = TypeVar("T")
PATIENCE_SECONDS = 30

# On a worker: the arena of each pool and thread, kept between jobs so that servers stay warm.
_arenas: dict[tuple[str, int], Arena] = {}


def _play(pool: str, spec: ArenaSpec, job: bytes) -> bytes:
    key = pool, threading.get_ident()
    if key not in _arenas:
        _arenas[key] = spec.open()
    return answer_job(_arenas[key], job)


def _close_arenas(pool: str) -> None:
    for key in [key for key in _arenas if key[0] == pool]:
        _arenas.pop(key).close()


class ClusterPool(Pool):
    def __init__(self, spec: ArenaSpec, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise PybridgeError(f"--scheduler needs Dask. {pip_install('distributed')}") from None
        self._dask: Any = distributed
        try:
            self._dask.comm.resolve_address(address)  # a Client that fails on this hangs at exit
            self._client = self._dask.Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise PybridgeError(
                f"Cannot reach a Dask scheduler at {address}: {error}. "
                "Start one with `dask scheduler`, and check the address and the TLS settings."
            ) from None
        self._name = uuid.uuid4().hex
        super().__init__(spec, workers=1)
        self._await_workers()

    def _await_workers(self) -> None:
        if not (threads := self._client.nthreads()):
            try:
                self._client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
            except TimeoutError:
                raise ArenaError(
                    "The Dask scheduler has no workers. Start some with `dask worker ADDRESS`."
                ) from None
            threads = self._client.nthreads()
        self.workers = sum(threads.values())

    def _check(self, terms: Terms) -> dict[str, str]:
        """On a worker, since this machine need not have the game."""
        [(_, digests)] = self._call([partial(self.spec.check, terms)])
        return digests

    def _run(self, jobs: list[Job]) -> Iterator[Finished]:
        calls = [partial(_play, self._name, self.spec, pack_job(job)) for job in jobs]
        return ((jobs[number], results_in(answer)) for number, answer in self._call(calls))

    def _call(self, calls: Sequence[Callable[[], T]]) -> Iterator[tuple[int, T]]:
        # Dask plays a lost worker's jobs elsewhere, and a match does not depend on where.
        pending = {
            self._client.submit(call, pure=False, priority=-number): number
            for number, call in enumerate(calls)
        }
        try:
            while pending:
                self._await_workers()
                with suppress(TimeoutError), self._client.as_current():
                    done, _ = self._dask.wait(
                        list(pending), timeout=5, return_when="FIRST_COMPLETED"
                    )
                    for future in done:
                        answer = future.result(timeout=5)
                        yield pending.pop(future), answer
        except (OSError, self._dask.KilledWorker, self._dask.CancelledError) as error:
            raise ArenaError(f"The Dask cluster failed: {error}") from None

    def close(self) -> None:
        with suppress(OSError):
            if self._client.status == "running":
                self._client.run(_close_arenas, self._name, on_error="ignore")
        self._client.close()
