"""FILE.py:NAME and MODULE:NAME."""

from pathlib import Path

import pytest

from support import run, run_json

MOCK = ["--arena", "mock", "--seconds", 5, "--matches", 4]
POLICIES = """
from dataclasses import dataclass

import pybridge
from beside import KEYS

@dataclass
class Chaser(pybridge.Policy):
    attack: int = 1
    sensor = pybridge.Sensor(size=0)

    def decide(self, seen):
        return [(*KEYS, bearing, self.attack) for bearing in seen.senses[:, 1]]

peaceful = Chaser(attack=0)

class Faulty(Chaser):
    def decide(self, seen):
        return seen.nothing

def bare(grids, senses): ...

if __name__ == "__main__":
    raise SystemExit("ran as a program")
"""


@pytest.fixture(autouse=True)
def _policies():
    Path("mine.py").write_text(POLICIES)
    Path("beside.py").write_text("KEYS = 1, 0")
    Path("typo.py").write_text("\ndef oops(:")


def test_a_file_and_a_module_play_alike_here_and_on_workers():
    here = run_json("evaluate", "mine:Chaser", "--opponent", "mine:peaceful", *MOCK, "--workers", 1)
    sent = ["evaluate", "mine.py:Chaser", "--opponent", "mine.py:peaceful", *MOCK, "--workers", 2]
    assert run_json(*sent) == here
    assert any(match["dealt"] for match in here["matches"])
    assert not any(match["taken"] for match in here["matches"])


def test_rate_puts_a_policy_on_the_scale_of_the_stock_skills():
    result = run_json("rate", "mine.py:peaceful", "room-champion", *MOCK, "--workers", 1)
    rated = {row["name"]: row["rating"]["mean"] for row in result["ratings"]}
    assert len(rated) == 7
    assert len(result["pairs"]) == 21
    assert rated["room-champion"] > rated["Sarge at skill 5"] == 0 > rated["mine.py:peaceful"]


@pytest.mark.parametrize(
    ("word", "words"),
    [
        ("mine.py:chaser", "did you mean 'Chaser'"),
        ("mine.py:bare", "needs arguments"),
        ("mine.py:Faulty", "mine.py, line 19: AttributeError"),
        ("typo.py:Any", "typo.py, line 2: SyntaxError"),
        ("mine.py", "mine.py:NAME"),
        ("absent.py:Any", "no file"),
        ("absent.inner:Any", "no module"),
    ],
)
def test_a_fault_in_named_code_is_one_line(word, words):
    errors = run("evaluate", word, *MOCK, "--workers", 2, code=1).stderr
    assert words in errors
    assert len(errors.splitlines()) == 1


def test_a_settings_file_cannot_name_code():
    Path("loud.py").write_text("open('ran', 'w')")
    Path("s.toml").write_text("method = 'online'\nonline.start = 'loud.py:Any'")
    assert "loud.py" in run("train", "s.toml", "--out", "run", "--arena", "mock", code=1).stderr
    assert not Path("ran").exists()
    run("evaluate", "loud.py:Any", code=1)
    assert Path("ran").exists()


@pytest.mark.engine
def test_rate_gives_each_level_its_own_limits():
    rated = run_json("rate", "champion", "--levels", "--map=oa_dm4", "--matches=1", "--seconds=20")
    assert len(rated["ratings"]) == 10
    frags = {
        level: sum(p["frags"] for p in rated["pairs"] if p["player"].endswith(f"level {level}"))
        for level in (1, 4)
    }
    assert frags[1] <= frags[4] > 0
