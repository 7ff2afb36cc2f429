"""A stand-in for a server with our module: the mock, behind the training protocol."""

from threading import Event

import numpy as np
import zmq

from pybridge.agent.senses import COMMAND_SIZE
from pybridge.arena import wire
from pybridge.arena.mock.arena import MockArena
from pybridge.arena.room import Column, Room
from pybridge.arena.types import WEAPON_NUMBERS, Duel, Observation, Side, Stock
from pybridge.choices import Mode

WEAPON_NAMES = {number: name for name, number in WEAPON_NUMBERS.items()}


def serve_mock(endpoint: str, stop: Event) -> None:
    """Connect to a controller and answer it until `stop` is set."""
    arena = MockArena()
    setup: wire.Setup | None = None
    with zmq.Context() as context, context.socket(zmq.DEALER) as socket:
        socket.linger = 0
        socket.connect(endpoint)
        socket.send(wire.encode(wire.Hello(wire.PROTOCOL_VERSION)))
        while not stop.is_set():
            if not socket.poll(50):
                continue
            answer: wire.Message
            match wire.decode_from_controller(socket.recv()):
                case wire.Setup() as given:
                    setup, answer = given, wire.Ready()
                case wire.Start() as start if setup:
                    answer = _observe(_reset(arena, setup, start))
                case wire.Act(commands=raw) if setup:
                    commands = np.frombuffer(raw, "<f4").reshape(-1, 2, COMMAND_SIZE)
                    answer = _observe(arena.step(commands))
                case _:
                    answer = wire.Refused("type")
            socket.send(wire.encode(answer))


def _observe(observation: Observation) -> wire.Observe:
    first, second = observation.grids
    return wire.Observe(observation.states.tobytes(), (first.tobytes(), second.tobytes()))


def _reset(arena: MockArena, setup: wire.Setup, start: wire.Start) -> Observation:
    room = Room()
    if setup.room:
        rows = np.frombuffer(setup.room.columns, "<f4").reshape(-1, 3).tolist()
        columns = tuple(Column(round(x), round(y), round(2 * half)) for x, y, half in rows)
        room = Room(round(2 * setup.room.half_width), columns)
    mode: Mode = "sparring" if start.sparring else "deathmatch"
    duel = Duel(mode=mode, weapon=WEAPON_NAMES[start.weapon], room=room)
    sides: list[Side] = [
        Stock(bot.bot, bot.skill, sensor) if bot else sensor
        for bot, sensor in zip(setup.sides, start.sensors, strict=True)
    ]
    seeds = np.frombuffer(start.seeds, "<u4").tolist()
    poses = np.frombuffer(start.poses, "<f4").reshape(-1, 2, 3) if start.poses else None
    return arena.reset(duel, (sides[0], sides[1]), seeds, poses)
