"""The study of the imitation paper."""

from collections.abc import Mapping, Sequence

import numpy as np

from pybridge.agent.senses import Floats
from pybridge.analysis import plots
from pybridge.analysis.likeness import style_distances, style_of
from pybridge.analysis.runs import Run
from pybridge.analysis.sample import Sample
from pybridge.arena.match import Player, Stock
from pybridge.arena.terms import Terms
from pybridge.learn.population import RuleList, random_population
from pybridge.recording import joined, recording_bytes
from pybridge.studies.evolution import (
    PAPERS_OPPONENT,
    conduct,
    outcomes,
    rule_statistics,
    table3_runs,
)
from pybridge.studies.lab import Cell, Findings, Lab, Table, best_of, share_over
from pybridge.training.evaluation import observe, record_stock

TERMS = Terms(mode="sparring")
RUNS, RANDOM_AGENTS = 20, 5
SETUPS = {
    "imitation-15": RuleList(),
    "imitation-25": RuleList(grid_size=25, rules=50),  # as in Table IV
}


def imitators(lab: Lab, setup: str, shape: RuleList) -> list[Run]:
    recording = lab.folder / f"{setup}.npz"
    if not recording.exists() or lab.files.changed(recording.name):
        model = Stock(PAPERS_OPPONENT.bot, PAPERS_OPPONENT.skill, shape.sensor)
        parts = record_stock(lab.pool, TERMS, model, minutes=60, seed=1)
        lab.files.write(recording.name, recording_bytes(joined(parts)))
    settings = {
        "method": "imitation",
        "agent": {"grid_size": shape.grid_size, "rules": shape.rules},
        "recording": recording,
        "final": {"play_off_matches": 120, "score_matches": 40},
    }
    return lab.repeats(setup, settings, RUNS)


def imitation(lab: Lab) -> Findings:
    imitated = {setup: imitators(lab, setup, shape) for setup, shape in SETUPS.items()}
    yield outcomes("Imitation, against the role model", imitated)
    rows: list[list[Cell]] = []
    for setup, runs in imitated.items():
        best = lab.score(TERMS, best_of(runs).champion, PAPERS_OPPONENT).net
        ahead = sum((run.summary.net.low or 0) > 0 for run in runs)
        rows.append([setup, best, f"{ahead} of {len(runs)}"])
    yield Table("The champions", ["setup", "best, on fresh seeds", "intervals above zero"], rows)
    yield rule_statistics(imitated)
    yield plots.learning_curves(imitated)
    yield plots.cooccurrence_matrices(
        {setup: best_of(runs).usage() for setup, runs in imitated.items()}
    )

    def states_of(player: Player, seed: int) -> Floats:
        return Sample.of(
            observe(lab.pool, TERMS, player, PAPERS_OPPONENT, minutes=20, seed=seed)
        ).states

    shape, rng = RuleList(), np.random.default_rng(1)
    untrained = random_population(RANDOM_AGENTS, shape, rng, turn=90, opponent_chance=0.5)
    groups = {
        "role model, other seeds": [states_of(PAPERS_OPPONENT, seed=3)],
        **{setup: [run.sample.states for run in runs] for setup, runs in imitated.items()},
        "evolved": [run.sample.states for run in table3_runs(lab)],
        "random": [states_of(agent, seed=4) for agent in untrained.agents(shape)],
    }
    yield _likeness(states_of(PAPERS_OPPONENT, seed=2), groups)
    yield conduct(groups)


def _likeness(model: Floats, groups: Mapping[str, Sequence[Floats]]) -> Table:
    model_style = style_of(model)
    aspects = [*model_style, "mean"]
    rows: list[list[Cell]] = []
    for name, samples in groups.items():
        distances = [style_distances(style_of(states), model_style) for states in samples]
        rows.append([name, *(share_over(each[aspect] for each in distances) for aspect in aspects)])
    title = "Distance from the role model's style (total variation; 0 is alike)"
    return Table(title, ["agents", *aspects], rows, dict.fromkeys(aspects, ".2f"))
