"""Evaluated matches, played again."""

from pathlib import Path

import numpy as np
import pytest

import pybridge
from pybridge.analysis.sample import named
from pybridge.arena.loop import play_batch
from pybridge.arena.match import Match, line_up
from pybridge.arena.terms import Terms
from pybridge.results import Detail
from support import run


@pytest.mark.engine
@pytest.mark.learners
def test_trajectories_are_a_table_that_leads_to_the_results():
    import pandas

    terms = {"mode": "duel", "map": ["oa_dm4", "oa_dm1"], "seconds": 20}
    score = pybridge.evaluate("champion", "champion", matches=4, terms=terms, workers=1)
    table = pandas.DataFrame(pybridge.trajectories(score, workers=1))
    assert len(table) == 4 * 200 and table["own.x"].equals(table["x"])
    for result, (_, rows) in zip(score.matches, table.groupby("match"), strict=True):
        last = rows.iloc[-1]
        assert (last["seed"], last["map"], last["step"]) == (result.seed, result.map, 199)
        assert 0 <= result.dealt - last["dealt"] <= 150
        assert 0 <= result.rival.dealt - last["others.1.dealt"] <= 150
    assert table["command.attack"].any() and table["players.1.known"].any()


def test_the_command_writes_trajectories_and_refuses_too_many():
    line = ["evaluate", "room-champion", "--arena=mock", "--seconds=5", "--trajectories=t.npz"]
    assert "2 GB" in run(*line, "--matches=100000", code=1).stderr
    run(*line, "--matches=3")
    assert np.load("t.npz")["match"].tolist() == [0] * 50 + [1] * 50 + [2] * 50
    assert "--force" in run(*line, code=1).stderr


class Numbered(pybridge.Policy):
    """Gives where it stands as its reason."""

    sensor = pybridge.Sensor(size=0, whole_game=True)

    def decide(self, seen):
        self.reasons = seen.own["x"].astype(int)[:, None]
        return {"forward": 1, "turn": 9}


@pytest.mark.engine
def test_the_reasons_kept_are_those_of_the_seat_that_is_followed(engine):
    terms = Terms(mode="team", map="oa_dm4", seconds=2, players=4)
    for seat in range(4):
        matches = [Match(terms, line_up(terms, Numbered(), Numbered()), n, seat) for n in (1, 2)]
        for result in play_batch(engine, matches, Detail.EVERYTHING):
            places = named(result.trace.states, "state")["x"][:-1, seat]
            assert result.credit.rules.tolist() == places.astype(int).tolist()


def test_the_command_follows_the_seat_that_it_is_told_to():
    line = ["evaluate", "room-champion", "--arena=mock", "--seconds=5", "--matches=1"]
    assert "need --replay" in run(*line, "--replay-seat=2", code=2).stderr
    assert "are 2 seats" in run(*line, "--replay=m.html", "--replay-seat=3", code=2).stderr
    run(*line, "--replay=m.html", "--replay-seat=2")
    assert "follows seat 2: <b>Opponent</b>" in Path("m.html").read_text()


def test_a_seat_may_be_a_numpy_integer():
    score = pybridge.evaluate("room-champion", matches=1, arena="mock", terms={"seconds": 5})
    pybridge.save_replay(score, "m.html", seat=np.argmax([0, 1]))
    assert "follows seat 2" in Path("m.html").read_text()


def test_a_match_that_does_not_repeat_is_not_passed_off_as_the_same():
    def erratic(grids, senses):
        return np.random.default_rng().uniform(-40, 40, (len(senses), 4))

    erratic.sensor = pybridge.Sensor(size=0)
    score = pybridge.evaluate(erratic, matches=4, arena="mock")
    with pytest.raises(pybridge.PybridgeError, match="another way"):
        pybridge.trajectories(score)
    with pytest.raises(pybridge.PybridgeError, match="from 0 to 3"):
        pybridge.save_replay(score, "match.html", match=4)
    with pytest.raises(pybridge.PybridgeError, match="from 0 to 1"):
        pybridge.save_replay(score, "match.html", seat=2)
    with pytest.raises(pybridge.PybridgeError, match="real engine"):
        pybridge.save_replay(score, "match.dm_71")
    assert not list(Path().iterdir())
