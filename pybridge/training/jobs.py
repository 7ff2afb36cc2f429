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
from pybridge.results import Detail, Result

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
    size = len(matches) / (workers * ceil(len(matches) / (workers * batch)) or 1)
    return [
        Job(duel, [matches[place] for place in part], part.tolist(), detail)
        for places in groups.values()
        for part in np.array_split(places, min(len(places), ceil(len(places) / size - 1e-9)))
    ]


def play_job(arena: Arena, job: Job) -> list[Result]:
    for _ in range(ATTEMPTS - 1):
        try:
            return play_batch(arena, job.duel, job.matches, job.detail)
        except ArenaError as error:
            log.warning("%s. Playing its matches again.", str(error).split(". ")[0].rstrip("."))
    return play_batch(arena, job.duel, job.matches, job.detail)
