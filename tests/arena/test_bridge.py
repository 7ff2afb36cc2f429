"""The training protocol, with no engine."""

from contextlib import closing
from threading import Event, Thread

import numpy as np
import pytest
import zmq

from pybridge.agent.senses import Sensor
from pybridge.arena import wire
from pybridge.arena.bridge import Bridge
from pybridge.arena.match import Seat, Stock
from pybridge.arena.mock.arena import MockArena
from pybridge.arena.mock.server import serve_mock
from pybridge.arena.terms import Terms
from pybridge.errors import PybridgeError
from support import commands

ENDPOINT, TERMS = "ipc://bridge", Terms("sparring")
SEATS = Seat(Sensor(size=9)), Seat(Stock(skill=4))
SETUP = wire.setup_message(SEATS, TERMS.room, shortcuts=True)


def test_matches_over_the_wire_equal_those_in_process():
    stop, direct = Event(), MockArena()
    server = Thread(target=serve_mock, args=(ENDPOINT, stop), daemon=True)
    with closing(Bridge(ENDPOINT, alive=server.is_alive, timeout=20)) as bridge:
        server.start()
        bridge.shake_hands(SETUP)
        bridge.start(TERMS, SEATS, [4, 5], None)
        direct.reset(TERMS, SEATS, [4, 5])
        for _ in range(80):
            sent, wanted = (each.step(commands(2, (1, 0, 7, 1))) for each in (bridge, direct))
        stop.set()
        server.join()
    assert np.array_equal(sent.states, wanted.states)
    assert np.array_equal(sent.grids[0], wanted.grids[0])


@pytest.mark.parametrize(
    ("message", "words"),
    [
        (wire.encode("hello", protocol=99), "speaks protocol 99"),
        (wire.encode("ready"), "sent ready, not hello"),
        (b"\xc1", "malformed"),
        (b"\x90", "malformed"),
    ],
)
def test_a_wrong_greeting_is_named(message, words):
    with (
        closing(Bridge(ENDPOINT, alive=lambda: True, timeout=20)) as bridge,
        zmq.Context() as context,
        context.socket(zmq.DEALER) as server,
    ):
        server.connect(ENDPOINT)
        server.send(message)
        with pytest.raises(PybridgeError, match=words):
            bridge.shake_hands(SETUP)


@pytest.mark.parametrize(("alive", "words"), [(True, "did not answer"), (False, "stopped")])
def test_a_silent_server_is_given_up(alive, words):
    with (
        closing(Bridge(ENDPOINT, alive=lambda: alive, timeout=0.2)) as bridge,
        pytest.raises(PybridgeError, match=words),
    ):
        bridge.shake_hands(SETUP)
