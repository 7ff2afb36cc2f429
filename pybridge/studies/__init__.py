"""The studies behind `pybridge experiment`."""

from collections.abc import Callable

from pybridge.choices import StudyName
from pybridge.studies import ablation, evolution, imitation, levels, methods, mimicry
from pybridge.studies.lab import Findings, Lab

STUDIES: dict[StudyName, Callable[[Lab], Findings]] = {
    "table3": evolution.table3,
    "weights": evolution.weights,
    "coevolution": evolution.coevolution,
    "imitation": imitation.imitation,
    "pruning": evolution.pruning,
    "ladder": evolution.skills,
    "online": methods.online,
    "targets": methods.targets,
    "ingredients": methods.ingredients,
    "maps": methods.maps,
    "mimic": mimicry.mimic,
    "levels": levels.levels,
    "tactics": ablation.tactics,
}
