"""Cuts a list of matches into batches, and plays one batch, again if its server fails."""

import logging
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np

from pybridge.arena.loop import batch_key, play_batch
from pybridge.arena.types import Arena, Duel, Match
from pybridge.errors import ArenaError
from pybridge.results import Detail, Learner, Result

ATTEMPTS = 3

log = logging.getLogger("pybridge")


@dataclass(frozen=True)
class Job:
    duel: Duel
    matches: list[Match]
    places: list[int]  # of the matches in the caller's list
    detail: Detail


def plan_jobs(
    duel: Duel, matches: Sequence[Match], detail: Detail, *, workers: int, batch: int
) -> list[Job]:
    """Batches of even size, in a number that keeps every worker busy to the end."""
    groups: dict[Hashable, list[int]] = defaultdict(list)
    for place, match in enumerate(matches):
        groups[batch_key(match)].append(place)
    size = max(1, len(matches) / max(1, workers * ceil(len(matches) / (workers * batch))))
    jobs = []
    for places in groups.values():
        together = isinstance(matches[places[0]].first, Learner)
        for part in np.array_split(places, 1 if together else ceil(len(places) / size - 1e-9)):
            jobs.append(Job(duel, [matches[place] for place in part], part.tolist(), detail))
    return jobs


def play_job(arena: Arena, job: Job) -> list[Result]:
    for _ in range(ATTEMPTS - 1):
        try:
            return play_batch(arena, job.duel, job.matches, job.detail)
        except ArenaError as error:
            log.warning("%s. Playing its matches again.", str(error).split(". ")[0].rstrip("."))
    return play_batch(arena, job.duel, job.matches, job.detail)
