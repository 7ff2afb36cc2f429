from pathlib import Path

import pytest
from folders import contents, edit

from pybridge import PybridgeError
from pybridge.arena.factory import ArenaSpec
from pybridge.learn.population import RuleList
from pybridge.studies.imitation import imitators
from pybridge.studies.lab import Lab, Table
from pybridge.training.pool import InlinePool
from support import run


@pytest.fixture
def lab():
    with InlinePool(ArenaSpec("mock")) as pool:
        Path("notes").mkdir()
        yield Lab(Path("notes"), pool, runs=1, generations=1, matches=2)


def test_a_users_notes_are_refused_before_any_work():
    Path("notes").mkdir()
    Path("notes/ladder.md").write_text("mine")
    refused = run("experiment", "ladder", "--out", "notes", "--arena", "mock", code=1)
    assert "ladder.md would be replaced" in refused.stderr
    assert [path.read_text() for path in Path("notes").iterdir()] == ["mine"]


def test_a_study_replaces_its_own_tables_until_they_are_edited(lab):
    for title in ("First", "Second"):
        lab.prepare(["ladder"])
        lab.publish("ladder", iter([Table(title, ["runs"], [[1]])]))
    edit("notes/ladder.md", "Second", "Mine")
    with pytest.raises(PybridgeError, match=r"ladder\.md would be replaced"):
        lab.prepare(["weights", "ladder"])


def test_a_users_file_is_neither_taken_for_the_role_model_nor_replaced(lab):
    Path("notes/imitation-3.npz").write_text("mine")
    with pytest.raises(PybridgeError, match=r"imitation-3\.npz would be replaced"):
        imitators(lab, "imitation-3", RuleList(grid_size=3))
    assert contents("notes") == {"imitation-3.npz": b"mine"}
