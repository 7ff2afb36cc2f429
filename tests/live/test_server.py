"""A server that an admin starts, and `serve`."""

import re
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec
import pytest
import zmq

from pybridge import PybridgeError, Sensor, save_agent
from pybridge.agent.senses import OPPONENT
from pybridge.arena import wire
from pybridge.arena.address import Address
from pybridge.arena.engine.install import Engine
from pybridge.arena.engine.process import OFFLINE
from pybridge.arena.live.link import LiveLink
from pybridge.results import SENSED, X
from support import (
    PYBRIDGE,
    free_port,
    random_agents,
    run,
    run_json,
    started,
    until,
    write_settings,
)


class Console:
    def __init__(self, process):
        self.process = process

    def log(self):
        return Path("server.log").read_text(errors="replace")

    def type(self, line):
        print(line, file=self.process.stdin, flush=True)

    def status(self):
        known = len(self.log())
        self.type("pb_status")
        until(lambda: "on this map" in self.log()[known:])
        return self.log()[known:]

    def agents(self):
        return sorted(re.findall(r"pybridge: (\S+) dealt", self.status()))

    def decisions(self):
        return int(re.findall(r"of (\d+) decisions", self.status())[-1])


@pytest.fixture
def endpoint():
    return f"tcp://127.0.0.1:{free_port()}"


@contextmanager
def server(endpoint, *install, commands="+map pybridge_room"):
    run("mod", "install", ".", "--endpoint", endpoint, *install)
    Path("base").mkdir()
    Path("base/default.cfg").write_text("//")
    for pack in Engine().find_bot_packs():
        Path("base", pack.name).symlink_to(pack)
    settings = {"fs_basepath": ".", "fs_homepath": ".", "com_basegame": "base", "dedicated": 1}
    line = " ".join(f'+set {name} "{value}"' for name, value in (settings | OFFLINE).items())
    line += f" +set fs_game pybridge +exec pybridge.cfg {commands}"
    with Path("server.log").open("w") as log:
        streams = {"stdin": subprocess.PIPE, "stdout": log, "stderr": log}
        with started([Engine().find_server(), *line.split()], **streams) as process:
            console = Console(process)
            until(lambda: "module ready" in console.log())
            yield console


def serving(endpoint, *more, agent="champion"):
    return started([*PYBRIDGE, "serve", agent, "--endpoint", endpoint, *more])


@pytest.mark.engine
@pytest.mark.parametrize("module", [[], pytest.param(["--openarena"], marks=pytest.mark.game)])
def test_agents_last_through_map_changes_and_controller_kills(endpoint, module):
    with (
        serving(endpoint, "--name", "Ann", "--name", "Bo") as first,
        server(endpoint, *module, commands="+map pybridge_room +addbot Sarge 3") as console,
    ):
        until(lambda: re.search(r"(Ann|Bo) dealt [1-9]", console.status()))
        console.type("pb_add Cy\npb_remove bo\npb_add a\\b")
        until(lambda: console.agents() == ["Ann", "Cy"])
        for change in ("map_restart 0", "map pybridge_room"):
            starts = console.log().count("module ready")
            console.type(change)
            until(lambda starts=starts: console.log().count("module ready") > starts)
            until(lambda: console.decisions() > 10)
            assert console.agents() == ["Ann", "Cy"]
        first.kill()
        until(lambda: "not answering" in console.status())
        before = console.decisions()
        with serving(endpoint, "--name", "Ann"):
            until(lambda: console.decisions() > before + 10)
        assert console.agents() == ["Ann", "Cy"]


@pytest.mark.engine
def test_a_changed_agent_file_is_picked_up_and_a_broken_one_is_not(endpoint):
    save_agent(random_agents(1)[0], "agent.json")
    with server(endpoint) as console, serving(endpoint, agent="agent.json") as controller:
        until(lambda: console.decisions() > 5)
        Path("agent.json").write_text("{")
        assert "Keeping the agent" in controller.stderr.readline()
        save_agent(random_agents(1, grid_size=9)[0], "agent.json")
        while "Keeping" in (line := controller.stderr.readline()):
            pass
        assert "Loaded the changed" in line
        before = console.decisions()
        until(lambda: console.decisions() > before + 5)


@pytest.mark.engine
def test_the_game_goes_on_without_answers_and_marks_every_opponent(endpoint):
    with server(endpoint), closing(LiveLink(Address(endpoint))) as link:
        frame = until(lambda: link.receive(1))[0]
        link.answer(frame, None, Sensor(width=2400), join=list("abcde"))
        until(lambda: [f for f in link.receive(1) if f.tick > frame.tick + 15])
        early = until(lambda: link.receive(1))[0]
        late = until(lambda: [f for f in link.receive(1) if f.tick > early.tick + 5])[0]
    assert (early.agents.states[:, X] == late.agents.states[:, X]).all()
    assert (late.agents.grids == OPPONENT).sum((1, 2)).min() >= 2
    assert late.agents.states[:, SENSED][:, 0].all()


@pytest.mark.engine
def test_the_module_drops_bad_messages(endpoint):
    drive = wire.Drive(1, 1, b"", Sensor(), None, ["Ann"], [])
    bad = [
        b"\xc1",
        bytes(100_000),
        wire.encode(msgspec.structs.replace(drive, join=["a;quit"])),
        wire.encode(msgspec.structs.replace(drive, commands=b"123")),
    ]
    with zmq.Context() as context, context.socket(zmq.ROUTER) as controller:
        controller.linger, controller.rcvtimeo = 0, 30_000
        controller.bind(endpoint)
        with server(endpoint) as console:
            for message in (*bad, wire.encode(drive)):
                controller.send_multipart([controller.recv_multipart()[0], message])
            until(lambda: console.agents() == ["Ann"])
            assert console.log().count("pybridge: dropped") == len(bad)


def test_the_controller_drops_bad_messages(endpoint, caplog):
    nobody = wire.Group(0, [], b"", b"")
    frame = wire.Frame(1, 7, 1, nobody, nobody)
    bad = [
        b"\xc1",
        bytes(2 << 20),
        wire.encode(msgspec.structs.replace(frame, protocol=9)),
        wire.encode(msgspec.structs.replace(frame, agents=wire.Group(3, ["a"], b"", b""))),
    ]
    with (
        closing(LiveLink(Address(endpoint))) as link,
        zmq.Context() as context,
        context.socket(zmq.DEALER) as peer,
    ):
        peer.connect(endpoint)
        for message in (*bad, wire.encode(frame)):
            peer.send(message)
        assert [each.server for each in link.receive(30)] == [7]
    assert caplog.text.count("Dropped") == len(bad)


def test_beyond_loopback_keys_are_needed():
    with pytest.raises(PybridgeError, match="needs keys"):
        Address("tcp://*:27970").keys()
    assert Address("tcp://localhost:27970").keys() is None


@pytest.mark.engine
def test_keys_admit_only_their_own_server(endpoint):
    run("mod", "install", "other", "--keys")
    with server(endpoint, "--keys") as console:
        assert Path("pybridge/bridge.key").stat().st_mode & 0o077 == 0
        for keys in (None, Path("other/pybridge/controller.key")):
            with closing(LiveLink(Address(endpoint, keys))) as link:
                assert not link.receive(1)
        with serving(endpoint, "--keys", "pybridge/controller.key"):
            until(lambda: console.agents() == ["Agent"])


@pytest.mark.engine
def test_train_and_evaluate_on_a_running_server(endpoint):
    tiny = {"evolution": {"parents": 1, "offspring": 1}, "generations": 1, "duel": {"seconds": 1}}
    settings = write_settings(**tiny, final={"play_off_matches": 1, "score_matches": 1})
    with server(
        endpoint, commands="+set pb_weapon 3 +map pybridge_room +addbot Sarge 1"
    ) as console:
        run("train", settings, "--out", "run", "--server", endpoint)
        longer = ["--config", write_settings(duel={"seconds": 12})]
        result = run_json("evaluate", "champion", "--server", endpoint, "--matches", 1, *longer)
        assert result["matches"][0]["dealt"] > 0
        until(lambda: console.agents() == [])
