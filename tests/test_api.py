import os
import re
import subprocess
import sys

import numpy as np
import pytest

import pybridge
from pybridge import Duel, PybridgeError, Sensor, Stock, Terms
from support import ROOT, random_agents

QUICK = {"arena": "mock", "workers": 1, "terms": {"seconds": 3}}


class Chaser:
    sensor = Sensor(size=0)

    def __init__(self):
        self.processes = set()

    def __call__(self, grids, senses):
        assert grids.shape[1:] == (0, 0)
        self.processes.add(os.getpid())
        return [(1, 0, bearing, 1) for bearing in senses[:, 1]]


def test_a_plain_callable_runs_in_this_process():
    chaser = Chaser()
    score = pybridge.evaluate(chaser, duel=Duel(seconds=3), matches=4, arena="mock", workers=2)
    assert chaser.processes == {os.getpid()}
    assert (len(score.nets), score.seconds) == (4, 3)


def test_a_population_scores_as_each_would_alone_in_fewer_batches(monkeypatch):
    from pybridge.training import jobs

    batches, play = [], jobs.play_batch
    agents = random_agents(5)
    alone = [pybridge.evaluate(agent, matches=3, **QUICK) for agent in agents]
    monkeypatch.setattr(jobs, "play_batch", lambda *given: batches.append(1) or play(*given))
    assert pybridge.evaluate_all(iter(agents), matches=3, **QUICK) == alone
    assert len(batches) == 1
    assert len({tuple(score.nets) for score in alone}) > 1
    assert pybridge.evaluate_all([], **QUICK) == []


def test_a_player_that_is_recorded_did_what_it_would_on_that_grid():
    [agent] = random_agents(1, grid_size=7)
    recording = pybridge.record(agent, minutes=0.1, **QUICK)
    seen = pybridge.Seen(np.zeros(len(recording), bool), recording.grids)
    assert np.allclose(recording.commands, agent.decide(seen), atol=0.05)

    recording = pybridge.record(Chaser(), minutes=0.1, sensor=Sensor(size=9), **QUICK)
    assert recording.grids.shape[1:] == (9, 9)
    assert np.allclose(recording.commands[:, 2], recording.senses[:, 1], atol=0.05)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: pybridge.evaluate(lambda grids, senses: 0), "sensor = pybridge.Sensor"),
        (lambda: pybridge.evaluate(Chaser), "an instance"),
        (lambda: pybridge.evaluate(Stock(), Terms()), "cannot play"),
        (lambda: pybridge.evaluate(Stock(skill=9)), "skill"),
        (lambda: pybridge.evaluate(Stock(), matches=2.5), "matches"),
        (lambda: pybridge.evaluate(Stock(), matches=0), "matches"),
        (lambda: pybridge.evaluate(Stock(), seed=None), "seed"),
        (lambda: pybridge.evaluate(Stock(), workers="two"), "workers"),
        (lambda: pybridge.evaluate(Stock(), engine="/usr/bin"), "pybridge.Engine"),
        (lambda: pybridge.evaluate(Stock(), duel={"wepon": "railgun"}), "'weapon'"),
        (lambda: pybridge.evaluate(Stock(), duel="ctf"), "expected `object`"),
        (lambda: pybridge.evaluate(Stock(), duel=Duel(), terms=Terms()), "one of them"),
        (lambda: pybridge.evaluate("champion", arena="mock"), "room-champion"),
        (lambda: pybridge.evaluate("policy.py:Mine"), "Cannot read"),
        (lambda: pybridge.evaluate_all("champion"), "a list"),
        (lambda: pybridge.record(sensor=pybridge.Sensor(whole_game=True)), "only its grid"),
        (lambda: pybridge.record(random_agents(1)[0], sensor=Sensor(size=5)), "its own grid"),
        (lambda: pybridge.record(minutes=float("nan")), "minutes"),
        (lambda: pybridge.record(minutes=1440, sensor=Sensor(size=63)), "2 GB"),
        (lambda: pybridge.save_recording("file.npz", None), "not a recording"),
    ],
)
def test_misuse_is_named(call, words):
    with pytest.raises(PybridgeError, match=words):
        call()


@pytest.mark.engine
def test_a_whole_game_agent_duels_and_a_seed_gives_one_result_whatever_the_workers():
    terms = {"map": ["oa_dm1", "oa_dm4"], "seconds": 20}
    alone, shared = (
        pybridge.evaluate("champion", terms=terms, matches=6, workers=count) for count in (1, 3)
    )
    assert alone == shared
    assert [match.map for match in alone.matches] == terms["map"] * 3
    assert alone.own.dealt


@pytest.mark.engine
def test_a_map_that_cannot_be_played_is_refused_before_any_is():
    chaser = Chaser()
    with pytest.raises(PybridgeError, match="No installed map 'oa_dm44'"):
        pybridge.evaluate(chaser, terms={"map": ["oa_dm1", "oa_dm44"]}, matches=2)
    assert not chaser.processes


@pytest.mark.engine
@pytest.mark.learners
@pytest.mark.parametrize(
    "program",
    re.findall(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL),
    ids=["a run", "data", "a population", "a policy"],
)
def test_the_manuals_programs_run(program):
    assert re.search(r"\d", subprocess.check_output([sys.executable, "-c", program], text=True))
