"""The tables of weights.toml, and their values for a batch of seats."""

import tomllib
from collections.abc import Mapping
from importlib.resources import files
from typing import Any, NamedTuple, get_args

import numpy as np

from pybridge.agent.senses import Floats
from pybridge.choices import Weapon

WEAPONS: tuple[str, ...] = ("none", *get_args(Weapon))  # by the game's numbers
LARGEST, LEAST_FACTOR = 10_000, 0.001


class Weight(NamedTuple):
    start: float
    step: float
    factor: bool  # it is above 0, and a step multiplies it
    means: str


def _weights(table: Mapping[str, Any]) -> dict[str, Weight]:
    return {
        name: Weight(
            each["start"], each.get("times") or each["plus"], "times" in each, each.get("means", "")
        )
        for name, each in table.items()
        if name != "means"
    }


_FILE = tomllib.loads((files("pybridge.agent.tactics") / "weights.toml").read_text("utf-8"))
STEP = _weights(_FILE.pop("step"))
_ALIKE = [_FILE.pop("weapon"), _FILE.pop("temper")]
TEMPERS: tuple[str, ...] = tuple(_ALIKE[1]["start"])
TABLES = {name: _weights(table) for name, table in _FILE.items()}
for _fields in _ALIKE:
    for _name, _starts in _fields.pop("start").items():
        _pairs = zip(_fields, _starts, strict=True)
        TABLES[_name] = _weights({key: _fields[key] | {"start": start} for key, start in _pairs})
WEIGHTS = {(table, name): each for table, row in TABLES.items() for name, each in row.items()}
FACTORS = np.array([weight.factor for weight in WEIGHTS.values()])
# By "table", "table.name", or the name of a rule's field.
MEANINGS: dict[str, str] = {
    **{name: table["means"] for name, table in _FILE.items()},
    **{".".join(key): weight.means for key, weight in WEIGHTS.items() if weight.means},
    **{name: weight.means for name, weight in STEP.items()},
}

Table = Mapping[str, Floats]


class Weights:
    """The weights of a batch of seats: each name gives one number for each seat."""

    def __init__(self, rows: Floats) -> None:
        columns = dict(zip(WEIGHTS, rows.T.copy(), strict=True))
        self._tables = {
            table: {name: columns[table, name] for name in names} for table, names in TABLES.items()
        }
        # As (field, seat, weapon). Number 0, no weapon, stands for any that this table lacks.
        by_weapon = [list(self[name].values()) for name in ("machinegun", *WEAPONS[1:])]
        self.weapons: Floats = np.array(by_weapon).transpose(1, 2, 0).copy()

    def __getitem__(self, table: str) -> Table:
        return self._tables[table]
