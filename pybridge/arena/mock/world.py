"""A batch of mock duels. Arrays are (side, match)."""

from collections.abc import Sequence

import numpy as np

from pybridge.agent.senses import MEMORY_MSEC, Floats
from pybridge.arena.match import Seat
from pybridge.arena.mock import shotgun
from pybridge.arena.mock.opponent import SKILLS, ScriptedOpponent
from pybridge.arena.mock.physics import Flags, Physics, Reals
from pybridge.arena.mock.sight import GridSensor, misses_columns
from pybridge.arena.protocol import Observation
from pybridge.arena.room import STANDING_Z
from pybridge.arena.terms import Terms
from pybridge.schema import (
    ATTACK,
    DEALT,
    DEATHS,
    DID,
    ELEVATION,
    FORWARD,
    FRAGS,
    PITCH,
    RIGHT,
    SENSED,
    STATE_SIZE,
    TAKEN,
    TURN,
    columns,
)

GAME_SCORE, HELD, FIRED = columns("state", "score", "weapon", "fired")
DECISION_MSEC = 100
RESPAWN_DECISIONS = 18
SPAWN_BONUS, SPARRING_HEALTH, MAX_HEALTH_SHOWN = 25, 1e9, 200
DICE_BLOCK = 600  # decisions drawn at a time


class World:
    def __init__(
        self, terms: Terms, seats: Sequence[Seat], seeds: Sequence[int], poses: Floats | None
    ) -> None:
        room, shape = terms.room, (2, len(seeds))
        self._room, self._sparring = room, terms.mode == "sparring"
        self._physics = Physics(room, len(seeds))
        self._spawns = np.array(room.spawn_points())
        self._sensors = [GridSensor(room, seat.sensor) for seat in seats]
        self._bots = {
            number: ScriptedOpponent(room, seat.stock.skill, len(seeds))
            for number, seat in enumerate(seats)
            if seat.stock
        }
        self._pitched = np.zeros(shape, bool)
        self._no_worlds = [np.empty((len(seeds), 0), np.float32)] * 2
        self._handicap = np.array(
            [SKILLS[seat.stock.skill].handicap if seat.stock else 100 for seat in seats]
        )
        self._generators = [np.random.default_rng(seed) for seed in seeds]
        self.decisions = 0
        self._draw_dice()

        self._position, self._velocity, self._seen_at = np.zeros((3, *shape), np.complex128)
        self._yaw, self._health, self._reload, self._dead_for = np.zeros((4, *shape))
        self._unseen = np.full(shape, float(MEMORY_MSEC))
        self._has_seen, self._visible = np.zeros((2, *shape), bool)
        self._states = np.zeros((STATE_SIZE, *shape), np.float32)
        self._states[HELD] = terms.only_weapon
        self._dealt, self._taken, self._frags, self._deaths = (
            self._states[column] for column in (DEALT, TAKEN, FRAGS, DEATHS)
        )
        for side in range(2):
            self._spawn(np.full(len(seeds), side), np.arange(len(seeds)), self._dice[0, 3])
        if poses is not None:
            x, y, self._yaw = np.array(poses, np.float64).T.copy()
            self._position[:] = x + 1j * y
        self._facing = np.exp(1j * np.radians(self._yaw))

    def _draw_dice(self) -> None:
        """Each match has a generator of its own, so that the rest of the batch cannot matter."""
        self._dice = np.stack([rng.random((DICE_BLOCK, 4, 2)) for rng in self._generators], axis=-1)

    def _spawn(self, sides: np.ndarray, matches: np.ndarray, dice: Reals) -> None:
        """At one of the half of the spawn points that lie furthest from the opponent."""
        distances = np.abs(self._spawns - self._position[1 - sides, matches, None])
        ranks = (dice[sides, matches] * (len(self._spawns) // 2)).astype(np.intp)
        places = self._spawns[np.argsort(-distances, kind="stable")[np.arange(len(ranks)), ranks]]
        self._position[sides, matches] = places
        self._yaw[sides, matches] = np.angle(-places, deg=True)
        health = SPARRING_HEALTH if self._sparring else self._handicap[sides] + SPAWN_BONUS
        self._health[sides, matches] = health
        for cleared in (self._velocity, self._reload, self._dead_for):
            cleared[sides, matches] = 0

    def step(self, commands: Floats) -> None:
        dice, alive = self._dice[self.decisions % DICE_BLOCK], self._health > 0
        given = commands.T.astype(np.float64)
        keys = np.sign(given[FORWARD]) - 1j * np.sign(given[RIGHT])
        turn, attack = given[TURN], given[ATTACK] > 0
        self._pitched[:] = given[PITCH] != 0
        for side, bot in self._bots.items():
            self._pitched[side] = True
            view = self._position[side], self._facing[side], self._seen_at[side]
            keys[side], turn[side], attack[side] = bot.decide(
                *view, self._visible[side], dice[:3, side]
            )
        keys *= alive
        turn *= alive
        self._states[DID] = keys.real, -keys.imag, turn, attack
        self._yaw = (self._yaw + turn + 180) % 360 - 180
        self._facing = np.exp(1j * np.radians(self._yaw))
        wish = keys * self._facing / np.maximum(np.abs(keys), 1e-9)

        second_before = self._position[1].copy()
        self._physics.run_frame(self._position, self._velocity, wish, alive)
        self._reload = np.maximum(self._reload - DECISION_MSEC, 0)
        self._fire(attack & alive & (self._reload == 0), second_before, dice[3])
        self._physics.run_frame(self._position, self._velocity, wish, alive)

        self.decisions += 1
        if not self._sparring:
            self._age(dice[3])
        if self.decisions % DICE_BLOCK == 0:
            self._draw_dice()

    def _fire(self, firing: Flags, second_before: np.ndarray, dice: Reals) -> None:
        self._states[FIRED] = firing
        self._reload[firing] = shotgun.RELOAD_MSEC
        shots = sides, matches = (firing & self._visible).nonzero()
        if not sides.size:
            return
        victims = 1 - sides, matches
        # As in the game, the first player fires before the second has moved.
        targets = np.where(sides, self._position[victims], second_before[matches])
        offsets, facing = targets - self._position[shots], self._facing[shots]
        pellets = shotgun.pellets_on_target(
            offsets * facing.conj(), facing, self._pitched[shots], dice[shots]
        )
        damage = pellets * (shotgun.PELLET_DAMAGE * self._handicap[sides] // 100)
        loss = np.minimum(damage, self._health[victims])
        self._health[victims] -= loss
        self._velocity[victims] += shotgun.KNOCKBACK * damage * facing
        self._dealt[shots] += loss
        self._taken[victims] += loss
        if not self._sparring:
            fatal = self._health[victims] == 0
            self._frags[shots] += fatal
            self._deaths[victims] += fatal

    def _age(self, dice: Reals) -> None:
        if self.decisions % (1000 // DECISION_MSEC) == 0:
            self._health -= self._health > self._handicap[:, None]
        self._dead_for += self._health <= 0
        sides, matches = (self._dead_for > RESPAWN_DECISIONS).nonzero()
        if sides.size:
            self._spawn(sides, matches, dice)
            self._facing = np.exp(1j * np.radians(self._yaw))

    def observe(self) -> Observation:
        position, to_own_view, alive = self._position, self._facing.conj(), self._health > 0
        line, start = position[1] - position[0], position[0]
        in_sight = misses_columns(
            self._room, start.real, start.imag, line.real, line.imag, alive[0] & alive[1]
        )
        self._visible[:] = in_sight
        self._has_seen |= in_sight
        self._seen_at = np.where(in_sight, position[::-1], self._seen_at)
        self._unseen = np.minimum(self._unseen + DECISION_MSEC, MEMORY_MSEC) * ~in_sight

        remembered = (self._seen_at - position) * self._has_seen
        offset, distance = remembered * to_own_view + 0, np.abs(remembered)
        theirs = self._velocity[::-1] * remembered.conj() * (in_sight / np.maximum(distance, 1))
        own = self._velocity * to_own_view
        states = self._states
        states[:3], states[3], states[4] = (
            (alive, position.real, position.imag),
            STANDING_Z,
            self._yaw,
        )
        states[SENSED] = (
            self._visible,
            np.angle(offset, deg=True),
            distance,
            np.zeros_like(distance),  # height
            theirs.imag,
            theirs.real,
            own.real,
            own.imag,
            np.minimum(self._health, MAX_HEALTH_SHOWN),
            np.maximum(self._reload - DECISION_MSEC / 2, 0),  # a shot leaves half-way through
            self._unseen,
        )
        states[SENSED] *= alive
        states[ELEVATION] = -np.degrees(np.arctan2(shotgun.EYE_ABOVE_MIDDLE, distance)) * in_sight
        states[GAME_SCORE] = self._frags
        first, second = (
            sensor.grids(position[side], self._facing[side], alive[side], offset[side], in_sight)
            for side, sensor in enumerate(self._sensors)
        )
        return Observation(states.T.copy(), (first, second), self._no_worlds)
