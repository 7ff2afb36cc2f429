"""Measures pybridge beside ViZDoom, in game seconds per CPU second with every process counted.

Needs `pip install ".[bench,envs]" stable-baselines3` and an idle machine. The room's part
takes about five minutes. The whole game's includes a default training run.

    python scripts/compare_speed.py [SEED] [--only room|game|envs]
"""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import chdir, closing
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import vizdoom

import pybridge
import pybridge.envs
from pybridge.arena.factory import ArenaSpec
from pybridge.arena.terms import DEATHMATCH_MAPS
from pybridge.envs.sb3 import SB3VecEnv
from pybridge.training import loop
from pybridge.training.bench import Speed, measure, measure_floor
from pybridge.training.launch import open_pool
from pybridge.training.run_folder import RunFolder

DOOM_TICS_PER_MINUTE = 35 * 60
ENVIRONMENTS = {
    "Gymnasium, 64": (partial(gymnasium.make_vec, "pybridge/Match-v0", 64), 64),
    "SB3, 64": (partial(SB3VecEnv, 64), 64),
    "single": (partial(gymnasium.make, "pybridge/Match-v0"), 1),
}


def play_vizdoom(seed: int, scenario: str, bots: int = 1, minutes: int = 100) -> float:
    """Random actions among its built-in bots. Without -host, it opens no port."""
    game, rng = vizdoom.DoomGame(), np.random.default_rng(seed)
    game.load_config(str(Path(vizdoom.scenarios_path, f"{scenario}.cfg")))
    game.set_mode(vizdoom.Mode.PLAYER)  # cig's own mode keeps the wall clock's pace
    game.set_episode_timeout(0)
    game.add_game_args("-deathmatch +sv_forcerespawn 1")
    game.set_screen_resolution(vizdoom.ScreenResolution.RES_160X120)
    game.set_screen_format(vizdoom.ScreenFormat.GRAY8)
    game.set_window_visible(False)
    game.set_seed(seed)
    game.init()
    for _ in range(bots):
        game.send_game_command("addbot")
    actions = rng.integers(0, 2, (600 * minutes, game.get_available_buttons_size())).tolist()
    for action, tics in zip(actions, itertools.cycle((3, 4))):  # 100 ms on average
        if game.is_player_dead():
            game.respawn_player()
        game.get_state()
        game.make_action(action, tics)
    assert game.get_game_variable(vizdoom.GameVariable.PLAYER_COUNT) == 1 + bots
    played = game.get_episode_time() / DOOM_TICS_PER_MINUTE
    game.close()
    return played


def train(seed: int, arena: str) -> float:
    """The whole command, from its start to its report."""
    options = f"train --method paper --seed {seed} --arena {arena} --out {arena}".split()
    subprocess.run([sys.executable, "-m", "pybridge", *options], check=True, capture_output=True)
    return 72 * 60 + 320 + 100 + loop.SAMPLE_MINUTES


def train_by_default(seed: int) -> float:
    """A whole run with its report, in this process, so that its pool can count the minutes."""
    folder = RunFolder(Path("default"))
    config = loop.settle_config(folder, {"seed": seed}, resume=False, source="Settings")
    with open_pool(ArenaSpec()) as pool:
        loop.train(config, folder, pool)
    return pool.minutes


def evaluate(seed: int, player: str, matches: int, **terms: object) -> float:
    score = pybridge.evaluate(player, matches=matches, terms=terms, seed=seed)
    return matches * score.seconds / 60


def step_vector(seed: int, count: int = 32, episodes: int = 8) -> float:
    with closing(gymnasium.make_vec("pybridge/Duel-v0", count)) as envs:
        envs.action_space.seed(seed)
        actions = [envs.action_space.sample() for _ in range(600)]
        for episode in range(episodes):
            envs.reset(seed=seed + episode)
            for action in actions:
                envs.step(action)
    return count * episodes


def step_randomly(seed: int, make: Callable[..., Any], count: int, game_map: str) -> float:
    """Five-minute duels with Sarge, in the forms that a network takes."""
    forms = {"observations": "flat", "actions": "discrete"}
    with closing(make(map=game_map, **forms)) as envs:
        envs.action_space.seed(seed)
        actions = [envs.action_space.sample() for _ in range(100)]
        if is_sb3 := isinstance(envs, SB3VecEnv):  # whose space is that of one match
            actions = [
                np.array([envs.action_space.sample() for _ in range(count)]) for _ in actions
            ]
            envs.seed(seed)
        for episode in range(episodes := max(1, 8 // count)):
            envs.reset(**({} if is_sb3 else {"seed": seed + episode}))
            for action in actions * 30:
                envs.step(action)
    return 5 * count * episodes


def on_one_core(case: Callable[[], Speed]) -> Speed:
    """Processes that take turns run faster on one core. `train` binds its workers by itself."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        return case()
    finally:
        os.sched_setaffinity(0, cores)


def cases_of(seed: int) -> dict[str, dict[str, Callable[[], Speed]]]:
    def case(work: Callable[..., float], *arguments: object, **more: object) -> Callable[[], Speed]:
        return partial(measure, partial(work, seed, *arguments, **more))

    def both_ways(name: str, each: Callable[[], Speed]) -> dict[str, Callable[[], Speed]]:
        return {name: each, f"{name}, one core": partial(on_one_core, each)}

    floor = partial(measure_floor, pybridge.Engine())
    return {
        "room": {
            **both_ways("ViZDoom", case(play_vizdoom, "multi_duel")),
            "train, engine": case(train, "engine"),
            "train, mock": case(train, "mock"),
            **both_ways("vector env", case(step_vector)),
            "engine alone": partial(floor, 200),
        },
        "game": {
            **both_ways("ViZDoom cig, 1 bot", case(play_vizdoom, "cig")),
            "default train": case(train_by_default),
            "evaluate, duel": case(evaluate, "champion", 96, mode="duel"),
            "engine alone, test maps": partial(floor, 240, DEATHMATCH_MAPS.test),
            **both_ways("ViZDoom cig, 7 bots", case(play_vizdoom, "cig", bots=7, minutes=50)),
            "evaluate, ffa of 8": case(evaluate, "champion", 48, mode="ffa"),
        },
        "envs": {
            **both_ways("ViZDoom cig, 1 bot", case(play_vizdoom, "cig")),
            **{
                f"{name}, {game_map}": partial(on_one_core, case(step_randomly, *way, game_map))
                for game_map in ("oa_dm1", "aggressor", "oa_rpg3dm2")
                for name, way in ENVIRONMENTS.items()
            },
        },
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("seed", type=int, nargs="?", default=1)
    parser.add_argument("--only", choices=["room", "game", "envs"])
    given, cores = parser.parse_args(), len(os.sched_getaffinity(0))
    parts = [cases for part, cases in cases_of(given.seed).items() if given.only in (None, part)]
    print(f"{'':30}{'game s/CPU s':>14}{'wall s':>8}{'cores busy':>12}")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name, case in (row for cases in parts for row in cases.items()):
            speed = case()
            rate, busy = 60 * speed.minutes / speed.cpu, speed.cpu / speed.wall / cores
            print(f"{name:30}{rate:14.0f}{speed.wall:8.1f}{busy:12.0%}", flush=True)


if __name__ == "__main__":
    main()
