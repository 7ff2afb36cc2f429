"""Scenes on the real engine: a room with things in it, and seats that a test steers by hand."""

import struct
import zipfile
from pathlib import Path

import numpy as np

from pybridge.agent.policy import Policy
from pybridge.agent.senses import Sensor
from pybridge.arena.engine.aas import build_aas
from pybridge.arena.engine.bsp import build_bsp
from pybridge.arena.match import Seat
from pybridge.arena.room import Column, Room
from pybridge.arena.steering import world_dtype
from pybridge.schema import COMMAND_SIZE, dtype, names

LIMITED = Sensor(size=0, whole_game=True)
HALL = Room(4096, (Column(0, 1000, 192),))
HEARD, SEEN = 1, 2


def write_pack(path, files):
    with zipfile.ZipFile(path, "w") as pack:
        for name, content in files.items():
            pack.writestr(name, content)
    return str(Path(path).absolute())


def furnished(things=(), gear=(), room=HALL):
    """A pack of the room with things as (class, x, y) in it. Players spawn holding the gear."""
    bsp = build_bsp(room)
    start, length = struct.unpack_from("<2i", bsp, 8)
    text = bsp[start : start + length - 1].decode()
    text = text.replace('"info_player_deathmatch"', '"info_player_deathmatch" "target" "give"')
    text += '{ "classname" "target_give" "targetname" "give" "target" "gear" }\n'
    for name in gear:
        text += f'{{ "classname" "{name}" "targetname" "gear" "origin" "300 300 32" }}\n'
    for name, x, y in things:
        text += f'{{ "classname" "{name}" "origin" "{x} {y} 32" }}\n'
    bsp = bsp[:8] + struct.pack("<2i", len(bsp), len(text) + 1) + bsp[16:] + text.encode() + b"\0"
    return write_pack("set.pk3", {"maps/set.bsp": bsp, "maps/set.aas": build_aas(room, bsp)})


def wrapped(degrees):
    return (degrees + 180) % 360 - 180


def place(records):
    return np.stack([records[axis] for axis in "xyz"], axis=-1)


class Scene:
    """A match for each row of poses, or each seed. Commands reach the module unchecked.
    `states` and `world` have the axes (observation, match)."""

    def __init__(self, arena, terms, poses, seats=None, seeds=None):
        seats = seats or [Seat(LIMITED, level=terms.level)] * terms.seats
        seeds = seeds or range(len(poses))
        self._arena, self._shape = arena, (len(seeds), len(seats), COMMAND_SIZE)
        self.seen = [arena.reset(terms, seats, seeds, poses)]

    def run(self, decisions, *orders):
        """The first seat takes the first order, a dict of a command's fields, and so on."""
        commands = np.zeros(self._shape, np.float32)
        for seat, order in enumerate(orders):
            for name, value in order.items():
                commands[:, seat, names("command").index(name)] = value
        self.seen += [self._arena.step(commands) for _ in range(decisions)]
        return self

    def states(self, seat):
        return np.stack([seen.states[:, seat] for seen in self.seen]).view(dtype("state"))[..., 0]

    def world(self, seat):
        rows, last = np.stack([seen.worlds[seat] for seen in self.seen]), self.seen[-1]
        return rows.view(world_dtype(last.players, last.items))[..., 0]


class Brawler(Policy):
    """Runs for the items in turn, or for the flags, and fires its best gun at whoever it sees."""

    sensor = LIMITED

    def decide(self, seen):
        own, items, rows = seen.own, seen.items, np.arange(len(seen.own))
        due = (own["time"] // 6).astype(int)[:, None] * 7 % items.shape[1]
        worth = -((np.arange(items.shape[1]) - due) % items.shape[1]) - 999 * (items["travel"] > 99)
        flag = np.where(own["carrying"] > 0, 33 + own["team"], 36 - own["team"])
        goal = items[rows, (worth + 9999 * (items["kind"] == flag[:, None])).argmax(1)]
        targets = (seen.players["known"] == SEEN) & (seen.players["ally"] == 0)
        target = seen.players[rows, targets.argmax(1)]
        line, fighting = (place(target) - place(own)) @ [1, 1j, 0], targets.any(1)
        yaw = np.where(fighting, np.angle(line, deg=True), own["route"]["yaw"])
        pitch = np.degrees(np.arctan2(target["z"] - own["z"] - own["eye"], np.abs(line)))
        return {
            **{f"goal_{axis}": goal[axis] for axis in "xyz"},
            "travel": 1,
            "turn": wrapped(yaw - own["yaw"]),
            "pitch": pitch * fighting,
            "attack": fighting,
            "weapon": ((own["ammo"] > 0) * np.arange(own["ammo"].shape[1])).argmax(1),
        }
