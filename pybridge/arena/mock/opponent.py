"""A scripted stand-in for the stock bot. It roams, chases, strafes and fires, but never jumps."""

from typing import NamedTuple

import numpy as np

from pybridge.arena.mock.physics import Flags, Points, Reals
from pybridge.arena.room import Room

NEAREST, FURTHEST = 100, 180  # the range it fights at
CHASE_DECISIONS, GOAL_DECISIONS = 20, 25


class Skill(NamedTuple):
    handicap: int  # percent of health and damage, as the game sets it
    reaction: int  # decisions from sighting to firing
    turn_limit: float  # degrees a decision
    aim_error: float  # degrees
    trigger: float  # chance of firing in a decision
    strafe: float


SKILLS = {
    1: Skill(50, 10, 16, 14, 0.4, 0),
    2: Skill(70, 10, 20, 14, 0.4, 1),
    3: Skill(90, 10, 22, 13, 0.45, 1),
    4: Skill(100, 10, 24, 12, 0.5, 1),
    5: Skill(100, 0, 36, 11, 0.5, 1),
}


class ScriptedOpponent:
    def __init__(self, room: Room, skill: int, matches: int) -> None:
        self._skill = SKILLS[skill]
        self._goals = np.array(room.spawn_points())
        self._goal = np.zeros(matches, np.complex128)
        self._decisions = 0
        self._engaged_for = np.zeros(matches, np.int64)
        self._unseen_for = np.full(matches, CHASE_DECISIONS)
        self._strafe = np.full(matches, 1j * self._skill.strafe)

    def decide(
        self, position: Points, facing: Points, seen_at: Points, visible: Flags, dice: Reals
    ) -> tuple[Points, Reals, Flags]:
        """Its keys as forward + 1j * left, its turn and its trigger. `dice` is (3, matches)."""
        skill = self._skill
        if self._decisions % GOAL_DECISIONS == 0:
            self._goal = self._goals[(dice[0] * len(self._goals)).astype(np.intp)]
        self._decisions += 1
        self._unseen_for = (self._unseen_for + 1) * ~visible
        engaged = self._unseen_for < CHASE_DECISIONS
        self._engaged_for = (self._engaged_for + 1) * engaged

        target = (np.where(engaged, seen_at, self._goal) - position) * facing.conj()
        distance, bearing = np.abs(target), np.angle(target, deg=True)
        wanted = bearing + (dice[1] - 0.5) * (2 * skill.aim_error)
        turn = np.minimum(np.maximum(wanted, -skill.turn_limit), skill.turn_limit)

        self._strafe[dice[0] < 0.06] *= -1
        footwork = (distance > FURTHEST) * 1.0 - (distance < NEAREST) + self._strafe
        keys = np.where(visible, footwork, 1) * np.exp(1j * np.radians(bearing - turn))
        on_target = visible & (np.abs(bearing) < 25) & (self._engaged_for > skill.reaction)
        return keys, turn, on_target & (dice[2] < skill.trigger)
