import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pybridge.agent.file import MAX_FILE_BYTES, ROOM_CHAMPION, load_agent, save_agent
from pybridge.errors import PybridgeError
from support import random_agents

FILE = Path("agent.json")


def assert_same(one, other):
    assert (one.sensor, one.situations.scales) == (other.sensor, other.situations.scales)
    assert one.situations.sigma == other.situations.sigma
    assert np.array_equal(one.commands, other.commands)
    assert np.array_equal(one.situations.grids, other.situations.grids)
    assert np.array_equal(one.situations.senses, other.situations.senses)


@pytest.fixture
def agent():
    (agent,) = random_agents(1, grid_size=5, rules=3)
    save_agent(agent, FILE)
    return agent


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 999), st.sampled_from([3, 15, 63]), st.integers(1, 20))
def test_an_agent_comes_back_exactly(seed, size, rules):
    (agent,) = random_agents(1, seed, grid_size=size, rules=rules)
    save_agent(agent, FILE)
    assert_same(load_agent(FILE), agent)


def test_an_extended_agent_comes_back_exactly():
    save_agent(load_agent(ROOM_CHAMPION), FILE)
    assert_same(load_agent(FILE), load_agent(ROOM_CHAMPION))
    assert load_agent(FILE).agent_class == "extended"


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        str.upper,
        lambda text: text.replace("600.0", "600").replace('"size": 5', '"size": 5.0'),
        lambda text: text.replace('"attack": 1', '"attack": true'),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(agent, retype):
    FILE.write_bytes(retype(FILE.read_text()).encode())
    assert_same(load_agent(FILE), agent)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda raw: raw["rules"][1].update(forward=2), r"rules\[1\].forward"),
        (lambda raw: raw["rules"][2].update(turn="NaN"), r"rules\[2\].turn"),
        (lambda raw: raw["rules"][2].update(turn=float("nan")), r"rules\[2\].turn"),
        (lambda raw: raw["rules"][0].update(atack=1), "did you mean 'attack'"),
        (lambda raw: raw["rules"][0].update(grid=["..."]), r"rules\[0\].grid must be 5 rows"),
        (lambda raw: raw["grid"].update(size=4), "size must be odd"),
        (lambda raw: raw.update(pitch=True), 'declare "extended"'),
        (lambda raw: raw.update(version=99), "Upgrade pybridge"),
        (lambda raw: raw.update(rules=[]), "rules"),
        (lambda raw: raw.update(rules=[{}] * 20_001), "limit of 20000 rules"),
    ],
)
def test_a_broken_file_names_the_field(agent, change, words):
    raw = json.loads(FILE.read_text())
    change(raw)
    FILE.write_text(json.dumps(raw))
    with pytest.raises(PybridgeError, match=words):
        load_agent(FILE)


@pytest.mark.parametrize("content", [b"", b"[]", b'{"rules": [', b"\xff\xfe{\0", b"[" * 100_000])
def test_other_content_is_refused(content):
    FILE.write_bytes(content)
    with pytest.raises(PybridgeError, match=r"agent\.json"):
        load_agent(FILE)


def test_a_huge_file_is_refused():
    with FILE.open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(PybridgeError, match="limit of 64 MB"):
        load_agent(FILE)
