import subprocess
import sys
from pathlib import Path

import pytest

PROGRAM = """
import signal, time, weakref
from pybridge.cli import commands, main

def stop():
    signal.raise_signal(signal.SIGTERM)

def run():
    {where}
    time.sleep(30)

commands.run = run
main.main()
"""
PLACES = {
    "a command": "stop()",
    "generated code, as a dataclass runs": "exec('stop()')",
    "a finalizer": "weakref.finalize(set(), stop)",
}


@pytest.mark.parametrize("place", PLACES)
def test_a_signal_gives_the_same_status_wherever_it_lands(place):
    Path("program.py").write_text(PROGRAM.format(where=PLACES[place]))
    done = subprocess.run([sys.executable, "-m", "program"], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "")
