"""How each seat moves in a fight: the nearest rule's step, and a step out of a missile's way."""

from itertools import product
from typing import NamedTuple

import numpy as np

from pybridge.agent.policy import NO_RULE, Records
from pybridge.agent.senses import Floats, Indices
from pybridge.agent.tactics.body import DELAY, Body, Mask, Places, cross, dot, heading, places
from pybridge.agent.tactics.gunnery import SLOWNESS
from pybridge.agent.tactics.target import Target
from pybridge.agent.tactics.weights import STEP, Weights
from pybridge.schema import NEVER

# A rule's situation, with the difference in each sense that counts as a distance of 1.
SITUATION = {"distance": 300.0, "edge": 1.0, "missiles": 1.0}
FIRST_RULES = np.float32(
    [
        (*situation, *(weight.start for weight in STEP.values()))
        for situation in product((150, 400, 750), (-0.5, 0.5), (0, 1))
    ]
)

STUCK_RADIUS, STUCK_SECONDS, LIFT_SECONDS, ESCAPE_SECONDS = 48, 0.9, 2.3, 0.25


class Step(NamedTuple):
    direction: Places
    travel: Floats
    jump: Mask
    rule: Indices
    stuck: Mask


class Footwork:
    def __init__(self, weights: Weights, rules: Floats) -> None:
        count = len(rules)
        self._weights, self._seats = weights["feet"], np.arange(count)
        self._scales = np.float32(list(SITUATION.values()))[:, None, None]
        by_field = rules.transpose(2, 0, 1)
        self._situations = by_field[: len(SITUATION)] / self._scales
        self._steps = by_field[len(SITUATION) :].copy()
        self._side = np.ones(count, np.float32)
        self._anchor, self._escape = np.zeros((2, count), np.complex64)
        self._anchor_time, self._escape_until, self._tries = np.zeros((3, count), np.float32)
        self._carried = np.zeros(count, bool)  # by a lift or a jump pad

    def forget(self, seats: Mask) -> None:
        self._anchor_time[seats] = self._escape_until[seats] = 0

    def step(
        self, body: Body, target: Target, missiles: Records, edge: Floats, close_in: Floats
    ) -> Step:
        present = np.array([target.distance, edge, SLOWNESS[target.weapon] > 0])[:, :, None]
        rule = np.square(self._situations - present / self._scales).sum(0).argmin(1)
        approach, circle, travel, reverse, jump = self._steps[:, self._seats, rule]
        fighting = target.unseen < self._weights["fight"]
        self._side[(body.dice < reverse) | (body.route["balked"] > 0)] *= -1

        offset = target.place - body.place
        toward = offset / (np.abs(offset) + 1)
        direction = (
            toward * (approach + close_in) + toward * 1j * (circle * self._side)
        ) * fighting
        direction += self._dodge(body, missiles)
        lost = (body.route["seconds"] >= NEVER) & ~fighting
        if lost.any():
            direction += heading(body.yaw) * lost
        travel = np.where(fighting, np.maximum(travel, 0.01), 1)
        shrink = 1 / np.maximum(np.maximum(np.abs(direction), travel), 1)
        jumping = fighting & (1 - body.dice < jump)
        rule[~fighting] = NO_RULE
        step = Step(direction * shrink, travel * shrink, jumping, rule, self._stuck(body))
        self._free_itself(body, step)
        return step

    def _dodge(self, body: Body, missiles: Records) -> Places:
        velocities = places(missiles, "v")
        speeds = np.abs(velocities) + 1
        lines = velocities / speeds
        offsets = body.place[:, None] - places(missiles) - velocities * DELAY
        seconds = dot(lines, offsets) / speeds
        beside = cross(lines, offsets + body.velocity[:, None] * np.clip(seconds, 0, 0.2))
        danger = (np.abs(beside) < self._weights["dodge_range"][:, None]) & (seconds > 0)
        danger &= (seconds < 1) & (missiles["weapon"] > 0)
        away: Places = (lines * 1j * np.copysign(danger, beside, dtype=np.float32)).sum(1)
        return away * self._weights["dodge"]

    def _stuck(self, body: Body) -> Mask:
        moved = (np.abs(body.place - self._anchor) > STUCK_RADIUS) | ~body.alive
        self._carried = (self._carried & ~moved) | (np.abs(body.own["vz"]) > 400)
        self._carried |= body.route["waiting"] > 0
        self._tries *= ~moved
        np.copyto(self._anchor, body.place, where=moved)
        np.copyto(self._anchor_time, body.time, where=moved)
        patience = np.where(self._carried & (self._tries == 0), LIFT_SECONDS, STUCK_SECONDS)
        stuck: Mask = body.time - self._anchor_time > patience
        return stuck

    def _free_itself(self, body: Body, step: Step) -> None:
        stuck = step.stuck
        if stuck.any():
            self._escape[stuck] = heading(body.route["yaw"] + 60 + 240 * body.roll(1))[stuck]
            self._tries += stuck
            self._escape_until[stuck] = (body.time + ESCAPE_SECONDS * self._tries)[stuck]
            self._anchor_time[stuck] = body.time[stuck] - STUCK_SECONDS * 0.3
            step.jump[stuck] = body.roll(2)[stuck] < 0.5
        escaping = body.time < self._escape_until
        np.copyto(step.direction, self._escape, where=escaping)
        step.travel[escaping] = 0
