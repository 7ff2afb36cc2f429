"""The studies of the 2006 paper."""

from collections.abc import Mapping, Sequence

import numpy as np

from pybridge.agent.file import OURS, ROOM_CHAMPION, load_agent
from pybridge.agent.senses import Floats
from pybridge.analysis import plots
from pybridge.analysis.likeness import habits_of, style_of
from pybridge.analysis.runs import Run
from pybridge.analysis.usage import prune
from pybridge.arena.match import Stock
from pybridge.arena.terms import Terms
from pybridge.schema import DEALT, TAKEN
from pybridge.studies.lab import Cell, Findings, Lab, Table, best_of, over, share_over
from pybridge.training.config import Raw
from pybridge.training.evaluation import SKILLS, ladder

RUNS = 5
TABLE_III: Mapping[str, Raw] = {
    "base": {},
    "rules-50": {"rules": 50},
    "rules-10": {"rules": 10},
    "rules-400": {"rules": 400},
    "grid-11": {"grid_size": 11},
    "grid-21": {"grid_size": 21},
}
PAPERS_OPPONENT = Stock(skill=1)


def table3_runs(lab: Lab, setup: str = "base") -> list[Run]:
    return lab.repeats(setup, {"method": "paper", "agent": TABLE_III[setup]}, RUNS)


def _first_above_zero(runs: Sequence[Run], field: str) -> Cell:
    curve = np.mean([[getattr(row, field) for row in run.history] for run in runs], axis=0)
    return int((curve > 0).argmax()) + 1 if curve.max() > 0 else "never"


def outcomes(title: str, groups: Mapping[str, Sequence[Run]]) -> Table:
    return Table(
        title,
        ["setup", "runs", "champion", "last best", "last mean", "best > 0 at", "mean > 0 at"],
        [
            [
                name,
                len(runs),
                over(run.summary.net.mean for run in runs),
                over(run.history[-1].best for run in runs),
                over(run.history[-1].mean for run in runs),
                _first_above_zero(runs, "best"),
                _first_above_zero(runs, "mean"),
            ]
            for name, runs in groups.items()
        ],
    )


def rule_statistics(groups: Mapping[str, Sequence[Run]]) -> Table:
    rows: list[list[Cell]] = []
    for name, runs in groups.items():
        usages = [run.usage() for run in runs]
        rows.append(
            [
                name,
                share_over(usage.sigma for usage in usages),
                share_over(usage.reflexivity for usage in usages),
                share_over(usage.transitivity for usage in usages),
                share_over(np.sort(usage.usage)[-3:].sum() for usage in usages),
            ]
        )
    formats = {"σ": ".2f", "ρ": ".0%", "τ": ".0%", "top three rules": ".0%"}
    return Table("Table IV: the champions' use of their rules", ["setup", *formats], rows, formats)


def conduct(groups: Mapping[str, Sequence[Floats]]) -> Table:
    """From the states of one-minute matches, one array for each player of a group."""
    rows: list[list[Cell]] = []
    for name, samples in groups.items():
        damage = np.array([states[:, -1, 0, [DEALT, TAKEN]].mean(0) for states in samples])
        habits = [habits_of(style_of(states)) for states in samples]
        shares = {habit: share_over(each[habit] for each in habits) for habit in habits[0]}
        hiding = sum(each["out of sight"] > 0.5 for each in habits)
        rows.append([name, *map(over, damage.T), *shares.values(), f"{hiding} of {len(habits)}"])
    formats = {"dealt": ".0f", "taken": ".0f"} | dict.fromkeys(shares, ".0%")
    return Table("How they fight", ["agents", *formats, "mostly hide"], rows, formats)


def table3(lab: Lab) -> Findings:
    groups = {setup: table3_runs(lab, setup) for setup in TABLE_III}
    yield outcomes("Table III: net damage a minute, over runs", groups)
    yield plots.learning_curves(groups)
    yield rule_statistics(groups)

    best = {setup: best_of(groups[setup]).usage() for setup in ("base", "rules-50", "rules-10")}
    yield plots.cooccurrence_matrices(best)
    top = best["base"].ranking()[:3]
    names = [f"to {rule}" for rule in top]
    yield Table(
        "Table V: transitions among the best base champion's three main rules",
        ["from", *names],
        [
            [int(rule), *row]
            for rule, row in zip(top, best["base"].cooccurrence(top).tolist(), strict=True)
        ],
        dict.fromkeys(names, ".1%"),
    )


def weights(lab: Lab) -> Findings:
    groups = {"w_opp from 2 to 1": table3_runs(lab)}
    for weight in (1, 2):
        fixed = {"method": "paper", "evolution": {"w_opp": weight, "w_opp_decay": 1}}
        groups[f"w_opp = {weight}"] = lab.repeats(f"fixed-{weight}", fixed, RUNS)
    yield outcomes("Decaying against fixed w_opp", groups)
    yield plots.learning_curves(groups)
    yield conduct({name: [run.sample.states for run in runs] for name, runs in groups.items()})


def coevolution(lab: Lab) -> Findings:
    runs = lab.repeats("coevolution", {"method": "coevolution"}, 2)
    rows: list[list[Cell]] = []
    for run in runs:
        nets = [
            lab.score(run.duel, agent, PAPERS_OPPONENT, 4).net.mean for agent in lab.finalists(run)
        ]
        rows.append(
            [
                run.name,
                over(nets),
                f"{sum(net > 0 for net in nets)} of {len(nets)}",
                run.summary.net,
            ]
        )
    header = ["run", "last parents", "of them ahead", "champion"]
    yield Table("Coevolved agents against the stock bot", header, rows)
    yield rule_statistics({"coevolution": runs})
    yield plots.against_ancestors({run.name: run.summary.against_ancestors for run in runs})
    yield plots.cooccurrence_matrices({"coevolution": best_of(runs).usage()})


def pruning(lab: Lab) -> Findings:
    rows: list[list[Cell]] = []
    for run in table3_runs(lab):
        three, common = (prune(run.champion, run.usage(), top=top) for top in (3, None))
        scores = [
            lab.score(run.duel, a, PAPERS_OPPONENT, 40).net for a in (run.champion, three, common)
        ]
        rows.append([run.name, *scores, len(common)])
    header = ["run", "all rules", "top three", "above the mean", "rules above the mean"]
    yield Table("Base champions, pruned", header, rows)


def skills(lab: Lab) -> Findings:
    agents = {
        "paper, best of base": best_of(table3_runs(lab)).champion,
        ROOM_CHAMPION: load_agent(OURS + ROOM_CHAMPION),
    }
    rows: list[list[Cell]] = []
    for name, agent in agents.items():
        for terms in (Terms(mode="sparring"), Terms(mode="deathmatch")):
            rungs = ladder(lab.pool, terms, agent, [PAPERS_OPPONENT.bot], lab.seeds(40))
            rows.append([name, terms.mode, *(score.net for score in rungs.values())])
    yield Table("Against Sarge", ["agent", "mode", *(f"skill {skill}" for skill in SKILLS)], rows)
