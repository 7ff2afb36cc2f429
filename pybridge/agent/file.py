"""The agent file: versioned JSON that a person can read and edit."""

import json
import os
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import Meta

from pybridge.agent.rules import Agent
from pybridge.agent.senses import (
    EMPTY,
    FILLED,
    MAX_SENSE,
    OPPONENT,
    Cells,
    GridWidth,
    Sense,
    Sensor,
    Sigma,
    check_grid_size,
)
from pybridge.agent.situations import MAX_RULES, Scale, Situations
from pybridge.agent.tactics import Tactician
from pybridge.agent.tactics.file import footwork_fields, parse_tactician, tables_text
from pybridge.choices import AgentClass
from pybridge.errors import PybridgeError
from pybridge.files import MEGABYTE, check_version, read_text, write_atomically
from pybridge.schema import MAX_GRID_SIZE
from pybridge.settings import Settings, convert

AnyAgent = Agent | Tactician

# A file has the lowest version that can hold it, so that older releases read what they can.
RULE_LIST_VERSION, VERSION = 1, 3
MAX_FILE_BYTES = 64 * MEGABYTE
CHAMPION, ROOM_CHAMPION = "champion", "room-champion"
OURS = "pybridge:"

_SYMBOLS, _VALUES = b"#.XX", bytes([FILLED, EMPTY, OPPONENT, OPPONENT])
_TO_VALUES = bytes.maketrans(b"#.xX", _VALUES)
_TO_SYMBOLS = bytes.maketrans(_VALUES, _SYMBOLS)

Axis = Annotated[int, Meta(ge=-1, le=1)]


class _Grid(Settings, frozen=True):
    size: Annotated[int, Meta(ge=3, le=MAX_GRID_SIZE)]
    width: GridWidth
    sigma: Sigma

    def __post_init__(self) -> None:
        check_grid_size(self.size, "size")


class _Rule(Settings, frozen=True):
    forward: Axis
    right: Axis
    turn: Annotated[float, Meta(ge=-180, le=180)]
    attack: Annotated[int, Meta(ge=0, le=1)] | bool
    senses: dict[Sense, Annotated[float, Meta(ge=-MAX_SENSE, le=MAX_SENSE)]] = msgspec.field(
        default_factory=dict
    )
    grid: tuple[str, ...] = ()


class _AgentFile(Settings, frozen=True, kw_only=True):
    format: Literal["pybridge_agent"]
    version: int
    agent_class: AgentClass = msgspec.field(name="class")
    about: str = ""
    grid: _Grid | None = None
    pitch: bool = False
    senses: dict[Sense, Scale] = msgspec.field(default_factory=dict)
    rules: Annotated[list[_Rule], Meta(min_length=1, max_length=MAX_RULES)]

    def __post_init__(self) -> None:
        if self.agent_class == "paper" and (self.senses or self.pitch):
            raise ValueError('class "paper" allows neither senses nor pitch; declare "extended"')
        if not (self.grid or self.senses):
            raise ValueError("an agent needs a grid or senses")
        size = self.grid.size if self.grid else 0
        for index, rule in enumerate(self.rules):
            if rule.senses.keys() != self.senses.keys():
                raise ValueError(f"rules[{index}].senses must give exactly {list(self.senses)}")
            if [len(row) for row in rule.grid] != [size] * size or "".join(rule.grid).strip("#.xX"):
                raise ValueError(f"rules[{index}].grid must be {size} rows of {size} of # . X")


def load_agent(source: str | PathLike[str]) -> AnyAgent:
    """Read an agent file, a run folder's champion, or a shipped agent by its name."""
    path = agent_path(source)
    return parse_agent(read_text(path, limit=MAX_FILE_BYTES, wanted="an agent file"), str(path))


def parse_agent(text: str, source: str) -> AnyAgent:
    try:
        # json lets NaN through, so that the error can name its field.
        raw = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise PybridgeError(f"{source} is not an agent file: {error}. Fix or replace it.") from None
    if isinstance(raw, dict):
        head = {key.lower(): value for key, value in raw.items()}
        if isinstance(head.get("version"), int):
            check_version(Path(source), head["version"], newest=VERSION)
        if isinstance(head.get("rules"), list) and len(head["rules"]) > MAX_RULES:
            raise PybridgeError(f"{source} is over the limit of {MAX_RULES} rules.")
        if "tables" in head or head.get("class") == Tactician.agent_class:
            return parse_tactician(raw, source, head.get("version"))
    return _from_file(convert(raw, _AgentFile, source=source))


def unambiguous(word: str) -> str:
    """One of our own words, without its prefix. Refuses a bare one that is a path as well."""
    if not word.startswith(OURS) and os.path.lexists(word):
        raise PybridgeError(
            f"{word} is both a path here and a name of pybridge's own. "
            f"Write ./{word} for yours, or {OURS}{word} for ours."
        )
    return word.removeprefix(OURS)


def is_shipped(word: object) -> bool:
    return isinstance(word, str) and word.removeprefix(OURS) in (CHAMPION, ROOM_CHAMPION)


def agent_path(source: str | PathLike[str]) -> Path:
    if not isinstance(source, str | PathLike):
        raise PybridgeError(f"Give an agent's path or a shipped agent's name, not {source!r:.80}.")
    if is_shipped(source):
        return Path(str(files("pybridge.agent") / f"{unambiguous(str(source))}.json"))
    path = Path(source).expanduser()
    return path / "champion.json" if path.is_dir() else path


def _from_file(file: _AgentFile) -> Agent:
    rules, grid = file.rules, file.grid
    size = grid.size if grid else 0
    cells = "".join(row for rule in rules for row in rule.grid).encode().translate(_TO_VALUES)
    situations = Situations(
        sensor=Sensor(size=size, width=grid.width if grid else Sensor().width, pitch=file.pitch),
        sigma=grid.sigma if grid else 0.0,
        grids=np.frombuffer(cells, np.uint8).reshape(len(rules), size, size),
        scales=file.senses,
        senses=np.array([[rule.senses[name] for name in file.senses] for rule in rules]),
    )
    commands = [(rule.forward, rule.right, rule.turn, rule.attack) for rule in rules]
    return Agent(situations, np.array(commands, np.float32), file.about)


def save_agent(agent: AnyAgent, path: str | PathLike[str]) -> None:
    write_atomically(Path(path).expanduser(), agent_text(agent))


def agent_text(agent: AnyAgent) -> str:
    if not isinstance(agent, AnyAgent):
        raise PybridgeError(
            f"Only an Agent or a Tactician has a file, and {agent!r:.80} is neither. "
            "Keep a policy as Python code, and name it as FILE.py:NAME."
        )
    head: dict[str, object] = {
        "format": "pybridge_agent",
        "version": RULE_LIST_VERSION if isinstance(agent, Agent) else VERSION,
        "class": agent.agent_class,
        "about": agent.about,
    }
    if isinstance(agent, Agent):
        situations, sensor = agent.situations, agent.sensor
        if sensor.size:
            head["grid"] = {"size": sensor.size, "width": sensor.width, "sigma": situations.sigma}
        if agent.agent_class == "extended":
            head |= {"pitch": sensor.pitch, "senses": dict(situations.scales)}
    fields = "".join(f'  "{key}": {json.dumps(value)},\n' for key, value in head.items())
    tables = tables_text(agent) if isinstance(agent, Tactician) else ""
    rules = ",\n".join(_rule_text(agent, index) for index in range(len(agent)))
    return f'{{\n{fields}{tables}  "rules": [\n{rules}\n  ]\n}}\n'


def grid_rows(grid: Cells) -> list[str]:
    return [row.tobytes().translate(_TO_SYMBOLS).decode() for row in grid]


def rule_fields(agent: AnyAgent, index: int) -> dict[str, Any]:
    """A rule as the file gives it."""
    if isinstance(agent, Tactician):
        return footwork_fields(agent, index)
    situations = agent.situations
    forward, right, turn, attack = agent.commands[index]
    rule: dict[str, Any] = {
        "forward": int(forward),
        "right": int(right),
        "turn": float(str(turn)) or 0.0,  # the shortest decimal of this float32, and never -0
        "attack": int(attack),
    }
    if situations.scales:
        values = [int(v) if v.is_integer() else v for v in situations.senses[index].tolist()]
        rule["senses"] = dict(zip(situations.scales, values, strict=True))
    if agent.sensor.size:
        rule["grid"] = grid_rows(situations.grids[index])
    return rule


def _rule_text(agent: AnyAgent, index: int) -> str:
    """A rule on one line, with its grid below as a picture."""
    rule = rule_fields(agent, index)
    rows = ",\n".join(f'      "{row}"' for row in rule.pop("grid", ()))
    text = f"    {json.dumps(rule)}"
    return f'{text[:-1]}, "grid": [\n{rows}]}}' if rows else text
