"""The level that follows each person, on made-up frames."""

from types import SimpleNamespace

import numpy as np
import pytest

from pybridge.arena.steering import world_dtype
from pybridge.live.auto_level import AutoLevel
from pybridge.results import Score


def player(client, name, kind="person", sees=(), **score):
    world = np.zeros(1, world_dtype(4, 6))
    world["players"]["known"][0, list(sees)] = 2
    known = {"team": 0, "since": 0, "entered": True, "world": world.view(np.float32)}
    return SimpleNamespace(client=client, name=name, kind=kind, score=Score(**score), **known)


def frame(*players, round_=1):
    agents = [each for each in players if each.kind == "agent"]
    return SimpleNamespace(players=players, agents=agents, round=round_, slots=4, items=6)


def test_each_bot_plays_at_the_level_of_the_person_that_it_saw_last():
    auto, bots = AutoLevel(), [player(2, "A", "agent"), player(3, "B", "agent")]
    first = auto.levels(frame(player(0, "Ace"), player(1, "Novice"), *bots))
    assert first == {"A": 1, "B": 1}
    people = player(0, "Ace", frags=4), player(1, "Novice", deaths=3, suicides=2)
    seeing = player(2, "A", "agent", sees=[0]), player(3, "B", "agent", sees=[0, 1])
    assert auto.levels(frame(*people, *seeing)) == pytest.approx({"A": 3.4, "B": 0.4})
    assert auto.levels(frame(*people, *bots)) == pytest.approx({"A": 3.4, "B": 0.4})


def test_a_level_outlasts_the_map_and_stays_in_range():
    auto, bot = AutoLevel(), player(2, "A", "agent")
    for frags in range(30):
        auto.levels(frame(player(0, "Ace", frags=frags), bot))
    assert auto.levels(frame(player(1, "^1ace"), bot, round_=2)) == {"A": 5}
    assert auto.levels(frame(player(1, "Ace", deaths=1), bot, round_=2))["A"] == pytest.approx(4.4)


def test_stock_bots_are_followed_only_without_people():
    auto, bot = AutoLevel(), player(2, "A", "agent")
    auto.levels(frame(player(0, "Sarge", "stock"), bot))
    assert auto.levels(frame(player(0, "Sarge", "stock", frags=9), bot)) == {"A": 5}
    with_ann = frame(player(0, "Sarge", "stock", frags=9), player(1, "Ann"), bot)
    assert auto.levels(with_ann) == {"A": 1}
