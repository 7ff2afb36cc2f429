"""A stand-in for a server with our module: the mock, behind the training protocol."""

from threading import Event

import numpy as np
import zmq

from pybridge.agent.senses import Sensor
from pybridge.arena import wire
from pybridge.arena.match import Seat, Stock
from pybridge.arena.mock.arena import MockArena
from pybridge.arena.protocol import Observation
from pybridge.arena.room import Column, Room
from pybridge.arena.terms import WEAPON_NUMBERS, Terms
from pybridge.choices import Mode
from pybridge.schema import COMMAND_SIZE, PROTOCOL

WEAPON_NAMES = {number: name for name, number in WEAPON_NUMBERS.items()}


def serve_mock(endpoint: str, stop: Event) -> None:
    """Connect to a controller and answer it until `stop` is set."""
    arena = MockArena()
    setup: wire.Message | None = None
    with zmq.Context() as context, context.socket(zmq.DEALER) as socket:
        socket.linger = 0
        socket.connect(endpoint)
        socket.send(wire.encode("hello", protocol=PROTOCOL))
        while not stop.is_set():
            if not socket.poll(50):
                continue
            match wire.decode(socket.recv()):
                case {"type": "setup"} as given:
                    setup, answer = given, wire.encode("ready")
                case {"type": "start"} as start if setup:
                    answer = _observe(_reset(arena, setup, start))
                case {"type": "act", "commands": raw} if setup:
                    answer = _observe(arena.step(wire.floats(raw, -1, 2, COMMAND_SIZE)))
                case _:
                    answer = wire.encode("refused", key="type")
            socket.send(answer)


def _observe(seen: Observation) -> bytes:
    grids = [grid.tobytes() for grid in seen.grids]
    states = seen.states.tobytes()
    return wire.encode("observe", items=0, states=states, grids=grids, worlds=[b"", b""])


def _reset(arena: MockArena, setup: wire.Message, start: wire.Message) -> Observation:
    room = Room()
    if plan := setup["room"]:
        rows = wire.floats(plan["columns"], -1, 3).tolist()
        columns = tuple(Column(round(x), round(y), round(2 * half)) for x, y, half in rows)
        room = Room(round(2 * plan["half_width"]), columns)
    mode: Mode = "sparring" if start["sparring"] else "deathmatch"
    terms = Terms(mode=mode, weapon=WEAPON_NAMES[start["weapon"]], room=room)
    sensors = [Sensor(each["size"], each["width"]) for each in start["sensors"]]
    seats = [
        Seat(Stock(entrant["bot"], entrant["skill"], sensor) if "bot" in entrant else sensor)
        for entrant, sensor in zip(setup["seats"], sensors, strict=True)
    ]
    seeds = np.frombuffer(start["seeds"], "<u4").tolist()
    poses = wire.floats(start["poses"], -1, 2, 3) if start["poses"] else None
    return arena.reset(terms, seats, seeds, poses)
