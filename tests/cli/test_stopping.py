import subprocess
import sys
from pathlib import Path

import pytest

PROGRAM = """
import signal, sys, time, weakref
from contextlib import suppress
from pybridge.cli.stopping import run_stoppably, until_stopped

def stop():
    signal.raise_signal(signal.SIGTERM)

def swallow():
    with suppress(BaseException):
        stop()

class HalfBuilt:
    def __init__(self):
        stop()

    def __del__(self):
        self.file.close()

def command():
    {}

sys.exit(run_stoppably(command))
"""
PLACES = {
    "a command": "stop()",
    "generated code, as a dataclass runs": "exec('stop()')",
    "a finalizer": "weakref.finalize(set(), stop)",
    "an object that is left half built": "HalfBuilt()",
    "a library that swallows it": "swallow()",
    "one that swallows it twice": "with suppress(BaseException): swallow(); time.sleep(30)",
}


def outcome(*lines):
    Path("program.py").write_text(PROGRAM.format("\n    ".join(lines)))
    done = subprocess.run([sys.executable, "-m", "program"], capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


@pytest.mark.parametrize("place", PLACES)
def test_a_signal_stops_the_command_wherever_it_lands(place):
    assert outcome(PLACES[place], "time.sleep(30)", "print('went on')") == (130, "")


def test_slow_tidying_up_is_not_stopped_again():
    lines = "try: swallow(); time.sleep(30)", "finally: time.sleep(0.1); print('tidy')"
    assert outcome(*lines) == (130, "tidy\n")


def test_a_planned_stop_lets_the_command_save_its_work():
    lines = "with until_stopped(): swallow(); time.sleep(30)", "time.sleep(0.1)", "print('saved')"
    assert outcome(*lines) == (0, "saved\n")
