"""Plays evaluated matches again, for their trajectories, a page or a demo."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from pybridge.analysis.scores import Evaluation
from pybridge.analysis.trajectory import trajectory
from pybridge.arena.engine.arena import EngineArena
from pybridge.arena.engine.demo import DEMO_SUFFIX, demo_of
from pybridge.arena.factory import ArenaSpec
from pybridge.arena.loop import play_batch
from pybridge.arena.match import Match
from pybridge.errors import PybridgeError
from pybridge.files import MAX_ARCHIVE_BYTES, Arrays, scratch_folder, write_atomically
from pybridge.results import Detail, Result
from pybridge.training.pool import Pool

DECISIONS_AT_ONCE = 40_000  # a whole-game decision in full detail takes some 3 KB
BYTES_A_SEAT = 500  # of a trajectory's row, roughly


def _check_same(score: Evaluation, number: int, result: Result) -> None:
    if result.seats != score.matches[number].seats:
        raise PybridgeError(
            f"Match {number + 1} went another way the second time. Give each policy no randomness "
            "but own['dice'], and use the engine and maps of the evaluation."
        )


def check_trajectories(matches: int, decisions: int, seats: int) -> None:
    if matches * decisions * seats * BYTES_A_SEAT > MAX_ARCHIVE_BYTES:
        most = MAX_ARCHIVE_BYTES // (decisions * seats * BYTES_A_SEAT)
        raise PybridgeError(f"Trajectories are limited to 2 GB: {most} such matches. Play fewer.")


def trajectories(pool: Pool, score: Evaluation) -> Arrays:
    terms, count = score.played[0].terms, len(score.played)
    check_trajectories(count, terms.decisions, terms.seats)
    order = sorted(range(count), key=lambda number: score.matches[number].map)
    at_once, parts = max(pool.workers, DECISIONS_AT_ONCE // terms.decisions), {}
    for numbers in (order[first : first + at_once] for first in range(0, count, at_once)):
        results = pool.play([score.played[number] for number in numbers], Detail.EVERYTHING)
        for number, result in zip(numbers, results, strict=True):
            _check_same(score, number, result)
            assert result.trace
            parts[number] = trajectory(result, result.trace, number)
    names = list(parts[0])
    return {name: np.concatenate([parts[n].pop(name) for n in range(count)]) for name in names}


def save_replay(
    pool: Pool, score: Evaluation, number: int, seat: int | None, path: Path, name: str
) -> None:
    """A demo or a page, as the path's ending says."""
    match = replace(score.played[number], follow=None if seat is None else int(seat))
    if path.suffix.lower() == DEMO_SUFFIX:
        result, demo = _filmed(pool.spec, match)
        _check_same(score, number, result)
        write_atomically(path, demo)
        return
    from pybridge.analysis.report import match_page  # slow to import

    [result] = pool.play([match], Detail.EVERYTHING)
    _check_same(score, number, result)
    write_atomically(path, match_page(match, result, pool.spec, name=name))


def _filmed(spec: ArenaSpec, match: Match) -> tuple[Result, bytes]:
    """Through the eyes of the followed seat."""
    if spec.name != "engine":
        raise PybridgeError("Only the real engine makes a demo. Leave out the mock arena.")
    with scratch_folder() as scratch:
        film = scratch / "film"
        with closing(EngineArena(spec.engine, film=(film, match.followed))) as arena:
            [result] = play_batch(arena, [match])
        return result, demo_of(film.read_bytes())
