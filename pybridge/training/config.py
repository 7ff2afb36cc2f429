"""The settings of a run: each method's defaults, with the user's on top."""

import os
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, get_args

import msgspec
from msgspec import Meta, structs

from pybridge.agent.file import CHAMPION, OURS, ROOM_CHAMPION, is_shipped
from pybridge.arena.match import Skill, Stock
from pybridge.arena.terms import ROOM_MAP, Terms, maps_for, split_pack
from pybridge.choices import ONE_WEAPON_MODES, ArenaName, Method, Mode
from pybridge.errors import PybridgeError
from pybridge.files import MEGABYTE, check_version, read_text
from pybridge.learn.credit import CreditSettings, Lattice
from pybridge.learn.mimic import MimicSettings
from pybridge.learn.online import OnlineSettings
from pybridge.learn.paper import Evolution
from pybridge.learn.population import RuleList
from pybridge.learn.tactics import TacticsSettings
from pybridge.settings import Settings, convert, tidy
from pybridge.training import defaults
from pybridge.training.defaults import Raw as Raw

RUN_VERSION = 3
MAX_POPULATION_CELLS = 200_000_000

MatchCount = Annotated[int, Meta(ge=1, le=100_000)]


class Opponent(Settings, frozen=True):
    """The stock bots take turns. The final score is against the first."""

    bots: Annotated[tuple[str, ...], Meta(min_length=1, max_length=8)] = ("Sarge",)
    skill: Skill = 5

    def stock(self, turn: int = 0) -> Stock:
        return Stock(bot=self.bots[turn % len(self.bots)], skill=self.skill)

    @property
    def everyone(self) -> list[Stock]:
        return [self.stock(turn) for turn in range(len(self.bots))]


class Final(Settings, frozen=True):
    play_off_matches: MatchCount = 320
    score_matches: MatchCount = 100
    seconds: Annotated[int, Meta(ge=1, le=3600)] | None = None  # of those; else as in training


class Config(Settings, frozen=True):
    version: int = RUN_VERSION
    method: Method = "credit"
    seed: Annotated[int, Meta(ge=0, le=2**63 - 1)] = 1
    generations: Annotated[int, Meta(ge=1, le=1_000_000)] = 72
    arena: ArenaName = "engine"
    shared_seeds: bool = False
    recording: str = ""
    duel: Terms = Terms()
    opponent: Opponent = Opponent()
    final: Final = Final()
    agent: RuleList = RuleList()
    evolution: Evolution = Evolution()
    lattice: Lattice = Lattice()
    credit: CreditSettings = CreditSettings()
    online: OnlineSettings = OnlineSettings()
    tactics: TacticsSettings = TacticsSettings()
    mimic: MimicSettings = MimicSettings()

    def check(self) -> None:
        self.duel.check()
        self.tactics.check()
        population = self.evolution.parents + self.evolution.offspring
        if population * self.agent.rules * self.agent.grid_size**2 > MAX_POPULATION_CELLS:
            raise ValueError(
                "the population is over the limit of 200 million cells; "
                "lower agent.rules, agent.grid_size or evolution.offspring"
            )

    @property
    def final_terms(self) -> Terms:
        """Those of the champion's score. A run on the training maps is scored on the test maps."""
        terms, usual = self.duel, maps_for(self.duel.mode)
        maps = usual.test if terms.whole_game and terms.maps == usual.training else terms.maps
        return structs.replace(terms, map=maps, seconds=self.final.seconds or terms.seconds)


_FOR_THE_WHOLE_GAME = ("tactics", "mimic")
# The settings that only some methods read.
_READERS: dict[str, tuple[Method, ...]] = {
    "recording": ("imitation", "mimic"),
    "agent": ("paper", "coevolution", "imitation"),
    "evolution": ("paper", "coevolution", "imitation"),
    "lattice": ("credit", "online"),
    "credit": ("credit",),
    "online": ("online",),
    "tactics": ("tactics",),
    "mimic": ("mimic",),
}


def parse_settings(text: str, path: Path) -> Raw:
    try:
        return tidied(tomllib.loads(text), source=str(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise PybridgeError(f"{path} is not valid TOML: {error}.") from None


def read_settings(path: Path) -> Raw:
    """Paths in a settings file are relative to it."""
    path = expanded(path)
    text = read_text(path, limit=MEGABYTE, wanted="a TOML file")
    return with_absolute_paths(parse_settings(text, path), path.parent)


def tidied(settings: Raw, *, source: str) -> Raw:
    """In today's spelling and version, with nothing checked but the keys and the choices."""
    version = next((v for k, v in settings.items() if str(k).lower() == "version"), RUN_VERSION)
    check_version(Path(source), version, newest=RUN_VERSION)
    raw: dict[str, Any] = tidy(dict(settings), Config, source=source)
    if raw.pop("version", version) == 1 and _table(raw, "online").get("start") == CHAMPION:
        raw["online"]["start"] = OURS + ROOM_CHAMPION
    if isinstance(terms := raw.get("duel"), Terms):
        raw["duel"] = msgspec.to_builtins(terms)
        if terms.whole_game and terms.maps == maps_for(terms.mode).test:  # its default
            del raw["duel"]["map"]
    return raw


def _table(settings: Raw, name: str) -> Raw:
    table = settings.get(name)
    return table if isinstance(table, Mapping) else {}


def _maps(settings: Raw) -> list[Any]:
    given = _table(settings, "duel").get("map", ())
    return list(given) if isinstance(given, list | tuple) else [given]


def expanded(path: str | os.PathLike[str]) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's own raises for "~nobody-known")


def with_absolute_paths(settings: Raw, base: Path = Path()) -> Raw:
    """A run must resume from any folder."""

    def path(given: object) -> object:
        if not (given and isinstance(given, str | os.PathLike)):
            return given
        whole = base / expanded(given)
        return str(whole.parent.resolve() / whole.name)

    def agent(given: object) -> object:
        if not (isinstance(given, str) and is_shipped(given)):
            return path(given)
        if not given.startswith(OURS) and os.path.lexists(base / given):
            raise PybridgeError(
                f'"{given}" could mean the shipped agent or {base / given}. '
                f'Write "{OURS}{given}" or "./{given}".'
            )
        return OURS + given.removeprefix(OURS)

    def place(given: object) -> object:
        if not isinstance(given, str | os.PathLike):
            return given
        pack, name = split_pack(str(given))
        return f"{path(pack)}:{name}".removesuffix(":") if pack else name

    changes: dict[str, Any] = {}
    if "recording" in settings:
        changes["recording"] = path(settings["recording"])
    for method in ("online", "tactics", "mimic"):
        for key in _table(settings, method).keys() & {"start", "rival"}:
            changes.setdefault(method, {})[key] = agent(settings[method][key])
    if maps := _maps(settings):
        changes["duel"] = {"map": list(map(place, maps))}
    return merged(settings, changes)


def merged(base: Raw, changes: Raw) -> Raw:
    result = dict(base)
    for key, value in changes.items():
        nested = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        result[key] = merged(base[key], value) if nested else value
    return result


def _asks_for_the_room(settings: Raw) -> bool:
    return (
        settings.get("arena") in ("mock", "live")
        or bool({"weapon", "room"} & _table(settings, "duel").keys())
        or ROOM_MAP in (str(name).lower() for name in _maps(settings))
    )


def _implied_method(settings: Raw) -> Method:
    if mode := _table(settings, "duel").get("mode"):
        return "credit" if mode in ONE_WEAPON_MODES else "tactics"
    for_credit = _asks_for_the_room(settings) or "credit" in settings or "lattice" in settings
    return "credit" if for_credit else "tactics"


def _method_defaults(method: object) -> Raw:
    return next((own for name, own in defaults.METHODS.items() if name == method), {})


def build_config(settings: Raw, *, source: str = "Settings") -> Config:
    settings = tidied(settings, source=source)
    method = settings.get("method") or _implied_method(settings)
    base = _method_defaults(method)
    mode, live = _table(merged(base, settings), "duel").get("mode"), settings.get("arena") == "live"
    if mode and mode in get_args(Mode) and mode not in ONE_WEAPON_MODES:
        base = merged(defaults.WHOLE_GAME, base)
        if method == "tactics":
            base = merged(base, defaults.TACTICS_IN.get(mode, {}))
        if not _maps(settings):  # a running server is on a map of its own, whatever is named here
            maps = ROOM_MAP if live else maps_for(mode).training
            settings = merged(settings, {"duel": {"map": maps}})
    if live:
        base = merged(
            merged(base, defaults.LIVE), defaults.LIVE_TACTICS if method == "tactics" else {}
        )
    config = convert({**merged(base, settings), "method": method}, Config, source=source)
    for conflict in _conflicts(config, settings):
        raise PybridgeError(f"{source}: {conflict}")
    return config


def _conflicts(config: Config, given: Raw) -> Iterator[str]:
    method, terms = config.method, config.duel
    if terms.whole_game and method not in (*_FOR_THE_WHOLE_GAME, "custom"):
        instead = "mimic" if method == "imitation" else "tactics"
        yield (
            f"method {method} learns a fight with one weapon, and cannot train in mode "
            f"{terms.mode}. Choose --method {instead}, or --mode deathmatch or sparring."
        )
    if method in _FOR_THE_WHOLE_GAME and not terms.whole_game:
        yield (
            f"method {method} learns the whole game, and cannot train in mode {terms.mode}. "
            "Choose --mode duel, ffa, team or ctf, or --method credit."
        )
    if terms.whole_game and config.arena == "mock":
        yield (
            "the whole game cannot be trained with --arena mock. Leave that out, "
            "or choose --method credit with --mode deathmatch."
        )
    if terms.level != Terms().level and method not in (*_FOR_THE_WHOLE_GAME, "custom"):
        yield f"level has no effect on method {method}. Remove it, or choose --method tactics."
    if terms.level == "auto":
        yield "level auto evens out every match, so nothing could be learnt. Choose 1 to 5."
    if config.arena == "live" and (method == "mimic" or config.tactics.rival):
        yield "a mimic, or a run with a rival, trains on its own servers. Leave out --server."
    for key, readers in _READERS.items():
        if key in given and method not in readers:
            yield (
                f"{key} has no effect on method {method}. "
                f"Remove it, or choose --method {' or '.join(readers)}."
            )


def match_terms(
    settings: Raw, *, source: str = "Settings", whole_game: bool = False
) -> tuple[Terms, Stock]:
    """For commands that only play. `whole_game` tells what kind of agent is to play."""
    settings = tidied(settings, source=source)
    base = _method_defaults(settings.get("method"))
    if whole_game and not (settings.get("method") or _asks_for_the_room(settings)):
        base = {"duel": {"mode": "duel"}}
    config = convert(merged(base, settings), Config, source=source)
    return config.duel, config.opponent.stock()


def settings_of(config: Config) -> Raw:
    """Every setting that the method reads."""
    every: dict[str, Any] = msgspec.to_builtins(config)
    if config.final.seconds is None:
        del every["final"]["seconds"]
    return {k: v for k, v in every.items() if config.method in _READERS.get(k, [config.method])}


def config_text(config: Config) -> str:
    return msgspec.toml.encode(settings_of(config)).decode()


def changes_between(old: Config, new: Config) -> list[str]:
    """In words, all that differs but the number of generations."""
    if old.method != new.method:
        return [f"method was {old.method!r} and is now {new.method!r}"]
    before, after = (dict(flattened(settings_of(config))) for config in (old, new))
    return [
        f"{key} was {before.get(key)!r} and is now {after.get(key)!r}"
        for key in before | after
        if key != "generations" and before.get(key) != after.get(key)
    ]


def flattened(settings: Raw, prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
