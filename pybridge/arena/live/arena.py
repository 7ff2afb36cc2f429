"""The Arena on a running server: one match at a time, in real time, under that server's rules."""

import logging
import time
from collections.abc import Sequence

import numpy as np
from msgspec import structs

from pybridge.agent.senses import BLIND, DECISIONS_PER_SECOND, Floats
from pybridge.arena.address import Address
from pybridge.arena.limits import SeatLevels, first_level
from pybridge.arena.live.frame import SPECTATOR, Drive, Frame, Order, Player
from pybridge.arena.live.link import LiveLink
from pybridge.arena.live.notes import Notes
from pybridge.arena.match import Seat
from pybridge.arena.protocol import Observation
from pybridge.arena.terms import Terms
from pybridge.errors import ArenaError, PybridgeError
from pybridge.results import TOTALS
from pybridge.schema import STATE_SIZE, columns

NAME = "trainee"
PATIENCE_SECONDS = 10  # enough for a map change
SCORE, STILL = columns("state", "score", "still")
(CLOCK,) = columns("own", "time")

log = logging.getLogger("pybridge")


def _opposes(player: Player, own: Player) -> bool:
    playing = player is not own and player.entered and player.team != SPECTATOR
    return playing and (not own.team or player.team != own.team)


class LiveArena:
    """The second seat stands for the opponents on the server: it has the sum of their totals, and
    the best of their scores. The agent stays in the game between matches, and a match's clock
    runs only while it has an opponent."""

    def __init__(self, address: Address) -> None:
        self._address, self._link = address, LiveLink(address)
        self._order, self._notes = Order(NAME, BLIND), Notes()
        self._frame: Frame | None = None
        self._decisions = 0
        # By slot: how a player's totals stood in the last frame, and what the match has added.
        self._last: dict[tuple[int, ...], Floats] = {}
        self._gained: dict[tuple[int, bool], Floats] = {}

    def reset(
        self, terms: Terms, seats: Sequence[Seat], seeds: Sequence[int], poses: Floats | None = None
    ) -> Observation:
        if [bool(seat.stock) for seat in seats] != [False, True] or len(seeds) > 1:
            raise PybridgeError(
                "On a running server, one agent plays whoever is there. "
                "For any other pairing, leave out --server."
            )
        self._levels = SeatLevels([seat.level for seat in seats], 1)
        self._order = Order(NAME, seats[0].sensor, first_level(seats[0].level))
        if self._frame:  # also tells the server the new sensor
            self._answer(self._frame)
        self._await_frame()
        self._gained, self._decisions = {}, 0
        return self._observation()

    def step(self, commands: Floats) -> Observation:
        self._answer(self._current(), commands[0, 0])
        self._await_frame()
        self._decisions += 1
        seen = self._observation()
        if self._levels.follow(seen.states):
            self._order = self._order._replace(level=float(self._levels.levels[0, 0]))
        return seen

    def close(self) -> None:
        # A server forgets what it has not read when we hang up, so wait until the agent is gone.
        frames, deadline = [self._frame] if self._frame else [], time.monotonic() + 2
        while frames and frames[0].agents and time.monotonic() < deadline:
            self._link.answer(frames[0], Drive())
            frames = self._link.receive(0.5)
        self._link.close()

    def _current(self) -> Frame:
        if not self._frame:
            raise PybridgeError("No match is running. Call reset first.")
        return self._frame

    def _answer(self, frame: Frame, command: Floats | None = None) -> None:
        orders = [self._order._replace(command=command)]
        self._link.answer(frame, Drive(orders, say=self._notes.news(frame, orders)))

    def _is_playing(self, frame: Frame) -> bool:
        """The bots of an earlier controller must have left, or they would be easy frags."""
        agents = frame.agents
        return [agent.name for agent in agents] == [NAME] and agents[0].senses_with(
            self._order.sensor
        )

    def _await_frame(self) -> None:
        deadline, was_alone = time.monotonic() + PATIENCE_SECONDS, False
        while time.monotonic() < deadline:
            for frame in self._link.receive(0.5):
                if self._is_playing(frame):
                    self._frame, own = frame, frame.agents[0]
                    self._tally(frame, own)
                    alone = not any(_opposes(player, own) for player in frame.players)
                    if not (alone or frame.intermission or own.team == SPECTATOR):
                        return
                    if alone and not was_alone:
                        log.warning(
                            "The server has no opponent, so the match waits for one. "
                            "Join it, or type `addbot Sarge 5` on its console."
                        )
                    deadline, was_alone = time.monotonic() + PATIENCE_SECONDS, alone
                self._answer(frame)
        raise ArenaError(
            f"No server with a free slot called {self._address.endpoint} within "
            f"{PATIENCE_SECONDS} seconds. Start one as `pybridge mod install` describes."
        )

    def _tally(self, frame: Frame, own: Player) -> None:
        last, self._last = self._last, {}
        for player in frame.players:
            totals = np.zeros(STATE_SIZE, np.float32)
            totals[TOTALS] = structs.astuple(player.score)
            totals[STILL] = 0 if player.state is None else player.state[STILL]
            stay = frame.server, frame.round, player.client, player.since, player.team
            self._last[stay] = totals
            if stay in last and (player is own or _opposes(player, own)):
                key = player.client, player is own
                self._gained[key] = self._gained.get(key, 0) + totals - last[stay]

    def _observation(self) -> Observation:
        frame = self._current()
        own, states = frame.agents[0], np.zeros((1, 2, STATE_SIZE), np.float32)
        states[0, 0] = own.state
        states[0, 0, [*TOTALS, STILL]] = 0
        for (_, is_own), gained in self._gained.items():
            states[0, int(not is_own)] += gained
        scores = [gained[SCORE] for (_, is_own), gained in self._gained.items() if not is_own]
        states[0, 1, SCORE] = max(scores, default=0)
        world = own.world[None].copy()
        world[:, CLOCK : CLOCK + 1] = self._decisions / DECISIONS_PER_SECOND  # over map changes too
        grids = own.grid[None], np.empty((1, 0, 0), np.uint8)
        return Observation(states, grids, (world, world[:, :0]), frame.slots, frame.items)
