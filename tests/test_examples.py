import json
import re
import subprocess
import sys

import pytest

from support import PYBRIDGE, ROOT


def run_example(name, *arguments):
    command = [sys.executable, ROOT / f"examples/{name}.py", *arguments]
    return subprocess.check_output(command, text=True, timeout=240)


@pytest.mark.engine
@pytest.mark.parametrize("name", ["cma_strategy", "scripted_policy", "vector_rollout"])
def test_an_example_beats_its_opponent(name):
    assert int(re.search(r"Net damage a minute: (\S+)", run_example(name))[1]) > 0


@pytest.mark.engine
def test_self_play_meets_its_first_self():
    assert sum(map(int, re.search(r"(\d+) to (\d+)", run_example("self_play", "1")).groups())) > 3


@pytest.mark.engine
@pytest.mark.learners
def test_map_elites_finds_several_styles():
    assert int(re.search(r"Styles found: (\d+)", run_example("map_elites", "1"))[1]) > 1


@pytest.mark.engine
@pytest.mark.learners
def test_ppo_is_cloned_trained_scored_and_plays_on_a_live_server():
    printed = run_example("ppo", "0.1", "--matches=1", "--map=oa_dm4")
    assert re.search(r"Cloned from [1-9].*PPO took [1-9].*against Sarge: \d", printed, re.DOTALL)
    live = ["watch", f"{ROOT}/examples/ppo.py:player", "--no-client", "--minutes=0.02", "--json"]
    printed = subprocess.check_output([*PYBRIDGE, *live], text=True, timeout=240)
    assert [seat["name"] for seat in json.loads(printed)["seats"]] == ["Agent", "Sarge"]


def test_the_manual_names_all_that_the_examples_use():
    manual = "".join((ROOT / f"docs/{page}.md").read_text() for page in ("api", "environments"))
    code = "".join(path.read_text() for path in (ROOT / "examples").glob("*.py"))
    used = re.findall(r"\b(?:pybridge|score|start|run)\.(\w+)", code)
    used += ", ".join(re.findall(r"from pybridge\S* import (.*)", code)).split(", ")
    assert len(set(used)) > 20
    assert {name for name in used if not re.search(rf"`[^`]*\b{name}\b", manual)} == set()


@pytest.mark.engine
def test_the_programs_in_the_environments_manual_run():
    page = (ROOT / "docs/environments.md").read_text()
    programs = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert programs
    for program in programs:
        assert subprocess.check_output([sys.executable, "-c", program], timeout=240)
