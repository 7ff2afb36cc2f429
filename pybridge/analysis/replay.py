"""A match as the page's script reads it: columns under the schema's names, and its events."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pybridge.agent.file import grid_rows
from pybridge.agent.policy import Records
from pybridge.agent.tactics import REASONS
from pybridge.analysis.habits import pickups
from pybridge.analysis.sample import Played, named
from pybridge.analysis.words import WEAPON_NAMES, spaced
from pybridge.arena.floor_plan import FloorPlan
from pybridge.schema import ITEM_KINDS, NEVER

Data = dict[str, Any]

_STATE = (
    *("alive", "x", "y", "z", "yaw", "weapon", "fired", "carrying"),
    *("dealt", "taken", "frags", "deaths", "score", "captures"),
)
_OWN = ("health", "armour", "weapon")
_PLAYER = ("known", "ally", "x", "y", "weapon", "firing")
_COMMAND = ("turn", "attack", "up", "travel", "goal_x", "goal_y")
_NOTABLE = ("red_armour", "mega_health", "quad", "suit", "haste", "invisibility", "regeneration")
_FLAGS = {1: ITEM_KINDS.index("red_flag"), 2: ITEM_KINDS.index("blue_flag")}  # by team


def _whole(values: NDArray[Any]) -> Any:
    return np.rint(values).astype(int).tolist()


def _columns(records: Records, fields: Sequence[str]) -> Data:
    return {field: _whole(records[field]) for field in fields}


def plan_data(plan: FloorPlan) -> Data:
    storeys, rows, columns = plan.surfaces.shape
    left, top, cell = plan.frame.tolist()
    return {
        **{"left": left, "top": top, "cell": cell, "rows": rows, "columns": columns},
        "heights": (plan.heights // 4 * 4).reshape(storeys, -1).tolist(),
        "surfaces": plan.surfaces.reshape(storeys, -1).tolist(),
    }


def replay_data(match: Played, names: Sequence[str]) -> Data:
    """Entry t of a column is observation t. Decision t is taken on it, and shows in t + 1."""
    trace = match.trace
    states = named(trace.states, "state")
    data = {
        "seats": [
            {"name": name, "team": seat.team, "ours": seat.agent} | _columns(column, _STATE)
            for name, seat, column in zip(names, match.outcome.seats, states.T, strict=True)
        ],
        "reasons": dict(zip(REASONS, match.reasons.T.tolist(), strict=False)),
        "events": sorted(_events(match, names), key=lambda event: event["time"]),
        "grids": [grid_rows(grid) for grid in trace.grids] if trace.grids.size else None,
    }
    if trace.commands is not None:
        commands = named(trace.commands, "command")
        data["commands"] = {f: commands[f].astype(float).round(1).tolist() for f in _COMMAND}
    if trace.worlds is None:
        senses = states["senses"][:, 0]
        return data | {"senses": _columns(senses, senses.dtype.names or ())}
    own, players, missiles = (trace.worlds[part] for part in ("own", "players", "missiles"))
    in_hand = np.take_along_axis(own["ammo"], own["weapon"].astype(int)[:, None], 1)[:, 0]
    seconds = np.where(own["route"]["seconds"] < NEVER, own["route"]["seconds"], -1)
    return data | {
        "own": _columns(own, _OWN) | {"ammo": _whole(in_hand)},
        "route": seconds.astype(float).round(1).tolist(),
        "players": [_columns(column, _PLAYER) for column in players.T],
        "missiles": [_columns(column, ("weapon", "x", "y")) for column in missiles.T],
        "items": _items(trace.worlds),
    }


def _items(worlds: Records) -> list[list[Data]]:
    """For each row of items, what the seat believed of it, whenever that changed."""
    items, own = worlds["items"], worlds["own"]
    gone = items["missing"] < NEVER
    for team, kind in _FLAGS.items():
        away = np.where(own["team"] == team, own["news"]["own_flag"], own["news"]["their_flag"])
        for home in np.flatnonzero(items["kind"][0] == kind)[:1]:
            gone[:, home] = away > 0
    beliefs = np.rint([items["kind"], items["x"], items["y"], gone]).astype(int).T
    changes = np.asarray(np.diff(beliefs, axis=1, prepend=-1).any(-1))
    return [
        [
            {"time": time, "kind": ITEM_KINDS[kind], "x": x, "y": y, "gone": bool(missing)}
            for time in np.flatnonzero(changed).tolist()
            for kind, x, y, missing in [row[time].tolist()]
        ]
        for row, changed in zip(beliefs, changes, strict=True)
    ]


def _events(match: Played, names: Sequence[str]) -> Iterator[Data]:
    """Each is dated by the decision during which it happened."""
    states, seats = named(match.trace.states, "state"), match.outcome.seats
    counts = ("deaths", "frags", "suicides", "captures", "carrying", "dealt")
    rise = {name: np.diff(states[name], axis=0) for name in counts}

    def where(happened: NDArray[np.bool_]) -> list[list[int]]:
        found: list[list[int]] = np.argwhere(happened).tolist()
        return found

    def event(time: int, kind: str, seat: int, text: str) -> Data:
        return {"time": time, "kind": kind, "seat": seat, "text": text}

    for time, seat in where(rise["deaths"] > 0):
        killers = [
            names[other]
            for other in np.flatnonzero(rise["frags"][time]).tolist()
            if other != seat
            and (seats[seat].team == "free" or seats[other].team != seats[seat].team)
        ]
        if rise["suicides"][time, seat]:
            text = f"{names[seat]} dies by its own doing"
        else:
            text = f"{' or '.join(killers) or 'A teammate'} kills {names[seat]}"
        yield event(time, "death", seat, text)
    for time, seat in where(rise["captures"] > 0):
        yield event(time, "flag", seat, f"{names[seat]} captures the flag")
    for time, seat in where((rise["carrying"] != 0) & (rise["captures"] == 0)):
        verb = "takes" if rise["carrying"][time, seat] > 0 else "drops"
        yield event(time, "flag", seat, f"{names[seat]} {verb} the flag")
    for time, kind in pickups(match):
        if kind in _NOTABLE or kind in WEAPON_NAMES.values():
            yield event(time, "item", 0, f"{names[0]} takes the {spaced(kind)}")
    for time, seat in () if rise["deaths"].any() else where(rise["dealt"] > 0):
        yield event(time, "hit", seat, f"{names[seat]} hits for {rise['dealt'][time, seat]:.0f}")


def routes_data(matches: Sequence[Played]) -> Data:
    """Where the first seat went, died and made its frags, in matches on one map."""
    data: Data = {"paths": [], "deaths": [], "frags": []}
    for match in matches:
        own = named(match.trace.states, "state")[:, 0]
        places = np.column_stack([own["x"], own["y"]])
        data["paths"].append(_columns(own[::2], ("alive", "x", "y")))
        for name in ("deaths", "frags"):
            data[name] += _whole(places[1:][np.diff(own[name]) > 0])
    return data
