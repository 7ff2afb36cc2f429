from pathlib import Path

import pytest

from pybridge.agent.file import load_agent, save_agent
from pybridge.agent.tactics import Tactician
from pybridge.arena.terms import DEATHMATCH_MAPS
from support import ROOT, run, run_json

SHORT = ["--minutes", 1, "--seconds", 30, "--workers", 1]


@pytest.mark.engine
def test_analyze_and_prune_a_whole_game_agent_on_the_training_maps():
    agent = Tactician.by_hand()
    save_agent(agent, "agent.json")
    found = run_json("analyze", "agent.json", *SHORT)
    assert found["maps"] == list(DEATHMATCH_MAPS.training[:2])
    assert found["tables"] == agent.tables()
    for shares in (found["usage"], *(each.values() for each in found["choices"].values())):
        assert sum(shares) == pytest.approx(1)
    assert len(found["choices"]["goal"]) > 2 and "machinegun" in found["choices"]["weapon"]

    said = run("prune", "agent.json", "--out", "two.json", "--top", 2, "--matches", 2, *SHORT)
    assert "frags" in said.stdout and "the training maps" in said.stdout
    most_used = sorted(sorted(range(len(agent)), key=lambda rule: -found["usage"][rule])[:2])
    pruned = load_agent("two.json")
    assert pruned.rules.tolist() == agent.rules[most_used].tolist()
    assert pruned.tables() == agent.tables()


@pytest.mark.parametrize("out", ["taken.json", "missing/new.json", "x" * 250 + ".json"], ids=len)
def test_prune_checks_its_output_before_playing(out):
    Path("taken.json").write_text("mine")
    no_engine = ["--engine", "missing"]  # playing would fail with an error of its own
    said = run("prune", "room-champion", "--top", 1, "--out", out, *no_engine, code=1).stderr
    assert out.partition("/")[0] in said and "ioquake3" not in said
    assert Path("taken.json").read_text() == "mine"


def test_a_second_report_replaces_the_first_only_with_force():
    first, second = (ROOT / "tests/formats/v1" / name for name in ("paper", "credit"))
    run("report", first)
    page = Path("report.html").read_text()
    assert "--force" in run("report", second, code=1).stderr
    assert Path("report.html").read_text() == page
    run("report", second, "--force")
    assert "Method credit" in Path("report.html").read_text()
