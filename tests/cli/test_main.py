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
    print("went on")

commands.run = run
main.main()
"""
PLACES = {
    "a command": "stop()",
    "generated code, as a dataclass runs": "exec('stop()')",
    "a finalizer": "weakref.finalize(set(), stop)",
    "an import that swallows it, as NumPy's may": "import deaf",
    "an import that goes on and on": "import endless",
}
MODULES = {
    "deaf": "import __main__\ntry: __main__.stop()\nexcept: pass",
    "endless": "import __main__, time\n__main__.stop()\ntime.sleep(30)\nprint('went on')",
}


@pytest.mark.parametrize("place", PLACES)
def test_a_signal_gives_the_same_status_wherever_it_lands(place):
    for name, text in (MODULES | {"program": PROGRAM.format(where=PLACES[place])}).items():
        Path(f"{name}.py").write_text(text)
    done = subprocess.run([sys.executable, "-m", "program"], capture_output=True, text=True)
    assert (done.returncode, done.stdout + done.stderr) == (130, "")
