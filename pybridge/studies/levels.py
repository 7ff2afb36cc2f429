"""How the levels compare with each other and with the stock skills, and how close `auto` keeps."""

from msgspec import structs

from pybridge.agent.file import CHAMPION, OURS, load_agent
from pybridge.analysis.interval import ratio_interval
from pybridge.analysis.scores import Evaluation
from pybridge.arena.match import Player, Stock
from pybridge.arena.terms import Terms
from pybridge.choices import Level
from pybridge.studies.lab import Cell, Findings, Lab, Table
from pybridge.training.evaluation import evaluate_pairs

DUELS = Terms("duel")
STEPS: list[tuple[Level, Level]] = [(2, 1), (3, 2), (4, 3), (5, 4)]
NEAR_SKILLS: dict[Level, tuple[int, ...]] = {1: (1,), 2: (2, 3), 3: (4, 5), 4: (5,)}
AUTO_SKILLS, SETTLING_SECONDS, AUTO_SECONDS = (1, 3, 5), 180, 600
_COLUMNS = ["frags", "ratio", "won", "lost"]


def _cells(score: Evaluation) -> list[Cell]:
    count = len(score.matches)
    won, lost = f"{score.wins} of {count}", count - score.wins - score.draws
    return [f"{score.frags} : {score.rival_frags}", score.frag_ratio, won, lost]


def levels(lab: Lab) -> Findings:
    champion, formats = load_agent(OURS + CHAMPION), {"ratio": ".2f"}
    selves: list[tuple[Player, Player]] = [(champion, champion)] * len(STEPS)
    scores = evaluate_pairs(lab.pool, DUELS, selves, lab.seeds(48), STEPS)
    rows: list[list[Cell]] = [[*step, *_cells(s)] for step, s in zip(STEPS, scores, strict=True)]
    yield Table("Each level against the one below", ["level", "against", *_COLUMNS], rows, formats)

    rows = []
    for level, skills in NEAR_SKILLS.items():
        terms = structs.replace(DUELS, level=level)
        pairs = [(champion, Stock(skill=skill)) for skill in skills]
        scores = evaluate_pairs(lab.pool, terms, pairs, lab.seeds(24))
        rows += [[level, skill, *_cells(s)] for skill, s in zip(skills, scores, strict=True)]
    yield Table("Levels against Sarge", ["level", "skill", *_COLUMNS], rows, formats)

    # A seed gives one match, so the short one is the start of the long one.
    pairs = [(champion, Stock(skill=skill)) for skill in AUTO_SKILLS]
    starts, wholes = (
        evaluate_pairs(lab.pool, Terms("duel", seconds=seconds, level="auto"), pairs, lab.seeds(96))
        for seconds in (SETTLING_SECONDS, AUTO_SECONDS)
    )
    rows = []
    for skill, start, whole in zip(AUTO_SKILLS, starts, wholes, strict=True):
        both = list(zip(start.matches, whole.matches, strict=True))
        own = [end.frags - early.frags for early, end in both]
        theirs = [end.rival.frags - early.rival.frags for early, end in both]
        rows.append([skill, f"{sum(own)} : {sum(theirs)}", ratio_interval(own, theirs)])
    title = "Level auto against Sarge, from minute 3 to minute 10"
    yield Table(title, ["skill", "frags", "ratio"], rows, formats)
