"""Whom each seat is fighting, and what it remembers of them."""

import numpy as np

from pybridge.agent.policy import Records
from pybridge.agent.senses import Floats, Indices
from pybridge.agent.tactics.body import TICK, Body, Mask, heading, places, wrapped, yaw_of
from pybridge.agent.tactics.weights import WEAPONS, Table, Weights
from pybridge.schema import NEVER

SEEN = 2
MACHINEGUN = WEAPONS.index("machinegun")
HIT_DAMAGE = np.array(
    [10, 50, 7, 10, 60, 60, 8, 100, 20, 70], np.float32
)  # by weapon; a pellet is a hit
HEALING, AGEING = 0.993, 0.995  # what is left after a decision of its wounds, and of its newness
HOP = 30
TRUST_IN_A_SOUND = 0.4
ATTACKER_DISTANCE = 400


def weapon_numbers(given: Floats) -> Indices:
    """With 0 for the weapons of other games."""
    numbers: Indices = (given * (given < len(WEAPONS))).astype(np.intp)
    return numbers


class Target:
    def __init__(self, weights: Weights, count: int) -> None:
        self._weights, self._seats = weights, np.arange(count)
        self.who = np.zeros(count, np.intp)
        self.place, self.velocity, self.swerve = np.zeros((3, count), np.complex64)
        self.z, self.vz, self.floor, self.wounds, self.distance = np.zeros((5, count), np.float32)
        # For so many seconds it has not known of them, not seen them, and not been hit.
        self.unknown, self.unseen, self.unhurt = np.full((3, count), NEVER, np.float32)
        self._newness = np.zeros(count, np.float32)
        self.weapon = np.full(count, MACHINEGUN)
        self.airborne, self.crouching, self.carrying = np.zeros((3, count), bool)

    def forget(self, seats: Mask) -> None:
        self.unknown[seats] = self.unseen[seats] = self.unhurt[seats] = NEVER
        self.wounds[seats] = self.who[seats] = 0
        self._newness[seats] = 1

    def update(self, body: Body, players: Records, held: Indices) -> None:
        who = self._choose(body, players)
        them = players[self._seats, who]
        known = them["known"] * (1 - them["ally"])
        seen, heard = known == SEEN, known == 1
        gone = ((who != self.who) & (known > 0)) | (them["dead"] > 0)
        self.who = who
        self._newness = np.maximum(self._newness * AGEING, them["dead"])
        self.wounds *= HEALING
        self.wounds += body.news["hits"] * HIT_DAMAGE[held]
        self.wounds[gone], self.weapon[gone], self.carrying[gone] = 0, MACHINEGUN, False
        lost = gone | ~body.alive
        self.unknown[lost] = self.unseen[lost] = NEVER

        trust = np.where(heard & (self.unknown < 1), np.float32(TRUST_IN_A_SOUND), known > 0)
        self.place += (places(them) - self.place) * trust
        self.z += (them["z"] - self.z) * trust
        velocity = places(them, "v")
        self.swerve = (velocity - self.velocity) * (seen & (self.unseen == 0))
        self.velocity = np.where(seen, velocity, self.velocity * 0.8)
        self.vz, self.airborne = them["vz"], seen & (them["on_ground"] == 0)
        floor = np.where(self.unseen < 0.5, np.minimum(self.floor, self.z), self.z - HOP)
        self.floor = np.where(self.airborne, floor, self.z)
        np.copyto(self.weapon, weapon_numbers(them["weapon"]), where=them["weapon"] > 0)
        np.copyto(self.carrying, them["carrying"] > 0, where=seen)
        self.crouching = them["crouching"] > 0
        self.unseen = (self.unseen + TICK) * ~seen
        self.unknown = (self.unknown + TICK) * (known == 0)
        self._suspect_attacker(body)
        self.distance = np.hypot(np.abs(self.place - body.place), self.z - body.z)

    def _choose(self, body: Body, players: Records) -> Indices:
        known = players["known"] * (1 - players["ally"])
        best: Indices = known.argmax(1)
        if players.shape[1] > 2:
            weights, offsets = self._weights["target"], places(players) - body.place[:, None]
            turns = np.abs(wrapped(yaw_of(offsets) - body.yaw[:, None]))
            appeal = known * 1e5 - np.abs(offsets) - turns * weights["per_degree"][:, None]
            appeal += players["carrying"] * weights["carrier"][:, None]
            appeal[self._seats, self.who] += weights["loyalty"]
            best = np.where(known > 0, appeal, -np.inf).argmax(1)
        # A sound does not draw it from somebody that it has only just seen.
        return np.where(known[self._seats, best] > (self.unseen < 0.5), best, self.who)

    def _suspect_attacker(self, body: Body) -> None:
        yaws = body.news["hurt_yaw"]
        hit = (body.news["hurt"] > 0) & (yaws < NEVER) & body.alive
        self.unhurt = (self.unhurt + TICK) * ~hit
        hit &= self.unknown > 0.5
        if hit.any():
            self.place[hit] = (body.place + heading(yaws) * ATTACKER_DISTANCE)[hit]
            self.z[hit], self.floor[hit], self.unknown[hit] = body.z[hit], body.z[hit], 0

    def edge(self, body: Body, merits: Floats, temper: Table) -> Floats:
        """From -1, a sure loss, to 1. `merits` are of the weapons that it could fire."""
        weights, own = self._weights["edge"], body.own
        stack = own["health"] + np.minimum(own["armour"], 2 * own["health"])
        theirs = self._weights.weapons[1, self._seats, self.weapon]
        edge: Floats = np.tanh(
            weights["base"]
            + temper["edge"]
            + weights["respawned"] * self._newness
            + weights["stack"] * np.log(stack / 125 + 0.1)
            + weights["arms"] * merits
            + weights["their_arms"] * theirs
            + weights["wounds"] * self.wounds / 100
            + (own["powerups"][:, 0] > 0)
        )
        return edge
