"""Matches kept in full, so that a page needs neither an arena nor the maps."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.lib.recfunctions import require_fields
from numpy.typing import NDArray

from pybridge.agent.policy import Records
from pybridge.agent.senses import Floats
from pybridge.arena.floor_plan import FloorPlan
from pybridge.arena.steering import world_dtype
from pybridge.errors import PybridgeError
from pybridge.files import Arrays, check_version, read_arrays
from pybridge.results import TOTALS, Credit, Outcome, Result, SeatResult, Trace
from pybridge.schema import dtype, names

VERSION = 2
_STATE_OF_VERSION_1 = (
    *("alive", "x", "y", "z", "yaw", "dealt", "taken", "frags", "deaths"),
    *("did.forward", "did.right", "did.turn", "did.attack"),
    *(f"senses.{sense}" for sense in ("visible", "bearing", "distance", "height")),
    *(f"senses.{sense}" for sense in ("opponent_left", "opponent_away", "own_forward", "own_left")),
    *("senses.health", "senses.reload", "senses.unseen"),
)


def named(rows: Floats, record: str) -> Records:
    """Rows of floats as the schema's records."""
    return np.ascontiguousarray(rows).view(dtype(record))[..., 0]


def _rows(stored: Records, record: str) -> Floats:
    """Today's columns, taken by name. One that was not stored is 0."""
    return np.asarray(require_fields(stored, dtype(record))[..., None].view(np.float32))


@dataclass(frozen=True, eq=False)
class Played:
    outcome: Outcome
    reasons: NDArray[np.int16]  # (decisions, reasons), of the first seat
    trace: Trace


@dataclass(frozen=True, eq=False)
class Sample:
    matches: Sequence[Played]
    plans: Mapping[str, FloorPlan] = field(default_factory=dict)

    @classmethod
    def of(
        cls, results: Sequence[Result], plans: Mapping[str, FloorPlan] | None = None
    ) -> "Sample":
        kept = [_turned(r.outcome(), r.credit, r.trace) for r in results if r.credit and r.trace]
        maps = {result.map for result in results}
        return cls(kept, {name: plan for name, plan in (plans or {}).items() if name in maps})

    @property
    def rules(self) -> NDArray[np.int16]:
        """(matches, decisions)"""
        return np.stack([match.reasons[:, 0] for match in self.matches])

    @property
    def states(self) -> Floats:
        """(matches, decisions + 1, seats, STATE_SIZE)"""
        return np.stack([match.trace.states for match in self.matches])

    def pack(self) -> bytes:
        """Records are stored with the names of their fields."""
        outcomes = msgspec.json.encode([match.outcome for match in self.matches])
        arrays: dict[str, Any] = {"version": VERSION, "outcomes": outcomes}
        arrays["maps"] = np.array(list(self.plans), str)
        for number, plan in enumerate(self.plans.values()):
            arrays |= {f"plan{number}.{name}": part for name, part in plan._asdict().items()}
        for number, match in enumerate(self.matches):
            trace = match.trace
            parts = {
                "reasons": match.reasons,
                "states": named(trace.states, "state"),
                "grids": trace.grids[:0] if number else trace.grids,
                "worlds": trace.worlds,
                "commands": None if trace.commands is None else named(trace.commands, "command"),
            }
            arrays |= {f"match{number}.{k}": part for k, part in parts.items() if part is not None}
        buffer = io.BytesIO()
        np.savez_compressed(buffer, **arrays)
        return buffer.getvalue()

    @classmethod
    def read(cls, path: Path) -> "Sample":
        arrays = read_arrays(path)
        try:
            if "version" not in arrays:
                return cls(_from_version_1(arrays))
            check_version(path, arrays["version"].item(), newest=VERSION)
            outcomes = msgspec.json.decode(arrays["outcomes"].item(), type=list[Outcome])
            plans = {
                name: FloorPlan(*(arrays[f"plan{number}.{part}"] for part in FloorPlan._fields))
                for number, name in enumerate(arrays["maps"].tolist())
            }
            return cls([_played(o, arrays, f"match{n}.") for n, o in enumerate(outcomes)], plans)
        except (KeyError, ValueError, TypeError, IndexError) as error:
            raise PybridgeError(f"{path} is damaged ({error}).") from None


def _turned(outcome: Outcome, credit: Credit, trace: Trace) -> Played:
    """With the seat that the trace follows as the first."""
    order = np.roll(np.arange(len(outcome.seats)), -trace.seat)
    if trace.seat:
        worlds = None if trace.worlds is None else trace.worlds.copy()
        if worlds is not None:
            worlds["players"] = worlds["players"][:, order]
        outcome = msgspec.structs.replace(outcome, seats=tuple(outcome.seats[n] for n in order))
        trace = Trace(trace.states[:, order], trace.grids, worlds, trace.commands)
    return Played(outcome, credit.reasons, trace)


def _played(outcome: Outcome, arrays: Arrays, prefix: str) -> Played:
    worlds, commands = arrays.get(f"{prefix}worlds"), arrays.get(f"{prefix}commands")
    if worlds is not None:
        rows = worlds["players"].shape[1], worlds["items"].shape[1]
        worlds = require_fields(worlds, world_dtype(*rows))
    states = _rows(arrays[f"{prefix}states"], "state")
    commands = None if commands is None else _rows(commands, "command")
    trace = Trace(states, arrays[f"{prefix}grids"], worlds, commands)
    return Played(outcome, arrays[f"{prefix}reasons"], trace)


def _from_version_1(arrays: Arrays) -> list[Played]:
    """It has one weapon and two seats, and names neither its map nor its columns."""
    old = arrays["states"]
    states = np.zeros((*old.shape[:-1], len(names("state"))), np.float32)
    states[..., [names("state").index(name) for name in _STATE_OF_VERSION_1]] = old
    before, after = named(states, "state")[:, :-1], named(states, "state")[:, 1:]
    reloading = after["senses"]["reload"] > np.maximum(before["senses"]["reload"] - 100, 0)
    after["fired"] = reloading & (before["alive"] > 0) & (after["did"]["attack"] > 0)
    matches = []
    for number, (rules, match) in enumerate(zip(arrays["rules"], states, strict=True)):
        totals = match[-1][:, TOTALS].astype(int).tolist()
        seats = SeatResult(*totals[0], name="agent", agent=True), SeatResult(*totals[1])
        trace = Trace(match, arrays["grids"][: 0 if number else None])
        matches.append(Played(Outcome(*totals[0], seats=seats), rules[:, None], trace))
    return matches
