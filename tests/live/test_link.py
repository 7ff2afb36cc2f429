"""Who may meet whom at an endpoint, and what each end does with a bad message."""

import socket
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pytest
import zmq
from servers import loopback, server, serving

from pybridge import PybridgeError, Sensor
from pybridge.arena import wire
from pybridge.arena.address import Address
from pybridge.arena.live.frame import Drive, Order
from pybridge.arena.live.keys import (
    CONTROLLER_FILE,
    SERVER_FILE,
    Keys,
    controller_keys,
    new_pair,
    own_keys,
)
from pybridge.arena.live.link import LiveLink
from pybridge.schema import PROTOCOL
from support import run, until


def frame(**changes):
    fields = {"protocol": PROTOCOL, "server": 7, "map": b"m", "base_game": b"", "slots": 8}
    numbers = "round tick game_type private_slots items navigation intermission"
    zeros = dict.fromkeys(numbers.split(), 0)
    return wire.encode("frame", **fields | zeros | {"roster": [], "players": []} | changes)


@contextmanager
def peer(endpoint, keys=None):
    with zmq.Context() as context, context.socket(zmq.DEALER) as dealer:
        dealer.linger = 0
        if keys:
            dealer.curve_publickey, dealer.curve_secretkey, dealer.curve_serverkey = keys
        dealer.connect(endpoint)
        yield dealer


def test_the_controller_drops_bad_messages(caplog):
    player = {"name": b"a", "kind": "agent", "totals": bytes(28)}
    player |= dict.fromkeys(["client", "team", "since", "entered"], 0)
    bad = [
        b"\xc1",
        bytes(3 << 20),
        frame(protocol=1),
        frame(slots=1000),
        frame(players=[player]),
        frame(players=[player | {"state": b"1234"}]),
    ]
    with closing(LiveLink(Address("ipc://s"))) as link, peer("ipc://s") as dealer:
        for message in (*bad, frame()):
            dealer.send(message)
        assert [each.server for each in link.receive(30)] == [7]
    assert caplog.text.count("Dropped") == len(bad)
    assert "repeat `pybridge mod install`" in caplog.text


@pytest.mark.parametrize("knows_the_public_key", [False, True])
def test_loopback_admits_only_the_users_own_servers(knows_the_public_key, caplog):
    endpoint, own = loopback(), own_keys(SERVER_FILE)
    stranger = Keys(*zmq.curve_keypair(), own.peer) if knows_the_public_key else None
    with closing(LiveLink(Address(endpoint))) as link:
        with peer(endpoint, stranger) as dealer:
            dealer.send(frame(server=1))
            heard = []
            until(lambda: heard.extend(link.receive(0.1)) or heard or "Refused" in caplog.text)
            assert not heard
        with peer(endpoint, own) as dealer:
            dealer.send(frame(server=2))
            assert [each.server for each in link.receive(30)] == [2]


@pytest.mark.engine
def test_a_server_on_loopback_talks_to_no_stranger(caplog):
    Path("other.key").write_bytes(new_pair()[CONTROLLER_FILE].text())
    with server() as console:
        with zmq.Context() as context, context.socket(zmq.ROUTER) as keyless:
            keyless.linger = 0
            keyless.bind(console.endpoint)
            assert not keyless.poll(1000)
        with closing(LiveLink(Address(console.endpoint, Path("other.key")))) as link:
            until(lambda: link.receive(0.1) or "Refused" in caplog.text)
            assert not link.receive(0)
        with closing(LiveLink(Address(console.endpoint))) as link:
            assert link.receive(30)


@pytest.mark.engine
def test_a_server_with_keys_of_its_own_is_served_with_them():
    with (
        server(keys=True) as console,
        serving(console.endpoint, "--keys", "pybridge/controller.key"),
    ):
        until(lambda: console.agents() == ["Agent"])


def test_beyond_loopback_keys_of_its_own_are_needed():
    with pytest.raises(PybridgeError, match="needs keys"):
        controller_keys(Address("tcp://*:27970"))
    assert controller_keys(Address()) == own_keys(CONTROLLER_FILE)


def test_serve_leaves_a_file_at_its_ipc_path_alone():
    Path("notes.txt").write_text("mine")
    assert (
        "not a socket" in run("serve", "champion", "--endpoint", "ipc://notes.txt", code=1).stderr
    )
    assert Path("notes.txt").read_text() == "mine"


def test_a_socket_in_use_is_left_alone_and_a_stale_one_is_replaced():
    with socket.socket(socket.AF_UNIX) as stale:
        stale.bind("s")
    with closing(LiveLink(Address("ipc://s"))) as first:
        assert Path("s").stat().st_mode & 0o077 == 0
        with pytest.raises(PybridgeError, match="in use"):
            LiveLink(Address("ipc://s"))
        with peer("ipc://s") as dealer:
            dealer.send(frame())
            assert first.receive(30)


@pytest.mark.engine
def test_the_module_drops_bad_messages():
    ann = Order("Ann", Sensor())
    bad = [
        b"\xc1",
        bytes(300_000),
        Drive([ann._replace(name="a;quit")]).encode(1),
        Drive([ann._replace(model="a\\b")]).encode(1),
        Drive([ann._replace(command=np.zeros(3, "f4"))]).encode(1),
        Drive([ann], say=["two\nlines"]).encode(1),
    ]
    with zmq.Context() as context, context.socket(zmq.ROUTER) as controller:
        controller.linger, controller.rcvtimeo = 0, 30_000
        controller.bind("ipc://s")
        with server(endpoint="ipc:///proc/self/cwd/s") as console:
            for message in (*bad, Drive([ann]).encode(1)):
                controller.send_multipart([controller.recv_multipart()[0], message])
            until(lambda: console.agents() == ["Ann"])
            assert console.log().count("pybridge: dropped") == len(bad)
