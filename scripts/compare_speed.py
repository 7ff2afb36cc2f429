"""Measures pybridge beside ViZDoom, in game seconds per CPU second with every process counted.

Needs `pip install ".[bench,envs]"`, an idle machine and about five minutes.

    python scripts/compare_speed.py [SEED]
"""

import itertools
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import chdir, closing
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
import vizdoom

import pybridge
import pybridge.envs
from pybridge.training.bench import Speed, measure, measure_floor
from pybridge.training.loop import SAMPLE_MINUTES

DOOM_TICS_PER_MINUTE = 35 * 60


def play_vizdoom(seed: int, minutes: int = 100) -> float:
    """A duel with one built-in bot and random actions. Without -host, it opens no port."""
    game, rng = vizdoom.DoomGame(), np.random.default_rng(seed)
    game.load_config(str(Path(vizdoom.scenarios_path, "multi_duel.cfg")))
    game.add_game_args("-deathmatch +sv_forcerespawn 1")
    game.set_screen_resolution(vizdoom.ScreenResolution.RES_160X120)
    game.set_screen_format(vizdoom.ScreenFormat.GRAY8)
    game.set_window_visible(False)
    game.set_seed(seed)
    game.init()
    game.send_game_command("addbot")
    actions = rng.integers(0, 2, (600 * minutes, game.get_available_buttons_size())).tolist()
    for action, tics in zip(actions, itertools.cycle((3, 4))):  # 100 ms on average
        if game.is_player_dead():
            game.respawn_player()
        game.get_state()
        game.make_action(action, tics)
    assert game.get_game_variable(vizdoom.GameVariable.PLAYER_COUNT) == 2
    played = game.get_episode_time() / DOOM_TICS_PER_MINUTE
    game.close()
    return played


def train(seed: int, arena: str) -> float:
    """The whole command, from its start to its report."""
    options = f"train --method paper --seed {seed} --arena {arena} --out {arena}".split()
    subprocess.run([sys.executable, "-m", "pybridge", *options], check=True, capture_output=True)
    return 72 * 60 + 320 + 100 + SAMPLE_MINUTES


def step_vector(seed: int, count: int = 32, episodes: int = 8) -> float:
    with closing(gymnasium.make_vec("pybridge/Duel-v0", count)) as envs:
        envs.action_space.seed(seed)
        actions = [envs.action_space.sample() for _ in range(600)]
        for episode in range(episodes):
            envs.reset(seed=seed + episode)
            for action in actions:
                envs.step(action)
    return count * episodes


def on_one_core(case: Callable[[], Speed]) -> Speed:
    """Processes that take turns run faster on one core. `train` binds its workers by itself."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        return case()
    finally:
        os.sched_setaffinity(0, cores)


def main() -> None:
    seed, cores = int(sys.argv[1]) if len(sys.argv) > 1 else 1, len(os.sched_getaffinity(0))
    doom, vector = (partial(measure, partial(work, seed)) for work in (play_vizdoom, step_vector))
    cases = {
        "ViZDoom": doom,
        "ViZDoom, one core": partial(on_one_core, doom),
        "train, engine": partial(measure, partial(train, seed, "engine")),
        "train, mock": partial(measure, partial(train, seed, "mock")),
        "vector env": vector,
        "vector env, one core": partial(on_one_core, vector),
        "engine alone": partial(measure_floor, pybridge.Engine(), 200),
    }
    print(f"{'':20}{'game s/CPU s':>14}{'wall s':>8}{'cores busy':>12}")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name, case in cases.items():
            speed = case()
            rate, busy = 60 * speed.minutes / speed.cpu, speed.cpu / speed.wall / cores
            print(f"{name:20}{rate:14.0f}{speed.wall:8.1f}{busy:12.0%}", flush=True)


if __name__ == "__main__":
    main()
