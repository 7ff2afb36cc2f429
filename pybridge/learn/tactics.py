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

from pybridge.agent.tactics import Tactician
from pybridge.agent.tactics.footwork import SITUATION
from pybridge.agent.tactics.weights import FACTORS, LARGEST, LEAST_FACTOR, STEP, WEIGHTS
from pybridge.choices import Mode
from pybridge.learn.strategy import Entry, State, Strategy
from pybridge.results import Result
from pybridge.settings import Settings

Numbers = NDArray[np.float64]

DAMAGE_PER_FRAG, FRAGS_PER_CAPTURE = 200, 8


class TacticsSettings(Settings, frozen=True):
    start: str = ""  # an agent to go on from
    trials: Annotated[int, Meta(ge=1, le=1000)] = 4  # in a generation
    candidates: Annotated[int, Meta(ge=4, le=10_000, multiple_of=2)] = 48  # in a trial
    spread: Annotated[float, Meta(gt=0, le=10)] = 1.0
    rate: Annotated[float, Meta(ge=0, le=10)] = 1.0
    caution: Annotated[float, Meta(ge=0, le=100)] = 2.0  # what a death costs, in frags


def _numbers(agent: Tactician) -> Numbers:
    weights = agent.weights.astype(np.float64)
    np.log(weights, out=weights, where=FACTORS)
    return np.concatenate([weights, agent.rules[:, len(SITUATION) :].ravel()])


def _agent(numbers: Numbers, situations: Numbers) -> Tactician:
    weights, steps = np.split(numbers, [len(WEIGHTS)])
    factors = np.exp(np.clip(weights, np.log(LEAST_FACTOR), np.log(LARGEST)))
    weights = np.where(FACTORS, factors, weights)
    rules = np.column_stack([situations, steps.reshape(len(situations), -1)])
    return Tactician(*(np.clip(each, -LARGEST, LARGEST).round(3) for each in (weights, rules)))


class TacticsStrategy(Strategy):
    def __init__(self, settings: TacticsSettings, mode: Mode, start: Tactician) -> None:
        self._settings, self._mode, self._start = settings, mode, start

    def start(self, rng: Generator) -> State:
        mean, situations = _numbers(self._start), self._start.rules[:, : len(SITUATION)]
        return {"mean": mean, "average": mean, "situations": situations.astype(np.float64)}

    def ask(self, state: State, generation: int, rng: Generator) -> Sequence[Entry]:
        settings, situations = self._settings, state["situations"]
        return [
            Entry(_agent(state["mean"] + sign * settings.spread * change, situations), None, trial)
            for trial in range(settings.trials)
            for change in _changes(situations, settings.candidates // 2, rng)
            for sign in (1, -1)
        ]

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
        return state | {"mean": mean, "average": average}

    def finalists(self, state: State) -> Sequence[Tactician]:
        return [_agent(state["average"], state["situations"])]

    def _fitness(self, result: Result) -> float:
        gained = result.frags + result.dealt / DAMAGE_PER_FRAG
        lost = result.deaths + result.taken / DAMAGE_PER_FRAG
        captures = result.captures - result.rival.captures
        return gained - self._settings.caution * lost + FRAGS_PER_CAPTURE * captures


def _changes(situations: Numbers, count: int, rng: Generator) -> Numbers:
    """Rules with like situations change alike, so that each learns from its neighbours' matches."""
    scaled = situations / list(SITUATION.values())
    likeness = np.exp(-np.square(scaled[:, None] - scaled).sum(2))
    likeness /= np.linalg.norm(likeness, axis=1, keepdims=True)
    draws = rng.standard_normal((count, 1, len(situations), len(STEP)))
    steps = (likeness[:, :, None] * draws).sum(2) * [weight.step for weight in STEP.values()]
    weights = rng.standard_normal((count, len(WEIGHTS))) * [w.step for w in WEIGHTS.values()]
    return np.column_stack([weights, steps.reshape(count, -1)])
