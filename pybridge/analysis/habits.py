"""What a whole-game player does with its time."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pybridge.agent.policy import NO_RULE
from pybridge.agent.tactics import GOALS, LOOKS, REASONS, WEAPONS
from pybridge.agent.tactics.target import SEEN
from pybridge.analysis.sample import Played
from pybridge.analysis.words import WEAPON_NAMES
from pybridge.schema import ITEM_KINDS

CHOICES = {"goal": GOALS, "weapon": WEAPONS, "look": LOOKS}
RANGES = (0, 200, 400, 700, 1200)  # where each begins


def choice_shares(reasons: Sequence[NDArray[np.int16]]) -> dict[str, dict[str, float]]:
    """For each thing that a Tactician chooses, each option's share of its living decisions."""
    every = np.concatenate(reasons)
    living = every[(every != NO_RULE).any(1)]
    return {
        choice: {
            options[option]: count / len(living)
            for option, count in Counter(living[:, REASONS.index(choice)].tolist()).most_common()
        }
        for choice, options in CHOICES.items()
    }


def pickups(match: Played) -> list[tuple[int, str]]:
    """The decision and the kind of each item that the first seat took."""
    if match.trace.worlds is None:
        return []
    items, own = match.trace.worlds["items"], match.trace.worlds["own"]
    # It learns of others' pickups at least 200 ms late. A dropped item loses its kind when taken.
    taken = np.argwhere((items["taken"][1:] < 0.1) & (items["kind"][:-1] > 0)).tolist()
    found = {(time, ITEM_KINDS[int(items["kind"][time, row])]) for time, row in taken}
    # A dropped weapon may be taken before it is noticed.
    owned = own["ammo"][:, : len(WEAPONS)] >= 0
    new = np.argwhere(owned[1:] & ~owned[:-1] & (own["alive"][:-1, None] > 0)).tolist()
    return sorted(found | {(time, WEAPONS[weapon]) for time, weapon in new})


def items_taken(matches: Sequence[Played]) -> dict[str, int]:
    return dict(Counter(kind for match in matches for _, kind in pickups(match)).most_common())


def weapons_by_range(matches: Sequence[Played]) -> dict[str, list[int]]:
    """How many decisions it held each weapon for, by the range of the nearest opponent in sight."""
    counts = np.zeros((max(WEAPON_NAMES) + 1, len(RANGES)), int)
    for worlds in (match.trace.worlds for match in matches if match.trace.worlds is not None):
        own, players = worlds["own"], worlds["players"]
        distances = np.sqrt(sum((players[axis] - own[axis][:, None]) ** 2 for axis in "xyz"))
        in_sight = (players["known"] == SEEN) & (players["ally"] == 0)
        nearest = np.where(in_sight, distances, np.inf).min(1)
        held = np.isfinite(nearest) & (own["alive"] > 0) & (own["weapon"] < len(counts))
        np.add.at(
            counts, (own["weapon"][held].astype(int), np.digitize(nearest[held], RANGES) - 1), 1
        )
    return {name: counts[n].tolist() for n, name in WEAPON_NAMES.items() if counts[n].any()}
