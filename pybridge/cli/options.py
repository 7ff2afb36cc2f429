"""The options that commands share, and what they add up to."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, get_args

import click

from pybridge.choices import ArenaName, Mode, Weapon

if TYPE_CHECKING:
    from pybridge.arena.engine.install import Engine
    from pybridge.arena.types import Duel, Player, Stock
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
    click.option("--mode", type=choice(*get_args(Mode)), help="In sparring nobody dies."),
    click.option(
        "--weapon",
        type=choice(*get_args(Weapon)),
        metavar="NAME",
        help=f"For both: {', '.join(get_args(Weapon))}. Default: shotgun.",
    ),
    click.option("--map", metavar="NAME|FILE.pk3", help="Default: the generated room."),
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
    stock_options,
    seed_option,
    arena_option,
    workers_option,
    engine_options,
    json_option,
)


def check_output(path: Path, *, force: bool) -> None:
    """Before the work, so that none is lost."""
    if path.exists() and not force:
        raise click.ClickException(f"{path} exists. Choose another name, or add --force.")
    if not path.parent.is_dir():
        raise click.ClickException(f"There is no folder {path.parent}. Make it first.")


@dataclass
class Shared:
    """The shared options as given; None leaves a setting at its default."""

    config: Path | None = None
    mode: Mode | None = None
    weapon: Weapon | None = None
    map: str | None = None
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
        terms = (self.mode, self.weapon, self.map, self.skill, self.bot, self.arena, self.scheduler)
        if self.server and any(terms):
            raise click.UsageError(
                "A running server keeps its own rules and players. With --server, leave out "
                "--mode, --weapon, --map, --skill, --bot, --arena and --scheduler."
            )

    def settings(self, **more: object) -> Raw:
        """The options on top of the settings file."""
        from pybridge.arena.types import is_pack
        from pybridge.training.config import merged, read_settings

        def given(**values: object) -> dict[str, object]:
            return {key: value for key, value in values.items() if value not in (None, (), {})}

        place = str(Path(self.map).absolute()) if self.map and is_pack(self.map) else self.map
        options = given(
            seed=self.seed,
            arena="live" if self.server else self.arena,
            duel=given(mode=self.mode, weapon=self.weapon, map=place),
            opponent=given(bots=self.bot, skill=self.skill),
            **more,
        )
        return merged(read_settings(self.config) if self.config else {}, options)

    @property
    def source(self) -> str:
        return str(self.config or "Settings")

    def terms(self, *, several_bots: bool = False) -> tuple[Duel, Stock]:
        from pybridge.training.config import build_config

        if len(self.bot) > 1 and not several_bots:
            raise click.UsageError("Give --bot once.")
        config = build_config(self.settings(), source=self.source)
        return config.duel, config.opponent.stock()

    @property
    def match_seed(self) -> int:
        return 1 if self.seed is None else self.seed

    def player(self, name: str, stock: Stock) -> Player:
        from pybridge.agent.file import load_agent

        return stock if name == "stock" else load_agent(name)

    def engine_paths(self) -> Engine:
        from pybridge.arena.engine.install import Engine

        return Engine(server=self.engine, data=self.data, game_module=self.game_module)

    def pool(self, arena: ArenaName | None = None) -> Pool:
        from pybridge.arena.address import Address
        from pybridge.arena.factory import ArenaSpec
        from pybridge.training.pool import open_pool

        name = "live" if self.server else arena or self.arena or "engine"
        address = Address(self.server, self.keys) if self.server else Address()
        spec = ArenaSpec(name, self.engine_paths(), address)
        return open_pool(spec, workers=self.workers, scheduler=self.scheduler)
