"""The whole game's method: an evolution strategy over a tactician's weights and rules.

One match tells little, so no candidate is ever ranked or kept. Each plays once, with all of its
numbers moved at random, and the mean moves toward the changes that did better than the others of
their trial, where map and opponent are the same.
"""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.random import Generator
from numpy.typing import NDArray

from pybridge.agent.policy import Policy
from pybridge.agent.tactics import Tactician
from pybridge.agent.tactics.footwork import SITUATION
from pybridge.agent.tactics.styles import styles_of
from pybridge.agent.tactics.weights import (
    FACTORS,
    LARGEST,
    LEAST_FACTOR,
    STEP,
    TABLES,
    TEMPERS,
    WEIGHTS,
)
from pybridge.learn.strategy import Entry, State, Strategy
from pybridge.results import Result
from pybridge.settings import Settings, suggest

Numbers = NDArray[np.float64]

# Damage tells more in a short match than frags do. Items heal much of what is taken.
DEALT_PER_FRAG, TAKEN_PER_DEATH, FRAGS_PER_CAPTURE = 150, 350, 20
RULES = "rules"
# A duel's tables serve every mode. Those of the other modes only shift them.
_SHIFTS = {*TEMPERS, "target", "flags"}
DUEL_TABLES = (*(name for name in TABLES if name not in _SHIFTS), RULES)
MOST_SELVES = 50  # that the league remembers


class TacticsSettings(Settings, frozen=True):
    start: str = ""  # an agent to go on from
    rival: str = ""  # an agent to train against, in place of the stock bots and the league
    tables: Annotated[tuple[str, ...], Meta(min_length=1)] = DUEL_TABLES  # to train
    trials: Annotated[int, Meta(ge=1, le=1000)] = 4  # in a generation
    candidates: Annotated[int, Meta(ge=4, le=10_000, multiple_of=2)] = 48  # in a trial
    spread: Annotated[float, Meta(gt=0, le=10)] = 1.5
    rate: Annotated[float, Meta(ge=0, le=10)] = 0.8
    caution: Annotated[float, Meta(ge=0, le=100)] = 3.0  # what a death costs, in frags
    league: Annotated[float, Meta(ge=0, le=1)] = (
        0.125  # the share of trials against its past selves
    )

    def check(self) -> None:
        for name in sorted(set(self.tables) - {*TABLES, RULES}):
            raise ValueError(f"there is no table {name!r}; {suggest(name, [*TABLES, RULES])}")


def _numbers(agent: Tactician) -> Numbers:
    weights = agent.weights.astype(np.float64)
    np.log(weights, out=weights, where=FACTORS)
    return np.concatenate([weights, agent.rules[:, len(SITUATION) :].ravel()])


def _agent(numbers: Numbers, situations: Numbers) -> Tactician:
    weights, steps = np.split(numbers, [len(WEIGHTS)])
    factors = np.exp(np.clip(weights, np.log(LEAST_FACTOR), np.log(LARGEST)))
    weights = np.where(FACTORS, factors, weights)
    rules = np.column_stack([situations, steps.reshape(len(situations), -1)])
    weights, rules = (np.clip(each, -LARGEST, LARGEST).round(3) for each in (weights, rules))
    return Tactician(weights.astype(np.float32), rules.astype(np.float32))


class TacticsStrategy(Strategy):
    def __init__(
        self, settings: TacticsSettings, start: Tactician, rival: Policy | None = None
    ) -> None:
        self._settings, self._start, self._rival = settings, start, rival

    def start(self, rng: Generator) -> State:
        mean, situations = _numbers(self._start), self._start.rules[:, : len(SITUATION)]
        return {"mean": mean, "average": mean, "selves": mean[None], "situations": situations}

    def ask(self, state: State, generation: int, rng: Generator) -> Sequence[Entry]:
        settings, situations = self._settings, state["situations"]
        entries = []
        for trial in range(settings.trials):
            in_the_league = rng.random() < settings.league and self._rival is None
            rival = self._past_self(state, rng) if in_the_league else self._rival
            for change in _changes(situations, settings.tables, settings.candidates // 2, rng):
                pair = state["mean"] + settings.spread * np.array([change, -change])
                entries += [Entry(_agent(numbers, situations), rival, trial) for numbers in pair]
        return entries

    @staticmethod
    def _past_self(state: State, rng: Generator) -> Policy:
        """As it was or in one of the styles."""
        past = _agent(rng.choice(state["selves"]), state["situations"])
        cast = [past, *styles_of(past).values()]
        return cast[rng.integers(len(cast))]

    def tell(
        self, state: State, generation: int, entries: Sequence[Entry], results: Sequence[Result]
    ) -> State:
        settings = self._settings
        fitness = np.reshape([self._fitness(result) for result in results], (settings.trials, -1))
        fitness -= fitness.mean(1, keepdims=True)
        fitness /= fitness.std(1, keepdims=True) + 1e-9
        tried = np.array([_numbers(e.agent) for e in entries if isinstance(e.agent, Tactician)])
        gradient = (fitness.reshape(-1, 1) * (tried - state["mean"])).mean(0)
        mean = state["mean"] + settings.rate * 2 * gradient
        # The mean wanders, so the champion is its average over about the last third of the run.
        average = state["average"] + (mean - state["average"]) * 5 / (generation + 5)
        selves = np.vstack([state["selves"], mean])
        if len(selves) > MOST_SELVES:
            selves = selves[::2]
        return state | {"mean": mean, "average": average, "selves": selves}

    def finalists(self, state: State) -> Sequence[Tactician]:
        return [_agent(state["average"], state["situations"])]

    def _fitness(self, result: Result) -> float:
        gained = result.frags + result.dealt / DEALT_PER_FRAG
        lost = result.deaths + result.taken / TAKEN_PER_DEATH
        captures = result.captures - result.rival.captures
        return gained - self._settings.caution * lost + FRAGS_PER_CAPTURE * captures


def _changes(situations: Numbers, tables: Sequence[str], count: int, rng: Generator) -> Numbers:
    """Rules with like situations change alike, so that each learns from its neighbours' matches."""
    scaled = situations / list(SITUATION.values())
    likeness = np.exp(-np.square(scaled[:, None] - scaled).sum(2) / 2)
    likeness /= np.linalg.norm(likeness, axis=1, keepdims=True)
    draws = rng.standard_normal((count, 1, len(situations), len(STEP)))
    steps = (likeness[:, :, None] * draws).sum(2) * [weight.step for weight in STEP.values()]
    sizes = [weight.step * (table in tables) for (table, _), weight in WEIGHTS.items()]
    weights = rng.standard_normal((count, len(WEIGHTS))) * sizes
    return np.column_stack([weights, steps.reshape(count, -1) * (RULES in tables)])
