"""Learning during play, with no generations: the future work of the 2006 paper."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.random import Generator

from pybridge.agent.matcher import Matcher
from pybridge.agent.policy import NO_RULE, Commands, Policy, Seen
from pybridge.agent.rules import Agent
from pybridge.agent.senses import DECISIONS_PER_SECOND, Floats, Indices
from pybridge.learn.rule_credit import Learning, RuleCredit
from pybridge.learn.strategy import Entry, State, Strategy
from pybridge.results import Result
from pybridge.schema import ALIVE, DEALT, TAKEN
from pybridge.settings import Settings


class OnlineSettings(Settings, frozen=True):
    start: str = ""  # an agent to begin with; else one that only aims
    agents: Annotated[int, Meta(ge=1, le=64)] = 1
    interval: Annotated[int, Meta(ge=1, le=600)] = 10  # seconds between changes
    caution: Annotated[float, Meta(gt=0.12, lt=1)] = 0.6  # chance that a rule keeps its move
    rate: Annotated[float, Meta(gt=0, le=10)] = 0.3


class OnlineLearner(Policy):
    """Each seat plays its own small variation of one rule list. Every few seconds, all that the
    seats have found changes that list a little, and they draw new variations."""

    learns = True

    def __init__(
        self, credit: RuleCredit, state: State, settings: OnlineSettings, seed: int
    ) -> None:
        self.sensor = credit.situations.sensor
        self.credit, self.state, self.settings, self.seed = credit, state, settings, seed

    @classmethod
    def starting_from(cls, agent: Agent, settings: OnlineSettings, seed: int) -> "OnlineLearner":
        credit = RuleCredit(agent.situations, Learning())
        logit = float(np.log(settings.caution / (1 - settings.caution)))
        state = credit.start(agent.commands, move_logit=logit + np.log(8), attack_logit=logit + 3)
        return cls(credit, state, settings, seed)

    def continued(self, state: State, seed: int) -> "OnlineLearner":
        return OnlineLearner(self.credit, state, self.settings, seed)

    def agent(self) -> Agent:
        return Agent(self.credit.situations, self.credit.likeliest(self.state))

    def decide(self, seen: Seen) -> Commands:
        """As the list stands. Only a seated learner varies it, and learns."""
        return self.agent().decide(seen)

    def seated(self, policies: Sequence["OnlineLearner"]) -> Policy:
        return _Seats(self, len(policies))


class _Seats(Policy):
    def __init__(self, learner: OnlineLearner, count: int) -> None:
        self.sensor = learner.sensor
        self._credit, self._state, self._settings = learner.credit, learner.state, learner.settings
        self._rng = np.random.default_rng(learner.seed)
        self._matcher = Matcher([self._credit.situations] * count)
        self._seats = np.arange(count)
        self._tried = self._credit.draw(self._state, count, self._rng)
        self._fired: list[Indices] = []
        self._damage: list[Floats] = []

    def decide(self, seen: Seen) -> Floats:
        self._damage.append(seen.states[:, [DEALT, TAKEN]])
        if len(self._fired) == self._settings.interval * DECISIONS_PER_SECOND:
            self._state = self.learnt()
            self._tried = self._credit.draw(self._state, len(self._seats), self._rng)
            self._fired, self._damage = [], self._damage[-1:]
        rules = self._matcher.nearest(seen.grids, seen.senses)
        self._fired.append(np.where(seen.states[:, ALIVE] > 0, rules, NO_RULE))
        self.reasons = rules[:, None]
        return self._tried[self._seats, rules]

    def learnt(self) -> State:
        # A live server's totals fall back to zero when its map changes.
        damage = np.diff(np.array(self._damage, np.float64), axis=0).clip(min=0)
        fired = np.array(self._fired[: len(damage)]).T
        if not (fired >= 0).any():
            return self._state
        advantages = self._credit.advantages(self._state, fired, (damage @ [1, -1]).T)
        return self._credit.learn(
            self._state, self._tried, fired, advantages, rate=self._settings.rate
        )


class OnlineStrategy(Strategy):
    """To the training loop, each match of the learner is a generation."""

    def __init__(self, agent: Agent, settings: OnlineSettings) -> None:
        self._learner = OnlineLearner.starting_from(agent, settings, seed=0)

    def start(self, rng: Generator) -> State:
        return self._learner.state

    def ask(self, state: State, generation: int, rng: Generator) -> Sequence[Entry]:
        learner = self._learner.continued(state, int(rng.integers(2**63)))
        return [Entry(learner)] * learner.settings.agents

    def tell(
        self, state: State, generation: int, entries: Sequence[Entry], results: Sequence[Result]
    ) -> State:
        return results[0].learnt or state

    def finalists(self, state: State) -> Sequence[Agent]:
        return [self._learner.continued(state, seed=0).agent()]
