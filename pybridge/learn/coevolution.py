"""Two populations that evolve against each other, with no stock bot (section VI)."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from pybridge.agent.rules import Agent
from pybridge.learn.paper import Evolution, PaperStrategy, damage_of
from pybridge.learn.population import Population, RuleList
from pybridge.learn.strategy import Entry, State, Strategy, agents_of
from pybridge.results import Result

POPULATIONS = ("a", "b")
HALL_INTERVAL = 10  # generations between entries to the hall of fame


def _part(state: State, name: str) -> State:
    prefix = f"{name}."
    return {key.removeprefix(prefix): state[key] for key in state if key.startswith(prefix)}


def _named(state: State, name: str) -> State:
    return {f"{name}.{key}": value for key, value in state.items()}


class CoevolutionStrategy(Strategy):
    """The n-th agent of one population meets the n-th of the other. With `hall_of_fame`, each
    also meets a past best of the other population, and the two matches count equally."""

    def __init__(self, shape: RuleList, evolution: Evolution) -> None:
        self._single = PaperStrategy(shape, evolution)

    def start(self, rng: Generator) -> State:
        return _named(self._single.start(rng), "a") | _named(self._single.start(rng), "b")

    def ask(self, state: State, generation: int, rng: Generator) -> Sequence[Entry]:
        first, second = (
            agents_of(self._single.ask(_part(state, name), generation, rng))
            for name in self._order(generation)
        )
        entries = list(map(Entry, first, second))
        if self._meets_hall(generation):
            for agents, other in zip((first, second), self._order(generation)[::-1], strict=True):
                hall = self._hall(state, other)
                entries += [Entry(agent, hall[rng.integers(len(hall))]) for agent in agents]
        return entries

    def tell(
        self, state: State, generation: int, entries: Sequence[Entry], results: Sequence[Result]
    ) -> State:
        count = len(entries) // 3 if self._meets_hall(generation) else len(entries)
        rivals = [entry.rival for entry in entries[:count] if isinstance(entry.rival, Agent)]
        teams = agents_of(entries[:count]), rivals
        damage = np.vstack(
            [damage_of(results[:count]), damage_of([r.rival for r in results[:count]])]
        )
        if self._meets_hall(generation):
            damage = (damage + damage_of(results[count:])) / 2
        state = dict(state)
        for name, team, own in zip(
            self._order(generation), teams, np.split(damage, 2), strict=True
        ):
            state |= _named(self._single.select(_part(state, name), generation, team, own), name)
            if generation % HALL_INTERVAL == 0:
                best = self._single.finalists(_part(state, name))[0]
                hall = Population.of([*self._hall(state, name), best])
                state |= _named(hall._asdict(), f"hall_{name}")
        return state

    def finalists(self, state: State) -> Sequence[Agent]:
        return [a for name in POPULATIONS for a in self._single.finalists(_part(state, name))]

    def ancestors(self, state: State) -> dict[int, Agent]:
        return {i * HALL_INTERVAL: agent for i, agent in enumerate(self._hall(state, "a"))}

    def _hall(self, state: State, name: str) -> list[Agent]:
        hall = _part(state, f"hall_{name}")
        return self._single.finalists(hall) if hall else []

    def _meets_hall(self, generation: int) -> bool:
        return self._single.evolution.hall_of_fame and generation > 0

    @staticmethod
    def _order(generation: int) -> tuple[str, ...]:
        """The first player of a match moves first in each frame, so the populations take turns."""
        return POPULATIONS[::-1] if generation % 2 else POPULATIONS
