"""The settings of a run: each method's defaults, with the user's on top."""

import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from pybridge.agent.file import SHIPPED, load_agent
from pybridge.arena.types import Duel, Skill, Stock, is_pack
from pybridge.choices import ArenaName, Method
from pybridge.errors import PybridgeError
from pybridge.files import MEGABYTE, check_version, read_text
from pybridge.learn.coevolution import CoevolutionStrategy
from pybridge.learn.credit import CreditSettings, CreditStrategy, Lattice, aimed_agent
from pybridge.learn.imitation import ImitationStrategy
from pybridge.learn.online import OnlineSettings, OnlineStrategy
from pybridge.learn.paper import Evolution, PaperStrategy
from pybridge.learn.population import RuleList
from pybridge.learn.strategy import Strategy
from pybridge.recording import load_recording
from pybridge.settings import Settings, convert, tidy

RUN_VERSION = 1
MAX_POPULATION_CELLS = 200_000_000

Raw = Mapping[str, Any]
MatchCount = Annotated[int, Meta(ge=1, le=100_000)]


class Opponent(Settings, frozen=True):
    """The stock bots take turns by generation. The final score is against the first."""

    bots: Annotated[tuple[str, ...], Meta(min_length=1, max_length=8)] = ("Sarge",)
    skill: Skill = 5

    def stock(self, turn: int = 0) -> Stock:
        return Stock(bot=self.bots[turn % len(self.bots)], skill=self.skill)


class Final(Settings, frozen=True):
    play_off_matches: MatchCount = 320
    score_matches: MatchCount = 100


class Config(Settings, frozen=True):
    version: int = RUN_VERSION
    method: Method = "credit"
    seed: Annotated[int, Meta(ge=0, le=2**63 - 1)] = 1
    generations: Annotated[int, Meta(ge=1, le=1_000_000)] = 72
    arena: ArenaName = "engine"
    shared_seeds: bool = False
    recording: str = ""
    duel: Duel = Duel()
    opponent: Opponent = Opponent()
    final: Final = Final()
    agent: RuleList = RuleList()
    evolution: Evolution = Evolution()
    lattice: Lattice = Lattice()
    credit: CreditSettings = CreditSettings()
    online: OnlineSettings = OnlineSettings()

    def __post_init__(self) -> None:
        population = self.evolution.parents + self.evolution.offspring
        if population * self.agent.rules * self.agent.grid_size**2 > MAX_POPULATION_CELLS:
            raise ValueError(
                "the population is over the limit of 200 million cells; "
                "lower agent.rules, agent.grid_size or evolution.offspring"
            )


_AS_IN_THE_PAPERS = {"duel": {"mode": "sparring"}, "opponent": {"skill": 1}}
_METHOD_DEFAULTS: dict[Method, Raw] = {
    "credit": {"shared_seeds": True, "opponent": {"bots": ["Sarge", "Major", "Grunt"]}},
    "online": {"generations": 30},
    "paper": _AS_IN_THE_PAPERS,
    "coevolution": {**_AS_IN_THE_PAPERS, "generations": 200},
    "imitation": {**_AS_IN_THE_PAPERS, "generations": 30, "evolution": {"w_opp": 1.0}},
}
# A running server plays in real time, where the usual closing matches would take hours.
_LIVE_DEFAULTS = {"final": {"play_off_matches": 10, "score_matches": 5}}
# The settings that only some methods read.
_READERS: dict[str, tuple[Method, ...]] = {
    "recording": ("imitation",),
    "agent": ("paper", "coevolution", "imitation"),
    "evolution": ("paper", "coevolution", "imitation"),
    "lattice": ("credit", "online"),
    "credit": ("credit",),
    "online": ("online",),
}


def read_settings(path: Path) -> Raw:
    try:
        raw = tomllib.loads(read_text(path, limit=MEGABYTE))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise PybridgeError(f"{path} is not valid TOML: {error}.") from None
    check_version(path, raw.get("version", RUN_VERSION), newest=RUN_VERSION)
    settings: dict[str, Any] = tidy(raw, Config, source=str(path))
    for table, key in (
        (settings, "recording"),
        (settings.get("online"), "start"),
        (settings.get("duel"), "map"),
    ):
        if isinstance(table, dict) and _is_path(key, table.get(key)):
            table[key] = str(path.parent.absolute() / table[key])  # relative to the settings file
    return settings


def _is_path(key: str, value: object) -> bool:
    return isinstance(value, str) and (
        is_pack(value) if key == "map" else value not in ("", SHIPPED)
    )


def merged(base: Raw, changes: Raw) -> Raw:
    result = dict(base)
    for key, value in changes.items():
        nested = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        result[key] = merged(base[key], value) if nested else value
    return result


def build_config(settings: Raw, *, source: str = "Settings") -> Config:
    settings = tidy(settings, Config, source=source)
    given = convert(settings, Config, source=source)
    for key, readers in _READERS.items():
        if key in settings and given.method not in readers:
            raise PybridgeError(
                f"{source}: {key} has no effect on method {given.method}. "
                f"Remove it, or choose --method {' or '.join(readers)}."
            )
    defaults = _METHOD_DEFAULTS.get(given.method, {})
    if given.arena == "live":
        defaults = merged(defaults, _LIVE_DEFAULTS)
    return convert(merged(defaults, settings), Config, source=source)


def settings_of(config: Config) -> Raw:
    """Every setting that the method reads."""
    every: dict[str, Any] = msgspec.to_builtins(config)
    return {k: v for k, v in every.items() if config.method in _READERS.get(k, [config.method])}


def differences(old: Raw, new: Raw, prefix: str = "") -> Iterator[str]:
    for key, value in old.items():
        if isinstance(value, Mapping) and isinstance(new.get(key), Mapping):
            yield from differences(value, new[key], f"{prefix}{key}.")
        elif key in new and new[key] != value:
            yield f"{prefix}{key} was {value!r} and is now {new[key]!r}"


def strategy_for(config: Config) -> Strategy:
    match config.method:
        case "credit":
            return CreditStrategy(config.lattice, config.credit)
        case "online":
            start = config.online.start
            agent = load_agent(start) if start else aimed_agent(config.lattice)
            return OnlineStrategy(agent, config.online)
        case "paper":
            return PaperStrategy(config.agent, config.evolution)
        case "coevolution":
            return CoevolutionStrategy(config.agent, config.evolution)
        case "imitation" if config.recording:
            path = config.recording
            return ImitationStrategy(config.agent, config.evolution, lambda: load_recording(path))
        case "imitation":
            raise PybridgeError("Imitation needs --recording FILE. `pybridge record` makes one.")
    raise PybridgeError("This run uses a strategy of its own. Pass it to pybridge.train.")
