"""The room's method: a lattice of rules, whose commands are learnt by credit for single rules."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.random import Generator

from pybridge.agent.rules import Agent
from pybridge.agent.senses import Floats, GridWidth, Sensor, check_grid_size
from pybridge.agent.situations import Situations
from pybridge.choices import AgentClass
from pybridge.learn.kinship import Traits, traits_of
from pybridge.learn.lattice import extended_lattice, paper_lattice
from pybridge.learn.population import Probability
from pybridge.learn.rule_credit import Learning, RuleCredit
from pybridge.learn.strategy import Entry, State, Strategy, agents_of
from pybridge.results import Detail, Result
from pybridge.schema import ATTACK, MOVE_SIZE, TURN
from pybridge.settings import Settings

SNAPSHOT_INTERVAL, SNAPSHOTS = 8, 4


class Lattice(Settings, frozen=True, rename={"agent_class": "class"}):
    """The situations of the rules. The grid settings apply to the paper class."""

    agent_class: AgentClass = "extended"
    grid_size: Annotated[int, Meta(ge=3, le=41)] = 21
    grid_width: GridWidth = 480.0

    def __post_init__(self) -> None:
        check_grid_size(self.grid_size, "grid_size")

    def situations(self) -> Situations:
        if self.agent_class == "extended":
            return extended_lattice()
        return paper_lattice(Sensor(size=self.grid_size, width=self.grid_width))


class CreditSettings(Settings, frozen=True):
    candidates: Annotated[int, Meta(ge=2, le=2048)] = 60
    rate: Annotated[float, Meta(gt=0, le=10)] = 0.12
    discount: Probability = Learning.discount
    trace_decay: Probability = Learning.trace_decay
    # The ingredients, each of which can be left out to measure what it adds.
    rule_credit: bool = True
    aimed_start: bool = True
    share: bool = True
    mirror: bool = True


def aimed_commands(traits: Traits) -> Floats:
    """Face the opponent, and fire if it is in sight."""
    commands = np.zeros((len(traits["bearing"]), MOVE_SIZE), np.float32)
    commands[:, TURN], commands[:, ATTACK] = traits["bearing"], traits["visible"] * traits["ready"]
    return commands


def aimed_agent(lattice: Lattice) -> Agent:
    """Stands still, turns to the opponent and fires."""
    situations = lattice.situations()
    return Agent(situations, aimed_commands(traits_of(situations)))


class CreditStrategy(Strategy):
    detail = Detail.RULES

    def __init__(self, lattice: Lattice, settings: CreditSettings) -> None:
        self._settings = settings
        learning = Learning(
            discount=settings.discount,
            trace_decay=settings.trace_decay,
            share=settings.share,
            mirror=settings.mirror,
        )
        self._credit = RuleCredit(lattice.situations(), learning)

    def start(self, rng: Generator) -> State:
        aimed = self._settings.aimed_start
        commands = aimed_commands(self._credit.traits) * aimed
        state = self._credit.start(commands, move_logit=0, attack_logit=3 * aimed)
        return state | {"snapshots": np.empty((0, *commands.shape), np.float32)}

    def ask(self, state: State, generation: int, rng: Generator) -> Sequence[Entry]:
        drawn = self._credit.draw(state, self._settings.candidates, rng)
        return [Entry(Agent(self._credit.situations, commands)) for commands in drawn]

    def tell(
        self, state: State, generation: int, entries: Sequence[Entry], results: Sequence[Result]
    ) -> State:
        credits = [result.credit for result in results if result.credit]
        fired = np.array([credit.rules for credit in credits], np.intp)
        net = np.array([credit.dealt - credit.taken for credit in credits], np.float64)
        if self._settings.rule_credit:
            advantages = self._credit.advantages(state, fired, net)
        else:
            advantages = np.broadcast_to(net.sum(1, keepdims=True) - net.sum(1).mean(), net.shape)
        tried = np.stack([agent.commands for agent in agents_of(entries)])
        learnt = self._credit.learn(state, tried, fired, advantages, rate=self._settings.rate)

        snapshots = state["snapshots"]
        if generation % SNAPSHOT_INTERVAL == 0:
            snapshots = np.concatenate([self._credit.likeliest(state)[None], snapshots])
        return learnt | {"snapshots": snapshots[: SNAPSHOTS - 1]}

    def finalists(self, state: State) -> Sequence[Agent]:
        """The likeliest list now, and those of a little earlier."""
        lists = [self._credit.likeliest(state), *state["snapshots"]]
        return [Agent(self._credit.situations, commands) for commands in lists]
