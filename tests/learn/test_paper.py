import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pybridge.agent.senses import OPPONENT
from pybridge.learn.coevolution import CoevolutionStrategy
from pybridge.learn.paper import Evolution, PaperStrategy
from pybridge.learn.population import (
    RuleList,
    crossover,
    mutate_commands,
    mutate_grids,
    random_population,
)
from pybridge.results import Result, SeatResult
from pybridge.schema import TURN

SHAPE = RuleList(grid_size=7, rules=200)
seeded = given(st.integers(0, 999).map(np.random.default_rng))


def population(rng, count=10):
    return random_population(count, SHAPE, rng, turn=90, opponent_chance=0.5)


def results(nets):
    return [Result(net, seats=(SeatResult(net, agent=True), SeatResult(taken=net))) for net in nets]


@seeded
def test_initialisation_follows_table_1(rng):
    grids, commands = population(rng)
    opponents = (grids == OPPONENT).sum((2, 3))
    assert opponents.max() == 1
    assert opponents.mean() == pytest.approx(0.5, abs=0.06)
    assert set(np.unique(grids)) == {0, 1, OPPONENT}
    assert set(np.unique(commands[..., :2])) == {-1, 0, 1}
    assert 85 < np.abs(commands[..., TURN]).max() <= 90


@seeded
def test_a_child_has_the_rules_of_two_parents_in_their_places(rng):
    parents = population(rng)
    for grids, commands in zip(*crossover(parents, 5, rng), strict=True):
        same = (parents.commands == commands).all(2) & (parents.grids == grids).all((2, 3))
        shares = np.sort(same.mean(1))
        assert same.any(0).all()
        assert 0.3 < shares[-2] <= shares[-1] < 0.7
        assert not shares[:-2].any()


@seeded
def test_mutation_flips_cells_and_moves_the_opponent_one_step(rng):
    before = population(rng).grids
    after = mutate_grids(before, rng, flip_chance=0.1, move_chance=0.1)
    old, new = np.argwhere(before == OPPONENT), np.argwhere(after == OPPONENT)
    assert np.abs(old - new).max() == 1
    assert (old != new).any(1).mean() == pytest.approx(0.1, abs=0.045)
    assert (before != after).mean() == pytest.approx(0.1, abs=0.01)


@seeded
def test_mutation_changes_turns_only_a_little(rng):
    before = population(rng).commands
    change = (mutate_commands(before, rng, chance=0.1, turn=5) - before)[..., TURN]
    assert np.abs(change).max() <= 5.001
    assert (change != 0).mean() == pytest.approx(0.1, abs=0.03)


def test_the_weight_of_dealt_damage_decays_to_one():
    fitness = [Evolution().fitness(np.array([[100.0, 30]]), g)[0] for g in (0, 1, 35, 500)]
    assert fitness == pytest.approx([170, 166, 70, 70])


@pytest.mark.parametrize(("replay", "matches"), [(True, 60), (False, 50)])
def test_the_ten_best_become_parents(replay, matches):
    strategy, rng = PaperStrategy(SHAPE, Evolution(replay_parents=replay)), np.random.default_rng(1)
    state = strategy.start(rng)
    entries = strategy.ask(state, 0, rng)
    state = strategy.tell(state, 0, entries, results(range(60)))
    assert np.array_equal(state["commands"], [entry.agent.commands for entry in entries[:-11:-1]])
    assert len(strategy.ask(state, 1, rng)) == matches


@pytest.mark.parametrize(("hall", "matches"), [(False, 4), (True, 12)])
def test_coevolution_selects_each_population_by_its_own_side(hall, matches):
    evolution, rng = Evolution(parents=1, offspring=3, hall_of_fame=hall), np.random.default_rng(1)
    strategy = CoevolutionStrategy(SHAPE, evolution)
    state = strategy.start(rng)
    entries = strategy.ask(state, 0, rng)
    state = strategy.tell(state, 0, entries, results([5, 9, 1, 7]))
    first, second = strategy.finalists(state)
    assert np.array_equal(first.commands, entries[1].agent.commands)
    assert np.array_equal(second.commands, entries[2].rival.commands)
    assert len(strategy.ask(state, 1, rng)) == matches
