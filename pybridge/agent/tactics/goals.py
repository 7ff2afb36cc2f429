"""Where each seat is heading: the item, flag or player with the best score."""

import numpy as np

from pybridge.agent.policy import Records, Seen
from pybridge.agent.senses import Floats, Indices
from pybridge.agent.tactics.body import RUN_SPEED, Body, Mask, Places, heading, places
from pybridge.agent.tactics.needs import RESPAWN, Needs
from pybridge.agent.tactics.target import Target
from pybridge.agent.tactics.temper import CTF, RED_FLAG, TEAM, Temper
from pybridge.agent.tactics.weights import Weights
from pybridge.schema import ITEM_KINDS, MAX_ITEMS, NEVER

GOALS = (*ITEM_KINDS, "hunt", "escort", "roam", "switch")
HUNT, ESCORT, ROAM, SWITCH = range(len(ITEM_KINDS), len(GOALS))
DROPPED_ROWS = 6
HOME, CARRIED = 0, 1
TOUCH, FAR_SIDE = 1, 3

PATROL = 0.01  # the worth of visiting an item that it has no use for
ARRIVED, GUARD_RANGE = 40, 1000
# It shuns a goal for a time once it has come no nearer for so many seconds. Each
# failure doubles that time.
PATIENCE, SHUN, SWITCH_PATIENCE = 4, 4, 8
OTHERS = SWITCH - HUNT  # goals that are no item come first among the choices


class Goals:
    def __init__(self, weights: Weights, count: int) -> None:
        self._weights, self._needs, self._seats = weights, Needs(weights, count), np.arange(count)
        self.kind, self._choice = np.zeros((2, count), np.intp)
        self.place = np.zeros(count, np.complex64)
        self.z, self._nearest, self._gain_time, self._switch_until = np.zeros(
            (4, count), np.float32
        )
        self._chosen_time = np.zeros(count, np.float32)
        self._shunned_until, self._failures = np.zeros((2, count, OTHERS + MAX_ITEMS), np.float32)
        self.thwarted = np.zeros(count, bool)  # since the last plan

    def forget(self, seats: Mask) -> None:
        self._shunned_until[seats] = self._switch_until[seats] = self._gain_time[seats] = 0
        self._failures[seats], self._chosen_time[seats] = 0, -NEVER

    def plan(self, seen: Seen, body: Body, target: Target, edge: Floats, temper: Temper) -> None:
        spent = self._review(body)
        items, seats = seen.items, self._seats
        shape = len(seats), OTHERS + items.shape[1]
        scores, zs = np.zeros((2, *shape), np.float32)
        kinds, spots = np.empty(shape, np.intp), np.zeros(shape, np.complex64)
        kinds[:, :OTHERS], kinds[:, OTHERS:] = (HUNT, ESCORT, ROAM), items["kind"]
        spots[:, OTHERS:], zs[:, OTHERS:] = places(items), items["z"]

        weights = self._weights["goals"]
        scores[:, OTHERS:] = self._item_scores(body, items, kinds[:, OTHERS:], temper)
        if (in_ctf := temper.game >= CTF).any():
            flags = (kinds >= RED_FLAG) & (kinds < HUNT) & in_ctf[:, None]
            np.copyto(scores, self._flag_scores(seen, body, kinds, spots), where=flags)
        scores[:, OTHERS:] *= items["travel"] < NEVER
        scores[:, 0], spots[:, 0], zs[:, 0] = (
            self._hunt(body, target, edge) * temper.shifts["hunt"],
            target.place,
            target.floor,
        )
        if seen.players["ally"].any():
            scores[:, 1], spots[:, 1], zs[:, 1] = self._escort(body, seen.players)
        scores *= self._shunned_until[:, : shape[1]] <= body.time[:, None]
        scores[:, 2], spots[:, 2], zs[:, 2] = 1e-6, *self._roam(body, spent)
        self._choice %= shape[1]  # a live server's map may change
        # Travel times jump at the borders of areas, where it would turn back and forth.
        resolute = body.time < self._chosen_time + weights["resolve"]
        scores[seats, self._choice] *= 1 + weights["loyalty"] + 3 * resolute

        choice = scores.argmax(1)
        changed = (choice != self._choice) | spent
        self._nearest[changed], self._chosen_time[changed] = NEVER, body.time[changed]
        free = body.time >= self._switch_until
        for held, chosen in ((self.kind, kinds), (self.place, spots), (self.z, zs)):
            np.copyto(held, chosen[seats, choice], where=free)
        self._choice = choice

    def heed_locks(self, body: Body) -> None:
        lock = body.route["lock"]
        if lock.any():
            self.thwarted |= lock == FAR_SIDE
            barred = (lock == TOUCH) & (self.kind != SWITCH)
            self.kind[barred], self._nearest[barred] = SWITCH, NEVER
            self.place[barred] = places(body.route, "switch_")[barred]
            self.z[barred] = body.route["switch_z"][barred]
            self._switch_until[barred] = body.time[barred] + SWITCH_PATIENCE

    def _review(self, body: Body) -> Mask:
        """Finds the goals that have been reached or cannot be, and shuns them."""
        seconds, near = body.route["seconds"], np.abs(self.place - body.place)
        left = np.maximum(seconds, near / RUN_SPEED)
        gained = (left < self._nearest - 0.1) | (body.route["waiting"] > 0) | ~body.alive
        np.copyto(self._nearest, np.where(body.alive, left, NEVER), where=gained)
        np.copyto(self._gain_time, body.time, where=gained)
        idle = body.time - self._gain_time
        arrived = (near < ARRIVED) & (np.abs(self.z - body.z) < 2 * ARRIVED)
        switching = self.kind == SWITCH
        failed = (self.thwarted & ~arrived) | (idle > PATIENCE)
        done = arrived & ((idle > 0.2) | (self.kind >= HUNT) & ~switching)
        spent: Mask = failed | done | (seconds >= NEVER)
        self.thwarted[:] = False
        self._switch_until[spent | ~body.alive] = 0
        np.copyto(self._gain_time, body.time, where=spent)

        # Even the switch for a goal counts against it, since the door may shut again too soon.
        chosen, is_item = (self._seats, self._choice), (self.kind < RED_FLAG) | switching
        self._failures[chosen] += spent * is_item * np.where(failed, 1, 0.5 * switching)
        seconds_off = np.where(
            is_item & (seconds < NEVER), SHUN * 2 ** np.minimum(self._failures[chosen], 5), 1
        )
        shun = spent & ~(done & switching & (self._failures[chosen] < 2))
        self._shunned_until[shun, self._choice[shun]] = (body.time + seconds_off)[shun]
        return spent

    def _item_scores(self, body: Body, items: Records, kinds: Indices, temper: Temper) -> Floats:
        weights = {name: column[:, None] for name, column in self._weights["goals"].items()}
        respawn = RESPAWN.take(kinds + (temper.game == TEAM)[:, None] * len(ITEM_KINDS))
        travel, timed = items["travel"], respawn - items["taken"]
        guessed = np.maximum(respawn * weights["doubt"], 3) - items["missing"]
        wait = np.where(timed > -1, timed, guessed)
        worths = self._needs.worths(body, temper.shifts)
        worths = worths.take(kinds + self._seats[:, None] * len(ITEM_KINDS))
        worths = worths * (wait < travel + weights["early"]) + PATROL
        seconds = np.maximum(travel, wait * (worths > PATROL)) + weights["offset"]
        exponents = np.minimum(-weights["haste"] * np.log(seconds), 30)
        scores: Floats = worths * np.exp(np.maximum(exponents, -40)) * (kinds > 0)
        return scores

    def _flag_scores(self, seen: Seen, body: Body, kinds: Indices, spots: Places) -> Floats:
        weights, news = self._weights["flags"], body.news
        carrying = body.own["carrying"] > 0
        ours = kinds == (RED_FLAG - 1 + body.own["team"])[:, None]
        at_our_base = carrying * weights["bring_home"] * np.where(news["own_flag"] == HOME, 1, 0.2)
        base = spots[self._seats, ours.argmax(1)]
        away, others = np.abs(body.place - base), np.abs(places(seen.players) - base[:, None])
        mates = seen.players["ally"] * seen.players["known"] > 0
        hindmost = ~(mates & (others < away[:, None])).any(1) & seen.players["ally"].any(1)
        guarding = hindmost & (news["own_flag"] == HOME) & ~carrying
        at_our_base += guarding * weights["guard"] * away / GUARD_RANGE
        at_their_base = ~carrying * np.maximum(
            weights["take"] * (news["their_flag"] == HOME),
            weights["recover"] * (news["own_flag"] != HOME),
        )
        scores: Floats = np.where(ours, at_our_base[:, None], at_their_base[:, None])
        status = np.where(ours, news["own_flag"][:, None], news["their_flag"][:, None])
        scores[:, -DROPPED_ROWS:] = (status[:, -DROPPED_ROWS:] > CARRIED) * weights["pick_up"][
            :, None
        ]
        return scores

    def _hunt(self, body: Body, target: Target, edge: Floats) -> Floats:
        weights = self._weights["goals"]
        fresh = np.exp(-np.minimum(target.unknown / weights["memory"], 50))
        zeal = weights["hunt"] * np.exp(np.clip(weights["hunt_edge"] * edge, -20, 20))
        chase = np.where(target.carrying, self._weights["flags"]["chase"], 1)
        seconds = np.where(self.kind == HUNT, body.route["seconds"], target.distance / RUN_SPEED)
        self._shunned_until[:, 0] = np.where(
            seconds > weights["hunt_within"] * chase, body.time + 2, self._shunned_until[:, 0]
        )
        scores: Floats = zeal * chase * fresh * (target.unknown < 20)
        return scores

    def _escort(self, body: Body, players: Records) -> tuple[Floats, Places, Floats]:
        carrier = players[self._seats, (players["ally"] * players["carrying"]).argmax(1)]
        score = carrier["ally"] * carrier["carrying"] * self._weights["flags"]["escort"]
        return score, places(carrier), carrier["z"]

    def _roam(self, body: Body, spent: Mask) -> tuple[Places, Floats]:
        """With nothing to go for, it tries places at random until one has a route."""
        keep = (self.kind == ROAM) & ~spent
        away = heading(body.yaw + (body.roll(1) - 0.5) * 240) * (200 + 900 * body.roll(2))
        return np.where(keep, self.place, body.place + away), np.where(keep, self.z, body.z + 40)
