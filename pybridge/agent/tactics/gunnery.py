"""Which weapon each seat holds, where it looks, and when it fires."""

from typing import NamedTuple

import numpy as np

from pybridge.agent.policy import Records
from pybridge.agent.senses import Floats, Indices
from pybridge.agent.tactics.body import (
    DELAY,
    FRAME,
    Body,
    Mask,
    Places,
    cross,
    dot,
    heading,
    places,
    wrapped,
    yaw_of,
)
from pybridge.agent.tactics.target import Target
from pybridge.agent.tactics.weights import WEAPONS, Weights
from pybridge.schema import NEVER

LOOKS = ("route", "target", "last_place", "switch")
ROUTE, TARGET, LAST_PLACE, SWITCH = range(len(LOOKS))
SHOOT = 2
HALF_GRAVITY = 400
NEAR, MIDDLE, FAR = 150, 450, 900


def _by_weapon(usual: float, **others: float) -> Floats:
    return np.array([others.get(name, usual) for name in WEAPONS], np.float32)


SLOWNESS = 1 / _by_weapon(np.inf, grenade=700, rocket=900, plasma=2000, bfg=2000)
REACH = _by_weapon(9999, gauntlet=100, lightning=790, grenade=700)
EXPLOSIVE = _by_weapon(0, grenade=1, rocket=1, bfg=1, plasma=0.4)
LOBBED = _by_weapon(0, grenade=1)


class Aim(NamedTuple):
    turn: Floats
    pitch: Floats
    sweep: Floats
    attack: Mask
    look: Indices


class Gunnery:
    def __init__(self, weights: Weights, count: int) -> None:
        self._weights, self._seats = weights["aim"], np.arange(count)
        self._merits, self._handling = weights.weapons[:3], weights.weapons[3:]

    def choose(self, body: Body, target: Target, held: Indices) -> tuple[Indices, Floats]:
        """The weapon to hold, and the merit of the best one at middle range."""
        near, middle, far = self._merits
        distance = np.where(target.unknown < 2, target.distance, self._weights["ready_range"])
        distance = distance[:, None]
        nearness = np.clip((MIDDLE - distance) / (MIDDLE - NEAR), 0, 1)
        farness = np.clip((distance - MIDDLE) / (FAR - MIDDLE), 0, 1.5)
        merits = middle + (near - middle) * nearness + (far - middle) * farness
        merits -= (distance > REACH) * np.float32(8)
        merits -= (distance < self._weights["blast"][:, None]) * EXPLOSIVE * 4
        merits[self._seats, held] += self._weights["loyalty"] * (target.unseen < 1)
        loaded = body.own["ammo"][:, : len(WEAPONS)] > 0
        best: Floats = np.where(loaded, middle, 0).max(1)
        return np.where(loaded, merits, -np.inf).argmax(1), best

    def close_in(self, held: Indices) -> Floats:
        close_in: Floats = self._handling[-1, self._seats, held]
        return close_in

    def aim(self, body: Body, target: Target, players: Records, held: Indices, way: Places) -> Aim:
        """`way` is the direction in which it is about to run."""
        weights, own, route = self._weights, body.own, body.route
        lead, low, trigger, linger, _ = self._handling[:, self._seats, held]
        flight = target.distance * SLOWNESS[held]
        lead = np.where(target.airborne, 1, lead)  # nobody swerves in the air
        ahead = target.velocity * (lead * (DELAY + flight * weights["flight"]))
        # It fires after the frame's move, and so from where that will have taken it.
        offset = target.place + ahead + target.swerve * weights["swerve"]
        first, second = body.velocities(way)
        offset -= body.place + first * FRAME
        yaw = yaw_of(offset)
        sweep = wrapped(yaw_of(offset + (target.velocity * lead - second) * FRAME) - yaw)

        seconds = DELAY + FRAME / 2 + flight
        fall = HALF_GRAVITY * seconds * target.airborne
        z = np.maximum(target.z + (target.vz - fall) * seconds, target.floor)
        z += 4 - np.where(target.crouching, np.maximum(low, 8), low * (z < target.floor + 20))
        z += LOBBED[held] * (HALF_GRAVITY * flight**2 - 0.2 * target.distance)
        eye = body.z + own["eye"] + own["vz"] * (1.5 * FRAME)

        fighting = target.unseen <= np.maximum(linger, 0)
        recent = (target.unseen < weights["watch"]) | (target.distance < weights["listen"])
        watching = fighting | (recent & (target.unknown < weights["watch"]))
        watching &= route["needs_view"] == 0
        look = watching * np.where(fighting, TARGET, LAST_PLACE)
        along = places(route, "look_") - body.place
        has_route = (route["seconds"] < NEVER) & (np.abs(along) > 24) & (route["needs_view"] == 0)
        yaw = np.where(watching, yaw, np.where(has_route, yaw_of(along), self._onward(body)))
        pitch = np.degrees(np.arctan2(z - eye, np.abs(offset))) * watching

        switching = (route["lock"] == SHOOT) & ~fighting
        if switching.any():
            to_switch = places(route, "switch_") - body.place
            rise = np.degrees(np.arctan2(route["switch_z"] - eye, np.abs(to_switch)))
            yaw, pitch = np.where(switching, (yaw_of(to_switch), rise), (yaw, pitch))
            look[switching] = SWITCH

        turn = wrapped(yaw - body.yaw)
        attack = ((look == TARGET) & (target.distance < REACH[held])) | switching
        attack &= np.hypot(turn, pitch - own["pitch"]) < trigger
        attack &= np.minimum(own["clear"], target.distance) >= EXPLOSIVE[held] * weights["blast"]
        if players["ally"].any():
            attack &= ~_ally_in_line(body, players, yaw, target.distance)
        # Unless it is about to fire, it spreads a turn over both frames, so that it looks smooth.
        later = turn * (look == ROUTE) * (route["needs_view"] == 0) / 2
        return Aim(turn - later, pitch, sweep * (look == TARGET) + later, attack, look)

    @staticmethod
    def _onward(body: Body) -> Floats:
        """The route's own direction. Without a route, straight on, and away from what bars it."""
        route = body.route
        barred = (route["balked"] > 0) | (body.own["clear"] < 100)
        return np.where(route["seconds"] < NEVER, route["yaw"], body.yaw + barred * np.float32(50))


def _ally_in_line(body: Body, players: Records, yaws: Floats, distances: Floats) -> Mask:
    offsets = places(players) + places(players, "v") * DELAY - body.place[:, None]
    line = heading(yaws)[:, None]
    along = dot(line, offsets)
    between = (along > 0) & (along < distances[:, None] + 30) & (np.abs(cross(line, offsets)) < 40)
    found: Mask = (between & (players["ally"] * players["known"] == 2)).any(axis=1)
    return found
