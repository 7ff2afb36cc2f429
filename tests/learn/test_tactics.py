"""The whole game's method, with made-up match results."""

import numpy as np

from pybridge.agent.tactics import WEAPONS, Tactician
from pybridge.learn.tactics import TacticsSettings, TacticsStrategy
from pybridge.results import Result

START = Tactician.by_hand()


def learn(play, generations=12, **settings):
    strategy = TacticsStrategy(TacticsSettings(**settings), START)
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

    learnt, start = learn(play, league=0).tables(), START.tables()
    assert learnt["worth"]["grenade"] > 1.5 * start["worth"]["grenade"]
    assert learnt["rocket"]["far"] < start["rocket"]["far"] - 1
    idle = [learnt[name]["near"] - start[name]["near"] for name in WEAPONS[1:]]
    assert np.abs(idle).max() < 0.7


def test_only_the_named_tables_change():
    learnt = learn(lambda entry, rng: Result(frags=rng.integers(9)), 2, tables=("ctf",))
    assert [name for name, row in learnt.tables().items() if row != START.tables()[name]] == ["ctf"]
    assert np.array_equal(learnt.rules, START.rules)


def test_the_league_has_past_selves_and_styles_and_one_rival_for_a_trial():
    rivals = {}

    def play(entry, rng):
        rivals.setdefault((id(rng), entry.trial), (rng, set()))[1].add(entry.rival)
        return Result(frags=rng.integers(9))

    learn(play, league=0.5, candidates=4)
    assert all(len(met) == 1 for _, met in rivals.values())
    past = [rival for _, met in rivals.values() for rival in met if rival]
    assert 12 < len(past) < 36
    assert len({rival.rules.tobytes() for rival in past}) > 4
    assert max(rival.tables()["railgun"]["far"] for rival in past) > 8


def test_equal_results_change_nothing():
    learnt = learn(lambda entry, rng: Result(frags=3), generations=2)
    assert np.array_equal(learnt.weights, START.weights)
    assert np.array_equal(learnt.rules, START.rules)
