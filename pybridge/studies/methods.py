"""The studies of our own methods."""

from collections.abc import Mapping, Sequence

from pybridge.agent.file import OURS, ROOM_CHAMPION, AnyAgent, load_agent
from pybridge.analysis import plots
from pybridge.arena.match import NEVER_MET, Stock
from pybridge.arena.terms import Terms
from pybridge.choices import Mode
from pybridge.studies.evolution import PAPERS_OPPONENT, table3_runs
from pybridge.studies.lab import Cell, Findings, Lab, Table, median_of, over
from pybridge.training.config import Raw, merged

RUNS = 3
MAPS = ("oa_dm1", "oa_dm2", "oa_dm4", "aggressor", "wrackdm17")

CREDIT = {"method": "credit"}
_SPARRING = {"duel": {"mode": "sparring"}, "final": {"play_off_matches": 120, "score_matches": 200}}
TARGETS: Mapping[str, Raw] = {
    "default": {},
    "sparring-1": merged(_SPARRING, {"generations": 20, "opponent": {"skill": 1}}),
    "sparring-5": merged(_SPARRING, {"generations": 20}),
    "paper-class": merged(
        _SPARRING, {"generations": 72, "lattice": {"class": "paper"}, "credit": {"mirror": False}}
    ),
}
INGREDIENTS: Mapping[str, Raw] = {
    "whole": {},
    "no-rule-credit": {"credit": {"rule_credit": False}},
    "no-aimed-start": {"credit": {"aimed_start": False}},
    "no-sharing": {"credit": {"share": False}},
    "no-mirror": {"credit": {"mirror": False}},
    "no-shared-seeds": {"shared_seeds": False},
    "one-character": {"opponent": {"bots": ["Sarge"]}},
}
ONLINE_SETUPS: Sequence[tuple[Mode, int]] = (("sparring", 1), ("deathmatch", 1), ("deathmatch", 4))


def targets(lab: Lab) -> Findings:
    groups = {name: lab.repeats(name, merged(CREDIT, own), RUNS) for name, own in TARGETS.items()}
    rows: list[list[Cell]] = []
    for name, runs in groups.items():
        run, skill = median_of(runs), runs[0].settings["opponent"]["skill"]
        score = lab.score(run.duel, run.champion, Stock(skill=skill), 200).net
        own = ", ".join(f"{each.summary.net.mean:+.0f}" for each in runs)
        terms = f"{run.duel.mode}, {skill}"
        rows.append([name, run.champion.agent_class, terms, run.history[-1].matches, own, score])
    header = ["setup", "class", "mode, skill", "matches", "each run", "median run, fresh seeds"]
    yield Table("The credit method against Sarge", header, rows)

    run = median_of(groups["default"])
    scores: list[list[Cell]] = [
        [bot, *(lab.score(run.duel, run.champion, Stock(bot, skill), 60).net for skill in (4, 5))]
        for bot in NEVER_MET
    ]
    yield Table(
        f"{run.name} against characters it never met", ["bot", "skill 4", "skill 5"], scores
    )

    hardest = {"method": "paper", "duel": {"mode": "deathmatch"}, "opponent": {"skill": 5}}
    paper = lab.repeats("paper-deathmatch-5", hardest, 2)
    yield plots.learning_curves({"credit": groups["default"], "paper": paper})
    yield plots.learning_curves({"credit": groups["sparring-1"], "paper": table3_runs(lab)})
    yield Table(
        "The paper's method in deathmatch at skill 5",
        ["run", "matches", "champion"],
        [[run.name, run.history[-1].matches, run.summary.net] for run in paper],
    )


def ingredients(lab: Lab) -> Findings:
    short = {**CREDIT, "generations": 12, "final": {"play_off_matches": 20, "score_matches": 60}}
    rows: list[list[Cell]] = []
    for name, settings in INGREDIENTS.items():
        runs = lab.repeats(name, merged(short, settings), RUNS)
        strangers = [lab.score(run.duel, run.champion, Stock(NEVER_MET[0]), 30) for run in runs]
        rows.append(
            [name, over(r.summary.net.mean for r in runs), over(s.net.mean for s in strangers)]
        )
    title = "Short runs of the credit method, each without one ingredient; intervals over runs"
    yield Table(title, ["setup", "against Sarge", f"against {NEVER_MET[0]}"], rows)


def online(lab: Lab) -> Findings:
    """An agent that has briefly trained against Sarge at skill 1 meets a much harder stranger."""
    lesson = {
        **CREDIT,
        "generations": 3,
        "opponent": {"bots": ["Sarge"], "skill": 1},
        "final": {"play_off_matches": 1, "score_matches": 20},
    }
    novice, stranger = lab.repeats("novice", lesson, 1)[0], Stock(NEVER_MET[0])
    rows: list[list[Cell]] = []
    for mode, agents in ONLINE_SETUPS:
        before = lab.score(Terms(mode), novice.champion, stranger, 60)
        settings = {
            "method": "online",
            "duel": {"mode": mode},
            "online": {"start": novice.path, "agents": agents},
            "opponent": {"bots": [stranger.bot]},
            "final": {"score_matches": 20},
        }
        for run in lab.repeats(f"online-{mode}-{agents}", settings, 5):
            after = lab.score(run.duel, run.champion, stranger, 60)
            third = max(1, len(run.history) // 3)
            early, late = (
                over(row.mean for row in part).mean
                for part in (run.history[:third], run.history[-third:])
            )
            rows.append([run.name, agents, early, late, before.net.mean, after.lead_over(before)])
    header = ["run", "agents", "in play, first third", "last third", "list before", "its gain"]
    yield Table(f"Online learning against {stranger.bot} at skill 5", header, rows)


def maps(lab: Lab) -> Findings:
    contests: Sequence[tuple[AnyAgent, Mode, Stock]] = (
        (load_agent(OURS + ROOM_CHAMPION), "deathmatch", Stock()),
        (median_of(table3_runs(lab)).champion, "sparring", PAPERS_OPPONENT),
    )
    rows: list[list[Cell]] = []
    for name in MAPS:
        row: list[Cell] = [name]
        for agent, mode, opponent in contests:
            score = lab.score(Terms(mode, map=name), agent, opponent, 60)
            row += [score.net, over(match.dealt - match.rival.dealt for match in score.matches)]
        rows.append(row)
    header = ["map", ROOM_CHAMPION, "without hazards", "paper champion", "without hazards"]
    title = "On maps they never saw: ours in deathmatch at skill 5, the paper's as it trained"
    yield Table(title, header, rows)
