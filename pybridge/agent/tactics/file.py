"""A tactician's part of the agent file: a line for each table, and a line for each rule."""

import json
from functools import cache
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import Meta

from pybridge.agent.tactics.footwork import SITUATION
from pybridge.agent.tactics.tactician import MAX_FOOTWORK_RULES, Tactician
from pybridge.agent.tactics.weights import LARGEST, LEAST_FACTOR, STEP, TABLES, WEIGHTS
from pybridge.settings import Settings, convert

_Number = Annotated[float, Meta(ge=-LARGEST, le=LARGEST)]
_Factor = Annotated[float, Meta(ge=LEAST_FACTOR, le=LARGEST)]
_RULE_FIELDS = (*SITUATION, *STEP)

# The weights that version 2 had besides, with their places among all of its weights.
RETIRED = {
    ("goals", "toward"): 26,
    ("goals", "toward_edge"): 27,
    ("aim", "steady"): 47,
    ("aim", "sneak"): 48,
    ("feet", "walls"): 53,
    ("feet", "ledges"): 54,
    ("feet", "elbow_room"): 55,
    ("feet", "hide_to_reload"): 56,
    ("ffa", "hide"): 146,
    ("team", "hide"): 154,
    ("ctf", "hide"): 162,
    ("carrier", "hide"): 170,
}
RETIRED_STEP, RETIRED_STEP_PLACE = "hide", 3  # and the same for each rule's step


def _struct(name: str, fields: dict[str, Any], **options: Any) -> type[Settings]:
    return msgspec.defstruct(name, fields.items(), bases=(Settings,), kw_only=True, **options)  # type: ignore[return-value]


@cache
def _file_type(with_retired: bool) -> type[Settings]:
    tables: dict[str, dict[str, Any]] = {
        table: {name: _Factor if each.factor else _Number for name, each in row.items()}
        for table, row in TABLES.items()
    }
    for table, name in RETIRED if with_retired else ():
        tables[table][name] = _Number
    rule_fields = [*_RULE_FIELDS, *[RETIRED_STEP] * with_retired]
    rule: Any = _struct("Rule", dict.fromkeys(rule_fields, _Number))
    fields = {
        "format": Literal["pybridge_agent"],
        "version": int,
        "agent_class": Literal["whole_game"],
        "about": str,
        "tables": _struct("Tables", {table: _struct(table, row) for table, row in tables.items()}),
        "rules": Annotated[list[rule], Meta(min_length=1, max_length=MAX_FOOTWORK_RULES)],
    }
    return _struct("TacticianFile", fields, rename={"agent_class": "class"})


def parse_tactician(raw: dict[str, Any], source: str, version: object) -> Tactician:
    about = {} if "about" in map(str.lower, raw) else {"about": ""}
    file = msgspec.to_builtins(convert(raw | about, _file_type(version == 2), source=source))
    weights = [file["tables"][table][name] for table, name in WEIGHTS]
    rules = [[rule[name] for name in _RULE_FIELDS] for rule in file["rules"]]
    return Tactician(np.array(weights), np.array(rules), file["about"])


def footwork_fields(agent: Tactician, index: int) -> dict[str, Any]:
    numbers = (float(str(number)) for number in agent.rules[index])
    return dict(zip(_RULE_FIELDS, numbers, strict=True))


def tables_text(agent: Tactician) -> str:
    lines = ",\n".join(f'    "{name}": {json.dumps(row)}' for name, row in agent.tables().items())
    return f'  "tables": {{\n{lines}\n  }},\n'
