"""Imitation in the whole game."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import pybridge
from pybridge import PybridgeError, Recording, Sensor, Tactician, Terms
from pybridge.agent.senses import SENSES
from pybridge.agent.tactics import WEAPONS
from pybridge.agent.tactics.styles import leaning
from pybridge.arena.factory import ArenaSpec
from pybridge.learn.manner import Manner
from pybridge.training import rematch
from pybridge.training.launch import open_pool
from support import ROOT

TERMS = {"mode": "duel", "map": "q3dm6ish", "seconds": 60}
RAILGUN, ROCKET = WEAPONS.index("railgun"), WEAPONS.index("rocket")


def made_up(**senses):
    rows = np.tile([senses.get(name, 0) for name in SENSES], (100, 1))
    conduct = np.tile([RAILGUN, 1 << RAILGUN | 1 << ROCKET, 0], (100, 1))
    conduct[::10, 2] = 23
    return Recording(Sensor(1), "", np.ones((100, 1, 1)), rows, np.zeros((100, 4)), conduct)


def test_movement_is_measured_along_the_line_to_the_opponent():
    manner = Manner(made_up(visible=1, distance=900, bearing=90, own_left=-160, own_forward=240))
    assert (manner.approach.mean(), manner.circle.mean()) == pytest.approx((-0.5, 0.75))
    assert (manner.jump.mean(), manner.reverse.mean()) == (0.1, 0)
    assert manner.shares()["range"].tolist() == [0, 0, 1]
    assert manner.shares()["weapons"][RAILGUN] == 1
    assert not len(Manner(made_up(distance=900)))


@pytest.mark.engine
def test_a_mimic_takes_on_its_models_weapon_and_jumping():
    start = Tactician.by_hand()
    fond = {("rocket", reach): 9 for reach in ("near", "middle", "far")}
    model = leaning(start, fond | {("worth", "rocket"): 9})
    model = replace(model, rules=model.rules + np.eye(model.rules.shape[1])[-1] * 0.4)
    pybridge.save_recording(pybridge.record(model, minutes=6, terms=TERMS), "model.npz")
    pybridge.save_agent(start, "start.json")
    settings = {"method": "mimic", "recording": "model.npz", "generations": 3, "duel": TERMS}
    settings |= {"mimic": {"start": "start.json", "matches": 6}}
    run = pybridge.train("run", settings | {"final": {"score_matches": 1, "seconds": 10}})
    before, after = (
        Manner(pybridge.record(agent, minutes=6, terms=TERMS, seed=2))
        for agent in (start, run.champion)
    )
    assert after.held[:, ROCKET].mean() > before.held[:, ROCKET].mean() + 0.2
    assert after.jump.mean() > before.jump.mean() + 0.02


@pytest.mark.engine
def test_a_recording_without_weapons_is_refused():
    settings = {"method": "mimic", "recording": ROOT / "tests/formats/v1/recording.npz"}
    with pytest.raises(PybridgeError, match="Record a few minutes"):
        pybridge.train("run", settings)
    assert not list(Path().glob("run/*"))


@pytest.mark.engine
@pytest.mark.parametrize("pupil_is_better", [True, False])
def test_learning_from_a_person_keeps_only_a_better_agent(monkeypatch, pupil_is_better):
    able = Tactician.by_hand()
    blind = leaning(able, {(weapon, "trigger"): 1e-9 for weapon in WEAPONS[1:]})
    agent, pupil = (blind, able) if pupil_is_better else (able, blind)
    taught = {"mimic": able, "tactics": pupil}
    monkeypatch.setattr(rematch, "_trained", lambda method, *_: taught[method])
    monkeypatch.setattr(rematch, "TRIAL_MATCHES", 24)
    monkeypatch.setattr(rematch, "SECONDS", 60)
    with open_pool(ArenaSpec(), workers=1) as pool:
        kept = rematch.improved(agent, made_up(), "oa_dm4", pool)
    assert kept is (pupil if pupil_is_better else None)


@pytest.mark.engine
def test_an_agent_trains_against_a_named_rival():
    pybridge.save_agent(pybridge.load_agent("champion"), "rival.json")
    settings = {"generations": 1, "duel": Terms("duel", map="oa_dm4", seconds=1)}
    settings |= {"tactics": {"rival": "rival.json", "candidates": 4, "trials": 1}}
    pybridge.train("run", settings | {"final": {"score_matches": 1, "seconds": 1}}, workers=1)
    pybridge.save_agent(Tactician.by_hand().subset([0]), "rival.json")
    with pytest.raises(PybridgeError, match=r"rival\.json has changed"):
        pybridge.train("run", {"generations": 2}, resume=True, workers=1)
