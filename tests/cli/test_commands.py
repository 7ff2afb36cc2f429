import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest

from pybridge import PybridgeError, Stock, Terms, load_agent, load_recording, save_agent
from pybridge.arena.terms import DEATHMATCH_MAPS
from pybridge.cli.options import Shared
from pybridge.cli.output import print_table
from pybridge.training.evaluation import usual_matches
from support import (
    PYBRIDGE,
    descendants,
    random_agents,
    run,
    run_json,
    started,
    until,
    write_settings,
)

MOCK = ["--arena", "mock", "--workers", 1]


def test_help_imports_nothing_heavy():
    code = "import sys, pybridge.cli.commands as c; c.run(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code, "--help"], text=True).split()
    assert not {"numpy", "zmq", "rich", "matplotlib"} & set(modules)
    assert {"train", "rate", "serve"} < set(modules)  # the help itself


def test_train_prints_generations_and_the_next_step():
    printed = run("train", write_settings(), "--out", "my run", *MOCK).stdout
    assert printed.count("generation ") == 3
    assert "pybridge play 'my run'" in printed
    result = run_json("train", "--resume", "--generations", 4, "--out", "my run")
    assert result["net"].keys() == {"mean", "low", "high"}
    assert len(load_agent(result["champion"])) == 10


def test_evaluate_compares_on_paired_seeds(arena_name):
    result = run_json(
        "evaluate", "room-champion", "--compare", "stock", "--matches", 6, "--arena", arena_name
    )
    own, other = result["matches"], result["compared"]["matches"]
    assert own[0].keys() == {"seed", "dealt", "taken", "frags", "deaths", "map", "won", "seats"}
    assert [match["seed"] for match in own] == [match["seed"] for match in other]
    assert result["net"]["mean"] == pytest.approx(np.mean([m["dealt"] - m["taken"] for m in own]))
    lead = result["net"]["mean"] - result["compared"]["net"]["mean"]
    assert result["difference"]["mean"] == pytest.approx(lead)


@pytest.mark.engine
def test_evaluate_gives_every_seat_of_a_team_game():
    terms = ["--mode", "team", "--players", 4, "--map", "oa_dm1", "--map", "oa_dm4", "--level", 4]
    command = ["evaluate", "champion", *terms, "--seconds", 30, "--matches", 4, "--workers", 1]
    result = run_json(*command)
    assert [match["map"] for match in result["matches"]] == list(result["maps"]) * 2
    for match in result["matches"]:
        own, others = ([s for s in match["seats"] if s["agent"] is side] for side in (True, False))
        assert own[0].keys() >= {"name", "team", "score", "deaths", "suicides", "captures"}
        assert [seat["team"] for seat in own] == [["red", "blue"][match["seed"] % 2]] * 2
        assert match["frags"] == sum(seat["frags"] for seat in own)
        lead = sum(seat["score"] for seat in own) - sum(seat["score"] for seat in others)
        assert match["won"] == (lead > 0 if lead else None)
    assert result["frags"] == sum(match["frags"] for match in result["matches"]) > 0
    printed = run(*command, "--replay", "match.html", "--replay-match", 2).stdout
    assert "oa_dm4" in Path("match.html").read_text()
    assert f"{result['frags']} : {result['rival_frags']}" in printed
    assert "team of 4, 30 s, oa_dm1 + oa_dm4, level 4" in printed
    assert "sees 110°" in printed


def test_the_agent_decides_the_terms_that_are_not_given():
    def terms(*words, **options):
        shared = Shared(**options)
        return shared.terms(*map(shared.player, words))[0]

    duels = terms("champion")
    assert (duels.mode, duels.seconds, duels.level) == ("duel", 300, 5)
    assert (duels.maps, usual_matches(duels)) == (DEATHMATCH_MAPS.test, 96)
    assert terms("stock", "champion") == terms("champion", server="ipc://socket") == duels
    assert terms("room-champion", "champion") == terms("stock") == Terms()
    assert terms("champion", weapon="railgun").mode == "deathmatch"


def test_a_word_that_is_also_a_path_is_refused():
    save_agent(random_agents(1, rules=3)[0], "stock")
    with pytest.raises(PybridgeError, match=r"\./stock"):
        Shared().player("stock")
    assert len(Shared().player("./stock")) == 3
    assert Shared(skill=2).player("pybridge:stock") == Stock(skill=2)
    assert "Sarge" in run("evaluate", "./stock", "--matches", 1, "--seconds", 1, *MOCK).stdout


def test_a_table_prints_names_as_they_are(capsys):
    name = "[bold]a[/bold] :smile: " + "long " * 40 + "end"
    print_table(["[name]"], [[name]])
    assert [line.rstrip() for line in capsys.readouterr().out.splitlines()] == ["[name]", name]


@pytest.mark.engine
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("moment", ["importing", "starting workers", "launching a server"])
def test_an_early_signal_prints_nothing_and_leaves_nothing(number, moment, tmp_path):
    command = [*PYBRIDGE, "evaluate", "stock", "--matches", 2000, "--workers", 2]
    with started(command, env=os.environ | {"TMPDIR": str(tmp_path)}) as process:
        reached = {
            "importing": lambda: "numpy" in Path(f"/proc/{process.pid}/maps").read_text(),
            "starting workers": process.children,
            "launching a server": lambda: descendants(process, "ioq3ded"),
        }
        until(reached[moment])
        process.send_signal(number)
        assert process.communicate(timeout=60)[1].strip() == ""
    assert process.returncode == 130
    assert not list(tmp_path.iterdir())
    engines = [each.info for each in psutil.process_iter(["name", "cwd"])]
    assert not [e for e in engines if e["name"] == "ioq3ded" and str(tmp_path) in str(e["cwd"])]


def test_the_ladder_has_every_skill_of_every_bot():
    bots = ["--bot", "Major", "--bot", "Grunt"]
    rungs = run_json("evaluate", "room-champion", "--ladder", *bots, "--matches", 2, *MOCK)[
        "ladder"
    ]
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
    checks = run_json("doctor")["checks"]
    assert checks["match"]["ok"] and checks["maps"]["ok"]
    speeds = run_json("bench", "--matches", 1, "--workers", 1)
    assert {"floor", "base", "two agents", "floor on maps", "duel", "ffa of 8"} <= speeds.keys()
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
        ("evaluate room-champion --arena mock --weapon rocket", 1, "--arena engine"),
        ("evaluate champion --skill 6", 2, "--skill"),
        ("evaluate champion --players 3", 1, "mode ffa"),
        ("evaluate stock --arena mock --bot Nobody", 1, "no bot 'Nobody'"),
        ("evaluate champion --replay mine.txt", 1, "--force"),
        ("rate champion --mode ffa", 2, "equal sides"),
        ("record --out /proc/new.npz", 1, "Cannot write"),
        ("train --out run --generations 0", 1, "generations"),
        ("train --out run --method imitation", 1, "--recording"),
        ("train --out mine.txt", 1, "another --out"),
        ("record --out mine.txt", 1, "--force"),
        ("record --out new.npz --grid-size 4", 1, "odd"),
        ("prune champion --out new.json", 2, "--top"),
        ("report .", 1, "not a run"),
        ("serve champion --name a;quit --endpoint ipc://socket", 1, "cannot name a bot"),
        ('mod install . --endpoint ipc://a";quit', 1, "not an endpoint"),
        ("play --set name=a;quit", 1, "cannot take"),
    ],
)
def test_bad_input_gets_the_cause_and_the_fix(arguments, code, words):
    Path("mine.txt").write_text("mine")
    assert words in run(*arguments.split(), code=code).stderr
    assert Path("mine.txt").read_text() == "mine"
