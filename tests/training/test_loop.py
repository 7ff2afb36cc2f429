import csv
from pathlib import Path

import numpy as np
import pytest

import pybridge
from pybridge import PybridgeError
from pybridge.training.run_folder import RunFolder
from support import outcome, random_agents, small

COMMON = {key: value for key, value in small().items() if key not in ("agent", "evolution")}
METHODS = {
    "paper": small(),
    "coevolution": small(method="coevolution", evolution={"hall_of_fame": True}),
    "credit": {**COMMON, "method": "credit", "credit": {"candidates": 4}},
    "online": {**COMMON, "method": "online", "online": {"agents": 2, "interval": 2}},
}
MOCK = small(arena="mock")


@pytest.mark.parametrize("method", METHODS)
def test_workers_and_resuming_change_nothing(method, arena_name):
    settings = {**METHODS[method], "arena": arena_name}
    pybridge.train("whole", settings, workers=2)
    pybridge.train("parts", {**settings, "generations": 1}, workers=1)
    pybridge.train("parts", {"generations": 3}, resume=True, workers=1)
    assert outcome("parts") == outcome("whole")


def test_a_run_holds_its_files_and_its_config_remakes_it():
    run = pybridge.train("run", MOCK, workers=1)
    rows = list(csv.DictReader(Path("run/generations.csv").read_text().splitlines()))
    assert [row["matches"] for row in rows] == ["8", "16", "24"]
    assert len(run.summary.nets) == 4
    assert Path("run/report.html").exists()
    pybridge.train("again", run.settings, workers=1)
    pybridge.train("other", {**MOCK, "seed": 2}, workers=1)
    assert outcome("again") == outcome("run") != outcome("other")


def test_nothing_is_overwritten():
    Path("notes").mkdir()
    Path("notes/champion.json").write_text("mine")
    with pytest.raises(PybridgeError, match="not empty"):
        pybridge.train("notes", MOCK, resume=True, workers=1)
    assert [path.read_text() for path in Path("notes").iterdir()] == ["mine"]
    pybridge.train("run", MOCK, workers=1)
    with pytest.raises(PybridgeError, match="--resume"):
        pybridge.train("run", MOCK, workers=1)


def test_a_resume_with_other_settings_names_the_change():
    pybridge.train("run", MOCK, workers=1)
    with pytest.raises(PybridgeError, match=r"opponent\.skill was 1 and is now 3"):
        pybridge.train("run", {"opponent": {"skill": 3}}, resume=True)
    with pytest.raises(PybridgeError, match="already played 3"):
        pybridge.train("run", {"generations": 2}, resume=True)


def test_a_second_run_in_the_same_folder_is_refused():
    with RunFolder(Path("run")).locked(), pytest.raises(PybridgeError, match="Another run"):
        pybridge.train("run", MOCK, workers=1)


def test_a_strategy_of_ones_own():
    class RandomSearch(pybridge.Strategy):
        def start(self, rng):
            return {"best": np.array(0)}

        def ask(self, state, generation, rng):
            return [pybridge.Entry(agent) for agent in agents]

        def tell(self, state, generation, entries, results):
            return {"best": np.argmax([result.net for result in results])}

        def finalists(self, state):
            chosen.append(agents[state["best"]])
            return chosen

    agents, chosen = random_agents(5), []
    run = pybridge.train("run", {**COMMON, "arena": "mock"}, strategy=RandomSearch(), workers=1)
    assert np.array_equal(run.champion.commands, chosen[0].commands)
