"""The whole-game agent: tables of weights for goals and weapons, and a rule list for footwork."""

from pybridge.agent.tactics.goals import GOALS
from pybridge.agent.tactics.gunnery import LOOKS
from pybridge.agent.tactics.tactician import REASONS, Tactician
from pybridge.agent.tactics.weights import MEANINGS, WEAPONS

__all__ = ["GOALS", "LOOKS", "MEANINGS", "REASONS", "WEAPONS", "Tactician"]
