"""How each seat moves in a fight: the nearest rule says what to look for in a direction."""

from itertools import product
from typing import NamedTuple

import numpy as np

from pybridge.agent.policy import NO_RULE, Records
from pybridge.agent.senses import Floats, Indices
from pybridge.agent.tactics.body import DELAY, Body, Mask, Places, cross, dot, heading, places
from pybridge.agent.tactics.target import Target
from pybridge.agent.tactics.weights import STEP, WEAPONS, Table, Weights
from pybridge.schema import NEVER

# A rule's situation, with the difference in each sense that counts as a distance of 1.
SITUATION = {"distance": 300.0, "edge": 1.0, "long_gun": 1.0}
GRENADE, BLAST = WEAPONS.index("grenade"), 190
LONG_GUNS = np.isin(WEAPONS, ("machinegun", "lightning", "railgun"))

WAYS = heading(np.arange(16, dtype=np.float32) * 22.5)  # that it chooses from
ASIDE = 0.01  # a weight of the route that leaves only its guard against walls and drops
ALONG_ROUTE = np.cos(np.radians(25))


def first_rules() -> Floats:
    """It backs away from a weapon that is deadly up close."""
    rules = []
    for distance, edge, long_gun in product((150, 400, 750), (-0.5, 0.5), (0, 1)):
        step = {name: weight.start for name, weight in STEP.items()}
        step["approach"] += (distance - 600) / (1500 if long_gun else 600)
        rules.append([distance, edge, long_gun, *step.values()])
    return np.array(rules, np.float32).round(2)


class Step(NamedTuple):
    direction: Places
    travel: Floats
    up: Floats
    rule: Indices


class Footwork:
    def __init__(self, weights: Weights, rules: Floats) -> None:
        count = len(rules)
        self._weights, self._seats = weights["feet"], np.arange(count)
        self._scales = np.array(list(SITUATION.values()), np.float32)[:, None, None]
        by_field = rules.transpose(2, 0, 1)
        self._situations = by_field[: len(SITUATION)] / self._scales
        self._steps = by_field[len(SITUATION) :].copy()
        self._way, self._barred = np.zeros((2, count), np.complex64)

    def forget(self, seats: Mask) -> None:
        self._way[seats] = self._barred[seats] = 0

    def step(
        self,
        body: Body,
        target: Target,
        missiles: Records,
        edge: Floats,
        close_in: Floats,
        temper: Table,
    ) -> Step:
        weights, route = self._weights, body.route
        present = np.array([target.distance, edge, LONG_GUNS[target.weapon]])[:, :, None]
        rule = np.square(self._situations - present / self._scales).sum(0).argmin(1)
        approach, circle, travel, reverse, jump = self._steps[:, self._seats, rule]
        approach, circle = approach + close_in + temper["approach"], circle + temper["circle"]
        travel = travel + temper["travel"]
        fighting = (target.unseen < weights["fight"]) | (target.unhurt < weights["alarm"])
        routed = route["seconds"] < NEVER

        offset = target.place - body.place
        toward, onward = offset / (np.abs(offset) + 1), heading(route["yaw"]) * routed
        self._barred = np.where(route["balked"] > 0, self._way, self._barred * 0.7)
        momentum = weights["momentum"] * np.where(body.dice < reverse, np.float32(-2), 1)
        dodge = self._dodge(body, missiles)
        pull = toward * approach + onward * travel + dodge - self._barred * 2
        pull += (body.velocity / 640 + self._way / 2) * momentum
        scores = dot(WAYS, pull[:, None])
        scores += np.abs(cross(WAYS, toward[:, None])) * circle[:, None]
        self._way = WAYS[scores.argmax(1)] * fighting

        # The route finds its way through a door better than the nearest of sixteen directions.
        own_way = fighting & (dot(self._way, onward) < ALONG_ROUTE)
        direction = np.where(fighting, self._way * own_way, dodge / np.maximum(np.abs(dodge), 1))
        if not routed.all():
            direction = np.where(routed | fighting, direction, heading(body.yaw))
        rule[~fighting] = NO_RULE
        no_drop = (body.own["room"] >= 0).all(1)
        jumping = (fighting & no_drop & (1 - body.dice < jump)).astype(np.float32)
        return Step(direction, np.where(own_way, np.float32(ASIDE), 1), jumping, rule)

    def _dodge(self, body: Body, missiles: Records) -> Places:
        dodge = np.zeros(len(missiles), np.complex64)
        seats, rows = np.nonzero(missiles["weapon"])
        if not len(seats):
            return dodge
        flying, weights = missiles[seats, rows], self._weights
        velocities = places(flying, "v")
        speeds = np.abs(velocities) + 1
        lines = velocities / speeds
        offsets = body.place[seats] - places(flying) - velocities * DELAY
        seconds = dot(lines, offsets) / speeds
        beside = cross(lines, offsets + body.velocity[seats] * np.minimum(seconds, 0.2))
        danger = (np.abs(beside) < weights["dodge_range"][seats]) & (seconds > 0) & (seconds < 1)
        away = lines * 1j * np.copysign(danger * weights["dodge"][seats], beside)
        distances = np.abs(offsets) + 1
        lying = (flying["weapon"] == GRENADE) & (distances < BLAST)
        np.add.at(dodge, seats, away + offsets * (lying * weights["grenades"][seats] / distances))
        return dodge
