"""The whole game's studies, cut down to moments."""

from pathlib import Path

import pytest

from pybridge import Terms
from pybridge.arena.factory import ArenaSpec
from pybridge.studies import ablation, levels, mimicry
from pybridge.studies.lab import Lab
from pybridge.training.launch import open_pool

pytestmark = pytest.mark.engine


@pytest.fixture
def lab():
    with open_pool(ArenaSpec(), workers=1) as pool:
        yield Lab(Path(), pool, generations=1, matches=1)


def test_auto_is_counted_only_after_it_has_settled(lab, monkeypatch):
    monkeypatch.setattr(levels, "DUELS", Terms("duel", map="oa_dm4", seconds=1))
    monkeypatch.setattr(levels, "SETTLING_SECONDS", 60)
    monkeypatch.setattr(levels, "AUTO_SECONDS", 60)
    steps, skills, auto = levels.levels(lab)
    assert (len(steps.rows), len(skills.rows)) == (4, 6)
    assert [row[1] for row in auto.rows] == ["0 : 0"] * 3


def test_every_ingredient_can_be_taken_away(lab, monkeypatch):
    monkeypatch.setattr(ablation, "DUELS", Terms("duel", map="oa_dm4", seconds=2))
    monkeypatch.setattr(ablation, "ROCKETS", Terms("deathmatch", "rocket", map="oa_dm4", seconds=2))
    (table,) = ablation.tactics(lab)
    assert [row[0] for row in table.rows][1:-1] == [*ablation.NUMBERS, "hearing", "timing items"]


def test_each_mimic_is_measured_against_each_role_model(lab, monkeypatch):
    monkeypatch.setattr(mimicry, "LESSON", Terms("duel", map="oa_dm4", seconds=60))
    monkeypatch.setattr(mimicry, "EXAM", Terms("duel", map="oa_dm4", seconds=20))
    monkeypatch.setattr(mimicry, "RECORDED_MINUTES", 2)
    monkeypatch.setattr(mimicry, "SETTINGS", {"mimic": {"matches": 1}, "final": {"seconds": 1}})
    (table,) = mimicry.mimic(lab)
    assert [row[0] for row in table.rows[1:]] == [f"mimic of {name}" for name in table.header[1:4]]
    assert all(0 < distance < 1 for row in table.rows for distance in row[1:4])
