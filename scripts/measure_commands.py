"""Times commands on small and tenfold inputs, and watches the memory of all their processes.

Needs `pip install ".[test]"` and an idle machine. With --long it adds a run of 20,000 matches.

    python scripts/measure_commands.py [--long]
"""

import subprocess
import sys
import tempfile
import time
from contextlib import chdir, suppress
from pathlib import Path

import psutil

BRIEF_FINAL = "final = {play_off_matches = 1, score_matches = 20}\n"
SETTINGS = {
    "60.toml": f"method = 'paper'\n{BRIEF_FINAL}",
    "600.toml": f"method = 'paper'\n{BRIEF_FINAL}evolution = {{parents = 100, offspring = 500}}",
}
COMMANDS = [
    "--help",
    "doctor",
    *(f"evaluate champion --matches {count}" for count in (1, 100, 1000)),
    *(f"train {size}.toml --generations 2 --out run-{size}" for size in (60, 600)),
    *(f"analyze champion --minutes {minutes}" for minutes in (20, 200)),
    *(f"record --minutes {minutes} --out {minutes}.npz" for minutes in (60, 600)),
    "prune champion --above-mean --out pruned.json",
    "report run-60",
    "report " + " ".join(["run-60", "run-600"] * 5),
]
LONG = "train --method paper --generations 334 --out long"


def megabytes(process: psutil.Process) -> float:
    """Pages that forks share count once."""
    total = 0
    with suppress(psutil.Error):
        for each in (process, *process.children(recursive=True)):
            with suppress(psutil.Error):
                total += each.memory_full_info().pss
    return total / 1e6


def watch(command: str) -> tuple[float, list[float]]:
    """The seconds that it takes, and its memory about once a second."""
    started, memory = time.perf_counter(), []
    process = psutil.Popen(
        [sys.executable, "-m", "pybridge", *command.split()], stdout=subprocess.DEVNULL
    )
    while process.poll() is None:
        if time.perf_counter() - started > len(memory) + 1:
            memory.append(megabytes(process))
        time.sleep(0.005)
    if process.returncode:
        sys.exit(f"pybridge {command} failed.")
    return time.perf_counter() - started, memory


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name, text in SETTINGS.items():
            Path(name).write_text(text)
        for command in COMMANDS:
            seconds, memory = watch(command)
            peak = f"{max(memory):5.0f} MB" if memory else ""
            print(f"{command[:56]:58}{seconds:7.2f} s {peak}", flush=True)
        if "--long" in sys.argv:
            _, memory = watch(LONG)
            part = len(memory) // 5
            peaks = [max(memory[i * part : (i + 1) * part]) for i in range(5)]
            print("Peak MB in each fifth of 20,000 matches:", *(f"{peak:.0f}" for peak in peaks))


if __name__ == "__main__":
    main()
