"""Remakes the shipped champion: the default run, a league, then each other mode's own tables.

Run it again to resume. The result is FOLDER/champion.json.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import pybridge

GLANCE = {"score_matches": 12}  # only the last stage's agent is kept
LEAGUE = {"league": 0.75, "caution": 1.5}  # against an equal, a frag is worth nearly a death
STAGES = {
    "default": {},
    "league": {"generations": 32, "seed": 101, "tactics": LEAGUE, "final": GLANCE},
    "ffa": {"generations": 6, "duel": {"mode": "ffa"}, "final": GLANCE},
    "team": {"generations": 4, "duel": {"mode": "team"}, "final": GLANCE},
    "ctf": {"generations": 4, "duel": {"mode": "ctf"}, "final": GLANCE},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder, start, stages = parser.parse_args().folder, "", []
    for name, settings in STAGES.items():
        tactics = {**settings.get("tactics", {}), "start": start}
        run = pybridge.train(folder / name, {**settings, "tactics": tactics}, resume=True)
        print(f"{name}: see {folder / name / 'report.html'}", flush=True)
        start = run.path
        stages.append(f"{len(run.history)} of {name}")
    about = f"Method tactics, level 5, on the training maps. Generations: {', '.join(stages)}."
    pybridge.save_agent(replace(run.champion, about=about), folder / "champion.json")


if __name__ == "__main__":
    main()
