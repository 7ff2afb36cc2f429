import builtins
import io
import os
import resource
import signal
import tempfile
import threading
import weakref

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pybridge.agent.policy import Policy
from pybridge.agent.senses import Sensor
from pybridge.arena.factory import ArenaSpec
from pybridge.arena.match import Stock, versus
from pybridge.arena.terms import Terms
from pybridge.errors import PybridgeError
from pybridge.results import Detail
from pybridge.training.jobs import SLACK, plan_jobs
from pybridge.training.launch import open_pool
from support import random_agents, run

MOCK = ArenaSpec("mock")


def doing(action=lambda: None, learns=False):
    """A policy of a class that no worker could import."""

    class Doing(Policy):
        sensor = Sensor(size=0)

        def decide(self, seen):
            action()
            return [(1, 0, bearing, 1) for bearing in seen.senses[:, 1]]

    Doing.learns = learns
    return Doing()


def matches_of(player, count=4, seconds=3):
    return [versus(Terms(seconds=seconds), player, Stock(), seed) for seed in range(count)]


def on_maps(counts, **terms):
    return [
        versus(Terms("duel", map=f"map{number}", **terms), Stock(), Stock(), seed)
        for number, count in enumerate(counts)
        for seed in range(count)
    ]


def sizes(matches, workers):
    jobs = plan_jobs(matches, Detail.SCORE, workers=workers, arena="engine")
    return [len(job.matches) for job in jobs]


@pytest.fixture(scope="module")
def workers():
    with open_pool(MOCK, workers=2) as pool:
        yield pool


@given(st.lists(st.integers(1, 300), max_size=8), st.integers(1, 12))
def test_a_plan_plays_each_match_once_and_keeps_every_worker_busy(counts, workers):
    matches = on_maps(counts)
    jobs = plan_jobs(matches, Detail.SCORE, workers=workers, arena="engine")
    assert sorted(place for job in jobs for place in job.places) == list(range(len(matches)))
    loads = np.zeros(workers)
    for job in jobs:
        assert job.matches == [matches[place] for place in job.places]
        assert len({match.kind() for match in job.matches}) == 1
        assert len(job.matches) < 96
        loads[loads.argmin()] += len(job.matches)
    assert loads.max() <= (4 / 3 + SLACK) * len(matches) / workers + 1


@pytest.mark.parametrize(
    ("counts", "workers", "wanted"),
    [
        ([16] * 6, 2, [16] * 6),
        ([90, 50], 1, [90, 50]),
        ([192], 2, [48] * 4),
        ([32], 2, [16, 16]),
        ([32] * 3, 2, [32, 32, 16, 16]),
    ],
)
def test_a_maps_matches_are_cut_only_for_a_worker_that_would_idle(counts, workers, wanted):
    assert sizes(on_maps(counts), workers) == wanted


def test_long_jobs_go_first_and_learners_stay_together():
    assert sizes(on_maps([9], seconds=10) + on_maps([2], seconds=300), 1) == [2, 9]
    assert sizes(matches_of(doing(), 60), 2) == [30, 30]
    assert sizes(matches_of(doing(learns=True), 60), 2) == [60]


def test_any_policy_plays_on_workers_as_it_does_here(workers):
    matches = [each for player in (doing(), *random_agents(2)) for each in matches_of(player)]
    with open_pool(MOCK, workers=1) as here:
        wanted = here.play(matches)
    assert workers.play(matches) == wanted
    assert any(result.dealt for result in wanted)


def test_a_workers_real_error_is_passed_on(workers):
    class Awkward(Exception):
        def __init__(self, first, second):
            super().__init__(f"{first} and {second}")

    def awkward():
        raise Awkward("this", "that")

    with pytest.raises(ZeroDivisionError) as caught:
        workers.play(matches_of(doing(lambda: 1 / 0), 1))
    assert "test_pool.py" in caught.value.__notes__[0]
    with pytest.raises(RuntimeError, match="Awkward: this and that"):
        workers.play(matches_of(doing(awkward), 1))
    with pytest.raises(PybridgeError, match=r"cannot be sent to a worker: .*lock"):
        workers.play(matches_of(doing(threading.Lock().locked), 1))
    assert len(workers.play(matches_of(doing()))) == 4


def test_a_worker_that_dies_is_named_for_what_it_did_and_leaves_nothing(monkeypatch, tmp_path):
    def litter_and_crash():
        tempfile.mkdtemp()
        os.kill(os.getpid(), signal.SIGUSR1)

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with open_pool(MOCK, workers=2) as pool, pytest.raises(PybridgeError, match="signal 1"):
        pool.play(matches_of(doing(litter_and_crash), 1))
    assert not list(tmp_path.iterdir())


def test_a_worker_that_is_stopped_within_a_finalizer_prints_nothing(capfd):
    def stop_in_a_finalizer():
        weakref.finalize(set(), signal.raise_signal, signal.SIGTERM)

    with open_pool(MOCK, workers=2) as pool:
        pool.play(matches_of(doing(stop_in_a_finalizer), 1))
    assert capfd.readouterr().err == ""


@pytest.mark.engine
def test_a_full_temporary_folder_is_named():
    def no_room_for_a_map():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    command = ["evaluate", "stock", "--matches", 2, "--workers", 2]
    errors = run(*command, code=1, preexec_fn=no_room_for_a_map).stderr
    assert "temporary folder" in errors
    assert len(errors.splitlines()) == 1


def test_the_workers_keep_to_a_containers_cpu_quota(monkeypatch):
    quota, exists, real_open = "/sys/fs/cgroup/cpu.max", os.path.exists, open

    def open_in_a_container(path, *rest, **more):
        return io.StringIO("300000 100000") if path == quota else real_open(path, *rest, **more)

    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: set(range(64)))
    monkeypatch.setattr(os.path, "exists", lambda path: path == quota or exists(path))
    monkeypatch.setattr(builtins, "open", open_in_a_container)
    with open_pool(MOCK) as pool:
        assert pool.workers == 3
