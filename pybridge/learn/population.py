"""Populations of paper-format rule lists, and the paper's operators on them (section III)."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta
from numpy.random import Generator

from pybridge.agent.rules import Agent
from pybridge.agent.senses import (
    EMPTY,
    OPPONENT,
    Cells,
    Floats,
    GridWidth,
    Indices,
    Sensor,
    Sigma,
    check_grid_size,
)
from pybridge.agent.situations import MAX_RULES, Situations
from pybridge.schema import ATTACK, FORWARD, MAX_GRID_SIZE, MOVE_SIZE, RIGHT, TURN
from pybridge.settings import Settings

Probability = Annotated[float, Meta(ge=0, le=1)]
Angle = Annotated[float, Meta(ge=0, le=180)]

NEIGHBOURS = np.array([(r, c) for r in (-1, 0, 1) for c in (-1, 0, 1) if r or c])


class RuleList(Settings, frozen=True):
    """The shape of an evolved agent."""

    grid_size: Annotated[int, Meta(ge=3, le=MAX_GRID_SIZE)] = 15
    grid_width: GridWidth = 600.0
    sigma: Sigma = 1.2
    rules: Annotated[int, Meta(ge=1, le=MAX_RULES)] = 100

    def __post_init__(self) -> None:
        check_grid_size(self.grid_size, "grid_size")

    @property
    def sensor(self) -> Sensor:
        return Sensor(size=self.grid_size, width=self.grid_width)


class Population(NamedTuple):
    grids: Cells  # (agents, rules, size, size)
    commands: Floats  # (agents, rules, 4)

    @classmethod
    def of(cls, agents: Sequence[Agent]) -> "Population":
        grids = np.stack([agent.situations.grids for agent in agents])
        return cls(grids, np.stack([agent.commands for agent in agents]))

    def agents(self, shape: RuleList) -> list[Agent]:
        sensor = shape.sensor
        return [
            Agent(Situations(sensor=sensor, sigma=shape.sigma, grids=grids), commands)
            for grids, commands in zip(self.grids, self.commands, strict=True)
        ]


def random_commands(shape: tuple[int, ...], turn: float, rng: Generator) -> Floats:
    commands = np.empty((*shape, MOVE_SIZE), np.float32)
    commands[..., [FORWARD, RIGHT]] = rng.integers(-1, 2, (*shape, 2))
    commands[..., TURN] = rng.uniform(-turn, turn, shape)
    commands[..., ATTACK] = rng.integers(0, 2, shape)
    return commands


def random_population(
    count: int, shape: RuleList, rng: Generator, *, turn: float, opponent_chance: float
) -> Population:
    """Table I."""
    size = shape.grid_size
    grids = rng.integers(0, 2, (count, shape.rules, size, size), np.uint8)
    agents, rules = np.nonzero(rng.random((count, shape.rules)) < opponent_chance)
    rows, columns = rng.integers(0, size, (2, len(rules)))
    grids[agents, rules, rows, columns] = OPPONENT
    return Population(grids, random_commands((count, shape.rules), turn, rng))


def crossover(parents: Population, count: int, rng: Generator) -> Population:
    """Each child takes the rule in each place from one or the other of two random parents."""
    available, rules = parents.commands.shape[:2]
    mothers = rng.integers(0, available, count)
    fathers = (mothers + rng.integers(1, max(available, 2), count)) % available
    donors: Indices = np.where(rng.random((count, rules)) < 0.5, mothers[:, None], fathers[:, None])
    places = np.arange(rules)
    return Population(parents.grids[donors, places], parents.commands[donors, places])


def mutate_commands(commands: Floats, rng: Generator, *, chance: float, turn: float) -> Floats:
    """Keys are drawn anew; the turn moves by up to `turn` degrees."""
    changed = random_commands(commands.shape[:-1], turn, rng)
    changed[..., TURN] = np.clip(changed[..., TURN] + commands[..., TURN], -180, 180)
    return np.where(rng.random(commands.shape) < chance, changed, commands)


def mutate_grids(grids: Cells, rng: Generator, *, flip_chance: float, move_chance: float) -> Cells:
    """Cells flip between empty and filled; an opponent steps to a neighbouring cell."""
    is_opponent = grids == OPPONENT
    flips = rng.integers(0, 1 << 16, grids.shape, np.uint16) < round(flip_chance * (1 << 16))
    mutated: Cells = grids ^ (flips & ~is_opponent)
    places = np.column_stack(np.unravel_index(np.flatnonzero(is_opponent), grids.shape))
    places = places[rng.random(len(places)) < move_chance]
    mutated[tuple(places.T)] = EMPTY
    steps = NEIGHBOURS[rng.integers(0, len(NEIGHBOURS), len(places))]
    places[:, -2:] = np.clip(places[:, -2:] + steps, 0, grids.shape[-1] - 1)
    mutated[tuple(places.T)] = OPPONENT
    return mutated
