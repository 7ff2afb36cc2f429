"""Measures speed in game seconds per CPU second, with every process counted."""

import resource
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import cycle, islice

import numpy as np

from pybridge.agent.file import ROOM_CHAMPION, load_agent
from pybridge.agent.rules import Agent
from pybridge.arena.engine.arena import FULL_SPEED
from pybridge.arena.engine.install import MODULE_NAMES, Engine
from pybridge.arena.engine.maps import load_map
from pybridge.arena.engine.process import MOD, EngineProcess
from pybridge.arena.match import Stock, versus
from pybridge.arena.seeds import Purpose, match_seeds
from pybridge.arena.terms import ROOM_MAP, Terms
from pybridge.errors import ArenaError
from pybridge.learn.population import RuleList, random_population
from pybridge.training.pool import Pool

FRAMES_PER_MINUTE = 1200


@dataclass(frozen=True)
class Speed:
    minutes: float  # of play
    cpu: float
    wall: float

    def figures(self) -> dict[str, float]:
        return {
            "game_seconds_per_cpu_second": 60 * self.minutes / self.cpu,
            "cpu_ms_per_match": 1000 * self.cpu / self.minutes,
            "matches_per_second": self.minutes / self.wall,
        }


def _cpu_seconds() -> float:
    uses = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(use.ru_utime + use.ru_stime for use in uses)


def measure(work: Callable[[], float]) -> Speed:
    """`work` returns the game minutes it played. A process counts once it has been waited for."""
    cpu, wall = _cpu_seconds(), time.perf_counter()
    minutes = work()
    return Speed(minutes, _cpu_seconds() - cpu, time.perf_counter() - wall)


def measure_floor(engine: Engine, minutes: int) -> Speed:
    """Two stock bots on the engine alone: no module of ours, and no controller."""
    room = load_map(engine, ROOM_MAP, Terms().room)

    def work() -> float:
        with closing(EngineProcess()) as process:
            process.lay_out_server(engine, room)
            for name in MODULE_NAMES:
                (process.folder / MOD / name).unlink()
                process.link(f"{MOD}/{name}", engine.find_game_module())
            bots = ["addbot Sarge 5"] * 2
            script = [f"devmap {room.name}", *bots, f"wait {minutes * FRAMES_PER_MINUTE}", "quit"]
            process.start_server(engine, {**FULL_SPEED, "sv_maxclients": 2}, script)
            deadline = time.monotonic() + engine.timeout + minutes
            while process.alive() and time.monotonic() < deadline:
                time.sleep(0.02)
            if process.alive() or "entered the game" not in process.log():
                raise ArenaError(f"The stock bots did not play. {process.last_lines()}")
        return minutes

    return measure(work)


def measure_cases(
    open_pool: Callable[[], Pool], matches: int, seed: int
) -> Iterator[tuple[str, Speed]]:
    """Sparring against skill 5, with 60 different random agents as in a generation."""
    rng, seeds = np.random.default_rng(seed), match_seeds(Purpose.EVALUATION, matches, seed)

    def agents(shape: RuleList) -> list[Agent]:
        population = random_population(60, shape, rng, turn=90, opponent_chance=0.5)
        return list(islice(cycle(population.agents(shape)), matches))

    def play(players: list[Agent], rivals: list[Agent] | list[Stock]) -> Speed:
        def work() -> float:
            with open_pool() as pool:
                games = zip(players, rivals, seeds, strict=True)
                return len(pool.play([versus(Terms(mode="sparring"), *game) for game in games]))

        return measure(work)

    stock = [Stock()] * matches
    yield "base", play(agents(RuleList()), stock)
    yield "21x21 grid", play(agents(RuleList(grid_size=21)), stock)
    yield "400 rules", play(agents(RuleList(rules=400)), stock)
    yield "two agents", play(agents(RuleList()), agents(RuleList()))
    yield "champion", play([load_agent(ROOM_CHAMPION)] * matches, stock)
