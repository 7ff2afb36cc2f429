"""The names that settings and options choose from. Imports nothing, so that --help stays quick."""

from typing import Literal

ArenaName = Literal["engine", "mock", "live"]
Mode = Literal["duel", "ffa", "team", "ctf", "deathmatch", "sparring"]
ONE_WEAPON_MODES = ("deathmatch", "sparring")
Level = Literal[1, 2, 3, 4, 5, "auto"]
AgentClass = Literal["paper", "extended"]  # of a rule list
# In the order of the game's weapon numbers.
Weapon = Literal[
    "gauntlet",
    "machinegun",
    "shotgun",
    "grenade",
    "rocket",
    "lightning",
    "railgun",
    "plasma",
    "bfg",
]
Method = Literal[
    "tactics", "mimic", "credit", "paper", "coevolution", "imitation", "online", "custom"
]
StudyName = Literal[
    "table3",
    "weights",
    "coevolution",
    "imitation",
    "pruning",
    "ladder",
    "online",
    "targets",
    "ingredients",
    "maps",
    "mimic",
    "levels",
    "tactics",
]
DEFAULT_ENDPOINT = "tcp://127.0.0.1:27970"
