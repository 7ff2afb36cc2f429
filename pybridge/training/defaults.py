"""What a run's settings are where the user gives none."""

from collections.abc import Mapping
from typing import Any

from pybridge.arena.match import TRAINING_BOTS
from pybridge.choices import Method, Mode

Raw = Mapping[str, Any]

# For any run in one of the game's own modes. Its maps are the mode's training maps.
WHOLE_GAME: Raw = {
    "generations": 24,
    "duel": {"seconds": 120},
    "final": {"play_off_matches": 96, "score_matches": 96, "seconds": 300},
}

# Where tactics differs from a duel. More seats cost more, and so there are fewer generations.
TACTICS_IN: Mapping[Mode, Raw] = {
    "ffa": {
        "generations": 14,
        "duel": {"seconds": 60},
        "tactics": {"tables": ("ffa", "target"), "caution": 0, "league": 0},
    },
    "team": {
        "generations": 14,
        "duel": {"seconds": 60},
        "tactics": {"tables": ("team",), "caution": 1, "league": 0},
    },
    "ctf": {
        "generations": 10,
        "tactics": {"tables": ("ctf", "carrier", "flags"), "caution": 0.5, "league": 0},
    },
}

_BY_TURNS = {"shared_seeds": True, "opponent": {"bots": TRAINING_BOTS}}
_AS_IN_THE_PAPERS = {"duel": {"mode": "sparring"}, "opponent": {"skill": 1}}
METHODS: Mapping[Method, Raw] = {
    "tactics": {**_BY_TURNS, "duel": {"mode": "duel"}},
    "mimic": {"generations": 12, "duel": {"mode": "duel"}, "final": {"score_matches": 24}},
    "credit": _BY_TURNS,
    "online": {"generations": 30},
    "paper": _AS_IN_THE_PAPERS,
    "coevolution": {**_AS_IN_THE_PAPERS, "generations": 200},
    "imitation": {**_AS_IN_THE_PAPERS, "generations": 30, "evolution": {"w_opp": 1.0}},
    "custom": {},
}

# A running server plays in real time, where the usual closing matches would take hours.
LIVE: Raw = {"final": {"play_off_matches": 10, "score_matches": 5}}
LIVE_TACTICS: Raw = {
    "generations": 10,
    "duel": {"seconds": 60},
    "final": {"seconds": 60},
    "tactics": {"candidates": 4, "trials": 1, "league": 0},
}
