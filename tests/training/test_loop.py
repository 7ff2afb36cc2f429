import csv
from pathlib import Path

import numpy as np
import pytest

import pybridge
from pybridge import PybridgeError
from pybridge.arena.factory import ArenaSpec
from pybridge.arena.seeds import Purpose, match_seeds
from pybridge.arena.terms import maps_for
from pybridge.training.config import build_config, merged
from pybridge.training.evaluation import evaluate_on
from pybridge.training.loop import matches_for
from pybridge.training.pool import InlinePool
from support import outcome, random_agents, run, run_json, small, write_settings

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
    done = pybridge.train("run", MOCK, workers=1)
    rows = list(csv.DictReader(Path("run/generations.csv").read_text().splitlines()))
    assert [row["matches"] for row in rows] == ["8", "16", "24"]
    assert len(done.summary.nets) == 4
    assert Path("run/report.html").exists()
    pybridge.train("again", done.settings, workers=1)
    pybridge.train("other", {**MOCK, "seed": 2}, workers=1)
    assert outcome("again") == outcome("run") != outcome("other")


@pytest.mark.parametrize("method", ["credit", "coevolution"])
def test_an_unknown_bot_is_refused_before_the_first_generation(method, arena_name):
    settings = {**METHODS[method], "arena": arena_name, "opponent": {"bots": ["Sarge", "Nobody"]}}
    with pytest.raises(PybridgeError, match="no bot 'Nobody'"):
        pybridge.train("run", settings, workers=1)
    assert not list(Path("run").iterdir())


def test_trials_bring_every_bot_to_every_map():
    config, agent = build_config({}), random_agents(1)[0]
    maps = len(config.duel.maps)
    entries = [pybridge.Entry(agent, trial=trial) for trial in range(4) for _ in range(2)]
    matches = [
        match for number in range(3 * maps) for match in matches_for(entries, config, number)
    ]
    assert matches[::2] == matches[1::2]
    assert len({(match.terms.map, match.seats[1].stock.bot) for match in matches}) == 3 * maps
    assert len({match.seed for match in matches}) == 3 * maps * 4


WHOLE_GAME = {
    "generations": 2,
    "duel": {"seconds": 3, "map": ["oa_dm1", "oa_dm4"]},
    "tactics": {"candidates": 4, "trials": 1},
    "final": {"score_matches": 2, "seconds": 4},
}


@pytest.mark.engine
def test_a_whole_game_run_resumes_and_another_goes_on_from_it():
    whole = pybridge.train("whole", WHOLE_GAME, workers=1)
    pybridge.train("parts", {**WHOLE_GAME, "generations": 1}, workers=1)
    pybridge.train("parts", {"generations": 2}, resume=True, workers=1)
    assert outcome("parts") == outcome("whole")
    assert list(whole.score.by_map()) == ["oa_dm1", "oa_dm4"]
    assert outcome("whole")[1].splitlines()[0].endswith("frags,rival_frags,deaths,won")
    standing = merged(WHOLE_GAME, {"generations": 1, "tactics": {"start": "whole", "rate": 0}})
    assert pybridge.train("next", standing, workers=1).champion.tables() == whole.champion.tables()


@pytest.mark.engine
def test_the_default_run_tells_its_frags_on_each_test_map():
    Path("short.toml").write_text(
        "tactics = {candidates = 4, trials = 1}\nfinal = {score_matches = 6, seconds = 2}"
    )
    options = "--out", "run", "--generations", 1, "--workers", 1
    printed = run("train", "short.toml", "--seconds", 3, "--level", 4, *options).stdout
    assert "duel, 3 s, the training maps, level 4" in printed
    assert "Sarge at skill 5 (duel, 2 s, the test maps, level 4)" in printed
    result = run_json("train", "--resume", *options)
    assert tuple(result["maps"]) == maps_for("duel").test
    assert all(name in printed for name in result["maps"])


@pytest.mark.parametrize(
    ("method", "start", "fix"),
    [("online", "champion", "tactics.start"), ("tactics", "room-champion", "online.start")],
)
def test_a_start_of_the_other_kind_names_its_method(method, start, fix):
    with pytest.raises(PybridgeError, match=f"set {fix}"):
        pybridge.train("run", {"method": method, method: {"start": start}}, workers=1)


@pytest.mark.parametrize(("out", "word"), [("champion", "./champion"), ("my:bot", "my:bot/")])
def test_the_next_step_names_the_users_agent_and_no_other(out, word):
    printed = run("train", write_settings(arena="mock"), "--out", out, "--workers", 1).stdout
    assert printed.endswith(f"pybridge play {word}\n")


class RandomSearch(pybridge.Strategy):
    def __init__(self, agents, **faults):
        self.agents = agents
        vars(self).update(faults)

    def start(self, rng):
        return {"best": np.array(0)}

    def ask(self, state, generation, rng):
        return [pybridge.Entry(agent) for agent in self.agents]

    def tell(self, state, generation, entries, results):
        self.best = np.argmax([result.net for result in results])
        return {"best": self.best}

    def finalists(self, state):
        return [self.agents[state["best"]]]


def train_with(strategy):
    return pybridge.train("run", {**COMMON, "arena": "mock"}, strategy=strategy, workers=1)


def test_a_strategy_of_ones_own():
    strategy = RandomSearch(random_agents(5))
    champion = train_with(strategy).champion
    assert np.array_equal(champion.commands, strategy.agents[strategy.best].commands)


def test_the_summary_is_the_saved_champions_score():
    whole = random_agents(1)[0]
    agent = pybridge.Agent(whole.situations, whole.commands * [0.9, 0.9, 1, 0.9])
    done = train_with(RandomSearch([agent]))
    seeds = match_seeds(Purpose.FINAL_SCORE, 4, 1)
    with InlinePool(ArenaSpec("mock")) as pool:
        saved = evaluate_on(pool, done.duel, pybridge.load_agent("run"), pybridge.Stock(), seeds)
    assert saved.nets == done.summary.nets


def test_a_policy_can_be_trained_against():
    def spinner(grids, senses):
        return [(0, 0, 30, 0)] * len(senses)

    spinner.sensor, agents = pybridge.Sensor(), random_agents(2)
    strategy = RandomSearch(agents, ask=lambda *_: [pybridge.Entry(a, spinner) for a in agents])
    assert [row.taken for row in train_with(strategy).history] == [0, 0, 0]


@pytest.mark.parametrize(
    ("method", "returned", "words"),
    [
        ("start", {"search": object()}, "dict of arrays"),
        ("tell", None, "dict of arrays"),
        ("ask", [], "at least one pybridge.Entry"),
        ("ask", random_agents(1), "at least one pybridge.Entry"),
        ("ask", [pybridge.Entry("me")], "cannot play"),
        ("ask", [pybridge.Entry(random_agents(1)[0], trial=-1)], "trial is a whole number"),
        ("finalists", [], "list of agents"),
        ("finalists", [pybridge.Policy()], "list of agents"),
    ],
)
def test_a_strategys_mistake_is_named(method, returned, words):
    with pytest.raises(PybridgeError, match=words):
        train_with(RandomSearch(random_agents(2), **{method: lambda *_: returned}))
