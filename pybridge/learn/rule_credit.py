"""Improves single rules by the damage that follows them.

Each rule holds odds over its possible commands. A trial list draws one command per rule. After
play, the odds move toward commands that were followed by more net damage than their rule usually
is. This is a policy gradient with the rules as states: 600 samples a match, in place of one.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from pybridge.agent.senses import Floats, Indices
from pybridge.agent.situations import Situations
from pybridge.learn.kinship import families_of, mirror_twins, traits_of
from pybridge.learn.strategy import State
from pybridge.schema import ATTACK, FORWARD, MOVE_SIZE, RIGHT, TURN

Reals = NDArray[np.float64]

MOVES = np.array([(forward, right) for forward in (-1, 0, 1) for right in (-1, 0, 1)])
# The columns of a rule's odds: nine logits for the move, one for attacking, and the mean turn.
MOVE_LOGITS, ATTACK_LOGIT, MEAN_TURN = slice(0, 9), 9, 10
MIRRORED_COLUMNS = [2, 1, 0, 5, 4, 3, 8, 7, 6, ATTACK_LOGIT, MEAN_TURN]
MIRRORED_SIGNS = np.array([1] * 10 + [-1])

# Evidence is weighed against this much squared damage, so that a few samples move nothing far.
SCEPTICISM = 100.0**2
AIMING_SPREAD, TURNING_SPREAD = 2.0, 10.0  # degrees by which trial turns vary
SIDESTEP_DRIFT = 10.0  # units
TURN_RATE = 0.5  # in spreads, relative to the rate of the logits
VALUE_RATE, VALUE_PRIOR = 0.2, 30  # the prior counts as that many uses without surprise


@dataclass(frozen=True, kw_only=True)
class Learning:
    discount: float = 0.96
    trace_decay: float = 0.85
    share: bool = True
    mirror: bool = True


def move_numbers(commands: Floats) -> Indices:
    return (3 * commands[..., FORWARD] + commands[..., RIGHT] + 4).astype(np.intp)


def discounted_sums(values: Reals, factor: float) -> Reals:
    """Along the last axis: each value, plus `factor` times the sum that follows it."""
    sums = values.T.copy()
    for step in range(len(sums) - 2, -1, -1):
        sums[step] += factor * sums[step + 1]
    return sums.T


class RuleCredit:
    """The state holds "odds" per rule, and "values": the net damage expected after each rule,
    with one more entry, the last, for being dead."""

    def __init__(self, situations: Situations, learning: Learning) -> None:
        self.situations, self.learning = situations, learning
        self.traits = traits_of(situations)
        self.rules = len(situations.grids)
        self._every = np.arange(self.rules)
        aiming = self.traits["visible"] * self.traits["ready"] > 0
        self._spread = np.where(aiming, AIMING_SPREAD, TURNING_SPREAD)
        # A sidestep carries the gun along before it fires, so its turn allows for that.
        drift = np.degrees(np.arctan2(SIDESTEP_DRIFT, self.traits["distance"])) * aiming
        self._leads = drift[:, None] * MOVES[:, 1] / np.maximum(np.hypot(*MOVES.T), 1)
        self._families = families_of(self.traits) if learning.share else []
        self._twins = mirror_twins(situations) if learning.mirror else np.full(self.rules, -1)

    def start(self, commands: Floats, *, move_logit: float, attack_logit: float) -> State:
        """Odds that favour these commands by the given logits."""
        odds = np.zeros((self.rules, MEAN_TURN + 1))
        odds[self._every, move_numbers(commands)] = move_logit
        odds[:, ATTACK_LOGIT] = np.where(commands[:, ATTACK], attack_logit, -attack_logit)
        odds[:, MEAN_TURN] = commands[:, TURN] - self._leads[self._every, move_numbers(commands)]
        return {"odds": odds, "values": np.zeros(self.rules + 1)}

    def likeliest(self, state: State) -> Floats:
        odds = state["odds"]
        moves = odds[:, MOVE_LOGITS].argmax(1)
        turns = self._mean_turns(odds, self._every, moves).round(2)
        return _commands(moves, turns, odds[:, ATTACK_LOGIT] > 0)

    def draw(self, state: State, count: int, rng: Generator) -> Floats:
        """Commands for `count` trial lists."""
        move_chances, attack_chance = _chances(state["odds"])
        shape = count, self.rules
        dice = rng.random(shape)
        moves = (dice > move_chances.cumsum(1).T[:-1, None]).sum(0, dtype=np.int8)
        turns = self._mean_turns(state["odds"], self._every, moves)
        turns += self._spread * rng.standard_normal(shape)
        return _commands(moves, turns, rng.random(shape) < attack_chance)

    def _mean_turns(self, odds: Reals, rules: Indices, moves: Indices) -> Reals:
        return np.asarray(odds[rules, MEAN_TURN] + self._leads[rules, moves])

    def advantages(self, state: State, fired: Indices, net: Reals) -> Reals:
        """How much better than expected things went after each decision (matches, decisions)."""
        expected = state["values"][fired]
        following = np.column_stack([expected[:, 1:], expected[:, -1]])
        surprises = net + self.learning.discount * following - expected
        return discounted_sums(surprises, self.learning.discount * self.learning.trace_decay)

    def learn(
        self, state: State, tried: Floats, fired: Indices, advantages: Reals, *, rate: float
    ) -> State:
        """`tried` holds each match's commands, and `fired` its rules, -1 while dead."""
        values = state["values"] + self._value_changes(fired, advantages)
        # A rule keeps its command for the match, so its uses there count as one trial.
        living = fired >= 0
        trial_numbers = (np.arange(len(fired))[:, None] * self.rules + fired)[living]
        trials, uses = np.unique(trial_numbers, return_inverse=True)
        credit = np.bincount(uses, advantages[living] - advantages[living].mean())
        rules, commands = trials % self.rules, tried.reshape(-1, MOVE_SIZE)[trials]

        pulls = self._departures(state["odds"], rules, commands) * credit[:, None]
        evidence = self._with_twins(_sums(rules, pulls, self.rules), MIRRORED_SIGNS)
        noise = self._with_twins(_sums(rules, pulls**2, self.rules), 1)
        # Each family, and the rule itself, votes with its evidence in standard errors.
        votes = evidence / np.sqrt(noise + SCEPTICISM)
        for family in self._families:
            size = family.max() + 1
            errors = np.sqrt(_sums(family, noise, size) + SCEPTICISM)
            votes += (_sums(family, evidence, size) / errors)[family]
        votes[:, MEAN_TURN] *= self._spread * TURN_RATE
        odds = state["odds"] + rate * votes / np.sqrt(1 + len(self._families))
        odds[:, MEAN_TURN] = odds[:, MEAN_TURN].clip(-180, 180)
        return {"odds": odds, "values": values}

    def _departures(self, odds: Reals, rules: Indices, commands: Floats) -> Reals:
        """How each command differs from its rule's average: the gradient of its log chance."""
        move_chances, attack_chance = _chances(odds)
        moves = move_numbers(commands)
        return np.column_stack(
            [
                np.eye(len(MOVES))[moves] - move_chances[rules],
                commands[:, ATTACK] - attack_chance[rules],
                (commands[:, TURN] - self._mean_turns(odds, rules, moves)) / self._spread[rules],
            ]
        )

    def _with_twins(self, sums: Reals, signs: NDArray[np.int_] | int) -> Reals:
        mirrored = sums[self._twins][:, MIRRORED_COLUMNS] * signs
        return sums + np.where(self._twins[:, None] >= 0, mirrored, 0)

    def _value_changes(self, fired: Indices, advantages: Reals) -> Reals:
        """Values move toward what followed: first by family, then by what is left per rule."""
        slots = fired.ravel() % (self.rules + 1)
        errors = np.bincount(slots, advantages.ravel(), self.rules + 1)
        uses = np.bincount(slots, minlength=self.rules + 1)
        changes = np.zeros(self.rules + 1)
        for family in [*self._families, self._every]:
            labels = np.append(family, family.max() + 1)
            left = np.bincount(labels, errors - uses * changes)
            changes += VALUE_RATE * (left / (np.bincount(labels, uses) + VALUE_PRIOR))[labels]
        return changes


def _chances(odds: Reals) -> tuple[Reals, Reals]:
    weights = np.exp(odds[:, MOVE_LOGITS] - odds[:, MOVE_LOGITS].max(1, keepdims=True))
    return weights / weights.sum(1, keepdims=True), (1 + np.tanh(odds[:, ATTACK_LOGIT] / 2)) / 2


def _commands(moves: Indices, turns: Reals, attacks: NDArray[np.bool_]) -> Floats:
    commands = np.empty((*moves.shape, MOVE_SIZE), np.float32)
    commands[..., FORWARD], commands[..., RIGHT] = moves // 3 - 1, moves % 3 - 1
    commands[..., TURN], commands[..., ATTACK] = turns.clip(-180, 180), attacks
    return commands


def _sums(labels: Indices, rows: Reals, count: int) -> Reals:
    return np.column_stack([np.bincount(labels, column, count) for column in rows.T])
