"""Imitation in the whole game: a tactician is leaned toward a recorded player's habits.

Each habit has a weight that strengthens it. The agent plays, its habits are measured as the role
model's were, and each weight moves by the gap. Routes and aim stay as they are, so it gets around.
"""

from collections.abc import Callable, Sequence
from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.random import Generator
from numpy.typing import NDArray

from pybridge.agent.senses import Sensor
from pybridge.agent.tactics import WEAPONS, Tactician
from pybridge.agent.tactics.footwork import SITUATION
from pybridge.agent.tactics.styles import RANGES, leaning
from pybridge.agent.tactics.weights import STEP, WEIGHTS
from pybridge.agent.watched import Watched
from pybridge.errors import PybridgeError
from pybridge.learn.manner import BANDS, Manner, Numbers, band_of
from pybridge.learn.strategy import Entry, State, Strategy
from pybridge.recording import Recording, recording_of
from pybridge.results import Detail, Result
from pybridge.settings import Settings

WATCHED = Sensor(size=1)  # any grid brings the senses that a recording holds
FEWEST_MOMENTS, DOUBT = 50, 20  # a habit seen in DOUBT moments counts half
# How far a weight moves for a gap of 1 in its habit.
GAINS = {"merit": 6, "worth": 4, "approach": 4, "circle": 8, "range": 1, "reverse": 0.5, "jump": 1}
STRONGEST = 6  # of a rule's likings


class MimicSettings(Settings, frozen=True):
    start: str = "pybridge:champion"
    matches: Annotated[int, Meta(ge=1, le=256)] = 24  # in a generation


def _mean(values: NDArray[np.generic], where: NDArray[np.bool_]) -> Numbers:
    """Over the first axis, stacked with the trust that it deserves."""
    counts = where.sum(0)
    return np.array([(values * where).sum(0) / np.maximum(counts, 1), counts / (counts + DOUBT)])


def habits_of(manner: Manner) -> dict[str, Numbers]:
    in_band, always = manner.band[:, None] == np.arange(len(BANDS)), np.ones(len(manner), bool)
    return {
        "merit": _mean(manner.held[..., None], manner.loaded[..., None] & in_band[:, None]),
        "worth": _mean(manner.held, always[:, None] | manner.held),
        "approach": _mean(manner.approach[:, None], in_band),
        "circle": _mean(manner.circle[:, None], in_band),
        "range": _mean(np.log(manner.distance + 30), always),
        "reverse": _mean(manner.reverse, always),
        "jump": _mean(manner.jump, always),
    }


class MimicStrategy(Strategy):
    detail = Detail.EVERYTHING

    def __init__(
        self, settings: MimicSettings, start: Tactician, recording: Callable[[], Recording]
    ) -> None:
        """The recording is asked for only at the start, so a run resumes without it."""
        self._settings, self._start, self._recording = settings, start, recording

    def start(self, rng: Generator) -> State:
        manner = Manner(self._recording())
        if len(manner) < FEWEST_MOMENTS:
            raise PybridgeError(
                f"The recording has {len(manner)} moments of a fight with a known weapon. "
                f"A mimic needs {FEWEST_MOMENTS}. Record a few minutes of the whole game."
            )
        habits = habits_of(manner)
        habits["worth"][1] *= manner.loaded.any(0)  # its map may have lacked a weapon
        return {"weights": self._start.weights, "rules": self._start.rules} | habits

    def ask(self, state: State, generation: int, rng: Generator) -> Sequence[Entry]:
        watched = Watched(self.finalists(state)[0], Sensor(WATCHED.size, whole_game=True))
        return [Entry(watched, None, n % 2) for n in range(self._settings.matches)]

    def tell(
        self, state: State, generation: int, entries: Sequence[Entry], results: Sequence[Result]
    ) -> State:
        played = recording_of([result.trace for result in results if result.trace], WATCHED, "")
        pace = 4 / (generation + 4)
        steps = {
            name: pace * GAINS[name] * (state[name][0] - own) * state[name][1] * trust
            for name, (own, trust) in habits_of(Manner(played)).items()
        }
        changes = {
            (weapon, reach): steps["merit"][number, band]
            for number, weapon in enumerate(WEAPONS)
            for band, reach in enumerate(RANGES)
        }
        changes |= {("worth", w): np.exp(steps["worth"][n]) for n, w in enumerate(WEAPONS)}
        agent = leaning(
            self.finalists(state)[0], {k: v for k, v in changes.items() if k in WEIGHTS}
        )

        bands, shifts = band_of(agent.rules[:, 0]), dict.fromkeys(STEP, np.zeros(()))
        shifts |= {name: steps[name] for name in ("reverse", "jump")}
        shifts["circle"] = steps["circle"][bands]
        shifts["approach"] = steps["approach"][bands] - steps["range"]
        rules = agent.rules.copy()
        for column, shift in zip(rules.T[len(SITUATION) :], shifts.values(), strict=True):
            column[:] = np.clip(column + shift, -STRONGEST, STRONGEST)
        return state | {"weights": agent.weights, "rules": rules.round(3)}

    def finalists(self, state: State) -> Sequence[Tactician]:
        return [Tactician(state["weights"], state["rules"])]
