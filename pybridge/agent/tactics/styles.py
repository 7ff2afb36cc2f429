"""Manners of play, made by leaning a whole-game agent's weights one way."""

from dataclasses import replace
from functools import lru_cache

from pybridge.agent.policy import Policy
from pybridge.agent.tactics import Tactician
from pybridge.agent.tactics.weights import LARGEST, LEAST_FACTOR, WEIGHTS

RANGES = ("near", "middle", "far")


def _fond_of(weapon: str, close_in: float) -> dict[tuple[str, str], float]:
    merits = {(weapon, reach): 5.0 for reach in RANGES}
    return {**merits, ("worth", weapon): 4, (weapon, "close_in"): close_in}


# Each multiplies a weight that is a factor, and is added to any other.
STYLES = {
    "brawler": _fond_of("shotgun", 0.6) | {("goals", "hunt"): 4, ("edge", "base"): 0.6},
    "sniper": _fond_of("railgun", -0.6) | {("goals", "hunt"): 0.5},
    "rocketeer": _fond_of("rocket", 0),
}


def styles_of(agent: Policy | None) -> dict[str, Policy]:
    """Empty for any other kind of policy."""
    return _styles_of(agent) if isinstance(agent, Tactician) else {}


@lru_cache(maxsize=1)  # bots with the same object are steered in one batch
def _styles_of(agent: Tactician) -> dict[str, Policy]:
    return {name: leaning(agent, changes) for name, changes in STYLES.items()}


def leaning(agent: Tactician, changes: dict[tuple[str, str], float]) -> Tactician:
    weights = agent.weights.copy()
    for key, change in changes.items():
        index = list(WEIGHTS).index(key)
        if WEIGHTS[key].factor:
            weights[index] = max(weights[index] * change, 2 * LEAST_FACTOR)
        else:
            weights[index] += change
    return replace(agent, weights=weights.clip(-LARGEST, LARGEST))
