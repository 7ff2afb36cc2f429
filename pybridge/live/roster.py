"""The bots that a controller offers: their names, looks, teams, levels and agents."""

import re
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import get_args

from pybridge.agent.policy import Policy
from pybridge.agent.tactics.styles import styles_of
from pybridge.arena.live.frame import MAX_SLOTS
from pybridge.choices import Level
from pybridge.errors import PybridgeError

LEVELS: tuple[Level | None, ...] = (None, *get_args(Level))
TEAMS = ("", "red", "blue")
LONGEST_LIST = 1000  # the engine saves no longer pb_bots
_COLOUR = re.compile(r"\^[A-Za-z0-9]")

SPARE_NAMES = """
    Anvil Basalt Cinder Dynamo Ember Flint Gasket Halo Ingot Jolt Kiln Lumen Mortar Nickel Onyx
    Piston Quartz Rivet Sprocket Talon Umber Vector Wedge Xenon Yarrow Zinc Amber Bolt Cobalt Dune
    Echo Fuse Granite Hinge Iris Jasper Kelvin Lathe Magnet Neon Ochre Prism Quill Rotor Slate
    Torque Ultra Valve Winch Xylem Yoke Zephyr Argon Brass Cog Diode Etch Forge Gale Helix Ion
    Joule Knurl Lever
""".split()  # noqa: SIM905
QUAKE_MODELS = "sarge major visor doom keel ranger anarki slash bones xaero orbb mynx".split()  # noqa: SIM905
OPENARENA_MODELS = (
    *("sarge", "major", "assassin", "beret", "gargoyle", "kyonshi", "liz", "merman", "penguin"),
    *("sergei", "skelebot", "smarine", "tony"),
)


def plain(name: str) -> str:
    """Two names are the same if they read alike."""
    return _COLOUR.sub("", name).lower()


@dataclass(frozen=True)
class Bot:
    """What is left out is the roster's choice."""

    name: str
    agent: Policy | None = None
    level: Level | None = None
    team: str = ""
    model: str = ""

    def __post_init__(self) -> None:
        name = self.name
        if not (re.fullmatch(r'(?!.*[\\";%,])[ -~]{0,30}[!-~]', name) and plain(name)[:1].strip()):
            raise PybridgeError(
                f"{name!r} cannot name a bot. Use 1 to 31 ASCII characters, but none of "
                '\\ " ; % , and no space at either end.'
            )
        if not re.fullmatch(r"[\w/-]{0,31}", self.model, re.ASCII):
            raise PybridgeError(f"{self.model!r} is no model. Give one such as major or sarge/red.")
        if self.team not in TEAMS or self.level not in LEVELS:
            raise PybridgeError(f"The team of {name} is red or blue, and its level 1 to 5 or auto.")


@dataclass(frozen=True, eq=False)
class Roster:
    agent: Policy | None  # of every bot that has none of its own
    bots: Sequence[Bot] = ()
    level: Level = 5
    fill: int = 0  # the players to keep in the game, counting everyone
    agents: Mapping[str, Policy] = field(default_factory=dict)  # those that pb_add may name

    def __post_init__(self) -> None:
        names = [plain(bot.name) for bot in self.bots]
        if len(names) > MAX_SLOTS or sum(len(bot.name) + 1 for bot in self.bots) > LONGEST_LIST:
            raise PybridgeError(
                f"A roster holds at most {MAX_SLOTS} bots, with {LONGEST_LIST} characters in all "
                "their names. Use fewer or shorter names."
            )
        for bot in self.bots:
            if names.count(plain(bot.name)) > 1:
                raise PybridgeError(f"Two bots are called {bot.name}. Give each its own name.")

    @cached_property
    def styles(self) -> dict[str, Policy]:
        return styles_of(self.agent)

    @cached_property
    def spares(self) -> list[Bot]:
        """What `fill` draws on, once the listed bots are in."""
        manners = [None, *self.styles.values()]
        names = SPARE_NAMES if self.fill else []
        return [Bot(name, manners[index % len(manners)]) for index, name in enumerate(names)]

    @cached_property
    def _places(self) -> dict[str, int]:
        cast = list(enumerate([*self.bots, *self.spares]))
        return {plain(bot.name): place for place, bot in reversed(cast)}

    def known(self, name: str) -> Bot:
        """What the roster says of a name that the server lists."""
        place = self._places.get(plain(name), len(self.bots))
        return self.bots[place] if place < len(self.bots) else Bot(name)

    def usual_model(self, name: str, base_game: str) -> str:
        models = QUAKE_MODELS if base_game == "baseq3" else OPENARENA_MODELS
        return models[self._places.get(plain(name), zlib.crc32(name.encode())) % len(models)]
