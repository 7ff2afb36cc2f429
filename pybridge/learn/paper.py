"""The (μ + λ) evolution of rule lists in sections III and IV of the 2006 paper."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.random import Generator
from numpy.typing import NDArray

from pybridge.agent.rules import Agent
from pybridge.learn.population import (
    Angle,
    Population,
    Probability,
    RuleList,
    crossover,
    mutate_commands,
    mutate_grids,
    random_population,
)
from pybridge.learn.strategy import Entry, State, Strategy, agents_of
from pybridge.results import Result, Score
from pybridge.settings import Settings

Weight = Annotated[float, Meta(ge=0, le=1000)]
Count = Annotated[int, Meta(ge=1, le=10_000)]


class Evolution(Settings, frozen=True):
    """The defaults are those of Tables I and II."""

    parents: Count = 10
    offspring: Count = 50
    replay_parents: bool = True
    initial_turn: Angle = 90.0
    opponent_chance: Probability = 0.5
    mutation: Probability = 0.1
    cell_mutation: Probability = 0.1
    turn_mutation: Angle = 5.0
    w_own: Weight = 1.0
    w_opp: Weight = 2.0
    w_opp_decay: Annotated[float, Meta(gt=0, le=1)] = 0.98
    hall_of_fame: bool = False  # coevolution only

    def fitness(self, damage: NDArray[np.float64], generation: int) -> NDArray[np.float64]:
        """From rows of (dealt, taken). w_opp decays until it reaches 1."""
        w_opp = max(self.w_opp * self.w_opp_decay**generation, min(self.w_opp, 1.0))
        return w_opp * damage[:, 0] - self.w_own * damage[:, 1]


def damage_of(scores: Sequence[Score]) -> NDArray[np.float64]:
    return np.array([(score.dealt, score.taken) for score in scores], np.float64)


class PaperStrategy(Strategy):
    """The state is the first population, and from then on the parents, best first."""

    def __init__(self, shape: RuleList, evolution: Evolution) -> None:
        self.shape, self.evolution = shape, evolution

    def start(self, rng: Generator) -> State:
        count = self.evolution.parents + self.evolution.offspring
        return {**self.first_population(count, rng)._asdict(), "damage": np.empty((0, 2))}

    def first_population(self, count: int, rng: Generator) -> Population:
        turn, chance = self.evolution.initial_turn, self.evolution.opponent_chance
        return random_population(count, self.shape, rng, turn=turn, opponent_chance=chance)

    def mutate(self, children: Population, rng: Generator) -> Population:
        chance, turn = self.evolution.mutation, self.evolution.turn_mutation
        flips = self.evolution.cell_mutation
        return Population(
            mutate_grids(children.grids, rng, flip_chance=flips, move_chance=chance),
            mutate_commands(children.commands, rng, chance=chance, turn=turn),
        )

    def ask(self, state: State, generation: int, rng: Generator) -> Sequence[Entry]:
        agents = self.finalists(state)
        if generation > 0:
            parents = Population(state["grids"], state["commands"])
            children = self.mutate(crossover(parents, self.evolution.offspring, rng), rng)
            agents = (agents if self.evolution.replay_parents else []) + children.agents(self.shape)
        return [Entry(agent) for agent in agents]

    def tell(
        self, state: State, generation: int, entries: Sequence[Entry], results: Sequence[Result]
    ) -> State:
        return self.select(state, generation, agents_of(entries), damage_of(results))

    def select(
        self, state: State, generation: int, agents: list[Agent], damage: NDArray[np.float64]
    ) -> State:
        if generation > 0 and not self.evolution.replay_parents:
            agents, damage = self.finalists(state) + agents, np.vstack([state["damage"], damage])
        ranking = np.argsort(-self.evolution.fitness(damage, generation), kind="stable")
        best = ranking[: self.evolution.parents]
        return {**Population.of([agents[i] for i in best])._asdict(), "damage": damage[best]}

    def finalists(self, state: State) -> list[Agent]:
        return Population(state["grids"], state["commands"]).agents(self.shape)
