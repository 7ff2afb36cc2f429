"""The agent file: versioned JSON that a person can read and edit."""

import json
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import Meta

from pybridge.agent.rules import MAX_RULES, Agent, AgentClass, Situations
from pybridge.agent.senses import (
    EMPTY,
    FILLED,
    MAX_GRID_SIZE,
    MAX_SENSE,
    OPPONENT,
    Cells,
    GridWidth,
    Sense,
    Sensor,
    Sigma,
    check_grid_size,
)
from pybridge.errors import PybridgeError
from pybridge.files import MEGABYTE, check_version, read_text, write_atomically
from pybridge.settings import Settings, convert

VERSION = 1
MAX_FILE_BYTES = 64 * MEGABYTE
SHIPPED = "champion"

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
    senses: dict[Sense, Annotated[float, Meta(ge=1e-3, le=1e6)]] = msgspec.field(
        default_factory=dict
    )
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


def load_agent(source: str | PathLike[str]) -> Agent:
    """Read an agent file, a run folder's champion, or "champion" for the shipped agent."""
    path = agent_path(source)
    try:
        # json lets NaN through, so that the error can name its field.
        raw = json.loads(read_text(path, limit=MAX_FILE_BYTES))
    except (ValueError, RecursionError) as error:
        raise PybridgeError(f"{path} is not an agent file: {error}. Fix or replace it.") from None
    if isinstance(raw, dict):
        head = {key.lower(): value for key, value in raw.items()}
        if isinstance(head.get("version"), int):
            check_version(path, head["version"], newest=VERSION)
        if isinstance(head.get("rules"), list) and len(head["rules"]) > MAX_RULES:
            raise PybridgeError(f"{path} is over the limit of {MAX_RULES} rules.")
    return _from_file(convert(raw, _AgentFile, source=str(path)))


def agent_path(source: str | PathLike[str]) -> Path:
    if source == SHIPPED:
        return Path(str(files("pybridge.agent") / "champion.json"))
    path = Path(source)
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


def save_agent(agent: Agent, path: str | PathLike[str]) -> None:
    situations, sensor = agent.situations, agent.sensor
    head: dict[str, object] = {
        "format": "pybridge_agent",
        "version": VERSION,
        "class": agent.agent_class,
        "about": agent.about,
    }
    if sensor.size:
        head["grid"] = {"size": sensor.size, "width": sensor.width, "sigma": situations.sigma}
    if agent.agent_class == "extended":
        head |= {"pitch": sensor.pitch, "senses": dict(situations.scales)}
    fields = "".join(f'  "{key}": {json.dumps(value)},\n' for key, value in head.items())
    rules = ",\n".join(_rule_text(agent, index) for index in range(len(agent)))
    write_atomically(Path(path), f'{{\n{fields}  "rules": [\n{rules}\n  ]\n}}\n')


def grid_rows(grid: Cells) -> list[str]:
    return [row.tobytes().translate(_TO_SYMBOLS).decode() for row in grid]


def rule_fields(agent: Agent, index: int) -> dict[str, Any]:
    """A rule as the file gives it."""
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


def _rule_text(agent: Agent, index: int) -> str:
    """A rule on one line, with its grid below as a picture."""
    rule = rule_fields(agent, index)
    rows = ",\n".join(f'      "{row}"' for row in rule.pop("grid", ()))
    text = f"    {json.dumps(rule)}"
    return f'{text[:-1]}, "grid": [\n{rows}]}}' if rows else text
