"""What each ingredient of the whole-game agent adds: the champion meets itself without it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Self, cast

from pybridge.agent.file import CHAMPION, OURS, load_agent
from pybridge.agent.policy import Commands, Policy, Seen
from pybridge.agent.tactics import WEAPONS, Tactician
from pybridge.agent.tactics.footwork import SITUATION
from pybridge.agent.tactics.target import SEEN
from pybridge.agent.tactics.weights import LEAST_FACTOR, STEP, TABLES, WEIGHTS
from pybridge.analysis.interval import ratio_interval
from pybridge.arena.terms import DEATHMATCH_MAPS, Terms
from pybridge.schema import NEVER
from pybridge.studies.lab import Cell, Findings, Lab, Table
from pybridge.training.evaluation import evaluate_pairs

# The outcome decides what the agent keeps, so this stays off the test maps.
DUELS = Terms("duel", map=DEATHMATCH_MAPS.training[::2], seconds=120)
MATCHES = 240
NONE, DODGING = LEAST_FACTOR, "dodging missiles"

# The numbers that switch each off, by "table.name" or by the name of a rule's field.
NUMBERS: Mapping[str, Mapping[str, float]] = {
    "aiming ahead": {f"{name}.lead": 0 for name in WEAPONS[1:]} | {"aim.swerve": 0},
    "watching where the target was": {"aim.watch": NONE},
    "crossing the line of fire": {"circle": 0},
    "turning back at random": {"reverse": 0},
    "choosing its range": {"approach": 0},
    DODGING: {"feet.dodge": NONE, "feet.grenades": NONE},
    "its edge and the hunt": {f"edge.{name}": 0 for name in TABLES["edge"]} | {"goals.hunt": NONE},
}
# Duels have too few missiles to show what dodging adds.
ROCKETS = Terms("deathmatch", "rocket", map=DUELS.map, seconds=60)


def deaf(seen: Seen) -> Seen:
    players = seen.players.copy()
    players["known"] *= players["known"] == SEEN
    return seen._replace(players=players)


def timeless(seen: Seen) -> Seen:
    """It still sees that an item is missing."""
    items = seen.items.copy()
    items["taken"] = NEVER
    return seen._replace(items=items)


class Deprived(Policy):
    def __init__(self, policy: Policy, loss: Callable[[Seen], Seen]) -> None:
        self.sensor, self._policy, self._loss = policy.sensor, policy, loss

    def seated(self, policies: Sequence[Self]) -> Policy:
        return Deprived(self._policy.seated([self._policy] * len(policies)), self._loss)

    def decide(self, seen: Seen) -> Commands:
        return self._policy.decide(self._loss(seen))


def changed(agent: Tactician, numbers: Mapping[str, float]) -> Tactician:
    weights, rules = agent.weights.copy(), agent.rules.copy()
    for name, number in numbers.items():
        if name in STEP:
            rules[:, [*SITUATION, *STEP].index(name)] = number
        else:
            weights[[".".join(key) for key in WEIGHTS].index(name)] = number
    return Tactician(weights, rules)


def tactics(lab: Lab) -> Findings:
    champion = cast(Tactician, load_agent(OURS + CHAMPION))
    lacking: dict[str, Policy] = {
        "training": Tactician.by_hand(),
        **{name: changed(champion, numbers) for name, numbers in NUMBERS.items()},
        "hearing": Deprived(champion, deaf),
        "timing items": Deprived(champion, timeless),
    }
    pairs = [(champion, agent) for agent in lacking.values()]
    scores = dict(
        zip(lacking, evaluate_pairs(lab.pool, DUELS, pairs, lab.seeds(MATCHES)), strict=True)
    )
    scores[f"{DODGING}, with rockets only"] = lab.score(
        ROCKETS, champion, lacking[DODGING], MATCHES
    )
    rows: list[list[Cell]] = []
    for name, score in scores.items():
        dealt = [[match.dealt for match in score.matches], [m.rival.dealt for m in score.matches]]
        rows.append([name, score.frag_ratio, ratio_interval(*dealt)])
    header, formats = ["without", "frags", "damage"], {"frags": ".2f", "damage": ".2f"}
    yield Table("The champion's ratios to itself without one ingredient", header, rows, formats)
