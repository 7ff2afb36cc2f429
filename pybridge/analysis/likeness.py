"""How alike two players' styles are."""

import numpy as np
from numpy.typing import NDArray

from pybridge.agent.senses import SENSES, Floats
from pybridge.recording import pressed_keys
from pybridge.schema import ALIVE, DID, FORWARD, RIGHT, SENSED, TURN, X, Y

Style = dict[str, NDArray[np.float64]]

TURN_EDGES = [-40, -20, -10, -3, 3, 10, 20, 40]  # degrees a decision
RANGE_EDGES = [75, 125, 175, 250, 350, 500]
CLOSE_RANGE = 175
STUCK_STEP = 4  # units in a decision; a running player covers 32


def style_of(states: Floats) -> Style:
    """The first player's distributions, from states (matches, observations, 2, STATE_SIZE)."""
    living = (states[:, :-1, 0, ALIVE] > 0) & (states[:, 1:, 0, ALIVE] > 0)
    before, after = states[:, :-1][living], states[:, 1:][living]
    did = after[:, 0, DID]
    keys = pressed_keys(did[:, [FORWARD, RIGHT]])
    step = np.linalg.norm(after[:, 0, [X, Y]] - before[:, 0, [X, Y]], axis=1)
    distance = np.linalg.norm(after[:, 0, [X, Y]] - after[:, 1, [X, Y]], axis=1)
    classes = {
        "movement": ((keys + 1) @ [3, 1], 9),
        "turning": (np.digitize(did[:, TURN], TURN_EDGES), len(TURN_EDGES) + 1),
        "range": (np.digitize(distance, RANGE_EDGES), len(RANGE_EDGES) + 1),
        "cover": (after[:, 0, SENSED][:, SENSES.index("visible")] == 0, 2),
        "stuck": (keys.any(1) & (step < STUCK_STEP), 2),
    }
    return {
        aspect: np.bincount(values.astype(np.intp), minlength=count) / len(values)
        for aspect, (values, count) in classes.items()
    }


def habits_of(style: Style) -> dict[str, float]:
    """Shares of the time."""
    return {
        f"within {CLOSE_RANGE} units": style["range"][: RANGE_EDGES.index(CLOSE_RANGE) + 1].sum(),
        "sidestepping": 1 - style["movement"][1::3].sum(),
        "out of sight": style["cover"][1],
        "stuck": style["stuck"][1],
    }


def style_distances(style: Style, model: Style) -> dict[str, float]:
    """Total variation per aspect: 0 for the same distribution, 1 for no overlap."""
    distances = {aspect: float(np.abs(style[aspect] - model[aspect]).sum() / 2) for aspect in model}
    return distances | {"mean": float(np.mean(list(distances.values())))}
