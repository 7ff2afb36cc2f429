"""The whole game's method, with made-up match results."""

import numpy as np

from pybridge.agent.tactics import Tactician
from pybridge.learn.tactics import TacticsSettings, TacticsStrategy
from pybridge.results import Result

START = Tactician.by_hand()


def learn(play, generations=12, **settings):
    strategy = TacticsStrategy(TacticsSettings(**settings), "duel", START)
    state = strategy.start(np.random.default_rng(0))
    for generation in range(generations):
        rng = np.random.default_rng(generation)
        entries = strategy.ask(state, generation, rng)
        state = strategy.tell(state, generation, entries, [play(entry, rng) for entry in entries])
    return strategy.finalists(state)[0]


def test_it_finds_what_pays_through_noise_and_easy_maps():
    def play(entry, rng):
        tables = entry.agent.tables()
        gain = np.log(tables["worth"]["grenade"]) - tables["rocket"]["far"]
        return Result(frags=round(4 * gain + 1000 * entry.trial + rng.normal(0, 8)))

    learnt, start = learn(play).tables(), START.tables()
    assert learnt["worth"]["grenade"] > 1.5 * start["worth"]["grenade"]
    assert learnt["rocket"]["far"] < start["rocket"]["far"] - 1
    assert abs(learnt["railgun"]["far"] - start["railgun"]["far"]) < 0.7


def test_equal_results_change_nothing():
    learnt = learn(lambda entry, rng: Result(frags=3), generations=2)
    assert np.array_equal(learnt.weights, START.weights)
    assert np.array_equal(learnt.rules, START.rules)
