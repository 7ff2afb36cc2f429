"""The mock against the engine."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import spearmanr

from pybridge.agent.file import ROOM_CHAMPION, load_agent
from pybridge.agent.senses import Sensor
from pybridge.arena.engine.arena import EngineArena
from pybridge.arena.loop import play_batch
from pybridge.arena.match import Seat, Stock, versus
from pybridge.arena.mock.arena import MockArena
from pybridge.arena.room import Room
from pybridge.arena.terms import Terms
from pybridge.learn.population import random_commands
from pybridge.schema import X, Y
from support import commands

pytestmark = pytest.mark.engine


@pytest.fixture
def arenas():
    with closing(EngineArena()) as engine:
        yield engine, MockArena()


def free_poses(count, rng):
    poses = rng.uniform(-1, 1, (10 * count, 2, 3)) * [490, 490, 180]
    clear = (np.abs(poses[..., :2]).max(2) > Room().columns[0].size / 2 + 20).all(1)
    apart = np.abs(poses[:, 0, :2] - poses[:, 1, :2]).max(1) > 40
    return poses[clear & apart][:count].astype(np.float32)


def test_grids_and_positions_agree(arenas):
    rng, count = np.random.default_rng(11), 60
    poses = free_poses(count, rng)
    real, mock = (a.reset(Terms(), [Seat(Sensor())] * 2, range(count), poses) for a in arenas)
    assert np.mean(np.equal(real.grids, mock.grids)) > 0.99
    for decision in range(20):
        if decision % 4 == 0:
            given = commands(count)
            given[..., :3] = random_commands((count, 2), 30, rng)[..., :3]
        real, mock = (arena.step(given) for arena in arenas)
        assert np.linalg.norm((real.states - mock.states)[..., [X, Y]], axis=2).max() < 10
        assert np.mean(np.equal(real.grids, mock.grids)) > 0.99


def test_agents_from_weak_to_strong_rank_alike(arenas):
    champion, rng, agents = load_agent(ROOM_CHAMPION), np.random.default_rng(12), []
    for spoilt in np.linspace(0, 1, 30):
        noise = random_commands((len(champion),), 90, rng)
        mixed = np.where(rng.random((len(champion), 1)) < spoilt, noise, champion.commands)
        agents.append(replace(champion, commands=mixed))
    matches = [versus(Terms(), agent, Stock(), seed) for seed, agent in enumerate(agents * 2)]
    real, mock = (
        np.reshape([r.net for r in play_batch(arena, matches)], (2, 30)).sum(0) for arena in arenas
    )
    assert spearmanr(real, mock).statistic >= 0.7
