"""Scores a hand-written policy against the stock bot."""

import numpy as np

import pybridge

VISIBLE, BEARING, DISTANCE = map(pybridge.SENSES.index, ("visible", "bearing", "distance"))


class Chaser:
    """Runs at the opponent, or at where it was last seen, and fires when close."""

    sensor = pybridge.Sensor(size=0, pitch=True)

    def __call__(self, grids: np.ndarray, senses: np.ndarray) -> np.ndarray:
        forward, right = np.ones(len(senses)), np.zeros(len(senses))
        attack = (senses[:, VISIBLE] > 0) & (senses[:, DISTANCE] < 200)
        return np.column_stack([forward, right, senses[:, BEARING], attack])


score = pybridge.evaluate(Chaser(), pybridge.Stock(skill=3), matches=20)
print(f"Net damage a minute: {score.net}")
