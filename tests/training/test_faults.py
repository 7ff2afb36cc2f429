"""Faults on the real engine. Each must end with the result of an unbroken run."""

import os
import random
import resource
import signal
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest

import pybridge
from pybridge import Engine, PybridgeError, Sensor, Stock, Terms
from pybridge.agent.policy import as_policy
from pybridge.arena.engine.arena import EngineArena
from pybridge.arena.match import versus
from pybridge.results import Detail
from pybridge.training.jobs import Job, play_job
from support import (
    PYBRIDGE,
    descendants,
    is_running,
    outcome,
    run,
    small,
    started,
    until,
    write_settings,
)

pytestmark = pytest.mark.engine
TRAIN = ["train", "settings.toml", "--out", "run", "--resume"]


def unbroken(**changes):
    pybridge.train("unbroken", small(**changes), workers=1)
    write_settings(**changes)
    return outcome("unbroken")


def generations_done():
    with suppress(FileNotFoundError):
        return len(Path("run/generations.csv").read_text().splitlines()) - 1
    return 0


class Saboteur:
    """A policy that signals the server, or one match, in the middle of its first matches."""

    sensor = Sensor()

    def __init__(self, number=0, victim=0, times=0):
        self.number, self.victim, self.times, self.calls = number, victim, times, 0

    def __call__(self, grids, senses):
        self.calls += 1
        if self.times and self.calls % 40 == 0:
            self.times -= 1
            engines = sorted(
                descendants(psutil.Process(), "ioq3ded"), key=lambda p: -p.num_threads()
            )
            engines[self.victim].send_signal(self.number)
        return [(1, 0, bearing, 1) for bearing in senses[:, 1]]


def play_with(policy):
    matches = [versus(Terms(seconds=10), as_policy(policy), Stock(), seed) for seed in (1, 2)]
    with closing(EngineArena(Engine(timeout=2))) as arena:
        return play_job(arena, Job(matches, [0, 1], Detail.SCORE))


@pytest.mark.parametrize("victim", [0, -1], ids=["server", "match"])
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "frozen"])
def test_a_broken_match_is_played_again(number, victim, caplog):
    assert play_with(Saboteur(number, victim, times=1)) == play_with(Saboteur())
    assert "again" in caplog.text
    assert not descendants(psutil.Process(), "ioq3ded")


def test_a_fault_that_repeats_stops_with_the_engines_last_lines():
    with pytest.raises(PybridgeError, match=r"(?s)last lines.*a match process died"):
        play_with(Saboteur(signal.SIGKILL, -1, times=3))


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_engine_outlives_the_trainer(number, workers):
    wanted = unbroken(generations=12)
    with started([*PYBRIDGE, *TRAIN, "--workers", workers]) as trainer:
        until(generations_done)
        family = descendants(trainer)
        assert descendants(trainer, "ioq3ded")
        trainer.send_signal(number)
        _, errors = trainer.communicate(timeout=30)
        until(lambda: not any(map(is_running, family)), seconds=2)
    assert "Traceback" not in errors
    assert number == signal.SIGKILL or "--resume" in errors
    run(*TRAIN, "--workers", 1)
    assert outcome("run") == wanted


def test_fifty_kills_lose_nothing(monkeypatch, tmp_path):
    def kill_soon(generations, *, once):
        done = generations_done()
        command = [*PYBRIDGE, *TRAIN, "--workers", 1, "--generations", generations]
        with started(command, stdout=None, stderr=None) as trainer:
            until(lambda: once(trainer))
            time.sleep(dice.uniform(0, 0.3))
            trainer.kill()
            assert trainer.wait() == -signal.SIGKILL
        assert generations_done() >= done

    monkeypatch.setenv("TMPDIR", str(tmp_path))  # a kill during a launch leaves its folder
    dice = random.Random(1)
    write_settings()
    for _ in range(50):
        kill_soon(100_000, once=lambda trainer: descendants(trainer, "ioq3ded"))
    last = generations_done() + 2
    kill_soon(last, once=lambda _: generations_done() == last)  # as it picks the champion
    wanted = unbroken(generations=last)
    run(*TRAIN)
    assert outcome("run") == wanted
    assert Path("run/report.html").exists()


def test_a_killed_worker_is_replaced():
    wanted = unbroken(generations=12)
    with started([*PYBRIDGE, *TRAIN, "--workers", 2]) as trainer:
        until(generations_done)
        trainer.children()[0].kill()
        assert trainer.wait(60) == 0
    assert outcome("run") == wanted


def test_a_full_disk_keeps_the_last_generation():
    changes = {"agent": {"rules": 4000, "grid_size": 9}}
    wanted = unbroken(**changes)
    run(*TRAIN, "--generations", 1)

    def no_room_for_a_checkpoint():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))

    assert "free space" in run(*TRAIN, code=1, preexec_fn=no_room_for_a_checkpoint).stderr
    assert generations_done() == 1
    run(*TRAIN)
    assert outcome("run") == wanted


def test_a_cut_checkpoint_falls_back_to_the_one_before():
    wanted = unbroken()
    run(*TRAIN, "--generations", 2)
    os.truncate("run/checkpoint.npz", 500)
    assert "Using the checkpoint before it" in run(*TRAIN).stderr
    assert outcome("run") == wanted


def test_runs_side_by_side_do_not_meet():
    wanted = unbroken()
    with started([*PYBRIDGE, "train", "settings.toml", "--out", "beside"]) as other:
        run(*TRAIN)
        assert other.wait(60) == 0
    assert outcome("run") == outcome("beside") == wanted


# Root gives up its rights only after the imports, which it may keep in a private folder.
AS_NOBODY = """
import os, sys, pybridge.cli.main, pybridge.cli.commands, pybridge.cli.train, pybridge.api
if os.getuid() == 0:
    pybridge.train("warm-up", pybridge.load_run("unbroken").settings, workers=1)
    module = pybridge.arena.engine.process.find_bridge_module().read_bytes()
    copy = pybridge.api.Path(os.environ["TMPDIR"], "q3mod.so")
    copy.write_bytes(module)
    pybridge.arena.engine.process.find_bridge_module = lambda: copy
    os.chdir(os.environ["TMPDIR"])
    os.setgid(65534), os.setuid(65534)
pybridge.cli.main.main()
"""


@pytest.mark.skipif(
    os.getuid() == 0 and not all(up.stat().st_mode & 1 for up in Path(pybridge.__file__).parents),
    reason="no other user can read this clone",
)
def test_another_user_with_a_read_only_home_and_odd_paths():
    wanted = unbroken()
    with tempfile.TemporaryDirectory() as top:
        odd, home = Path(top, "d\u00e9j\u00e0 vu; + 'x' " * 8, "long " * 40), Path(top, "home")
        odd.mkdir(parents=True)
        home.mkdir(mode=0o555)
        for folder in (Path(top), odd.parent, odd):
            folder.chmod(0o777)
        arguments = ["train", write_settings(odd / "s.toml"), "--out", odd / "run", "--workers", 1]
        environment = os.environ | {"HOME": str(home), "TMPDIR": str(odd)}
        with started([PYBRIDGE[0], "-c", AS_NOBODY, *arguments], env=environment) as trainer:
            _, errors = trainer.communicate(timeout=120)
        assert trainer.returncode == 0, errors
        assert outcome(odd / "run") == wanted
        assert (odd / "run").stat().st_uid != 0
