import numpy as np
import pytest

import pybridge
from pybridge import Stock
from pybridge.learn.credit import Lattice, aimed_agent
from pybridge.learn.kinship import mirror_twins
from pybridge.learn.rule_credit import Learning, RuleCredit, discounted_sums
from pybridge.schema import RIGHT

QUICK_FINAL = {"play_off_matches": 4, "score_matches": 2}


def test_discounted_sums():
    assert discounted_sums(np.array([[1.0, 0, 8]]), 0.5).tolist() == [[3, 4, 8]]


@pytest.mark.parametrize("agent_class", ["extended", "paper"])
def test_every_rule_of_a_lattice_has_a_mirror_twin(agent_class):
    twins = mirror_twins(Lattice(agent_class=agent_class).situations())
    assert np.array_equal(twins[twins], np.arange(len(twins)))


def test_a_rewarded_move_wins_and_its_twin_learns_the_mirror_image():
    agent, rng = aimed_agent(Lattice(agent_class="paper", grid_size=5)), np.random.default_rng(1)
    credit = RuleCredit(agent.situations, Learning(share=False))
    state = credit.start(agent.commands, move_logit=0, attack_logit=0)
    fired = np.zeros((40, 5), np.intp)
    for _ in range(10):
        tried = credit.draw(state, 40, rng)
        rewards = np.repeat(100.0 * tried[:, :1, RIGHT], 5, axis=1)
        state = credit.learn(state, tried, fired, rewards, rate=0.2)
    assert credit.likeliest(state)[[0, 4], RIGHT].tolist() == [1, -1]


@pytest.mark.engine
@pytest.mark.parametrize(
    "settings",
    [{"generations": 5, "credit": {"candidates": 20}}, {"method": "online"}],
    ids=["credit", "online"],
)
def test_a_short_run_improves_on_its_start(settings):
    run = pybridge.train(
        "run", {**settings, "duel": {"mode": "sparring"}, "final": QUICK_FINAL}, workers=1
    )
    before, after = (
        pybridge.evaluate(agent, matches=16, duel=run.duel, workers=1)
        for agent in (aimed_agent(Lattice()), run.champion)
    )
    assert after.lead_over(before).low > 0


@pytest.mark.engine
@pytest.mark.parametrize("skill", range(1, 6))
def test_the_rooms_champion_wins(skill):
    score = pybridge.evaluate("room-champion", Stock(skill=skill), matches=8, workers=1)
    assert score.net.low > 300
