"""What all the environments share: matches seen as episodes."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from inspect import signature
from typing import Any

import numpy as np
from msgspec import structs
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from pybridge.agent.senses import Sensor
from pybridge.arena.engine.install import Engine
from pybridge.arena.factory import ArenaSpec
from pybridge.arena.match import Match, Player, Seat, Stock, line_up
from pybridge.arena.players import as_player
from pybridge.arena.protocol import MAX_BATCH
from pybridge.arena.scoring import result_of
from pybridge.arena.seeds import RANGE, Purpose
from pybridge.arena.steering import whole_commands
from pybridge.arena.terms import Terms, maps_for
from pybridge.choices import ArenaName
from pybridge.envs.actions import action_form
from pybridge.envs.matches import Matches, own_side_first
from pybridge.envs.observations import observation_form
from pybridge.envs.picture import Pictures
from pybridge.envs.policy import WHOLE_GAME
from pybridge.envs.teacher import Teacher
from pybridge.errors import PybridgeError
from pybridge.files import Arrays
from pybridge.results import TOTALS, Outcome, Score
from pybridge.schema import COMMAND_SIZE, STATE_SIZE, columns
from pybridge.settings import checked, given_as, suggest

METADATA = {"render_modes": ["rgb_array"], "render_fps": 10}
Reward = Callable[[Arrays], ArrayLike]
_SIDES = ("", "allies.", "opponents.")
_EVENTS = [side + total for side in _SIDES for total in Score.__struct_fields__]
RESET_OPTIONS = ("opponent", "match")
_PLACE = ("x", "y", "z", "yaw")


def net_damage(events: Arrays) -> ArrayLike:
    return events["dealt"] - events["taken"]


def game_score(events: Arrays) -> ArrayLike:
    return events["score"]


def refuse_unknown(given: Collection[Any], known: Collection[str], what: str) -> None:
    for name in given:
        if name not in known:
            raise PybridgeError(f"There is no {what} {name!r}; {suggest(str(name), known)}")


def _terms(duel: Terms | Mapping[str, Any] | None, keywords: dict[str, Any], mode: str) -> Terms:
    refuse_unknown(keywords, [*Terms.__struct_fields__, *signature(Episodes).parameters], "keyword")
    if duel is not None and not isinstance(duel, Mapping):
        if keywords:
            raise PybridgeError(f"Give {', '.join(keywords)} inside `duel`, or leave `duel` out.")
        return given_as(duel, Terms, source="duel")
    fields = {str(name).lower(): value for name, value in {**(duel or {}), **keywords}.items()}
    terms = given_as({"mode": mode, **fields}, Terms, source="duel")
    if terms.whole_game and not fields.get("map"):  # an environment is for learning
        return structs.replace(terms, map=maps_for(terms.mode).training)
    return terms


def _sensor(given: Sensor | Mapping[str, Any] | None, whole_game: bool) -> Sensor:
    if given is None:
        return WHOLE_GAME if whole_game else Sensor()
    sensor = given_as(given, Sensor)
    return checked(structs.replace(sensor, whole_game=True)) if whole_game else sensor


class Episodes:
    """`count` matches. The caller steers the first seat of each, or with `whole_side` the first
    team, and without an opponent everyone. Rows are the caller's seats, match by match.

    `whole_game` chooses the senses and the default mode. Left out, it follows the mode.
    """

    def __init__(
        self,
        count: int,
        *,
        whole_side: bool = False,
        whole_game: bool | None = None,
        opponent: object = None,
        teammate: object = None,
        teacher: object = None,
        arena: ArenaName = "engine",
        duel: Terms | Mapping[str, Any] | None = None,
        sensor: Sensor | Mapping[str, Any] | None = None,
        engine: Engine = Engine(),
        reward: Reward | None = None,
        observations: str = "named",
        actions: str = "named",
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        **keywords: Any,
    ) -> None:
        if not 1 <= count <= MAX_BATCH:
            raise PybridgeError(f"num_envs must be from 1 to {MAX_BATCH}; got {count}.")
        if max_episode_steps is not None and max_episode_steps < 1:
            raise PybridgeError(f"max_episode_steps must be 1 or more; got {max_episode_steps}.")
        if reward is not None and not callable(reward):
            raise PybridgeError("The reward must be a function, such as `lambda e: e['frags']`.")
        refuse_unknown([render_mode] if render_mode else [], ["rgb_array"], "render mode")
        refuse_unknown([arena], ["engine", "mock"], "arena")
        self.terms = terms = _terms(duel, keywords, "duel" if whole_game else "deathmatch")
        self._sensor = _sensor(sensor, terms.whole_game if whole_game is None else whole_game)
        self.observations = observation_form(observations, self._sensor, terms.seats)
        self.actions = action_form(actions, self._sensor)
        self._reward = reward or (game_score if terms.whole_game else net_damage)
        self._length = min(terms.decisions, max_episode_steps or terms.decisions)

        everyone = whole_side and opponent is None
        self._opponents: list[Player | Sensor] = [self._sensor] * count
        if not everyone:
            self._opponents = [Stock() if it is None else it for it in self._players(opponent)]
        self._teammate = self._sensor if whole_side else as_player(teammate or Stock())
        if teammate is not None and (whole_side or not terms.has_teams):
            raise PybridgeError("No seat is left for a `teammate` here. Leave it out.")
        self.seats = self._seats(0)
        self.own = sum(isinstance(seat.player, Sensor) for seat in self.seats)
        self._sides = self._side_weights()
        self._teacher = Teacher(teacher, self._sensor, count * self.own) if teacher else None
        info = (*Score.__struct_fields__, *_PLACE)
        self._info = info if self._sensor.whole_game else (*info[:4], *_PLACE)
        self._info_columns = columns("state", *self._info)

        spec = ArenaSpec(arena, engine)
        spec.check(terms)
        self._matches = Matches(spec, count, terms.seats, self.own, self._sensor)
        self._pictures = Pictures(spec)
        self._played: dict[int, Match] = {}
        self._left = np.zeros(count, int)  # decisions

    @property
    def over(self) -> NDArray[np.bool_]:
        return self._left <= 0

    @property
    def started(self) -> bool:
        return len(self._played) == len(self._left)

    @property
    def states(self) -> NDArray[np.float32]:
        self._check_running(self.started)
        return self._matches.states

    def reset(
        self, generators: Mapping[int, Generator], opponent: object = None, match: object = None
    ) -> None:
        """Starts a match in each of these slots. A new opponent stays for later matches."""
        again = [None] * len(self._left) if match is None else self._each(match, "match")
        if opponent is not None:
            if self.own == self.terms.seats:
                raise PybridgeError("Every seat is an agent. Make the environment with `opponent`.")
            for slot, player in enumerate(self._players(opponent)):
                if slot in generators and player is not None:
                    self._opponents[slot] = player
        matches = {}
        for slot, generator in generators.items():
            if again[slot] is None:
                seed = Purpose.TRAINING * RANGE + int(generator.integers(0, RANGE))
                matches[slot] = Match(self.terms.turn(seed), self._seats(slot), seed)
            else:
                matches[slot] = self._match_of(again[slot], slot)
        try:
            self._matches.start(matches)
        except BaseException:
            self.close()
            raise
        self._played |= {slot: own_side_first(match) for slot, match in matches.items()}
        self._left[list(matches)] = self._length
        if self._teacher:
            self._teacher.renew([n * self.own + seat for n in matches for seat in range(self.own)])

    def step(self, actions: Any) -> NDArray[np.float64]:
        """Plays on in the matches that are not over. Returns the rewards."""
        running, states = self._left > 0, self._matches.states
        self._check_running(bool(running.any()))
        given = self.actions.commands(actions, self._matches.seen())
        commands = whole_commands(given, self._sensor, self._own_states())
        before = states.take(TOTALS, axis=2)
        try:
            self._matches.step(commands.reshape(-1, self.own, COMMAND_SIZE))
        except BaseException:
            self.close()
            raise
        self._left -= running
        ended = (running & self.over).nonzero()[0].tolist()
        if ended:
            self._matches.end(ended)
        rewards = self._rewards(states.take(TOTALS, axis=2) - before, ended)
        return rewards * running.repeat(self.own)

    def observe(self) -> Any:
        return self.observations.observe(self._matches.seen())

    def infos(self) -> dict[str, Any]:
        """Call it once for each observation: the teacher takes that for a decision."""
        values = self._own_states().take(self._info_columns, axis=1).T
        totals, place = values[: -len(_PLACE)].astype(np.int64), values[-len(_PLACE) :]
        infos = dict(zip(self._info, [*totals, *place], strict=True))
        if self._teacher:
            seen = self._matches.seen()
            commands = self._teacher.commands(seen, self._own_states())
            infos["teacher"] = self.actions.nearest(commands, seen)
        return infos

    def pictures(self) -> list[NDArray[np.uint8]]:
        return [self._pictures.draw(self._played[n], each) for n, each in enumerate(self.states)]

    def close(self) -> None:
        self._played, self._left[:] = {}, 0
        self._matches.close()

    def _check_running(self, running: bool) -> None:
        if not running:
            raise PybridgeError("No episode is running. Call reset first.")

    def _own_states(self) -> NDArray[np.float32]:
        return self._matches.states[:, : self.own].reshape(-1, STATE_SIZE)

    def _each(self, given: object, what: str) -> Sequence[Any]:
        count = len(self._opponents)
        if not isinstance(given, list | tuple):
            return [given] * count
        if len(given) != count:
            raise PybridgeError(f"Give one {what}, or a list of {count}; got {len(given)}.")
        return given

    def _players(self, opponent: object) -> list[Any]:
        each = self._each(opponent, "opponent")
        # One object for each that is given, so that its matches share a batch.
        distinct = {id(given): given for given in each if given is not None}
        players = {key: as_player(given) for key, given in distinct.items()}
        return [players.get(id(given)) for given in each]

    def _match_of(self, played: object, slot: int) -> Match:
        """On that result's map and seed, and in the same seats."""
        if not (isinstance(played, Outcome) and len(played.seats) == self.terms.seats):
            raise PybridgeError(
                f"`match` takes one of an evaluation's `matches`, of {self.terms.seats} players."
            )
        seats, last = self._seats(slot), not played.seats[0].agent
        if last:
            side = sum(seat.scored for seat in seats)
            teams = [seat.team for seat in seats]
            turned = zip(seats[side:] + seats[:side], teams, strict=True)
            seats = tuple(replace(seat, team=team) for seat, team in turned)
        return Match(structs.replace(self.terms, map=played.map), seats, played.seed)

    def _seats(self, slot: int) -> tuple[Seat, ...]:
        first, *others = line_up(self.terms, self._teammate, self._opponents[slot])
        return replace(first, player=self._sensor), *others

    def _side_weights(self) -> NDArray[np.float32]:
        """(own seats × 3, seats): who counts as itself, as its allies and as its opponents."""
        teams = np.array([seat.team for seat in self.seats])
        itself = np.eye(self.own, len(teams), dtype=bool)
        allied = (teams == teams[: self.own, None]) & (teams > 0)
        sides = np.stack([itself, allied & ~itself, ~allied & ~itself], axis=1)
        return sides.reshape(-1, len(teams)).astype(np.float32)

    def _rewards(self, change: NDArray[np.float32], ended: Sequence[int]) -> NDArray[np.float64]:
        sums = (self._sides @ change).reshape(-1, len(_EVENTS))
        won = np.zeros((len(change), self.own), np.float32)
        for slot in ended:
            won[slot] = [self._won(slot, seat) for seat in range(self.own)]
        events = _Events(zip(_EVENTS, sums.T, strict=True), won=won.ravel())
        rewards = np.asarray(self._reward(events), float)
        if rewards.shape not in ((), (len(sums),)) or not np.isfinite(rewards).all():
            raise PybridgeError(
                f"The reward function must return a finite number for each of its {len(sums)} "
                f"rows, not {rewards!r:.80}."
            )
        return rewards

    def _won(self, slot: int, seat: int) -> int:
        match, opposed = self._played[slot], self._sides[len(_SIDES) * seat + 2]
        seats = [
            replace(each, scored=not it) for each, it in zip(match.seats, opposed, strict=True)
        ]
        won = result_of(replace(match, seats=tuple(seats)), self._matches.states[slot]).won
        return 0 if won is None else 1 if won else -1


class _Events(Arrays):
    def __missing__(self, name: str) -> None:
        refuse_unknown([name], self, "event")


def row(batch: Any, index: int = 0) -> Any:
    if isinstance(batch, dict):
        return {name: row(values, index) for name, values in batch.items()}
    return batch[index]
