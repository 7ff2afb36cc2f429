"""What the engine and the mock must both do."""

import numpy as np
import pytest

from pybridge.agent.senses import EMPTY, FILLED, OPPONENT, SENSES, Sensor
from pybridge.arena.loop import play_batch
from pybridge.arena.match import Seat, Stock, versus
from pybridge.arena.room import Column, Room
from pybridge.arena.terms import Terms
from pybridge.errors import PybridgeError
from pybridge.schema import DEALT, DEATHS, SENSED, TAKEN, YAW, X, Y, columns
from support import commands, random_agents

AGENTS = [Seat(Sensor())] * 2


def pose(arena, first, second, mode="deathmatch"):
    return arena.reset(Terms(mode), AGENTS, [1], np.float32([[first, second]]))


def senses(observation):
    return dict(zip(SENSES, observation.states[0, 0, SENSED].tolist(), strict=True))


def test_an_opponent_ahead_and_to_the_left(arena):
    seen = pose(arena, (-300, -300, 0), (-180, -220, 0))
    assert np.argwhere(seen.grids[0][0] == OPPONENT).tolist() == [[7 - 3, 7 - 2]]
    assert np.argwhere(seen.grids[1][0] == OPPONENT).tolist() == [[7 + 3, 7 + 2]]
    assert senses(seen)["bearing"] == pytest.approx(33.69, abs=0.1)
    assert senses(seen)["distance"] == pytest.approx(144.2, abs=0.1)


@pytest.mark.parametrize(("yaw", "turns"), [(0, 0), (90, -1), (180, 2), (-90, 1)])
def test_a_wall_is_on_the_right_side_of_the_grid(arena, yaw, turns):
    wall_on_the_right = np.full((15, 15), EMPTY)
    wall_on_the_right[:, 10:] = FILLED  # 100 units away, and cells are 40 wide
    seen = pose(arena, (0, -412, yaw), (0, 400, 0))
    assert np.array_equal(seen.grids[0][0], np.rot90(wall_on_the_right, turns))


def test_the_column_hides_cells_and_the_opponent(arena):
    seen = pose(arena, (-200, 0, 0), (150, 0, 0))
    assert seen.grids[0][0, :, 7].tolist() == [FILLED] * 5 + [EMPTY] * 10
    assert OPPONENT not in seen.grids[0]
    assert [senses(seen)[name] for name in ("visible", "bearing", "distance")] == [0, 0, 0]


def test_commands_go_forward_right_and_turn_left(arena):
    pose(arena, (-300, -300, 0), (300, 300, 0))
    for _ in range(3):
        states = arena.step(commands(1, (1, 1, 0, 0), (0, 0, 10, 0))).states[0]
    assert states[0, X] > -260
    assert states[0, Y] < -340
    assert states[1, YAW] == pytest.approx(30, abs=0.02)


@pytest.mark.parametrize("mode", ["sparring", "deathmatch"])
def test_the_shotgun_fires_once_a_second_and_kills_only_in_deathmatch(arena, mode):
    pose(arena, (450, 0, 0), (490, 0, 180), mode)
    course = np.stack([arena.step(commands(1, (0, 0, 0, 1))).states[0] for _ in range(25)])
    states, (weapon, fired) = course[-1], course.T[columns("state", "weapon", "fired")]
    assert np.argwhere(fired).tolist() == [[0, 0], [0, 10], [0, 20]]
    assert weapon[0].tolist() == [3] * 25
    assert states[0, DEALT] == states[1, TAKEN]
    if mode == "sparring":
        assert (states[0, DEALT], states[1, DEATHS]) == (330, 0)
    else:
        assert (states[0, DEALT], states[1, DEATHS]) == (pytest.approx(124, abs=1), 1)


def test_a_match_depends_on_its_seed_alone(arena):
    terms, agents = Terms(seconds=20), random_agents(6)
    matches = [versus(terms, agent, Stock(), seed) for seed, agent in enumerate(agents)]
    together = play_batch(arena, matches)
    assert play_batch(arena, matches[::-1]) == together[::-1]
    assert [play_batch(arena, [match])[0] for match in matches] == together
    others = play_batch(arena, [versus(terms, agents[0], Stock(), seed) for seed in range(4)])
    assert len({(result.dealt, result.taken) for result in others}) == 4


def test_stock_bots_fight_in_a_room_of_other_settings(arena):
    room = Room(1400, (Column(-300, 0, 128), Column(300, 200, 256), Column(0, -400, 64)))
    results = play_batch(arena, [versus(Terms(room=room), Stock(), Stock(), s) for s in range(4)])
    assert min(result.dealt + result.taken for result in results) > 300


def test_a_bot_that_does_not_exist_is_refused(arena):
    with pytest.raises(PybridgeError, match="has no bot 'Nobody'"):
        arena.reset(Terms(), [Seat(Sensor()), Seat(Stock("Nobody"))], [1])


def test_a_step_before_a_reset_is_refused(arena):
    with pytest.raises(PybridgeError, match="reset"):
        arena.step(commands(1))
