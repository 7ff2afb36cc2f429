import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from pybridge import load_agent, load_recording, save_agent
from support import PYBRIDGE, random_agents, run, run_json, started, until, write_settings

MOCK = ["--arena", "mock", "--workers", 1]


def test_help_imports_nothing_heavy():
    code = "import sys, pybridge.cli.main; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "zmq", "rich", "matplotlib"} & set(modules)


def test_train_prints_generations_and_the_next_step():
    printed = run("train", write_settings(), "--out", "my run", *MOCK).stdout
    assert printed.count("generation ") == 3
    assert "pybridge play 'my run'" in printed
    result = run_json("train", "--resume", "--generations", 4, "--out", "my run")
    assert result["net"].keys() == {"mean", "low", "high"}
    assert len(load_agent(result["champion"])) == 10


def test_evaluate_compares_on_paired_seeds(arena_name):
    result = run_json(
        "evaluate", "champion", "--compare", "stock", "--matches", 6, "--arena", arena_name
    )
    own, other = result["matches"], result["compared"]["matches"]
    assert own[0].keys() == {"seed", "dealt", "taken", "frags", "deaths"}
    assert [match["seed"] for match in own] == [match["seed"] for match in other]
    assert result["net"]["mean"] == pytest.approx(np.mean([m["dealt"] - m["taken"] for m in own]))
    lead = result["net"]["mean"] - result["compared"]["net"]["mean"]
    assert result["difference"]["mean"] == pytest.approx(lead)


def test_the_ladder_has_every_skill_of_every_bot():
    bots = ["--bot", "Major", "--bot", "Grunt"]
    rungs = run_json("evaluate", "champion", "--ladder", *bots, "--matches", 2, *MOCK)["ladder"]
    wanted = [(bot, skill) for bot in bots[1::2] for skill in range(1, 6)]
    assert [(rung["bot"], rung["skill"]) for rung in rungs] == wanted


def test_analyze_and_prune():
    save_agent(random_agents(1)[0], "agent.json")
    usage = run_json("analyze", "agent.json", "--minutes", 2, *MOCK)
    assert np.sum(usage["cooccurrence"]) == pytest.approx(1) == sum(usage["usage"])
    assert np.trace(usage["cooccurrence"]) == pytest.approx(usage["reflexivity"])
    few = ["--top", 3, "--minutes", 2, "--matches", 2]
    assert "before" in run("prune", "agent.json", "--out", "three.json", *few, *MOCK).stdout
    kept = np.sort(np.argsort(usage["usage"])[-3:])
    assert np.array_equal(
        load_agent("three.json").commands, load_agent("agent.json").commands[kept]
    )


def test_record():
    result = run_json("record", "--out", "bot.npz", "--minutes", 2, "--grid-size", 9, *MOCK)
    assert load_recording("bot.npz").grids.shape == (result["pairs"], 9, 9)


def test_an_interrupted_recording_keeps_what_it_had():
    with started([*PYBRIDGE, "record", "--out", "bot.npz", "--minutes", 1440, *MOCK]):
        until(Path("bot.npz").exists)
    assert 20 < load_recording("bot.npz").minutes < 1000


def test_a_study_resumes_without_playing_again():
    study = ["experiment", "weights", "--runs", 1, "--generations", 1, "--matches", 2, *MOCK]
    first, checkpoint = run_json(*study), Path("studies/runs/base-1/checkpoint.npz")
    written = checkpoint.stat().st_mtime_ns
    assert run_json(*study) == first
    assert checkpoint.stat().st_mtime_ns == written
    assert "w_opp = 1" in Path("studies/weights.md").read_text()


def test_the_papers_studies_fill_their_tables():
    tables = {"table3": 3, "coevolution": 2, "imitation": 5, "pruning": 1, "ladder": 1}
    for name, count in tables.items():
        found = run_json("experiment", name, "--runs", 1, "--generations", 1, "--matches", 2, *MOCK)
        assert len(found[name]) == count
        assert all(len(row) == len(t["header"]) for t in found[name] for row in t["rows"])
    assert Path("studies/table3-1.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.engine
def test_doctor_and_bench():
    assert run_json("doctor")["checks"]["match"]["ok"]
    speeds = run_json("bench", "--matches", 2, "--workers", 1)
    assert {"floor", "base", "two agents"} <= speeds.keys()
    assert all(speed["cpu_ms_per_match"] > 0 for speed in speeds.values())


def test_without_the_engine_the_mock_works_and_the_rest_names_the_fix():
    bare = os.environ | {"PYBRIDGE_ENGINE": "missing"}
    assert "apt-get install" in run("doctor", code=1, env=bare).stdout
    assert "ioquake3-server" in run("train", "--out", "run", code=1, env=bare).stderr
    assert "Champion" in run("train", write_settings(), "--out", "run", *MOCK, env=bare).stdout


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ("evaluate nothing.json", 1, "Cannot read nothing.json"),
        ("evaluate champion --arena mock --weapon rocket", 1, "--arena engine"),
        ("evaluate champion --skill 6", 2, "--skill"),
        ("train --out run --generations 0", 1, "generations"),
        ("train --out run --method imitation", 1, "--recording"),
        ("train --out mine.txt", 1, "another --out"),
        ("record --out mine.txt", 1, "--force"),
        ("record --out new.npz --grid-size 4", 1, "odd"),
        ("prune champion --out new.json", 2, "--top"),
        ("report .", 1, "not a run"),
        ("serve champion --name a;quit --endpoint ipc://socket", 1, "cannot name a bot"),
        ('mod install . --endpoint ipc://a";quit', 1, "not an endpoint"),
        ("play --set name=a;quit", 2, "NAME=VALUE"),
    ],
)
def test_bad_input_gets_the_cause_and_the_fix(arguments, code, words):
    Path("mine.txt").write_text("mine")
    assert words in run(*arguments.split(), code=code).stderr
    assert Path("mine.txt").read_text() == "mine"
