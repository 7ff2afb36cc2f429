"""Files that earlier releases wrote. Add a folder for each new version, and never edit one."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from folders import contents, edit

import pybridge
from pybridge import PybridgeError
from pybridge.agent.file import agent_text
from pybridge.agent.tactics.file import RETIRED
from pybridge.learn.online import OnlineLearner, OnlineSettings
from pybridge.schema import STATE_SIZE
from pybridge.training.checkpoint import Checkpoint
from pybridge.training.config import build_config, read_settings
from pybridge.training.methods import file_digests, strategy_for
from pybridge.training.migration import from_version_2
from pybridge.training.run_folder import RunFolder
from support import outcome

V1, V2, V3 = (Path(__file__).parent / name for name in ("v1", "v2", "v3"))
METHODS = ["paper", "coevolution", "imitation", "credit", "online"]


def test_agents_of_version_1():
    paper, extended = (pybridge.load_agent(V1 / f"{name}.json") for name in ("paper", "extended"))
    assert paper.sensor == pybridge.Sensor(size=3, width=300)
    assert paper.situations.grids[0].tolist() == [[20, 1, 0], [1, 1, 0], [1, 1, 0]]
    assert paper.commands.tolist() == [[1, -1, 42.5, 1], [0, 0, -90, 0]]
    assert extended.sensor.pitch
    assert extended.situations.scales == {"visible": 0.01, "bearing": 20}
    assert extended.situations.senses.tolist() == [[1, -10], [0, 0]]


def test_a_recording_of_version_1():
    recording = pybridge.load_recording(V1 / "recording.npz")
    assert (len(recording), recording.sensor.size, recording.sensor.width) == (50, 5, 600)
    assert recording.source.startswith("Sarge at skill 5")


def resume(**settings):
    return pybridge.train("run", settings, resume=True, workers=1)


@pytest.mark.parametrize("method", METHODS)
def test_a_run_of_version_1_opens_whole_and_goes_on(method):
    shutil.copytree(V1 / method, "run")
    before, (champion, log) = pybridge.load_run("run"), outcome("run")
    assert contents("run") == contents(V1 / method)
    assert (before.settings["method"], len(before.history)) == (method, 2)
    assert json.loads(agent_text(before.champion)) == json.loads(champion)
    assert before.summary.nets == json.loads(Path("run/summary.json").read_text())["nets"]
    assert before.sample.states.shape[-1] == STATE_SIZE
    assert np.array_equal(before.sample.states[..., :24], np.load("run/sample.npz")["states"])
    assert resume(generations=3).history[:2] == before.history
    assert outcome("run")[1].startswith(log)
    assert Path("run/champion.v1.json").read_text() == champion


@pytest.mark.parametrize("method", METHODS)
def test_a_method_gives_what_it_gave_in_version_1(method):
    shutil.copy(V1 / "recording.npz", ".")
    shutil.copy(V1 / method / "config.toml", ".")
    new, old = resume(**read_settings(Path("config.toml"))), pybridge.load_run(V1 / method)
    assert agent_text(new.champion) == agent_text(old.champion)
    assert (outcome("run")[1], new.summary.nets) == (outcome(V1 / method)[1], old.summary.nets)


@pytest.mark.parametrize("method", ["paper", "credit"])
def test_a_run_of_version_2_opens_whole_and_goes_on(method):
    shutil.copytree(V2 / method, "run")
    before, twin = pybridge.load_run("run"), pybridge.load_run(V1 / method)
    assert (before.settings, before.summary.nets) == (twin.settings, twin.summary.nets)
    assert agent_text(before.champion) == agent_text(twin.champion)
    assert np.array_equal(before.sample.states[..., :24], twin.sample.states[..., :24])
    assert before.score.nets == before.summary.nets
    assert resume(generations=3).history[:2] == before.history


def test_a_whole_game_agent_and_a_recording_of_version_2():
    agent = pybridge.load_agent(V2 / "tactics")
    stored = json.loads((V2 / "tactics/champion.json").read_text())
    opened = json.loads(agent_text(agent))
    for table, name in RETIRED:
        del stored["tables"][table][name]
    assert opened["tables"] == stored["tables"]
    for rule in stored["rules"]:
        del rule["hide"]
    assert opened["rules"] == stored["rules"]
    recording = pybridge.load_recording(V2 / "recording.npz")
    assert np.array_equal(recording.conduct, np.load(V2 / "recording.npz")["conduct"])
    assert recording.conduct[0, :2].tolist() == [2, 6]


@pytest.mark.engine
def test_resuming_version_2_keeps_the_files_that_hold_its_retired_weights():
    shutil.copytree(V2 / "tactics", "run")
    for _ in range(2):
        pybridge.train("run", resume=True, workers=1)
    kept = {path.name.replace(".v2", ""): path.read_bytes() for path in Path("run").glob("*.v2*")}
    names = "champion.json", "checkpoint.npz"
    assert kept == {name: (V2 / "tactics" / name).read_bytes() for name in names}


@pytest.mark.parametrize("run", [V2 / "tactics", V3 / "tactics"])
def test_a_stored_state_still_holds_its_champion(run):
    checkpoint = RunFolder(run).read_checkpoint()
    [agent] = strategy_for(checkpoint.config).finalists(checkpoint.state)
    champion = pybridge.load_run(run).champion
    assert agent.tables() == champion.tables() and np.array_equal(agent.rules, champion.rules)


def test_a_mimic_of_version_2_keeps_its_weights_and_outlasts_its_first_agent():
    stored = json.loads((V2 / "tactics/champion.json").read_text())
    tables, rules = stored["tables"], np.float32([list(rule.values()) for rule in stored["rules"]])
    weights = np.array([number for row in tables.values() for number in row.values()], np.float32)
    config = build_config({"method": "mimic", "recording": "gone.npz"}, source="test")
    state = from_version_2(Checkpoint(config, {"weights": weights, "rules": rules})).state
    agent = pybridge.load_agent(V2 / "tactics")
    assert np.array_equal(state["weights"], agent.weights)
    assert np.array_equal(state["rules"], agent.rules)
    assert file_digests(config) == {}  # a release may replace the champion


@pytest.mark.engine
@pytest.mark.parametrize("version", [V2, V3])
def test_a_whole_game_run_opens_whole_and_goes_on(version):
    shutil.copytree(version / "tactics", "run")
    before = pybridge.load_run("run")
    assert (before.settings["method"], len(before.score.matches)) == ("tactics", 1)
    assert before.sample.matches[0].trace.worlds["own"]["health"][0] == 125
    assert resume(generations=2).history[:1] == before.history


def test_an_unfinished_run_of_version_1_ends_as_it_would_have():
    shutil.copytree(V1 / "paper", "run", ignore=shutil.ignore_patterns("*.json", "sample.npz"))
    with pytest.raises(PybridgeError, match="has not finished"):
        pybridge.load_run("run")
    resume()
    assert outcome("run") == outcome(V1 / "paper")


@pytest.mark.parametrize("name", ["champion.json", "summary.json", "sample.npz"])
def test_a_cut_file_of_version_1_is_made_again(name):
    shutil.copytree(V1 / "paper", "run")
    os.truncate(Path("run", name), 50)
    assert resume().summary.nets == pybridge.load_run(V1 / "paper").summary.nets
    assert outcome("run") == outcome(V1 / "paper")


@pytest.mark.parametrize(
    ("name", "old", "new", "words"),
    [
        ("config.toml", "skill = 1", "skill = 5", "champion says: .*skill 1"),
        ("config.toml", 'arena = "mock"', "", "no longer says what arena"),
        ("config.toml", '"paper"', '"coevolution"', "does not describe"),
        ("champion.json", '"attack": 0', '"attack": 1', r"champion\.json .*Move it away"),
    ],
)
def test_an_edited_run_of_version_1_is_refused_and_left_alone(name, old, new, words):
    shutil.copytree(V1 / "paper", "run")
    edit(Path("run", name), old, new)
    before = contents("run")
    with pytest.raises(PybridgeError, match=words):
        pybridge.load_run("run")
    with pytest.raises(PybridgeError, match=words):
        resume(generations=3)
    assert contents("run") == before


@pytest.mark.parametrize("start", ["champion", "first.json"])
def test_the_start_of_version_1_is_the_agent_that_it_meant(start):
    agent, stored = (
        pybridge.load_agent("room-champion"),
        dict(np.load(V1 / "online/checkpoint.npz")),
    )
    pybridge.save_agent(agent, "first.json")
    shutil.copytree(V1 / "online", "run", ignore=shutil.ignore_patterns("*.json", "*.npz"))
    state = OnlineLearner.starting_from(agent, OnlineSettings(), seed=0).state
    np.savez("run/checkpoint.npz", **stored | {f"state.{key}": state[key] for key in state})
    edit("run/config.toml", 'start = ""', f'start = "{start}"')
    assert np.allclose(resume().champion.commands, agent.commands, atol=0.01)
