"""The functions that `import pybridge` offers."""

from collections import deque
from collections.abc import Callable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from pybridge.agent.file import load_agent, save_agent
from pybridge.agent.rules import Agent, Policy, Situations
from pybridge.agent.senses import SENSES, Sensor
from pybridge.analysis.runs import Generation, Run
from pybridge.arena.engine.install import Engine
from pybridge.arena.factory import ArenaSpec
from pybridge.arena.room import Column, Room
from pybridge.arena.seeds import Purpose, match_seeds
from pybridge.arena.types import Duel, Player, Stock
from pybridge.choices import ArenaName
from pybridge.errors import PybridgeError
from pybridge.learn.strategy import Entry, Strategy
from pybridge.recording import Recording, load_recording, save_recording
from pybridge.results import Detail, Result
from pybridge.settings import checked
from pybridge.training import loop
from pybridge.training.evaluation import Evaluation, evaluate_on, record_stock
from pybridge.training.pool import open_pool
from pybridge.training.run_folder import RunFolder

__all__ = [
    "SENSES",
    "Agent",
    "Column",
    "Detail",
    "Duel",
    "Engine",
    "Entry",
    "Evaluation",
    "Policy",
    "PybridgeError",
    "Recording",
    "Result",
    "Room",
    "Run",
    "Sensor",
    "Situations",
    "Stock",
    "Strategy",
    "evaluate",
    "load_agent",
    "load_recording",
    "load_run",
    "record",
    "save_agent",
    "save_recording",
    "train",
]

File = str | PathLike[str]


def _player(player: Player | File) -> Player:
    if isinstance(player, str | PathLike):
        return load_agent(player)
    if isinstance(player, Stock):
        return checked(player)
    checked(player.sensor)
    return player


def evaluate(
    player: Player | File,
    opponent: Player | File = Stock(),
    *,
    matches: int = 100,
    duel: Duel = Duel(),
    seed: int = 1,
    arena: ArenaName = "engine",
    engine: Engine = Engine(),
    workers: int | None = None,
) -> Evaluation:
    """Score a player on seeds that no training uses. A Policy runs in this process."""
    players = _player(player), _player(opponent)
    if not all(isinstance(each, Agent | Stock) for each in players):
        workers = 1
    seeds = match_seeds(Purpose.EVALUATION, matches, seed)
    with open_pool(ArenaSpec(arena, engine), workers=workers) as pool:
        return evaluate_on(pool, checked(duel), *players, seeds)


def record(
    bot: Stock = Stock(),
    *,
    minutes: float = 60,
    sensor: Sensor = Sensor(),
    duel: Duel = Duel(),
    seed: int = 1,
    arena: ArenaName = "engine",
    engine: Engine = Engine(),
    workers: int | None = None,
) -> Recording:
    """Record a stock bot in matches against its own like."""
    model = checked(Stock(bot.bot, bot.skill, sensor))
    with open_pool(ArenaSpec(arena, engine), workers=workers) as pool:
        return deque(record_stock(pool, checked(duel), model, minutes=minutes, seed=seed), 1).pop()


def train(
    out: File,
    settings: Mapping[str, Any] | None = None,
    *,
    strategy: Strategy | None = None,
    resume: bool = False,
    engine: Engine = Engine(),
    workers: int | None = None,
    scheduler: str | None = None,
    on_generation: Callable[[Generation], None] = lambda generation: None,
) -> Run:
    """Train into the folder `out`. `settings` has the shape of a config.toml."""
    folder = RunFolder(Path(out))
    settings = {**(settings or {}), **({"method": "custom"} if strategy else {})}
    config = loop.settle_config(folder, settings, resume=resume, source="Settings")
    with open_pool(ArenaSpec(config.arena, engine), workers=workers, scheduler=scheduler) as pool:
        loop.train(
            config, folder, pool, resume=resume, strategy=strategy, on_generation=on_generation
        )
    return folder.read_run()


def load_run(folder: File) -> Run:
    return RunFolder(Path(folder)).read_run()
