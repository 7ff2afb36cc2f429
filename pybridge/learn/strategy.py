"""The interface between a learning method and the training loop."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from numpy.random import Generator

from pybridge.agent.file import AnyAgent
from pybridge.agent.policy import Policy
from pybridge.agent.rules import Agent
from pybridge.files import Arrays as State
from pybridge.results import Detail, Result

__all__ = ["Entry", "State", "Strategy", "agents_of"]


class Entry(NamedTuple):
    """One match that a strategy asks for. Without a rival, the agent meets the stock bot."""

    agent: Policy
    rival: Policy | None = None
    trial: int = 0  # entries of one trial have the same map and stock bot


def agents_of(entries: Sequence[Entry]) -> list[Agent]:
    return [entry.agent for entry in entries if isinstance(entry.agent, Agent)]


class Strategy(ABC):
    """All that a strategy learns lives in its State, a dict of arrays, and all its randomness
    comes from the generator it is handed. A run can so stop and resume after any generation."""

    detail = Detail.SCORE  # what `tell` needs of each match

    @abstractmethod
    def start(self, rng: Generator) -> State: ...

    @abstractmethod
    def ask(self, state: State, generation: int, rng: Generator) -> Sequence[Entry]:
        """The matches of this generation. Generations count from 0."""

    @abstractmethod
    def tell(
        self, state: State, generation: int, entries: Sequence[Entry], results: Sequence[Result]
    ) -> State: ...

    @abstractmethod
    def finalists(self, state: State) -> Sequence[AnyAgent]:
        """The agents that play off for the title of champion."""

    def ancestors(self, state: State) -> Mapping[int, AnyAgent]:
        """Agents of past generations, to measure the champion against."""
        return {}
