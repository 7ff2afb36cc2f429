"""A tactician's numbers: their names, where training starts them, and how far it tries them."""

from collections.abc import Mapping
from typing import NamedTuple, get_args

import numpy as np

from pybridge.agent.senses import Floats
from pybridge.choices import Weapon

WEAPONS: tuple[str, ...] = ("none", *get_args(Weapon))  # by the game's numbers
LARGEST, LEAST_FACTOR = 10_000, 0.001


class Weight(NamedTuple):
    start: float
    step: float
    factor: bool = False  # it is above 0, and a step multiplies it


def _factor(start: float, step: float = 0.4) -> Weight:
    return Weight(start, step, factor=True)


def _weapon(
    merits: tuple[float, float, float], trigger: float, low: float = 0, close_in: float = 0
) -> dict[str, Weight]:
    near, middle, far = (Weight(merit, 0.7) for merit in merits)
    return {
        "near": near,  # its merit at 150 units, 450 and 900
        "middle": middle,
        "far": far,
        "lead": Weight(0.93, 0.08),  # the share of the target's movement that it aims ahead by
        "low": Weight(low, 5),  # how far below the middle of a target on the ground
        "trigger": _factor(trigger),  # the longest turn, in degrees, during which it fires
        "linger": Weight(0.1, 0.2),  # the seconds that it goes on firing at a target out of sight
        "close_in": Weight(close_in, 0.25),  # added to a rule's `approach`
    }


TABLES: dict[str, dict[str, Weight]] = {
    # Of an item that it has full use for.
    "worth": {
        name: _factor(worth, 0.5)
        for name, worth in {
            **{"armour_shard": 1, "yellow_armour": 6, "red_armour": 12},
            **{"health_5": 0.7, "health_25": 2, "health_50": 4, "mega_health": 12},
            **{"shotgun": 5, "grenade": 1.5, "rocket": 8, "lightning": 10, "railgun": 9},
            **{"plasma": 6, "bfg": 12, "ammo": 0.3, "holdable": 2, "quad": 12, "powerup": 6},
        }.items()
    },
    "goals": {
        "haste": _factor(1.2, 0.2),  # an item scores worth / (seconds + offset) ** haste
        "offset": _factor(0.8),
        "loyalty": _factor(1.25, 0.12),  # multiplies the score of the present goal
        "wounded": _factor(2),  # how much more health is worth when it has none
        "armed": _factor(0.5),  # multiplies a new weapon's worth when it has a good one
        "early": Weight(0.5, 0.4),  # the seconds that it will wait for an item
        "doubt": _factor(0.5),  # the share of its time for which an item found missing stays away
        "toward": Weight(-0.2, 0.3),  # its liking for items in the target's direction
        "toward_edge": Weight(0.6, 0.3),  # and what its edge adds to that
        "hunt": _factor(0.8, 0.6),  # the score of the target's last place
        "hunt_edge": Weight(1.5, 0.5),
        "hunt_within": _factor(5),  # seconds of travel
        "memory": _factor(3),  # the seconds over which the target's last place fades
    },
    # Its edge, from -1 to 1, is its guess of who would win a fight.
    "edge": {
        "base": Weight(-0.2, 0.25),
        "stack": Weight(1, 0.3),  # health and armour
        "arms": Weight(0.15, 0.06),  # the merit of its best weapon
        "their_arms": Weight(-0.1, 0.06),
        "wounds": Weight(0.5, 0.25),  # for each 100 that it has dealt to the target
    },
    "target": {  # in units of distance
        "loyalty": Weight(200, 100),
        "per_degree": Weight(5, 2),
        "carrier": Weight(600, 200),
    },
    "aim": {
        "watch": _factor(2),  # the seconds for which it watches where the target was
        "listen": _factor(900),  # how near that must be, if it was only heard
        "swerve": Weight(0.06, 0.025),  # the seconds of the target's change of speed that it adds
        "flight": Weight(0.8, 0.12),  # the share of a missile's flight that it aims ahead by
        "ready_range": _factor(450, 0.25),  # what it picks a weapon for when it knows of nobody
        "loyalty": _factor(1),  # added to the merit of the weapon in hand
        "steady": _factor(0.03, 0.6),  # the degrees of turn that a unit of swerve counts as
        "sneak": Weight(-0.3, 0.3),  # below this edge, it does not wake a target that looks away
        "blast": _factor(90, 0.25),  # it fires no explosive at anything nearer
    },
    "feet": {
        "fight": _factor(0.6),  # the seconds for which footwork goes on without a sight
        "dodge": _factor(1.5),  # the weight of a step out of a missile's way
        "dodge_range": _factor(120, 0.3),
    },
    # The scores of goals in ctf.
    "flags": {
        "take": _factor(2.5),
        "bring_home": _factor(12),
        "recover": _factor(2),  # the enemy's base, while its own flag is away
        "pick_up": _factor(20),  # a dropped flag
        "escort": _factor(2),
        "chase": _factor(6),  # multiplies `hunt` for a carrier
    },
    "gauntlet": _weapon((-2, -4, -4), 40, close_in=1),
    "machinegun": _weapon((2, 2, 2.5), 25),
    "shotgun": _weapon((6, 3, 1), 15, close_in=0.3),
    "grenade": _weapon((1, 1, -2), 20, low=15),
    "rocket": _weapon((5.5, 5, 2), 20, low=22),
    "lightning": _weapon((7, 7, 3), 25),
    "railgun": _weapon((3.5, 5.5, 7), 8, close_in=-0.2),
    "plasma": _weapon((6, 4, 1.5), 25, low=5),
    "bfg": _weapon((7, 9, 8), 25, low=20),
}
WEIGHTS = {(table, name): each for table, row in TABLES.items() for name, each in row.items()}
FACTORS = np.array([weight.factor for weight in WEIGHTS.values()])

Table = Mapping[str, Floats]


class Weights:
    """The weights of a batch of seats: each name gives one number for each seat."""

    def __init__(self, rows: Floats) -> None:
        columns = dict(zip(WEIGHTS, rows.T.copy(), strict=True))
        self._tables = {
            table: {name: columns[table, name] for name in names} for table, names in TABLES.items()
        }
        # As (field, seat, weapon). Number 0, no weapon, stands for any that this table lacks.
        by_weapon = [list(self[name].values()) for name in ("machinegun", *WEAPONS[1:])]
        self.weapons: Floats = np.array(by_weapon).transpose(1, 2, 0).copy()

    def __getitem__(self, table: str) -> Table:
        return self._tables[table]
