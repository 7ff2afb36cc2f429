"""From what a policy returns to the commands that an arena takes."""

import numpy as np
import pytest

from pybridge.agent.policy import Policy
from pybridge.agent.senses import BLIND, Sensor
from pybridge.arena.steering import Steering, whole_commands
from pybridge.errors import PybridgeError
from pybridge.schema import ELEVATION, LOADED, STATE_SIZE, dtype

STATES = np.zeros((2, STATE_SIZE), np.float32)
STATES[:, ELEVATION], STATES[:, LOADED] = 12, [1 << 2 | 1 << 3 | 1 << 5, 1 << 1 | 1 << 2]


def whole(given, sensor=BLIND):
    return whole_commands(given, sensor, STATES).view(dtype("command"))[:, 0]


def test_a_move_gets_whole_keys_a_loaded_weapon_and_its_sensors_pitch():
    moves = [[0.9, -0.2, 400, 0.6], [-7, 1, -12.5, 0]]
    assert whole(moves)[["forward", "right", "turn", "attack", "weapon", "pitch"]].tolist() == [
        (1, 0, 180, 1, 3, 0),
        (-1, 1, -12.5, 0, 2, 0),
    ]
    assert whole(moves, Sensor(pitch=True))["pitch"].tolist() == [12, 12]


def test_columns_by_name_are_spread_and_brought_into_range():
    given = whole({"forward": 0.5, "pitch": [100, -5]})
    assert given[["forward", "pitch", "weapon"]].tolist() == [(0.5, 90, 0), (0.5, -5, 0)]


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (np.zeros((3, 4)), r"shape is \(3, 4\), not \(2, 4\)"),
        (None, "shape is"),
        ([[0, 0, np.nan, 0]] * 2, "turn is NaN"),
        ({"goal_y": np.inf}, "goal_y is NaN or infinite"),
        ({"atack": 1}, "did you mean 'attack'"),
        ({"turn": "left"}, "left"),
    ],
)
def test_wrong_commands_are_named(given, words):
    with pytest.raises(PybridgeError, match=words):
        whole(given)


def test_a_policy_is_told_once_that_a_seat_begins_anew():
    class Fresh(Policy):
        sensor = BLIND

        def decide(self, seen):
            return {"attack": seen.anew}

    steering, told = Steering([Fresh()] * 2), []
    for renewed in ([], [], [1], []):
        steering.renew(renewed)
        given = steering.commands(STATES, np.empty((2, 0, 0)), np.empty((2, 0)), 0, 0)
        told.append(given.view(dtype("command"))["attack"][:, 0].tolist())
    assert told == [[1, 1], [0, 0], [0, 1], [0, 0]]
