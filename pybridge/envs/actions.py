"""Learners' actions, in each form, as commands and back."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from pybridge.agent.policy import Commands, Seen
from pybridge.agent.senses import Floats, Indices, Sensor
from pybridge.agent.tactics.footwork import ASIDE
from pybridge.arena.steering import GREATEST_COMMAND, LEAST_COMMAND
from pybridge.arena.terms import WEAPON_NUMBERS
from pybridge.envs.observations import nearest_item, nearest_items
from pybridge.errors import PybridgeError
from pybridge.files import Arrays
from pybridge.schema import COMMAND_SIZE, ITEM_KINDS, MOVE_SIZE, PITCH, columns, names

# Choice 0 always does nothing. A move has the first four.
DISCRETE_CHOICES: dict[str, tuple[Any, ...]] = {
    "forward": (0, 1, -1),
    "right": (0, 1, -1),
    "turn": (0, 1, -1, 3, -3, 8, -8, 18, -18, 36, -36, 72, -72),
    "attack": (0, 1),
    "tilt": (0, 1, -1, 4, -4, 15, -15),
    "up": (0, 1, -1),
    "weapon": ("keep", *WEAPON_NUMBERS),
    "use": (0, 1),
    "goal": ITEM_KINDS,
}
_VALUES = {
    name: np.arange(len(choices)) if isinstance(choices[0], str) else np.array(choices)
    for name, choices in DISCRETE_CHOICES.items()
}
_COUNTS = np.array([len(choices) for choices in DISCRETE_CHOICES.values()])
_TABLE = np.array([np.resize(each, _COUNTS.max()) for each in _VALUES.values()], np.float32)
_COLUMNS = columns("command", *({"tilt": "pitch", "goal": "travel"}.get(n, n) for n in _VALUES))
_TRAVEL, *_GOAL = columns("command", "travel", "goal_x", "goal_y", "goal_z")
_WHOLE_NUMBERS = ("attack", "up", "weapon", "use")


class Form(NamedTuple):
    space: Callable[[], spaces.Space[Any]]
    commands: Callable[[Any, Seen], Commands]  # from one action for each seat
    nearest: Callable[[Floats, Seen], Any]  # the actions that come nearest to whole commands


def action_form(name: str, sensor: Sensor) -> Form:
    if name == "named" and sensor.whole_game:
        return Form(_command_space, lambda given, _: given, lambda rows, _: _by_name(rows))
    if name == "named":
        return Form(_move_space, lambda given, _: given, lambda rows, _: rows[:, :MOVE_SIZE])
    if name == "discrete":
        counts = _COUNTS if sensor.whole_game else _COUNTS[:MOVE_SIZE]
        return Form(
            lambda: spaces.MultiDiscrete(counts),
            lambda given, seen: _chosen(given, seen, counts),
            lambda rows, seen: _nearest_choices(_by_name(rows), seen, len(counts)),
        )
    raise PybridgeError(f"There is no form of actions {name!r}; use 'named' or 'discrete'.")


def stacked(actions: Sequence[Any]) -> Any:
    """The actions of single seats, as a batch."""
    if not all(isinstance(action, Mapping) for action in actions):
        return actions
    keys = {key for action in actions for key in action}
    return {key: [action.get(key, 0) for action in actions] for key in keys}


def _move_space() -> spaces.Box:
    return spaces.Box(LEAST_COMMAND[:MOVE_SIZE], GREATEST_COMMAND[:MOVE_SIZE])


def _command_space() -> spaces.Dict:
    fields: dict[str, spaces.Space[Any]] = {}
    for name, low, high in zip(names("command"), LEAST_COMMAND, GREATEST_COMMAND, strict=True):
        whole = spaces.Discrete(int(high - low) + 1, start=int(low))
        fields[name] = whole if name in _WHOLE_NUMBERS else spaces.Box(low, high, ())
    return spaces.Dict(fields)


def _chosen(given: Any, seen: Seen, counts: np.ndarray[Any, Any]) -> Commands:
    try:
        choices = np.asarray(given, float)
        if choices.shape != (len(seen.grids), len(counts)):
            raise ValueError(f"the shape is {choices.shape}, not {len(seen.grids), len(counts)}")
        wrong = ~((choices >= 0) & (choices < counts) & (choices == np.floor(choices)))
        if wrong.any():
            column = wrong.any(axis=0).argmax()
            name, value = list(_VALUES)[column], choices[wrong[:, column], column][0]
            shown = "NaN" if np.isnan(value) else f"{value:g}"
            raise ValueError(f"{name} is {shown}, not a whole number below {counts[column]}")
    except (TypeError, ValueError) as error:
        fields = ", ".join(list(_VALUES)[: len(counts)])
        raise PybridgeError(f"A discrete action chooses ({fields}), but {error}.") from None
    values = _TABLE[np.arange(len(counts)), choices.astype(np.intp)]
    if len(counts) == MOVE_SIZE:
        return values
    rows = np.zeros((len(values), COMMAND_SIZE), np.float32)
    rows[:, _COLUMNS] = values
    rows[:, PITCH] += seen.own["pitch"]
    goal = nearest_item(seen, values[:, -1])
    rows[:, _TRAVEL] = (goal[:, 0] > 0) * np.where(values[:, :2].any(1), ASIDE, 1)
    rows[:, _GOAL] = goal[:, 1:4]
    return rows


def _by_name(rows: Floats) -> Arrays:
    named = zip(names("command"), rows.T, strict=True)
    return {n: each.astype(np.int64) if n in _WHOLE_NUMBERS else each for n, each in named}


def _nearest_choices(command: Arrays, seen: Seen, count: int) -> Indices:
    if count > MOVE_SIZE:
        items = nearest_items(seen)
        away = sum(np.square(items[axis] - command[f"goal_{axis}"][:, None]) for axis in "xyz")
        nearest = np.where(items["kind"] > 0, away, np.inf).argmin(1)
        command["goal"] = nearest * (command["travel"] > 0)
        command["tilt"] = command["pitch"] - seen.own["pitch"]
        command["turn"] = command["turn"] + command["sweep"] / 2  # its view in the mean
    gaps = (np.abs(command[name][:, None] - _VALUES[name]) for name in list(_VALUES)[:count])
    return np.column_stack([gap.argmin(1) for gap in gaps])
