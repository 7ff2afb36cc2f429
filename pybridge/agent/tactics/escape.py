"""Frees a seat that gets nowhere by a dash off its route."""

import numpy as np

from pybridge.agent.tactics.body import Body, Mask, dot, heading
from pybridge.agent.tactics.footwork import WAYS, Step

RADIUS, ENOUGH_ROOM, SAFE_TRIES = 48, 80, 4
PATIENCE, PATIENCE_ON_A_RIDE, DASH = 0.9, 2.0, 0.45  # seconds
NEXT_TRY = np.complex64(-1 + 1j) / np.float32(2**0.5)
CRAWL, MOST_HALTS = 40, 3  # decisions at that speed
FLUNG = 400  # a vertical speed that no jump reaches


class Escape:
    def __init__(self, count: int) -> None:
        self._anchor, self._way = np.zeros((2, count), np.complex64)
        self._since, self._until, self._tries, self._halts = np.zeros((4, count), np.float32)
        self._riding = np.zeros(count, bool)  # a lift or a jump pad

    def forget(self, seats: Mask) -> None:
        self._since[seats] = self._until[seats] = self._tries[seats] = self._halts[seats] = 0

    def overrule(self, body: Body, step: Step) -> Mask:
        """Changes the step of those who are dashing. Returns who has just been found stuck."""
        moved = (np.abs(body.place - self._anchor) > RADIUS) | ~body.alive
        np.copyto(self._anchor, body.place, where=moved)
        np.copyto(self._since, body.time, where=moved)
        self._riding &= ~moved
        self._riding |= (np.abs(body.own["vz"]) > FLUNG) | (body.route["waiting"] > 0)
        self._tries *= ~moved
        patience = np.where(self._riding & (self._tries == 0), PATIENCE_ON_A_RIDE, PATIENCE)
        halted = (np.abs(body.velocity) + np.abs(body.own["vz"]) < CRAWL) & body.alive
        self._halts = (self._halts + 1) * (halted & ~self._riding & (body.time >= self._until))
        stuck: Mask = (body.time - self._since > patience) | (self._halts > MOST_HALTS)
        afloat = body.own["on_ground"] == 0
        if stuck.any():
            # It first backs off its route. What looks like room may be bars, so each try differs.
            back = heading(body.route["yaw"] + 110 + 140 * body.roll(1))
            aside = np.where(self._tries > 0, self._way * NEXT_TRY, back)[stuck, None]
            self._tries += stuck
            room = body.own["room"][stuck]
            drop = np.where(self._tries[stuck, None] > SAFE_TRIES, 1, -2)  # the last way out
            room = np.where(room < 0, drop, np.minimum(room / ENOUGH_ROOM, 1))
            self._way[stuck] = WAYS[::2][(1.5 * room + dot(WAYS[::2], aside)).argmax(1)]
            self._until[stuck] = body.time[stuck] + DASH
            # Water is slow, so there the route gets its turn between the dashes.
            self._since[stuck] = (body.time + DASH * (1 + afloat) - PATIENCE)[stuck]
            step.up[stuck] = (self._tries[stuck] % 3 == 0) & (room >= 0).all(1)
        dashing = body.time < self._until
        np.copyto(step.direction, self._way, where=dashing)
        step.travel[dashing] = 0
        step.up[dashing & afloat] = 1 - 2 * (self._tries[dashing & afloat] % 2)  # dives, then rises
        return stuck
