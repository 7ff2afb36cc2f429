"""Clones the champion into a network, then trains that with Stable-Baselines3's PPO.

python examples/ppo.py [MINUTES]             writes ppo.zip, and scores it
pybridge watch examples/ppo.py:player        or evaluate, play, serve
"""

import argparse
import time
from pathlib import Path

import gymnasium
import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor, create_mlp
from torch.nn.functional import pad

import pybridge
from pybridge.envs import DISCRETE_CHOICES, FLAT_NAMES, EnvPolicy
from pybridge.envs.sb3 import SB3VecEnv

FILE = Path("ppo.zip")
FORMS = {"observations": "flat", "actions": "discrete"}
CLONING_SHARE = 0.75  # of the time
SHARPENING = 2  # of the clone's odds, so that PPO explores near what the clone would do
LESSONS, BATCH, STEPS_A_ROUND = 500_000, 512, 32


def columns(start, end=""):
    return [i for i, name in enumerate(FLAT_NAMES) if name.startswith(start) and name.endswith(end)]


class Features(BaseFeaturesExtractor):
    """What matters in a duel, with small angles magnified, since aim turns on them."""

    def __init__(self, space):
        super().__init__(space, features_dim=self.forward(torch.zeros(1, *space.shape)).shape[1])

    def forward(self, flat):
        def one(name):
            return flat[:, FLAT_NAMES.index(name), None]

        distance = 2048 * one("opponents.0.distance") + 1
        drift = 200 * one("opponents.0.velocity.left") - 50 * one("own.velocity.left")
        lead = torch.atan(drift / distance) / torch.pi * (one("opponents.0.known") == 1)
        angles = [one("opponents.0.bearing") + lead, lead, one("opponents.0.elevation") / 2]
        angles += [one("own.route.look.bearing"), one("own.pitch") / 2, one("own.news.hurt_yaw")]
        angles = torch.cat(angles, 1) * 180
        parts = [flat[:, PLAIN], *(torch.tanh(angles / degrees) for degrees in (3, 10, 30))]
        parts += [(10 * one("own.weapon")).round() == torch.arange(10), flat[:, AMMO] > 0]

        kind, *times = (flat[:, each] for each in ITEMS)
        travel, taken, missing = (30 * each for each in times)  # seconds
        headed_for = torch.exp(-3 * (travel - 30 * one("own.route.seconds")).abs())
        useless = (kind == 0) | (travel >= 30) | (travel < 0.1) | (taken < 2) | (missing < 0.5)
        parts += [-torch.log(travel + 0.4), taken / 30, missing / 30, headed_for, useless]
        return torch.cat(parts, 1)


class Choices(torch.nn.Module):
    """The odds of each choice. All goals share the weights of being near, there and already chosen,
    and the rest of the network says only what each is worth."""

    def __init__(self, features, count):
        super().__init__()
        layers = create_mlp(features - TRAITS * KINDS, count, [256, 256])
        self.network, self.shared = torch.nn.Sequential(*layers), torch.nn.Linear(TRAITS - 1, 1)
        self.shared.weight.data[:] = 2
        self.register_buffer("sharpness", torch.ones(()))

    def forward(self, features):
        odds = self.network(features[:, : -TRAITS * KINDS])
        traits = features[:, -TRAITS * KINDS :].unflatten(1, (TRAITS, KINDS)).transpose(1, 2)
        goals = self.shared(traits[..., :-1])[..., 0] - 30 * traits[..., -1]
        goals = pad(pad(goals, (1, 0), value=-30), (odds.shape[1] - KINDS - 1, 0))
        return (odds + goals) * self.sharpness


class Network(ActorCriticPolicy):
    def __init__(self, spaces, actions, schedule, **keywords):
        shape = {"features_extractor_class": Features, "net_arch": {"pi": [], "vf": [128]}}
        super().__init__(spaces, actions, schedule, **shape, **keywords)
        self.action_net = Choices(self.features_dim, sum(actions.nvec))
        self.optimizer = torch.optim.Adam(self.parameters(), schedule(1))


PLACE = {f"own.{name}" for name in ("time", "dice", "x", "y", "z", "yaw")}
PLAIN = [i for i in columns(("own.", "opponents.0.", "missiles.0.")) if FLAT_NAMES[i] not in PLACE]
ITEMS = [columns("items.", f".{field}") for field in ("kind", "travel", "taken", "missing")]
AMMO = columns("own.ammo.")
IS_GOAL = np.array([name == "goal" for name in DISCRETE_CHOICES])
KINDS, TRAITS = len(ITEMS[0]), 5


def reward(events):
    return events["score"] - events["deaths"] + events["dealt"] / 150 - events["taken"] / 300


def clone(policy, envs, seconds):
    """DAgger: the network soon does the playing, and the champion says what it would have done.
    The champion keeps choosing the goal, since it gives up on goals that it does not get nearer."""
    flat, infos = envs.reset(seed=1)
    seen = torch.empty(LESSONS, flat.shape[1], dtype=torch.float16)
    taught = torch.empty(LESSONS, len(envs.single_action_space), dtype=torch.long)
    optimiser, start, count = torch.optim.Adam(policy.parameters()), time.monotonic(), 0
    while (done := (time.monotonic() - start) / seconds) < 1:
        led = np.arange(envs.num_envs)[:, None] >= envs.num_envs * done * 3
        for _ in range(STEPS_A_ROUND):
            rows = torch.arange(count, count := count + envs.num_envs) % LESSONS
            own, lesson = policy.predict(flat, deterministic=True)[0], infos["teacher"]
            # Never "no goal": a network that copies that finds itself standing, and stays so.
            np.copyto(lesson, own, where=IS_GOAL & (lesson == 0))
            seen[rows], taught[rows] = torch.tensor(flat).half(), torch.tensor(lesson)
            flat, _, _, _, infos = envs.step(np.where(led | IS_GOAL, lesson, own))
        optimiser.param_groups[0]["lr"] = 2e-3 * (1 - done)
        for rows in torch.randint(min(count, LESSONS), (envs.num_envs // 4 + 1, BATCH)):
            loss = -policy.get_distribution(seen[rows].float()).log_prob(taught[rows]).mean()
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
    print(f"Cloned from {count} decisions, to a loss of {loss.item():.2f}.")
    policy.action_net.sharpness *= SHARPENING


def train(minutes, matches, terms):
    deadline = time.monotonic() + 60 * minutes
    envs = SB3VecEnv(matches, reward=reward, **terms)
    pace = {"learning_rate": 3e-5, "n_steps": 128, "batch_size": 16 * matches, "n_epochs": 2}
    model = PPO(Network, envs, gamma=0.98, seed=1, device="cpu", **pace)
    lessons = gymnasium.make_vec("pybridge/Match-v0", matches, teacher="champion", **FORMS, **terms)
    clone(model.policy, lessons, 60 * minutes * CLONING_SHARE)
    lessons.close()
    model.learn(10**9, callback=lambda *_: time.monotonic() < deadline)
    envs.close()
    print(f"PPO took {model.num_timesteps} decisions.")
    return model


def player():
    policy = PPO.load(FILE, device="cpu").policy
    return EnvPolicy(lambda flat: policy.predict(flat, deterministic=True)[0], **FORMS)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("minutes", nargs="?", type=float, default=20)
    parser.add_argument("--matches", type=int, default=96, help="at once, and in the score")
    parser.add_argument("--map", help="default: it trains and is scored on different maps")
    given = parser.parse_args()
    if FILE.exists():
        parser.error(f"{FILE} exists. Move it away first.")
    where = {"map": given.map} if given.map else {}
    train(given.minutes, given.matches, {"seconds": 120, **where}).save(FILE)
    seconds = min(300, round(given.minutes * 300))
    score = pybridge.evaluate(player(), matches=given.matches, terms={"seconds": seconds, **where})
    print(f"Frags against Sarge: {score.frags} to {score.rival_frags}, {score.frag_ratio:.2f}")
