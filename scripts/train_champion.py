"""Remakes the shipped champion: the default run, then a league of its past selves.

Run it again to resume. The result is FOLDER/champion.json.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import pybridge

LEAGUE = {"generations": 32, "seed": 101, "final": {"score_matches": 12}}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    first = pybridge.train(folder / "default", resume=True)
    tactics = {"league": 0.75, "start": first.path}
    run = pybridge.train(folder / "league", LEAGUE | {"tactics": tactics}, resume=True)
    stages = f"{len(first.history)} default generations, then {len(run.history)} in a league"
    about = f"Method tactics, level 5, on the training maps: {stages}."
    pybridge.save_agent(replace(run.champion, about=about), folder / "champion.json")
    print(f"Wrote {folder / 'champion.json'}.")


if __name__ == "__main__":
    main()
