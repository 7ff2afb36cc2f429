"""Times commands on small and tenfold inputs, and watches the memory of all their processes.

Needs `pip install ".[test]"` and an idle machine. Given the arguments of one long command, it
shows how that one's memory develops.

    python scripts/measure_commands.py [ARGUMENT...]
"""

import subprocess
import sys
import tempfile
import time
from contextlib import chdir, suppress
from pathlib import Path

import numpy as np
import psutil

BRIEF_FINAL = "final = {play_off_matches = 1, score_matches = 20}\n"
SETTINGS = {
    "60.toml": f"method = 'paper'\n{BRIEF_FINAL}",
    "600.toml": f"method = 'paper'\n{BRIEF_FINAL}evolution = {{parents = 100, offspring = 500}}",
}
COMMANDS = [
    "--help",
    "doctor",
    *(f"evaluate room-champion --matches {count}" for count in (1, 100, 1000)),
    *(f"evaluate champion --matches {count}" for count in (1, 96, 960)),
    "rate champion",
    *(f"train {size}.toml --generations 2 --out run-{size}" for size in (60, 600)),
    *(f"analyze room-champion --minutes {minutes}" for minutes in (20, 200)),
    *(f"record --minutes {minutes} --out {minutes}.npz" for minutes in (60, 600)),
    "prune room-champion --above-mean --out pruned.json",
    "report run-60",
    "report --force " + " ".join(["run-60", "run-600"] * 5),
]


def megabytes(process: psutil.Process) -> float:
    """Pages that forks share count once."""
    total = 0
    with suppress(psutil.Error):
        for each in (process, *process.children(recursive=True)):
            with suppress(psutil.Error):
                total += each.memory_full_info().pss
    return total / 1e6


def watch(arguments: list[str], interval: float) -> tuple[float, list[float]]:
    """The seconds that it takes, and its memory at each interval."""
    started, memory = time.perf_counter(), []
    process = psutil.Popen(
        [sys.executable, "-m", "pybridge", *arguments], stdout=subprocess.DEVNULL
    )
    while process.poll() is None:
        if time.perf_counter() - started > (len(memory) + 1) * interval:
            memory.append(megabytes(process))
        time.sleep(interval / 200)
    if process.returncode:
        sys.exit(f"pybridge {arguments[0]} failed.")
    return time.perf_counter() - started, memory


def main() -> None:
    if arguments := sys.argv[1:]:
        fifths = np.array_split(watch(arguments, interval=5)[1], 5)
        print("Peak MB in each fifth of the time:", *(f"{part.max():.0f}" for part in fifths))
        return
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name, text in SETTINGS.items():
            Path(name).write_text(text)
        for command in COMMANDS:
            seconds, memory = watch(command.split(), interval=1)
            peak = f"{max(memory):5.0f} MB" if memory else ""
            print(f"{command[:56]:58}{seconds:7.2f} s {peak}", flush=True)


if __name__ == "__main__":
    main()
