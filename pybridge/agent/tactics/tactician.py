"""The whole-game agent, and how its parts decide together."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from pybridge.agent.policy import Commands, Policy, Seen
from pybridge.agent.senses import Floats, Indices, Sensor
from pybridge.agent.tactics.body import Body, cross, dot, heading
from pybridge.agent.tactics.escape import Escape
from pybridge.agent.tactics.footwork import SITUATION, Footwork, first_rules
from pybridge.agent.tactics.goals import Goals
from pybridge.agent.tactics.gunnery import Gunnery
from pybridge.agent.tactics.target import Target, weapon_numbers
from pybridge.agent.tactics.temper import Temper
from pybridge.agent.tactics.weights import (
    FACTORS,
    LARGEST,
    LEAST_FACTOR,
    STEP,
    TABLES,
    WEIGHTS,
    Weights,
)
from pybridge.errors import PybridgeError

REASONS = ("rule", "goal", "goal_x", "goal_y", "weapon", "look")
SENSOR = Sensor(size=0, whole_game=True)
MAX_FOOTWORK_RULES = 1000
PLAN_INTERVAL = 3  # decisions
LAST_RESORT_HEALTH = 40


@dataclass(frozen=True, eq=False, repr=False)
class Tactician(Policy):
    """It holds exactly what its file can, so it plays the same after saving."""

    weights: Floats  # in the order of weights.WEIGHTS
    rules: Floats  # rows of footwork.SITUATION, then weights.STEP
    about: str = ""

    agent_class: ClassVar[Literal["whole_game"]] = "whole_game"
    sensor = SENSOR

    def __post_init__(self) -> None:
        weights, rules = np.array(self.weights, np.float32), np.array(self.rules, np.float32)
        width = len(SITUATION) + len(STEP)
        if weights.shape != (len(WEIGHTS),) or rules.shape[1:] != (width,):
            raise PybridgeError(f"A tactician has {len(WEIGHTS)} weights, and rules of {width}.")
        if not 1 <= len(rules) <= MAX_FOOTWORK_RULES:
            raise PybridgeError(f"A tactician has from 1 to {MAX_FOOTWORK_RULES} rules.")
        least = np.where(FACTORS, LEAST_FACTOR, -LARGEST)
        for index in np.flatnonzero(~((weights >= least) & (weights <= LARGEST))):
            name = ".".join(list(WEIGHTS)[index])
            raise PybridgeError(f"{name} must be a number from {least[index]:g} to {LARGEST}.")
        if not (np.abs(rules) <= LARGEST).all():
            raise PybridgeError(f"A rule's numbers must be within ±{LARGEST}.")
        weights.flags.writeable = rules.flags.writeable = False
        for name, value in (("weights", weights), ("rules", rules), ("about", str(self.about))):
            object.__setattr__(self, name, value)

    @classmethod
    def by_hand(cls) -> "Tactician":
        """Where training starts."""
        return cls(np.array([weight.start for weight in WEIGHTS.values()]), first_rules())

    def __len__(self) -> int:
        return len(self.rules)

    def __repr__(self) -> str:
        return f"<Tactician: {len(self.weights)} weights, {len(self)} rules>"

    def tables(self) -> dict[str, dict[str, float]]:
        numbers = (float(str(weight)) for weight in self.weights)  # each float32's shortest decimal
        return {table: {name: next(numbers) for name in names} for table, names in TABLES.items()}

    def subset(self, rules: Indices) -> "Tactician":
        return Tactician(self.weights, self.rules[rules])

    def kind(self) -> Hashable:
        return Tactician, len(self)

    def seated(self, policies: Sequence["Tactician"]) -> Policy:
        return _SeatedTacticians(policies)

    def decide(self, seen: Seen) -> Commands:
        raise PybridgeError("A tactician has a memory: call `seated([agent] * seats).decide`.")


class _SeatedTacticians(Policy):
    sensor = SENSOR

    def __init__(self, agents: Sequence[Tactician]) -> None:
        weights, count = Weights(np.stack([agent.weights for agent in agents])), len(agents)
        self._target, self._goals = Target(weights, count), Goals(weights, count)
        self._gunnery, self._escape = Gunnery(weights, count), Escape(count)
        self._footwork = Footwork(weights, np.stack([agent.rules for agent in agents]))
        self._temper, self._decisions = Temper(weights, count), 0

    def decide(self, seen: Seen) -> Commands:
        target, goals, gunnery, footwork = self._target, self._goals, self._gunnery, self._footwork
        temper = self._temper
        body, held = Body(seen.own), weapon_numbers(seen.own["weapon"])
        if seen.anew.any():
            for part in (target, goals, footwork, self._escape, temper):
                part.forget(seen.anew)
        target.update(body, seen.players, held)
        if self._decisions % PLAN_INTERVAL == 0:
            self._weapon, merit = gunnery.choose(body, target, held)
            temper.update(seen, body)
            self._edge = target.edge(body, merit, temper.shifts)
            goals.plan(seen, body, target, self._edge, temper)
        self._decisions += 1
        goals.heed_locks(body)
        close_in = gunnery.close_in(held)
        step = footwork.step(body, target, seen.missiles, self._edge, close_in, temper.shifts)
        goals.thwarted |= self._escape.overrule(body, step)
        way = np.where(step.direction == 0, heading(body.route["yaw"]), step.direction)
        aim = gunnery.aim(body, target, seen.players, held, way)

        x, y = goals.place.real, goals.place.imag
        self.reasons = np.array([step.rule, goals.kind, x, y, self._weapon, aim.look], np.int32).T
        facing = heading(body.yaw + aim.turn)
        return {
            "forward": dot(facing, step.direction),
            "right": cross(step.direction, facing),
            "turn": aim.turn,
            "attack": aim.attack,
            "pitch": aim.pitch,
            "sweep": aim.sweep,
            "up": step.up,
            "weapon": self._weapon,
            "use": (seen.own["health"] < LAST_RESORT_HEALTH) * seen.own["holding"],
            "travel": step.travel,
            "goal_x": x,
            "goal_y": y,
            "goal_z": goals.z,
        }
