"""What each kind of item is worth to a seat now, and how long it stays away once taken."""

import numpy as np

from pybridge.agent.senses import Floats
from pybridge.agent.tactics.body import Body
from pybridge.agent.tactics.weights import TABLES, WEAPONS, Table, Weights
from pybridge.schema import ITEM_KINDS


def _kinds(*names: str) -> list[int]:
    return [ITEM_KINDS.index(name) for name in names]


_ARMOUR = _kinds("armour_shard", "yellow_armour", "red_armour")
_ARMOUR_GIVEN = np.array([5, 50, 100], np.float32)
_HEALTH = _kinds("health_5", "health_25", "health_50", "mega_health")
_HEALTH_GIVEN, _HEALTH_LIMIT = (
    np.array([5, 25, 50, 100], np.float32),
    np.array([200, 100, 100, 200], np.float32),
)
_FIRST_GUN = WEAPONS.index("machinegun")
_GUNS = _kinds(*WEAPONS[_FIRST_GUN:])
_AMMO = _kinds(*(f"{name}_ammo" for name in WEAPONS[_FIRST_GUN:]))
_PLENTY = np.array([100, 15, 10, 15, 150, 15, 100, 20], np.float32)  # of shots, for each gun
_GOOD = [WEAPONS.index(name) for name in ("rocket", "lightning", "railgun", "bfg")]
_HOLDABLE = _kinds("teleporter", "medkit")
_POWERUPS = _kinds("quad", "suit", "haste", "invisibility", "regeneration")

# In seconds, as (in team deathmatch, kind).
RESPAWN = np.zeros((2, len(ITEM_KINDS)), np.float32)
for _group, _seconds in ((_ARMOUR, 25), (_HEALTH, 35), (_AMMO, 40), (_HOLDABLE, 60)):
    RESPAWN[:, _group] = _seconds
RESPAWN[:, _POWERUPS], RESPAWN[:, _GUNS] = 120, [[5], [30]]


class Needs:
    def __init__(self, weights: Weights, count: int) -> None:
        self._weights, worth = weights["goals"], weights["worth"]
        self._full = np.zeros((count, len(ITEM_KINDS)), np.float32)
        self._full[:, _HOLDABLE] = worth["holdable"][:, None]
        self._full[:, _POWERUPS] = worth["powerup"][:, None]
        self._full[:, ITEM_KINDS.index("machinegun")] = worth["shotgun"] / 2
        for name in TABLES["worth"].keys() & set(ITEM_KINDS):
            self._full[:, ITEM_KINDS.index(name)] = worth[name]
        self._ammo_share = worth["ammo"][:, None]
        self._full[:, _AMMO] = self._full[:, _GUNS]

    def worths(self, body: Body, temper: Table) -> Floats:
        """As (seat, kind)."""
        own, weights = body.own, self._weights
        health, ammo = own["health"][:, None], own["ammo"][:, _FIRST_GUN : len(WEAPONS)]
        use = np.ones_like(self._full)
        use[:, _ARMOUR] = np.minimum((200 - own["armour"][:, None]) / _ARMOUR_GIVEN, 1)
        urgency = 1 + weights["wounded"][:, None] * np.maximum(1 - health / 100, 0)
        use[:, _HEALTH] = np.minimum((_HEALTH_LIMIT - health) / _HEALTH_GIVEN, 1) * urgency
        armed = (own["ammo"][:, _GOOD] > 2).any(1)
        new = np.where(armed, weights["armed"], 1)[:, None]
        short = np.maximum(1 - ammo / _PLENTY, 0) ** 2 * self._ammo_share
        use[:, _GUNS] = np.where(ammo <= 0, new, short * (ammo < _PLENTY * 0.6))
        use[:, _AMMO] = np.where(ammo == 0, new, np.where(ammo < 0, short / 8, short))
        use[:, _GUNS + _AMMO] *= temper["weapons"][:, None]
        use[:, _ARMOUR + _HEALTH] *= temper["supplies"][:, None]
        use[:, _HOLDABLE] = own["holding"][:, None] == 0
        worths: Floats = self._full * np.maximum(use, 0)
        return worths
