"""From what seats sense to their commands: the one way to step a policy, in training and live."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from pybridge.agent.policy import Commands, Policy, Seen
from pybridge.agent.senses import Cells, Floats, Indices, Sensor
from pybridge.errors import PybridgeError
from pybridge.schema import (
    COMMAND_SIZE,
    ELEVATION,
    LOADED,
    MISSILES,
    MOVE_SIZE,
    PITCH,
    TURN,
    WEAPON,
    dtype,
    names,
)
from pybridge.settings import suggest

_RANGES = {
    **dict.fromkeys(["forward", "right", "up"], (-1, 1)),
    **dict.fromkeys(["turn", "sweep", "sweep_pitch"], (-180, 180)),
    **dict.fromkeys(["attack", "use", "travel"], (0, 1)),
    **dict.fromkeys(["goal_x", "goal_y", "goal_z"], (-65536, 65536)),
    "pitch": (-90, 90),
    "weapon": (0, 15),
}
LEAST_COMMAND, GREATEST_COMMAND = np.array(
    [_RANGES[name] for name in names("command")], np.float32
).T.copy()
_KEYS = np.arange(MOVE_SIZE) != TURN

# A move names no weapon. It gets the shotgun, as in the room, or else one that hits where it
# points. The table goes by the bits of the weapons that are loaded.
_WEAPON_FOR = np.full(1 << 16, 1, np.uint8)
for _weapon in (4, 9, 5, 7, 2, 8, 6, 3):
    _WEAPON_FOR[np.arange(1 << 16) >> _weapon & 1 > 0] = _weapon


def _as_rows(given: Commands, count: int) -> Floats:
    if not isinstance(given, Mapping):
        rows = np.asarray(given, np.float32)
        if rows.shape not in ((count, MOVE_SIZE), (count, COMMAND_SIZE)):
            raise ValueError(f"their shape is {rows.shape}, not {(count, MOVE_SIZE)}")
        return rows
    rows = np.zeros((count, COMMAND_SIZE), np.float32)
    for name, values in given.items():
        if name not in _RANGES:
            raise ValueError(f"there is no {name!r}; {suggest(str(name), _RANGES)}")
        rows[:, names("command").index(name)] = values
    return rows


def whole_commands(given: Commands, sensor: Sensor, states: Floats) -> Floats:
    """Commands from any code, brought into range. A move's keys are rounded to pressed or not."""
    try:
        rows = _as_rows(given, len(states))
        if not np.isfinite(rows).all():
            column = np.isfinite(rows).all(0).argmin()
            raise ValueError(f"a value of {names('command')[column]} is NaN or infinite")
    except (TypeError, ValueError) as error:
        raise PybridgeError(
            "Commands must be rows of (forward, right, turn, attack), or columns by name, "
            f"but {str(error).rstrip('?.')}."
        ) from None
    width = rows.shape[1]
    kept: Floats = np.minimum(np.maximum(rows, LEAST_COMMAND[:width]), GREATEST_COMMAND[:width])
    if width == COMMAND_SIZE:
        return kept
    commands = np.zeros((len(rows), COMMAND_SIZE), np.float32)
    commands[:, :MOVE_SIZE] = np.rint(kept, out=kept, where=_KEYS)
    commands[:, WEAPON] = _WEAPON_FOR[states[:, LOADED].astype(np.uint16)]
    if sensor.pitch:
        commands[:, PITCH] = states[:, ELEVATION]
    return commands


@cache
def world_dtype(players: int, items: int) -> np.dtype[np.void]:
    rows = {"player": players, "missile": MISSILES, "item": items}
    return np.dtype([("own", dtype("own")), *((f"{n}s", dtype(n), (k,)) for n, k in rows.items())])


class Steering:
    """Steers a batch of seats, each by its own policy of one kind."""

    def __init__(self, policies: Sequence[Policy]) -> None:
        self.sensor = policies[0].sensor
        self.policy = policies[0].seated(policies)
        self._anew, self._going_on = np.ones(len(policies), bool), np.zeros(len(policies), bool)

    def renew(self, rows: Sequence[int] | Indices) -> None:
        """Tells the policy, at its next decision, that these seats begin anew."""
        self._anew = self._anew.copy()
        self._anew[rows] = True

    def commands(
        self, states: Floats, grids: Cells, worlds: Floats, players: int, items: int
    ) -> Floats:
        if self.sensor.whole_game:
            world = worlds.view(world_dtype(players, items))[:, 0]
            seen = Seen(self._anew, grids, **{name: world[name] for name in Seen._fields[3:]})
        else:
            seen = Seen(self._anew, grids, states)
        self._anew = self._going_on
        return whole_commands(self.policy.decide(seen), self.sensor, states)
