"""A match's decisions as named columns."""

import numpy as np

from pybridge.agent.policy import Records
from pybridge.agent.senses import Floats
from pybridge.files import Arrays
from pybridge.results import Result, Trace
from pybridge.schema import names


def trajectory(result: Result, trace: Trace, number: int) -> Arrays:
    """A row for each decision of the followed seat: what was so before it, and what it chose."""
    rows = len(trace.states) - 1
    columns: Arrays = {
        "match": np.full(rows, number),
        "seed": np.full(rows, result.seed),
        "map": np.full(rows, result.map),
        "step": np.arange(rows),
    }
    states = np.roll(trace.states[:rows], -trace.seat, axis=1)
    columns |= _named("", "state", states[:, 0])
    for other in range(1, states.shape[1]):
        columns |= _named(f"others.{other}.", "state", states[:, other])
    if trace.worlds is not None:
        columns |= _named("own.", "own", _floats(trace.worlds["own"][:rows]))
        for part in ("player", "missile"):
            for row, records in enumerate(trace.worlds[f"{part}s"][:rows].T):
                columns |= _named(f"{part}s.{row}.", part, _floats(records))
    if trace.commands is not None:
        columns |= _named("command.", "command", trace.commands)
    return columns


def _floats(records: Records) -> Floats:
    return records.reshape(-1, 1).copy().view(np.float32)


def _named(prefix: str, record: str, rows: Floats) -> Arrays:
    """Copies, so that the rest of the match's detail can be freed."""
    return {prefix + name: each.copy() for name, each in zip(names(record), rows.T, strict=True)}
