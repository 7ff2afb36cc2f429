"""Which rules are alike, so that each can learn from what happens to the others."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from pybridge.agent.senses import HANDED, OPPONENT, SENSES, Indices, cell_offsets
from pybridge.agent.situations import Situations

Traits = dict[str, NDArray[np.float64]]

# Rules that agree in all the traits of a line form a family.
FAMILIES = (
    ("visible", "reload", "band"),
    ("visible", "reload", "side"),
    ("visible", "reload", "band", "own_left"),
    ("visible", "reload", "band", "opponent_left"),
    ("visible", "ready", "band", "sector"),
    ("visible", "ready", "band", "own_left", "opponent_left"),
    ("visible", "unseen", "own_forward", "sector"),
)


def traits_of(situations: Situations) -> Traits:
    """Each rule's senses. Where it has none, its grid tells where the opponent is."""
    count = len(situations.grids)
    traits: Traits = dict.fromkeys(SENSES, np.zeros(count))
    if situations.sensor.size:
        marked = situations.grids.reshape(count, -1) == OPPONENT
        visible = marked.any(1)
        place = cell_offsets(situations.sensor)[marked.argmax(1)] * visible
        traits["visible"] = visible.astype(np.float64)
        traits["bearing"] = np.angle(place, deg=True)
        traits["distance"] = np.abs(place)
    traits |= dict(zip(situations.scales, situations.senses.T, strict=True))
    traits["band"] = np.round(3 * np.log2(1 + traits["distance"] / 30))
    traits["ready"] = (traits["reload"] == 0).astype(np.float64)
    traits["side"] = np.sign(traits["bearing"])
    traits["sector"] = traits["side"] * np.digitize(np.abs(traits["bearing"]), [6, 18, 45, 100])
    return traits


def _labels(columns: Iterable[NDArray[np.float64]]) -> Indices:
    return np.unique(np.column_stack(list(columns)) + 0.0, axis=0, return_inverse=True)[1].ravel()


def families_of(traits: Traits) -> list[Indices]:
    """Several ways to divide the rules, each as a family number per rule."""
    divisions = (_labels(traits[name] for name in names) for names in FAMILIES)
    return list({division.tobytes(): division for division in divisions}.values())


def mirror_twins(situations: Situations) -> Indices:
    """For each rule, the rule with left and right swapped, or -1 if the list has none."""
    signs = [-1 if name in HANDED else 1 for name in situations.scales]
    numbers = {
        (grid.tobytes(), *senses): rule
        for rule, (grid, senses) in enumerate(zip(situations.grids, situations.senses, strict=True))
    }
    mirrored = zip(situations.grids[:, :, ::-1], situations.senses * signs, strict=True)
    return np.array([numbers.get((grid.tobytes(), *senses), -1) for grid, senses in mirrored])
