"""From a run's settings to its strategy, and to the files that it depends on."""

import hashlib
from pathlib import Path

from pybridge.agent.file import ROOM_CHAMPION, agent_path, is_shipped, load_agent
from pybridge.agent.rules import Agent
from pybridge.agent.tactics import Tactician
from pybridge.errors import PybridgeError
from pybridge.learn.coevolution import CoevolutionStrategy
from pybridge.learn.credit import CreditStrategy, aimed_agent
from pybridge.learn.imitation import ImitationStrategy
from pybridge.learn.mimic import MimicStrategy
from pybridge.learn.online import OnlineStrategy
from pybridge.learn.paper import PaperStrategy
from pybridge.learn.strategy import Strategy
from pybridge.learn.tactics import TacticsStrategy
from pybridge.recording import load_recording
from pybridge.training.config import Config


def strategy_for(config: Config) -> Strategy:
    match config.method:
        case "tactics":
            start, rival = config.tactics.start, config.tactics.rival
            first = _tactician(start, "tactics.start") if start else Tactician.by_hand()
            return TacticsStrategy(config.tactics, first, load_agent(rival) if rival else None)
        case "mimic" if config.recording:
            path, first = config.recording, _tactician(config.mimic.start, "mimic.start")
            return MimicStrategy(config.mimic, first, lambda: load_recording(path))
        case "credit":
            return CreditStrategy(config.lattice, config.credit)
        case "online":
            start = config.online.start
            agent = _rule_list(start) if start else aimed_agent(config.lattice)
            return OnlineStrategy(agent, config.online)
        case "paper":
            return PaperStrategy(config.agent, config.evolution)
        case "coevolution":
            return CoevolutionStrategy(config.agent, config.evolution)
        case "imitation" if config.recording:
            path = config.recording
            return ImitationStrategy(config.agent, config.evolution, lambda: load_recording(path))
        case "imitation" | "mimic":
            raise PybridgeError("Imitation needs --recording FILE. `pybridge record` makes one.")
    raise PybridgeError("This run uses a strategy of its own. Pass it to pybridge.train.")


def _tactician(start: str, key: str) -> Tactician:
    agent = load_agent(start)
    if not isinstance(agent, Tactician):
        raise PybridgeError(
            f"{key} needs a whole-game agent, and {start} is a rule list for the room. "
            "To go on from that, choose --method online and set online.start."
        )
    return agent


def _rule_list(start: str) -> Agent:
    agent = load_agent(start)
    if not isinstance(agent, Agent):
        raise PybridgeError(
            f"online.start needs a rule list, such as {ROOM_CHAMPION}, and {start} is a whole-game "
            "agent. To go on from that, choose --method tactics and set tactics.start."
        )
    return agent


def file_digests(config: Config) -> dict[str, str]:
    """A run that has begun no longer needs its recording or its first agent. So the one counts only
    while it is there, and the other only if no release can change it."""
    starts = [config.tactics.start, config.online.start]
    starts += [config.mimic.start] * (config.method == "mimic")
    agents = [config.tactics.rival, *(start for start in starts if not is_shipped(start))]
    paths = {word: agent_path(word) for word in agents if word}
    if Path(config.recording).is_file():
        paths[config.recording] = Path(config.recording)
    return {name: _digest(path) for name, path in paths.items()}


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def matches_a_generation(config: Config) -> int:
    """An estimate, for a progress bar."""
    evolution = config.evolution
    population = evolution.offspring + evolution.parents * evolution.replay_parents
    return {
        "tactics": config.tactics.candidates * config.tactics.trials,
        "mimic": config.mimic.matches,
        "credit": config.credit.candidates,
        "online": config.online.agents,
        "coevolution": population * (3 if evolution.hall_of_fame else 1),
    }.get(config.method, population)
