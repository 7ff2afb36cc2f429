"""The report: one HTML page that needs no other file and no network."""

from base64 import b64encode
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from jinja2 import Environment, StrictUndefined
from matplotlib.figure import Figure

from pybridge.agent.file import grid_rows, rule_fields
from pybridge.agent.senses import SENSES
from pybridge.analysis import plots
from pybridge.analysis.runs import Run
from pybridge.arena.types import ROOM_MAP
from pybridge.files import write_atomically
from pybridge.results import SENSED, TAKEN

MAIN_RULES = 8
REPLAY_DECISIONS = 1200


def _picture(figure: Figure) -> str:
    return "data:image/svg+xml;base64," + b64encode(plots.render(figure, "svg")).decode()


def group_repeats(runs: Sequence[Run]) -> dict[str, list[Run]]:
    """Runs that differ only in their seed, under the name of the first."""
    groups: dict[str, list[Run]] = {}
    for run in runs:
        groups.setdefault(repr({**run.settings, "seed": None}), []).append(run)
    names = [group[0].name for group in groups.values()]
    return {
        name if names.count(name) == 1 else f"{name} #{number}": group
        for number, (name, group) in enumerate(zip(names, groups.values(), strict=True), start=1)
    }


def _details(run: Run) -> dict[str, Any]:
    agent, sample = run.champion, run.sample
    usage = run.usage()
    main = [rule for rule in usage.ranking()[:MAIN_RULES].tolist() if usage.usage[rule]]
    fired = sample.rules[0, :REPLAY_DECISIONS].tolist()
    states = sample.states[0, : len(fired)]
    used = [SENSES.index(name) for name in agent.situations.scales]
    ancestors = run.summary.against_ancestors
    return {
        "run": run,
        "usage": usage,
        "minutes": len(sample.rules) * run.duel.seconds / 60,
        "matrix": _picture(plots.cooccurrence_matrices({"Which rule follows which": usage})),
        "heat_map": _picture(plots.heat_map(run)),
        "ancestors": ancestors and _picture(plots.against_ancestors({"": ancestors})),
        "settings": msgspec.toml.encode(run.settings).decode(),
        "data": {
            "room": msgspec.to_builtins(run.duel.room) if run.duel.map == ROOM_MAP else None,
            "gridWidth": agent.sensor.width,
            "main": [{"rule": rule, "share": usage.usage[rule]} for rule in main],
            "rules": {rule: rule_fields(agent, rule) for rule in {*main, *fired} if rule >= 0},
            "fired": fired,
            "players": np.rint(states[:, :, : TAKEN + 1]).astype(int).tolist(),
            "senseNames": list(agent.situations.scales),
            "senses": np.rint(states[:, 0, SENSED][:, used]).astype(int).tolist(),
            "grids": [grid_rows(grid) for grid in sample.grids[: len(fired)]],
        },
    }


def is_report(path: Path) -> bool:
    """Whether the file is a page of ours, which can always be made again."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return b"<title>pybridge: " in file.read(512)


def write_report(runs: Sequence[Run], path: Path) -> None:
    """Curves and scores for every run, and a close look at the best of each group of repeats."""
    groups = group_repeats(runs)
    best = [max(group, key=lambda run: run.summary.net.mean) for group in groups.values()]
    assets = files("pybridge.analysis")
    environment = Environment(autoescape=True, undefined=StrictUndefined)
    page = environment.from_string((assets / "report.html").read_text("utf-8")).render(
        runs=runs,
        curves=_picture(plots.learning_curves(groups)),
        details=[_details(run) for run in best],
        script=(assets / "report.js").read_text("utf-8"),
    )
    write_atomically(path, page)
