"""Remakes the shipped champion: a long run of duels, then each other mode's own tables.

Run it again to resume. The result is FOLDER/champion.json.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import pybridge

GENERATIONS = {"duel": 90, "ffa": 15, "team": 6, "ctf": 6}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder, start = parser.parse_args().folder, ""
    for mode, generations in GENERATIONS.items():
        settings = {"generations": generations, "duel": {"mode": mode}, "tactics": {"start": start}}
        run = pybridge.train(folder / mode, settings, resume=True)
        print(f"{mode}: see {folder / mode / 'report.html'}", flush=True)
        start = run.path
    stages = ", ".join(f"{count} of {mode}" for mode, count in GENERATIONS.items())
    about = f"Method tactics, seed 1, level 5, on the training maps. Generations: {stages}."
    pybridge.save_agent(replace(run.champion, about=about), folder / "champion.json")


if __name__ == "__main__":
    main()
