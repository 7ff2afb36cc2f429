"""The options that commands share, and what they add up to."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, get_args

import click

from pybridge.choices import ArenaName, Level, Mode, Weapon

if TYPE_CHECKING:
    from pybridge.agent.policy import Policy
    from pybridge.arena.engine.install import Engine
    from pybridge.arena.match import Player, Stock
    from pybridge.arena.terms import Terms
    from pybridge.training.config import Raw
    from pybridge.training.pool import Pool

F = TypeVar("F", bound=Callable[..., Any])
PATH = click.Path(path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)
MINUTES = click.IntRange(1, 1440)
MATCHES = click.IntRange(1, 100_000)


def choice(*names: str) -> click.Choice[str]:
    return click.Choice(names, case_sensitive=False)


def together(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
seed_option = click.option("--seed", type=click.IntRange(0, 2**63 - 1), help="Default: 1.")
workers_option = click.option(
    "--workers", type=click.IntRange(1, 1024), help="Default: one a core."
)
arena_option = click.option("--arena", type=choice("engine", "mock"), help="Default: engine.")
scheduler_option = click.option("--scheduler", metavar="ADDRESS", help="Play on a Dask cluster.")
keys_option = click.option(
    "--keys", type=FILE, help="controller.key, for a server beyond loopback."
)
config_option = click.option(
    "--config", type=FILE, help="Take the match's terms from a config.toml."
)
force_option = click.option("--force", is_flag=True, help="Replace the output if it exists.")
module_option = click.option("--game-module", type=FILE, help="The stock qagame library.")
engine_options = together(
    click.option("--engine", type=FILE, help="The ioq3ded program. Default: Debian's."),
    click.option("--data", type=PATH, help="A baseq3 folder. Default: OpenArena's data."),
    module_option,
)
duel_options = together(
    click.option(
        "--mode",
        type=choice(*get_args(Mode)),
        help="The first four are the game's own. The last two have one weapon.",
    ),
    click.option(
        "--players",
        type=click.IntRange(2, 16),
        help="In all. Default: 8 in ffa, 6 in team and ctf.",
    ),
    click.option(
        "--weapon",
        type=choice(*get_args(Weapon)),
        metavar="NAME",
        help=f"The one weapon: {', '.join(get_args(Weapon))}. Default: shotgun.",
    ),
    click.option(
        "--map",
        metavar="NAME|FILE.pk3[:NAME]",
        multiple=True,
        help="Repeat it for maps that take turns. With one weapon, the default is the room.",
    ),
)
seconds_option = click.option("--seconds", type=click.IntRange(1, 3600), help="A match's length.")
level_option = click.option(
    "--level",
    type=click.Choice(get_args(Level), case_sensitive=False),
    help="A whole-game agent's limits; auto keeps the game close. Default: 5, or auto in play.",
)
stock_options = together(
    click.option("--skill", type=click.IntRange(1, 5), help="The stock bot's skill."),
    click.option("--bot", metavar="NAME", multiple=True, help="The stock bot. Default: Sarge."),
)
server_options = together(
    click.option("--server", metavar="ENDPOINT", help="Play on a running server, in real time."),
    keys_option,
)
match_options = together(
    duel_options,
    seconds_option,
    level_option,
    stock_options,
    seed_option,
    arena_option,
    workers_option,
    engine_options,
    json_option,
)


def names_code(word: str) -> bool:
    """Whether the word has the form FILE.py:NAME or MODULE:NAME."""
    source, _, name = word.rpartition(":")
    is_module = source != "pybridge" and all(part.isidentifier() for part in source.split("."))
    return name.isidentifier() and (is_module or source.endswith(".py"))


def load_policy(word: str) -> Policy:
    """What a word of the command line names. Nothing else makes pybridge run a user's code."""
    from pybridge.agent.file import load_agent
    from pybridge.cli.user_code import load_code

    if word.endswith(".py"):
        raise click.ClickException(f"Name the policy in that file too, as in {word}:NAME.")
    return load_code(word) if names_code(word) else load_agent(word)


@dataclass
class Shared:
    """The shared options as given; None leaves a setting at its default."""

    config: Path | None = None
    mode: Mode | None = None
    weapon: Weapon | None = None
    map: tuple[str, ...] = ()
    players: int | None = None
    seconds: int | None = None
    level: Level | None = None
    skill: int | None = None
    bot: tuple[str, ...] = ()
    seed: int | None = None
    arena: ArenaName | None = None
    workers: int | None = None
    scheduler: str | None = None
    server: str | None = None
    keys: Path | None = None
    engine: Path | None = None
    data: Path | None = None
    game_module: Path | None = None
    as_json: bool = False

    def __post_init__(self) -> None:
        rules = self.mode, self.players, self.weapon, self.map
        if self.server and any((*rules, self.skill, self.bot, self.arena, self.scheduler)):
            raise click.UsageError(
                "A running server keeps its own rules and players. With --server, leave out "
                "--mode, --players, --weapon, --map, --skill, --bot, --arena and --scheduler."
            )

    def settings(self, **more: object) -> Raw:
        """The options on top of the settings file."""
        from pybridge.training.config import merged, read_settings, with_absolute_paths

        def given(**values: object) -> dict[str, object]:
            return {key: value for key, value in values.items() if value not in (None, (), {})}

        terms = ("mode", "players", "weapon", "map", "seconds", "level")
        options = given(
            seed=self.seed,
            arena="live" if self.server else self.arena,
            duel=given(**{name: getattr(self, name) for name in terms}),
            opponent=given(bots=self.bot, skill=self.skill),
            **more,
        )
        return merged(
            read_settings(self.config) if self.config else {}, with_absolute_paths(options)
        )

    @property
    def source(self) -> str:
        return str(self.config or "Settings")

    def terms(self, *players: Player, several_bots: bool = False) -> tuple[Terms, Stock]:
        """What is not given is what suits these players."""
        from pybridge.training.config import match_terms
        from pybridge.training.evaluation import plays_whole_game

        if len(self.bot) > 1 and not several_bots:
            raise click.UsageError("Give --bot once.")
        settings = dict(self.settings())
        if self.server:  # which takes any kind of agent
            del settings["arena"]
        return match_terms(settings, source=self.source, whole_game=plays_whole_game(players))

    @property
    def match_seed(self) -> int:
        return 1 if self.seed is None else self.seed

    def player(self, word: str) -> Player:
        from pybridge.agent.file import unambiguous

        if word in ("stock", "pybridge:stock"):
            unambiguous(word)
            return self.terms(several_bots=True)[1]
        return load_policy(word)

    def engine_paths(self) -> Engine:
        from pybridge.arena.engine.install import Engine

        return Engine(server=self.engine, data=self.data, game_module=self.game_module)

    def pool(self, arena: ArenaName | None = None) -> Pool:
        from pybridge.arena.address import Address
        from pybridge.arena.factory import ArenaSpec
        from pybridge.training.launch import open_pool

        name = "live" if self.server else arena or self.arena or "engine"
        address = Address(self.server, self.keys) if self.server else Address()
        spec = ArenaSpec(name, self.engine_paths(), address)
        return open_pool(spec, workers=self.workers, scheduler=self.scheduler)
