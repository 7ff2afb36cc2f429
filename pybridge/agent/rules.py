"""An agent is a list of rules, each a situation and the move to make in it."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from pybridge.agent.matcher import Matcher
from pybridge.agent.policy import Commands, Policy, Seen
from pybridge.agent.senses import Floats, Indices, Sensor
from pybridge.agent.situations import Situations, numbers
from pybridge.choices import AgentClass
from pybridge.errors import PybridgeError
from pybridge.schema import ATTACK, MOVE_SIZE, TURN


@dataclass(frozen=True, eq=False, repr=False)
class Agent(Policy):
    """It holds exactly what its file can, so it plays the same after saving."""

    situations: Situations
    commands: Floats  # (rules, 4)
    about: str = ""
    sensor: Sensor = field(init=False)

    def __post_init__(self) -> None:
        if not isinstance(self.situations, Situations):
            raise PybridgeError("An agent is made of a pybridge.Situations, and their commands.")
        given = numbers(self.commands, "commands").astype(np.float32)
        shape = len(self.situations), MOVE_SIZE
        if given.shape != shape:
            raise PybridgeError(
                f"An agent with {shape[0]} situations needs as many rows of (forward, right, turn, "
                f"attack): shape {shape}, not {given.shape}."
            )
        if np.isnan(given).any() or np.abs(given[:, TURN]).max() > 180:
            raise PybridgeError("An agent's commands must be numbers, and its turns within ±180.")
        pressed = np.sign(given)
        pressed[:, TURN], pressed[:, ATTACK] = given[:, TURN], given[:, ATTACK] > 0
        pressed.flags.writeable = False
        object.__setattr__(self, "commands", pressed)
        object.__setattr__(self, "about", str(self.about))
        object.__setattr__(self, "sensor", self.situations.sensor)

    def __len__(self) -> int:
        return len(self.commands)

    def __repr__(self) -> str:
        return f"<Agent: {self.agent_class} class, {len(self)} rules>"

    @property
    def agent_class(self) -> AgentClass:
        return "extended" if self.situations.scales or self.sensor.pitch else "paper"

    def subset(self, rules: Indices) -> "Agent":
        whole = self.situations
        kept = replace(whole, grids=whole.grids[rules], senses=whole.senses[rules])
        return Agent(kept, self.commands[rules])

    def kind(self) -> Hashable:
        return self.sensor, tuple(self.situations.scales), len(self)

    def seated(self, policies: Sequence["Agent"]) -> Policy:
        return _SeatedAgents(policies)

    def decide(self, seen: Seen) -> Commands:
        return _SeatedAgents([self] * len(seen.anew)).decide(seen)


class _SeatedAgents(Policy):
    def __init__(self, agents: Sequence[Agent]) -> None:
        self.sensor = agents[0].sensor
        self._matcher = Matcher([agent.situations for agent in agents])
        self._commands = np.concatenate([agent.commands for agent in agents])
        self._first_rules = np.arange(len(agents)) * len(agents[0])

    def decide(self, seen: Seen) -> Floats:
        rules = self._matcher.nearest(seen.grids, seen.senses)
        self.reasons = rules[:, None]
        return self._commands.take(self._first_rules + rules, axis=0)
