import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter

from pybridge.agent.file import ROOM_CHAMPION, load_agent
from pybridge.agent.matcher import Matcher
from pybridge.agent.policy import Seen
from pybridge.agent.senses import OPPONENT, SENSES
from support import random_agents


def scenes(count, size, rng):
    grids = rng.integers(0, 2, (count, size, size), np.uint8)
    grids[np.arange(count), *rng.integers(0, size, (2, count))] = OPPONENT
    return grids


@given(st.integers(0, 999), st.sampled_from([3, 7, 15, 21]), st.sampled_from([0.0, 0.56, 1.2, 3]))
def test_the_rule_is_the_nearest_after_smoothing(seed, size, sigma):
    agents = random_agents(4, seed, grid_size=size, sigma=sigma, rules=30)
    grids = scenes(4, size, np.random.default_rng(seed))

    def smooth(grid):
        return gaussian_filter(grid.astype(float), sigma, mode="constant", truncate=12)

    rules = Matcher([agent.situations for agent in agents]).nearest(grids, None)
    for agent, grid, rule in zip(agents, grids, rules, strict=True):
        distances = [np.square(smooth(c) - smooth(grid)).sum() for c in agent.situations.grids]
        assert distances[rule] <= min(distances) + 0.05


@given(st.integers(0, 999))
def test_senses_match_by_their_scaled_distance(seed):
    agent, rng = load_agent(ROOM_CHAMPION), np.random.default_rng(seed)
    situations = agent.situations
    near = situations.senses[rng.integers(0, len(agent), 8)]
    near[:, 1:] += rng.integers(-14, 15, near[:, 1:].shape)
    senses = np.zeros((8, len(SENSES)), np.float32)
    senses[:, [SENSES.index(name) for name in situations.scales]] = near
    rules = Matcher([situations] * 8).nearest(np.empty((8, 0, 0), np.uint8), senses)
    distances = np.square((near[:, None] - situations.senses) / [*situations.scales.values()])
    distances = distances.sum(2)
    assert np.allclose(distances[np.arange(8), rules], distances.min(1), atol=1e-4)


def test_the_batch_does_not_matter():
    agents, grids = random_agents(12), scenes(12, 15, np.random.default_rng(1))
    pairs = list(zip(agents, grids, strict=True))
    alone = [Matcher([agent.situations]).nearest(grid[None], None)[0] for agent, grid in pairs]
    seated = agents[0].seated(agents)
    given = seated.decide(Seen(np.ones(12, bool), grids))
    assert seated.reasons[:, 0].tolist() == alone
    assert np.array_equal(given, [a.commands[rule] for a, rule in zip(agents, alone, strict=True)])
