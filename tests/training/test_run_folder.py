"""A run's folder loses no file of the user's, and never tells of terms that were not played."""

import os
import shutil
import zipfile
from contextlib import chdir, suppress
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from folders import contents, edit

import pybridge
from pybridge import Engine, PybridgeError
from pybridge.arena.engine.maps import load_map
from pybridge.arena.room import Room
from pybridge.training.run_folder import RunFolder
from support import outcome, small, write_settings

MOCK = small(arena="mock", generations=2, duel={"seconds": 2})
MADE = [
    "config.toml",
    "generations.csv",
    "champion.json",
    "summary.json",
    "sample.npz",
    "report.html",
]


def resume(folder="run", **settings):
    return pybridge.train(folder, settings, resume=True, workers=1)


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    with chdir(folder):
        resume("run", **MOCK)
        resume("longer", **{**MOCK, "generations": 3})
    return folder


@pytest.fixture
def finished(originals):
    shutil.copytree(originals, ".", dirs_exist_ok=True)


@pytest.mark.parametrize("asked", [False, True])
@pytest.mark.parametrize("other", ["champion.json", "checkpoint.npz", "notes.partial"])
def test_a_folder_that_we_did_not_make_is_no_run(asked, other):
    Path("mine").mkdir()
    write_settings("mine/config.toml", arena="mock")
    with Path("mine", other).open("wb") as file:
        np.savez(file, weights=[1], version=1)
    before = contents("mine")
    with pytest.raises(PybridgeError, match=r"is no run\. Choose another"):
        pybridge.train("mine", MOCK, resume=asked, workers=1)
    assert contents("mine") == before


def test_a_run_is_continued_only_on_request_and_as_it_was(finished):
    with pytest.raises(PybridgeError, match="--resume"):
        pybridge.train("run", MOCK, workers=1)
    with pytest.raises(PybridgeError, match=r"opponent\.skill was 1 and is now 3"):
        resume(opponent={"skill": 3})
    with pytest.raises(PybridgeError, match="already played 2"):
        resume(generations=1)
    with RunFolder(Path("run")).locked(), pytest.raises(PybridgeError, match="Another run"):
        resume()
    times = [path.stat().st_mtime_ns for path in Path("run").iterdir()]
    resume()
    assert [path.stat().st_mtime_ns for path in Path("run").iterdir()] == times


@pytest.mark.parametrize("action", [resume, pybridge.load_run])
@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("skill = 1", "skill = 5", r"opponent\.skill was 1 and is now 5"),
        ('"paper"', '"coevolution"', "method was 'paper'"),
        ('"paper"', '"credit"', "has been changed"),
        ('arena = "mock"', "", "arena was 'mock'"),
    ],
)
def test_an_edited_config_never_relabels_a_score(finished, action, old, new, words):
    edit("run/config.toml", old, new)
    with pytest.raises(PybridgeError, match=words):
        action("run")
    Path("run/config.toml").unlink()
    assert action("run").settings["opponent"]["skill"] == 1


def test_an_emptied_config_leaves_the_mocks_score_the_mocks(finished):
    Path("run/config.toml").write_text("")
    assert pybridge.load_run("run").settings["arena"] == resume().settings["arena"] == "mock"


def test_the_config_may_ask_for_more_generations_and_keeps_its_comments(finished):
    edit("run/config.toml", "generations = 2", "generations = 3  # was too short")
    resume()
    assert outcome("run") == outcome("longer")
    with pytest.raises(PybridgeError, match=r"config\.toml would be replaced"):
        resume(generations=4)
    assert "too short" in Path("run/config.toml").read_text()


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("champion.json", '"attack": 0', '"attack": 1'),
        ("champion.json", '"attack": 0', '"attack": oops'),
        ("summary.json", "{", '{"note": "mine",'),
        ("generations.csv", "taken", "taken,note"),
        ("report.html", "</html>", "</html><p>Mine"),
    ],
)
def test_an_edited_file_is_refused_before_any_work(finished, name, old, new):
    edit(f"run/{name}", old, new)
    before = contents("run")
    with pytest.raises(PybridgeError, match=f"{name} would be replaced"):
        resume(generations=3)
    assert contents("run") == before
    Path("run", name).rename("kept")
    resume(generations=3)
    assert outcome("run") == outcome("longer")


def test_a_run_opens_with_the_champion_and_the_sample_that_it_played(finished):
    scored = pybridge.load_run("run").champion
    edit("run/champion.json", '"attack": 0', '"attack": 1')
    assert np.array_equal(pybridge.load_run("run").champion.commands, scored.commands)
    np.savez("run/sample.npz", **np.load("longer/sample.npz"))
    with pytest.raises(PybridgeError, match="not this run's"):
        pybridge.load_run("run")


@pytest.mark.parametrize(
    ("name", "share"),
    [*((name, 0.5) for name in MADE), ("champion.json", 0), ("checkpoint.npz", 0.9)],
)
def test_a_cut_file_is_made_again(finished, name, share):
    before, path = contents("run"), Path("run", name)
    os.truncate(path, kept := int(path.stat().st_size * share))
    resume()
    after = contents("run")
    assert all(after[each] == before[each] for each in MADE)
    if name != "generations.csv":
        assert after[f"{path.stem}.damaged{path.suffix}"] == before[name][:kept]


def test_a_copy_without_the_hidden_ledger_goes_on_and_still_keeps_edits(finished):
    for copy in ("plain", "edited"):
        shutil.copytree("run", copy, ignore=shutil.ignore_patterns(".*"))
    resume("plain", generations=3)
    assert outcome("plain") == outcome("longer")
    edit("edited/champion.json", '"attack": 0', '"attack": 1')
    with pytest.raises(PybridgeError, match=r"champion\.json would be replaced"):
        resume("edited", generations=3)


@pytest.mark.parametrize("going_on", [False, True], ids=["new", "finished"])
def test_a_stop_after_any_step_of_writing_loses_nothing(finished, monkeypatch, going_on):
    def replace_and_stop(path, target):
        nonlocal steps_left
        os.replace(path, target)  # noqa: PTH105
        if (steps_left := steps_left - 1) == 0:
            raise KeyboardInterrupt

    monkeypatch.setattr("pybridge.analysis.report.report_page", lambda runs: str(runs[0].history))
    monkeypatch.setattr(Path, "replace", replace_and_stop)
    settings, wanted = ({"generations": 3}, "longer") if going_on else (MOCK, "run")
    for step in count(1):
        folder, steps_left = f"stopped-{step}", step
        if going_on:
            shutil.copytree("run", folder)
        with suppress(KeyboardInterrupt):
            resume(folder, **settings)
            break
        done = resume(folder, **settings)
        assert outcome(folder) == outcome(wanted)
        assert Path(folder, "report.html").read_text() == str(done.history)
    assert step > 15


def test_relative_paths_given_to_the_api_resume_from_anywhere(finished, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    settings = {key: MOCK[key] for key in ("arena", "generations", "duel", "final")}
    resume("~/learner", **settings, method="online", online={"start": Path("run")})
    with chdir("longer"):
        assert len(resume("../learner", generations=3).history) == 3
    resume("run", generations=3)
    with pytest.raises(PybridgeError, match="run has changed since learner was trained"):
        resume("learner", generations=4)


def pack_room(size):
    files = load_map(Engine(), "room", Room(size=size))
    with zipfile.ZipFile("mine.pk3", "w") as pack:
        pack.writestr("maps/mine.bsp", files.bsp)
        pack.writestr("maps/mine.aas", files.aas)


@pytest.mark.engine
def test_a_run_goes_on_only_with_its_own_map_and_game():
    pack_room(800)
    resume(**small(generations=1, duel={"map": "mine.pk3", "seconds": 1}))
    with chdir("run"):
        assert len(resume(".", generations=2).history) == 2
    other_game = Engine(data=Engine().all_packs()[0].parent)
    with pytest.raises(PybridgeError, match="trained with --data left out"):
        pybridge.train("run", resume=True, engine=other_game, workers=1)
    pack_room(900)
    with pytest.raises(PybridgeError, match=r"mine\.pk3 has changed"):
        resume()
