"""Measures speed in game seconds per CPU second, with every process counted."""

import resource
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle
from math import ceil

import numpy as np

from pybridge.agent.file import load_agent
from pybridge.agent.rules import Agent
from pybridge.arena.engine.arena import FULL_SPEED
from pybridge.arena.engine.install import MODULE_NAMES, Engine
from pybridge.arena.engine.maps import MapFiles, load_map
from pybridge.arena.engine.process import MOD, EngineProcess
from pybridge.arena.match import Player, Stock, versus
from pybridge.arena.room import Room
from pybridge.arena.seeds import Purpose, match_seeds
from pybridge.arena.terms import DEATHMATCH_MAPS, ROOM_MAP, Terms
from pybridge.errors import ArenaError
from pybridge.learn.population import RuleList, random_population
from pybridge.training.jobs import MAP_BATCH
from pybridge.training.pool import Pool

FRAMES_PER_MINUTE = 1200


@dataclass(frozen=True)
class Speed:
    minutes: float  # of play
    cpu: float
    wall: float
    seats: int = 2

    def figures(self) -> dict[str, float]:
        return {
            "game_seconds_per_cpu_second": 60 * self.minutes / self.cpu,
            "cpu_ms_per_match": 1000 * self.cpu / self.minutes,
            "matches_per_second": self.minutes / self.wall,
            "cpu_ms_per_seat": 1000 * self.cpu / self.minutes / self.seats,
        }


def _cpu_seconds() -> float:
    uses = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(use.ru_utime + use.ru_stime for use in uses)


def measure(work: Callable[[], float]) -> Speed:
    """`work` returns the game minutes it played. A process counts once it has been waited for."""
    cpu, wall = _cpu_seconds(), time.perf_counter()
    minutes = work()
    return Speed(minutes, _cpu_seconds() - cpu, time.perf_counter() - wall)


def measure_floor(engine: Engine, minutes: int, maps: Sequence[str] = (ROOM_MAP,)) -> Speed:
    """Two stock bots on the engine alone: no module of ours, and no controller."""
    each = ceil(minutes / len(maps))
    loaded = [load_map(engine, name, Room()) for name in maps]
    return measure(lambda: sum(_let_stock_bots_play(engine, files, each) for files in loaded))


def _let_stock_bots_play(engine: Engine, game_map: MapFiles, minutes: int) -> int:
    with closing(EngineProcess()) as process:
        process.lay_out_server(engine, game_map)
        for name in MODULE_NAMES:
            (process.folder / MOD / name).unlink()
            process.link(f"{MOD}/{name}", engine.find_game_module())
        bots = ["addbot Sarge 5"] * 2
        script = [f"devmap {game_map.name}", *bots, f"wait {minutes * FRAMES_PER_MINUTE}", "quit"]
        process.start_server(engine, {**FULL_SPEED, "sv_maxclients": 2}, script)
        deadline = time.monotonic() + engine.timeout + minutes
        while process.alive() and time.monotonic() < deadline:
            time.sleep(0.02)
        if process.alive() or "entered the game" not in process.log():
            raise ArenaError(f"The stock bots did not play. {process.last_lines()}")
    return minutes


def bench_maps(matches: int) -> tuple[str, ...]:
    """As many training maps as get a full batch each, as they do in training."""
    return DEATHMATCH_MAPS.training[: max(1, matches // MAP_BATCH)]


def measure_cases(
    open_pool: Callable[[], Pool], matches: int, seed: int, *, whole_game: bool
) -> Iterator[tuple[str, Speed]]:
    """One-minute matches against skill 5. Rule lists are 60 random ones, as in a generation."""
    rng, seeds = np.random.default_rng(seed), match_seeds(Purpose.EVALUATION, matches, seed)

    def agents(shape: RuleList) -> list[Agent]:
        return random_population(60, shape, rng, turn=90, opponent_chance=0.5).agents(shape)

    def play(terms: Terms, players: Sequence[Player], rivals: Sequence[Player]) -> Speed:
        def work() -> float:
            games = enumerate(zip(cycle(players), cycle(rivals), seeds))
            with open_pool() as pool:
                pool.play([versus(terms, *game, turn) for turn, game in games])
            return pool.minutes

        return replace(measure(work), seats=terms.seats)

    room, stock = Terms(mode="sparring"), [Stock()]
    yield "base", play(room, agents(RuleList()), stock)
    yield "21x21 grid", play(room, agents(RuleList(grid_size=21)), stock)
    yield "400 rules", play(room, agents(RuleList(rules=400)), stock)
    yield "two agents", play(room, agents(RuleList()), agents(RuleList()))
    yield "room-champion", play(room, [load_agent("pybridge:room-champion")], stock)
    if whole_game:
        on_maps = partial(Terms, map=bench_maps(matches), seconds=60)
        champion = [load_agent("pybridge:champion")]
        yield "grid on maps", play(on_maps("deathmatch"), agents(RuleList()), stock)
        yield "duel", play(on_maps("duel"), champion, stock)
        yield "duel of two agents", play(on_maps("duel"), champion, champion)
        yield "ffa of 8", play(on_maps("ffa"), champion, stock)
