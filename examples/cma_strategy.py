"""Lets pycma tune nine rules. Needs `pip install cma`."""

import cma
import numpy as np

import pybridge

BEARINGS = np.array([-120, -45, -15, -5, 0, 5, 15, 45, 120])
SITUATIONS = pybridge.Situations(
    sensor=pybridge.Sensor(size=0, pitch=True),
    sigma=0.0,
    grids=np.empty((len(BEARINGS), 0, 0), np.uint8),
    scales={"bearing": 1.0},
    senses=BEARINGS[:, None].astype(float),
)


def agent_for(genes: np.ndarray) -> pybridge.Agent:
    forward, right, gain = genes
    commands = [
        (np.clip(round(forward), -1, 1), np.clip(round(right), -1, 1), turn, abs(bearing) < 20)
        for bearing, turn in zip(BEARINGS, np.clip(gain * BEARINGS, -180, 180), strict=True)
    ]
    return pybridge.Agent(SITUATIONS, np.array(commands, np.float32))


def loss(genes: np.ndarray, seed: int) -> float:
    return -pybridge.evaluate(agent_for(genes), opponent, matches=1, seed=seed, workers=1).net.mean


opponent = pybridge.Stock(skill=2)
search = cma.CMAEvolutionStrategy([0, 0, 0.5], 0.5, {"seed": 1, "popsize": 6, "verbose": -9})
for seed in range(2, 6):
    candidates = search.ask()
    search.tell(candidates, [loss(genes, seed) for genes in candidates])

score = pybridge.evaluate(agent_for(search.mean), opponent, matches=20, seed=1)
print(f"Net damage a minute: {score.net}")
