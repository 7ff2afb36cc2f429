import sys
from contextlib import ExitStack

import pytest

import pybridge
from support import free_port, outcome, run, small, started, until

DASK = [sys.executable, "-m", "dask"]
PRIVATE = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.mark.engine
def test_a_cluster_that_loses_a_worker_ends_with_the_local_champion():
    from distributed import Client

    settings, port = small(generations=8), free_port()
    address, quiet = f"tcp://127.0.0.1:{port}", {"stdout": None, "stderr": None}
    with ExitStack() as stack:
        stack.enter_context(started([*DASK, "scheduler", "--port", port, *PRIVATE], **quiet))
        worker = [*DASK, "worker", address, "--nthreads", 1, "--no-nanny", *PRIVATE]
        workers = [stack.enter_context(started(worker, **quiet)) for _ in range(2)]
        with Client(address, timeout=60, set_as_default=False) as client:
            until(lambda: len(client.nthreads()) == 2)

        def kill_one(row):
            if row.generation == 3:
                assert workers[0].children()
                workers[0].kill()

        pybridge.train("cluster", settings, scheduler=address, on_generation=kill_one)
        assert not workers[1].children()
    pybridge.train("local", settings, workers=1)
    assert outcome("cluster") == outcome("local")


def test_a_bad_address_says_how_to_start_a_scheduler():
    done = run("train", "--out", "run", "--arena", "mock", "--scheduler", "nonsense://x", code=1)
    assert "dask scheduler" in done.stderr
