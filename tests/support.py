"""What several test modules need."""

import json
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
import numpy as np
import psutil

from pybridge.learn.population import RuleList, random_population
from pybridge.schema import COMMAND_SIZE, MOVE_SIZE

ROOT = Path(__file__).parent.parent
PYBRIDGE = [sys.executable, "-m", "pybridge"]
# A whole run of the paper's method that takes a second or so.
SMALL = {
    "method": "paper",
    "generations": 3,
    "duel": {"seconds": 5},
    "agent": {"rules": 10, "grid_size": 7},
    "evolution": {"parents": 2, "offspring": 6},
    "final": {"play_off_matches": 4, "score_matches": 4},
}


def small(**changes):
    from pybridge.training.config import merged

    return merged(SMALL, changes)


def write_settings(path="settings.toml", **changes):
    Path(path).write_bytes(msgspec.toml.encode(small(**changes)))
    return str(path)


def random_agents(count, seed=0, **shape):
    shape, rng = RuleList(**shape), np.random.default_rng(seed)
    return random_population(count, shape, rng, turn=90, opponent_chance=0.5).agents(shape)


def commands(matches, first=(0, 0, 0, 0), second=(0, 0, 0, 0)):
    """Whole commands for two seats, from their moves."""
    rows = np.zeros((matches, 2, COMMAND_SIZE), np.float32)
    rows[..., :MOVE_SIZE] = first, second
    return rows


def run(*arguments, code=0, **options):
    done = subprocess.run(
        [*PYBRIDGE, *map(str, arguments)], capture_output=True, text=True, timeout=240, **options
    )
    assert done.returncode == code, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done


def run_json(*arguments, **options):
    return json.loads(run(*arguments, "--json", **options).stdout)


@contextmanager
def started(command, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
    with psutil.Popen([str(word) for word in command], **options) as process:
        try:
            yield process
        finally:
            for each in (*descendants(process), process):
                with suppress(psutil.NoSuchProcess):
                    each.kill()


def descendants(process, name=""):
    found = []
    with suppress(psutil.NoSuchProcess):
        for child in process.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                found += [child] * child.name().startswith(name)
    return found


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


def free_port(kind=socket.SOCK_STREAM):
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def outcome(folder):
    return [(Path(folder) / name).read_text() for name in ("champion.json", "generations.csv")]
