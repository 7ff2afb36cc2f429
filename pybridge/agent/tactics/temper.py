"""Which game each seat is in, and how that shifts what it does in a duel."""

import numpy as np

from pybridge.agent.policy import Seen
from pybridge.agent.tactics.body import Body, Mask
from pybridge.agent.tactics.weights import TABLES, TEMPERS, Table, Weights
from pybridge.schema import ITEM_KINDS

GAMES = ("duel", *TEMPERS)
DUEL, FFA, TEAM, CTF, CARRIER = range(len(GAMES))
RED_FLAG = ITEM_KINDS.index("red_flag")
CROWD_MEMORY = 10  # seconds, since an empty seat looks like a dead player's


class Temper:
    def __init__(self, weights: Weights, count: int) -> None:
        fields = TABLES[TEMPERS[0]]
        unchanged = [np.full(count, field.factor, np.float32) for field in fields.values()]
        self._by_game = np.array([unchanged, *(list(weights[name].values()) for name in TEMPERS)])
        self._names, self._seats = list(fields), np.arange(count)
        self._crowded_until = np.zeros(count, np.float32)
        self.game = np.zeros(count, np.intp)
        self.shifts: Table = {}

    def forget(self, seats: Mask) -> None:
        self._crowded_until[seats] = 0

    def update(self, seen: Seen, body: Body) -> None:
        own, crowded = body.own, (seen.players["dead"] == 0).sum(1) > 2
        np.copyto(self._crowded_until, body.time + CROWD_MEMORY, where=crowded)
        self.game = (body.time < self._crowded_until) * FFA
        if own["team"].any():
            flags = (seen.items["kind"] >= RED_FLAG).any(1)
            in_a_team = np.where(flags, np.where(own["carrying"] > 0, CARRIER, CTF), TEAM)
            self.game = np.where(own["team"] > 0, in_a_team, self.game)
        shifts = self._by_game[self.game, :, self._seats].T
        self.shifts = dict(zip(self._names, shifts, strict=True))
