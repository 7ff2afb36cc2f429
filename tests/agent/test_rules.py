"""Agents that code builds."""

import numpy as np
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from pybridge.agent.file import agent_text, parse_agent
from pybridge.agent.rules import Agent
from pybridge.agent.senses import SENSES, Sensor
from pybridge.agent.situations import Situations
from pybridge.arena.loop import play_batch
from pybridge.arena.match import Stock, versus
from pybridge.arena.mock.arena import MockArena
from pybridge.arena.terms import Terms
from pybridge.errors import PybridgeError
from pybridge.results import Detail


def situations(rules=9, **changes):
    fields = {"sensor": Sensor(size=3), "sigma": 1.0, "grids": np.ones((rules, 3, 3))}
    return Situations(**fields | changes)


@st.composite
def accepted_agents(draw):
    """Built from loose values: fractions for keys, any type of array, a sensor that is not used."""
    rules, size = draw(st.integers(1, 6)), draw(st.sampled_from([0, 3, 5]))
    scales = draw(st.dictionaries(st.sampled_from(SENSES), st.floats(1e-3, 1e3), max_size=3))
    numbers = st.floats(-180, 180) | st.sampled_from([0.9, -0.4, 0.5, 1e-30, -0.0])
    kind = draw(st.sampled_from([np.uint8, np.int64, np.float32]))
    try:
        return Agent(
            Situations(
                sensor=Sensor(size, draw(st.floats(30, 2000)), draw(st.booleans())),
                sigma=draw(st.floats(0, 10) | st.just(np.float32(1.2))),
                grids=draw(arrays(kind, (rules, size, size), elements=st.sampled_from([0, 1, 20]))),
                scales=scales,
                senses=draw(arrays(float, (rules, len(scales)), elements=numbers)),
            ),
            draw(arrays(float, (rules, 4), elements=numbers, fill=st.nothing())),
            draw(st.text()),
        )
    except PybridgeError:
        reject()


@settings(max_examples=40)
@given(accepted_agents())
def test_an_agent_that_is_accepted_plays_the_same_after_saving(agent):
    saved = parse_agent(agent_text(agent), "agent")
    one, other = (
        play_batch(MockArena(), [versus(Terms(seconds=2), each, Stock(), 1)], Detail.EVERYTHING)[0]
        for each in (agent, saved)
    )
    assert np.array_equal(one.trace.states, other.trace.states)
    assert np.array_equal(one.credit.rules, other.credit.rules)
    assert np.array_equal(agent.commands, saved.commands)
    assert agent.about == saved.about


def test_a_key_that_is_partly_pressed_is_pressed():
    agent = Agent(situations(1), [[0.9, -0.2, 12.5, 0.1]])
    assert agent.commands.tolist() == [[1, -1, 12.5, 1]]


def test_an_agent_cannot_change_behind_its_back():
    grids, moves = np.ones((1, 3, 3), np.uint8), np.ones((1, 4), np.float32)
    agent = Agent(situations(grids=grids), moves)
    grids[:], moves[:] = 7, 0.5
    assert agent.situations.grids.max() == agent.commands.min() == 1
    with pytest.raises(ValueError, match="read-only"):
        agent.commands[0, 0] = 0.9


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (lambda: Agent(situations(9), np.zeros((5, 4))), r"9 situations .* not \(5, 4\)"),
        (lambda: Agent(situations(1), [[0, 0, 181, 0]]), "within ±180"),
        (lambda: Agent(situations(1), [[np.nan, 0, 0, 0]]), "must be numbers"),
        (lambda: Agent(situations(1), [["left", 0, 0, 0]]), "commands must be .* numbers"),
        (lambda: Agent(situations(2), [[0, 0, 0, 0], [0]]), "commands must be .* numbers"),
        (lambda: Agent(np.ones((1, 3, 3)), [[0, 0, 0, 0]]), "pybridge.Situations"),
        (lambda: situations(0), "from 1 to 20000 rules"),
        (lambda: situations(grids=np.ones((2, 5, 5))), r"shape \(2, 3, 3\)"),
        (lambda: situations(grids=np.full((2, 3, 3), 0.5)), "cells must be 0, 1 or 20"),
        (lambda: situations(grids=[["#.#"] * 3]), "grids must be .* numbers"),
        (lambda: situations(grids=1), "grids must have the shape"),
        (lambda: situations(1, scales={"bearing": 1}, senses=[[np.inf]]), "within ±32768"),
        (lambda: situations(1, scales={"baring": 1}, senses=[[0]]), "did you mean 'bearing'"),
        (lambda: situations(sensor=Sensor(size=3, whole_game=True)), "leave out whole_game"),
    ],
)
def test_what_cannot_be_an_agent_says_why(build, words):
    with pytest.raises(PybridgeError, match=words):
        build()
