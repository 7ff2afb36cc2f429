import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

import pybridge
from support import free_port, outcome, run, run_json, started, until

DASK = [sys.executable, "-m", "dask"]
PRIVATE = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


WHOLE_GAME = {
    "generations": 4,
    "duel": {"map": ["oa_dm1", "oa_dm4"], "seconds": 10},
    "tactics": {"trials": 2, "candidates": 4},
    "final": {"play_off_matches": 2, "score_matches": 2, "seconds": 10},
}


POLICY = """
import pybridge

class Chaser(pybridge.Policy):
    sensor = pybridge.Sensor(size=0)

    def decide(self, seen):
        return [(1, 0, bearing, 1) for bearing in seen.senses[:, 1]]

class Late(Chaser):
    def decide(self, seen):
        raise TimeoutError("my own")
"""


@pytest.fixture
def cluster():
    from distributed import Client

    port = free_port()
    address, quiet = f"tcp://127.0.0.1:{port}", {"stdout": None, "stderr": None}
    with ExitStack() as stack:
        stack.enter_context(started([*DASK, "scheduler", "--port", port, *PRIVATE], **quiet))
        worker = [*DASK, "worker", address, "--nthreads", 1, "--no-nanny", *PRIVATE]
        workers = [stack.enter_context(started(worker, **quiet)) for _ in range(2)]
        with Client(address, timeout=60, set_as_default=False) as client:
            until(lambda: len(client.nthreads()) == 2)
        yield address, workers


@pytest.mark.engine
def test_a_cluster_that_loses_a_worker_ends_with_the_local_champion(cluster, monkeypatch):
    address, workers = cluster

    def kill_one(row):
        if row.generation == 2:
            busy = max(workers, key=lambda worker: len(worker.children()))
            assert busy.children()
            busy.kill()
            workers.remove(busy)

    pybridge.train("local", WHOLE_GAME, workers=1)
    monkeypatch.setenv("PYBRIDGE_ENGINE", "missing")  # only the workers need one
    done = pybridge.train("cluster", WHOLE_GAME, scheduler=address, on_generation=kill_one)
    assert not workers[0].children()
    assert isinstance(done.champion, pybridge.Tactician)
    assert outcome("cluster") == outcome("local")


def test_a_file_that_only_the_caller_has_plays_on_a_cluster(cluster):
    Path("own").mkdir()
    Path("own/mine.py").write_text(POLICY)
    mock = ["--arena", "mock", "--matches", 4, "--seconds", 5]
    played = run_json("evaluate", "own/mine.py:Chaser", *mock, "--scheduler", cluster[0])
    assert played == run_json("evaluate", "own/mine.py:Chaser", *mock, "--workers", 1)
    errors = run("evaluate", "own/mine.py:Late", *mock, "--scheduler", cluster[0], code=1).stderr
    assert "mine.py, line 12: TimeoutError: my own" in errors


def test_a_bad_address_says_how_to_start_a_scheduler():
    done = run("train", "--out", "run", "--arena", "mock", "--scheduler", "nonsense://x", code=1)
    assert "dask scheduler" in done.stderr
