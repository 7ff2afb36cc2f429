import gc
import signal
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count
from pathlib import Path

import psutil
import pytest

from pybridge.arena.engine.process import EngineProcess
from pybridge.arena.factory import ArenaSpec
from pybridge.arena.match import Stock, versus
from pybridge.arena.terms import Terms
from pybridge.files import scratch_folder
from pybridge.interrupts import uninterrupted
from pybridge.ownership import check_output
from pybridge.training.launch import open_pool
from support import descendants

CALLS = {"posix": {"mkdir", "open", "unlink", "rmdir"}, "_posixsubprocess": {"fork_exec"}}


def interrupted(work, after):
    """Presses Ctrl-C as that many calls have made or removed something. False if fewer do."""
    calls = count(1)

    def watch(frame, event, function):
        counts = event == "c_return" and function.__name__ in CALLS.get(function.__module__, ())
        if counts and next(calls) == after:
            signal.raise_signal(signal.SIGINT)

    try:
        sys.setprofile(watch)
        work()
    except KeyboardInterrupt:
        return True
    finally:
        sys.setprofile(None)
    assert next(calls) <= after, "the interruption was lost"
    return False


def use_workers():
    with open_pool(ArenaSpec("mock"), workers=2) as pool:
        pool.play([versus(Terms(seconds=1), Stock(), Stock(), seed) for seed in range(2)])


def use_an_engines_folder():
    with closing(EngineProcess()) as process:
        process.write("maps/room.bsp", b"")
        process.run(["sleep", "60"])


def use_scratch_files():
    check_output(Path("page.html"), force=False)
    with scratch_folder() as scratch:
        (scratch / "film").touch()


@pytest.mark.filterwarnings("ignore:Implicitly cleaning up")
@pytest.mark.parametrize("work", [use_workers, use_an_engines_folder, use_scratch_files])
def test_ctrl_c_at_any_step_leaves_no_folder_and_no_process(work, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    others = set(descendants(psutil.Process()))
    for step in count(1):
        monkeypatch.setattr(tempfile, "tempdir", None)  # so that it tries the folder with a file
        if not interrupted(work, after=step):
            break
        gc.collect()
        assert not list(tmp_path.iterdir()), f"after step {step}"
        assert set(descendants(psutil.Process())) <= others, f"after step {step}"
    assert step > 5


def test_a_signal_waits_for_the_outermost_block_and_reaches_its_own_handler():
    events = []

    def handler(*_):
        events.append("handled")

    before = signal.signal(signal.SIGTERM, handler)
    try:
        with uninterrupted():
            with uninterrupted():
                signal.raise_signal(signal.SIGTERM)
            events.append("finished")
        assert signal.getsignal(signal.SIGTERM) is handler
    finally:
        signal.signal(signal.SIGTERM, before)
    assert events == ["finished", "handled"]


def test_a_block_that_fails_still_passes_the_signal_on():
    with pytest.raises(KeyboardInterrupt), uninterrupted():
        signal.raise_signal(signal.SIGINT)
        raise OSError


def test_another_thread_may_launch_and_close():
    with ThreadPoolExecutor(1) as thread:
        process = thread.submit(EngineProcess).result()
        thread.submit(process.close).result()
    assert not process.folder.exists()
