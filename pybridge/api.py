"""The functions that `import pybridge` offers."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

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
from pybridge.files import Arrays
from pybridge.learn.strategy import Entry, Strategy
from pybridge.recording import Recording, joined, load_recording, save_recording
from pybridge.results import Detail, Result
from pybridge.settings import Settings, checked, given_as
from pybridge.training import again, loop
from pybridge.training.config import match_terms, tidied, with_absolute_paths
from pybridge.training.evaluation import (
    evaluate_pairs,
    plays_whole_game,
    record_stock,
    usual_matches,
)
from pybridge.training.launch import open_pool
from pybridge.training.pool import Pool
from pybridge.training.run_folder import RunFolder
from pybridge.training.watching import with_grid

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
    "evaluate_all",
    "load_agent",
    "load_recording",
    "load_run",
    "record",
    "save_agent",
    "save_recording",
    "save_replay",
    "train",
    "trajectories",
]

File = str | PathLike[str]
AnyPlayer = Player | File | Callable[..., Any]
AnyTerms = Terms | Mapping[str, Any] | None
Duel = Terms


class _Arguments(Settings, frozen=True):
    matches: Annotated[int, Meta(ge=1)] | None = None
    minutes: Annotated[float, Meta(gt=0, le=1e6)] = 1
    seed: Annotated[int, Meta(ge=0)] = 1


def _either(terms: AnyTerms, duel: AnyTerms) -> AnyTerms:
    if terms and duel:
        raise PybridgeError("`terms` and `duel` are the same setting. Give one of them.")
    return terms or duel


def _terms(terms: AnyTerms, players: Sequence[Player]) -> Terms:
    given = checked(terms) if isinstance(terms, Terms) else terms or {}
    settings = with_absolute_paths(tidied({"duel": given}, source="Arguments"))
    return match_terms(settings, source="Arguments", whole_game=plays_whole_game(players))[0]


def _pool(
    arena: ArenaName,
    engine: Engine,
    workers: int | None,
    scheduler: str | None = None,
    players: Sequence[object] = (),
) -> Pool:
    """A plain callable stays in this process, where it may keep notes for its caller."""
    if not isinstance(engine, Engine):
        raise PybridgeError(f"engine is {engine!r:.80}. Give a pybridge.Engine(server=PATH).")
    here = any(isinstance(player, CallablePolicy) for player in players)
    return open_pool(ArenaSpec(arena, engine), workers=1 if here else workers, scheduler=scheduler)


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
    [score] = evaluate_all(
        [player],
        opponent,
        matches=matches,
        terms=_either(terms, duel),
        seed=seed,
        arena=arena,
        engine=engine,
        workers=workers,
        scheduler=scheduler,
    )
    return score


def evaluate_all(
    players: Iterable[AnyPlayer],
    opponent: AnyPlayer = Stock(),
    *,
    matches: int | None = None,
    terms: AnyTerms = None,
    seed: int = 1,
    arena: ArenaName = "engine",
    engine: Engine = Engine(),
    workers: int | None = None,
    scheduler: str | None = None,
) -> list[Evaluation]:
    """What `evaluate` gives each of a population, with their matches played in shared batches."""
    if isinstance(players, str | Mapping) or not isinstance(players, Iterable):
        raise PybridgeError("evaluate_all takes a list of players. For one, call evaluate.")
    given = checked(_Arguments(matches=matches, seed=seed), source="Arguments")
    *entrants, rival = everyone = [*map(as_player, players), as_player(opponent)]
    settled = _terms(terms, everyone)
    seeds = match_seeds(Purpose.EVALUATION, given.matches or usual_matches(settled), given.seed)
    with _pool(arena, engine, workers, scheduler, everyone) as pool:
        return evaluate_pairs(pool, settled, [(each, rival) for each in entrants], seeds)


def _pool_for(score: Evaluation, workers: int | None) -> Pool:
    if not (isinstance(score, Evaluation) and score.played):
        raise PybridgeError("Give what `evaluate` returned: only that knows who played.")
    players = [seat.player for seat in score.played[0].seats]
    return _pool(score.arena.name, score.arena.engine, workers, players=players)


def trajectories(score: Evaluation, *, workers: int | None = None) -> Arrays:
    """Plays an evaluation's matches again. Returns named columns, with a row for each decision."""
    with _pool_for(score, workers) as pool:
        return again.trajectories(pool, score)


def save_replay(score: Evaluation, path: File, *, match: int = 0, seat: int | None = None) -> None:
    """Plays one of `score.matches` again, as a page, or as a demo if the path ends in .dm_71. It
    follows one of that match's `seats`: by default the first of the player's."""
    with _pool_for(score, workers=1) as pool:
        if match not in range(len(score.matches)):
            raise PybridgeError(f"match must be from 0 to {len(score.matches) - 1}, not {match!r}.")
        seats = len(score.matches[match].seats)
        if seat not in (None, *range(seats)):
            raise PybridgeError(f"seat must be from 0 to {seats - 1}, not {seat!r}.")
        again.save_replay(pool, score, match, seat, Path(path).expanduser(), "The player")


def record(
    bot: AnyPlayer = Stock(),
    *,
    minutes: float = 60,
    sensor: Sensor | None = None,
    terms: AnyTerms = None,
    duel: AnyTerms = None,
    seed: int = 1,
    arena: ArenaName = "engine",
    engine: Engine = Engine(),
    workers: int | None = None,
) -> Recording:
    """Record a stock bot against its own like, or any other player against Sarge."""
    given = checked(_Arguments(minutes=minutes, seed=seed), source="Arguments")
    player = as_player(bot)
    settled = _terms(_either(terms, duel), [player])
    model = with_grid(player, sensor and given_as(sensor, Sensor))
    with _pool(arena, engine, workers, players=[player]) as pool:
        return joined(record_stock(pool, settled, model, minutes=given.minutes, seed=given.seed))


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
    with _pool(config.arena, engine, workers, scheduler) as pool:
        loop.train(
            config, folder, pool, resume=resume, strategy=strategy, on_generation=on_generation
        )
    return folder.read_run()


def load_run(folder: File) -> Run:
    return RunFolder(Path(folder)).read_run()
