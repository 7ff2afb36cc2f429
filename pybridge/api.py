"""The functions that `import pybridge` offers."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from pybridge.agent.file import load_agent, save_agent
from pybridge.agent.policy import CallablePolicy, Policy, Seen
from pybridge.agent.rules import Agent
from pybridge.agent.senses import SENSES, Sensor
from pybridge.agent.situations import Situations
from pybridge.agent.tactics import Tactician
from pybridge.analysis.runs import Generation, Run
from pybridge.analysis.scores import Evaluation
from pybridge.arena.engine.install import Engine
from pybridge.arena.factory import ArenaSpec
from pybridge.arena.match import Player, Stock
from pybridge.arena.players import as_player
from pybridge.arena.room import Column, Room
from pybridge.arena.seeds import Purpose, match_seeds
from pybridge.arena.terms import Terms
from pybridge.choices import ArenaName
from pybridge.errors import PybridgeError
from pybridge.learn.strategy import Entry, Strategy
from pybridge.recording import Recording, joined, load_recording, save_recording
from pybridge.results import Detail, Result
from pybridge.settings import checked
from pybridge.training import loop
from pybridge.training.config import match_terms, with_absolute_paths
from pybridge.training.evaluation import (
    evaluate_pairs,
    plays_whole_game,
    record_stock,
    usual_matches,
)
from pybridge.training.launch import open_pool
from pybridge.training.pool import Pool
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
    "Seen",
    "Sensor",
    "Situations",
    "Stock",
    "Strategy",
    "Tactician",
    "Terms",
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
AnyPlayer = Player | File | Callable[..., Any]
AnyTerms = Terms | Mapping[str, Any] | None
Duel = Terms


def _terms(terms: AnyTerms, duel: AnyTerms, players: Sequence[Player]) -> Terms:
    if terms and duel:
        raise PybridgeError("`terms` and `duel` are the same setting. Give one of them.")
    settings = with_absolute_paths({"duel": terms or duel or {}})
    return match_terms(settings, source="Terms", whole_game=plays_whole_game(players))[0]


def _pool(
    players: Sequence[Player], spec: ArenaSpec, workers: int | None, scheduler: str | None
) -> Pool:
    """A plain callable stays in this process, where it may keep notes for its caller."""
    here = any(isinstance(player, CallablePolicy) for player in players)
    return open_pool(spec, workers=1 if here else workers, scheduler=scheduler)


def evaluate(
    player: AnyPlayer,
    opponent: AnyPlayer = Stock(),
    *,
    matches: int | None = None,
    terms: AnyTerms = None,
    duel: AnyTerms = None,
    seed: int = 1,
    arena: ArenaName = "engine",
    engine: Engine = Engine(),
    workers: int | None = None,
    scheduler: str | None = None,
) -> Evaluation:
    """Score a player on seeds that no training uses."""
    players = as_player(player), as_player(opponent)
    settled = _terms(terms, duel, players)
    count = usual_matches(settled) if matches is None else matches
    seeds = match_seeds(Purpose.EVALUATION, count, seed)
    with _pool(players, ArenaSpec(arena, engine), workers, scheduler) as pool:
        return evaluate_pairs(pool, settled, [players], seeds)[0]


def record(
    bot: Stock = Stock(),
    *,
    minutes: float = 60,
    sensor: Sensor = Sensor(),
    terms: AnyTerms = None,
    duel: AnyTerms = None,
    seed: int = 1,
    arena: ArenaName = "engine",
    engine: Engine = Engine(),
    workers: int | None = None,
) -> Recording:
    """Record a stock bot in matches against its own like."""
    model = checked(Stock(bot.bot, bot.skill, sensor))
    with open_pool(ArenaSpec(arena, engine), workers=workers) as pool:
        return joined(
            record_stock(pool, _terms(terms, duel, []), model, minutes=minutes, seed=seed)
        )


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
