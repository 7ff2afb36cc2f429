"""Remakes the shipped champion: a long run of duels, then each other mode's own tables.

Run it again to resume. The result is FOLDER/ctf/champion.json.
"""

import argparse
from pathlib import Path

import pybridge

GENERATIONS = {"duel": 108, "ffa": 15, "team": 9, "ctf": 9}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder, start = parser.parse_args().folder, ""
    for mode, generations in GENERATIONS.items():
        settings = {"generations": generations, "duel": {"mode": mode}, "tactics": {"start": start}}
        run = pybridge.train(folder / mode, settings, resume=True)
        print(f"{mode}: see {folder / mode / 'report.html'}", flush=True)
        start = run.path


if __name__ == "__main__":
    main()
