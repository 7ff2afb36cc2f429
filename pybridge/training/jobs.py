"""Cuts a list of matches into batches, and plays one batch, again if its server fails."""

import logging
import traceback
from bisect import insort
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from math import ceil

import cloudpickle
import numpy as np

from pybridge.agent.policy import Policy
from pybridge.arena.loop import play_batch
from pybridge.arena.match import Match
from pybridge.arena.protocol import Arena
from pybridge.arena.terms import ROOM_MAP
from pybridge.choices import ArenaName
from pybridge.errors import ArenaError, PybridgeError
from pybridge.results import Detail, Result

ATTEMPTS = 3
# The most matches of a batch in the room. On the engine, more outgrow the cache.
ROOM_BATCH: dict[ArenaName, int] = {"engine": 32, "mock": 256}
# The fewest on a real map, where they share a server's launch and dearer decisions.
MAP_BATCH = 48
# A batch is not cut to spare a worker less than this share of its work.
SLACK = 0.1

log = logging.getLogger("pybridge")


@dataclass(frozen=True)
class Job:
    matches: list[Match]
    places: list[int]  # of the matches in the caller's list
    detail: Detail

    @property
    def cost(self) -> int:
        return len(self.matches) * self.matches[0].terms.decisions * len(self.matches[0].seats)

    @property
    def can_be_cut(self) -> bool:
        players = (seat.player for seat in self.matches[0].seats)
        return not any(isinstance(player, Policy) and player.learns for player in players)

    def part(self, start: int, stop: int | None = None) -> "Job":
        return Job(self.matches[start:stop], self.places[start:stop], self.detail)


def plan_jobs(
    matches: Sequence[Match], detail: Detail, *, workers: int, arena: ArenaName
) -> list[Job]:
    """Batches of one kind each, the longest first."""
    groups: dict[Hashable, list[int]] = defaultdict(list)
    for place, match in enumerate(matches):
        groups[match.kind()].append(place)
    jobs: list[Job] = []
    for places in groups.values():
        group = Job([matches[place] for place in places], places, detail)
        ends = np.linspace(0, len(places), _batches(group, arena) + 1).astype(int)
        jobs += map(group.part, ends[:-1], ends[1:])
    return _shared_out(jobs, workers)


def _batches(group: Job, arena: ArenaName) -> int:
    count = len(group.matches)
    if arena == "live":
        return count
    if not group.can_be_cut:
        return 1
    if group.matches[0].terms.map == ROOM_MAP:
        return ceil(count / ROOM_BATCH[arena])
    return max(1, count // MAP_BATCH)


def _shared_out(jobs: list[Job], workers: int) -> list[Job]:
    """Deals the jobs as the pool will, and cuts one only where other workers would wait for it."""
    share, loads = sum(job.cost for job in jobs) / workers, np.zeros(workers)
    waiting, dealt = sorted(jobs, key=lambda job: job.cost), []
    while waiting:
        job, worker = waiting.pop(), loads.argmin()
        room = share - loads[worker]
        fitting = max(1, ceil(len(job.matches) * room / job.cost))
        if job.cost > room + SLACK * share and fitting < len(job.matches) and job.can_be_cut:
            insort(waiting, job.part(fitting), key=lambda job: job.cost)
            job = job.part(0, fitting)
        loads[worker] += job.cost
        dealt.append(job)
    return sorted(dealt, key=lambda job: -job.cost)


def play_job(arena: Arena, job: Job) -> list[Result]:
    for _ in range(ATTEMPTS - 1):
        try:
            return play_batch(arena, job.matches, job.detail)
        except ArenaError as error:
            log.warning("%s. Playing its matches again.", str(error).split(". ")[0].rstrip("."))
    return play_batch(arena, job.matches, job.detail)


def pack_job(job: Job) -> bytes:
    """With the code of any policy that a worker could not import."""
    try:
        packed: bytes = cloudpickle.dumps(job)
    except Exception as error:
        raise PybridgeError(
            f"A policy cannot be sent to a worker: {error}. Make that part in its `seated` "
            "method, or play in this process with one worker."
        ) from None
    return packed


def _unpack_job(packed: bytes) -> Job:
    try:
        job: Job = cloudpickle.loads(packed)
    except ImportError as error:
        raise PybridgeError(
            f"A worker cannot load a policy: {error}. Install it where the workers run."
        ) from None
    return job


def answer_job(arena: Arena, packed: bytes) -> bytes:
    """On a worker: the results, or the error for `results_in` to raise."""
    try:
        answer: bytes = cloudpickle.dumps(play_job(arena, _unpack_job(packed)))
    except Exception as error:
        where = "On a worker:\n" + "".join(traceback.format_tb(error.__traceback__)).rstrip()
        if not isinstance(error, PybridgeError):
            error.add_note(where)
        try:
            cloudpickle.loads(answer := cloudpickle.dumps(error))
        except Exception:  # not every exception survives pickling
            plain = RuntimeError(f"{type(error).__name__}: {error}")
            plain.add_note(where)
            answer = cloudpickle.dumps(plain)
    return answer


def results_in(answer: bytes) -> list[Result]:
    results: list[Result] | Exception = cloudpickle.loads(answer)
    if isinstance(results, Exception):
        raise results
    return results
