"""The rules and the place of a match."""

from typing import Annotated, NamedTuple, get_args

from msgspec import Meta, structs

from pybridge.agent.senses import DECISIONS_PER_SECOND
from pybridge.arena.room import Room
from pybridge.choices import ONE_WEAPON_MODES, Level, Mode, Weapon
from pybridge.schema import MAX_SEATS
from pybridge.settings import Settings

WEAPON_NUMBERS = {name: number for number, name in enumerate(get_args(Weapon), start=1)}
ROOM_MAP = "room"


class Maps(NamedTuple):
    """Nothing is tuned on the test maps, nor on another version of one."""

    training: tuple[str, ...]
    test: tuple[str, ...]


DEATHMATCH_MAPS = Maps(
    training=(
        *("oa_dm1", "oa_dm3", "oa_dm4", "oa_dm5", "oa_dm6", "oa_dm7", "q3dm6ish", "am_galmevish"),
        *("sleekgrinder", "pul1duel-oa", "mlca1", "oa_shine"),
    ),
    test=("aggressor", "czest1dm", "kaos2", "oa_pvomit", "oa_rpg3dm2", "oa_shouse"),
)
FLAG_MAPS = Maps(
    training=("oa_bases3", "oa_bases5", "am_lavactf", "ps9ctf", "pul1ctf", "oa_spirit3"),
    test=("hydronex2", "oa_ctf2", "oasago2", "ps37ctf2"),
)
_PLAYERS: dict[Mode, int] = {"ffa": 8, "team": 6, "ctf": 6}
_GAME_TYPES: dict[Mode, int] = {"team": 3, "ctf": 4}


def maps_for(mode: Mode) -> Maps:
    return FLAG_MAPS if mode == "ctf" else DEATHMATCH_MAPS


class Terms(Settings, frozen=True):
    """A map, a length or a number of players that is left out becomes the mode's usual one."""

    mode: Mode = "deathmatch"
    weapon: Weapon = "shotgun"
    map: str | tuple[str, ...] = ()  # several take turns
    seconds: Annotated[int, Meta(ge=1, le=3600)] | None = None
    room: Room = Room()
    players: Annotated[int, Meta(ge=2, le=MAX_SEATS)] | None = None
    level: Level = 5

    def __post_init__(self) -> None:
        maps = (self.map,) if isinstance(self.map, str) else tuple(self.map)
        maps = tuple(ROOM_MAP if str(name).lower() == ROOM_MAP else str(name) for name in maps)
        maps = maps or (maps_for(self.mode).test if self.whole_game else (ROOM_MAP,))
        structs.force_setattr(self, "map", maps[0] if len(maps) == 1 else maps)
        if self.seconds is None:
            structs.force_setattr(self, "seconds", 300 if self.whole_game else 60)
        if self.players is None:
            structs.force_setattr(self, "players", _PLAYERS.get(self.mode, 2))

    def check(self) -> None:
        if self.mode not in _PLAYERS and self.players != 2:
            raise ValueError(f"{self.mode} has 2 players; for more, choose mode ffa, team or ctf")
        if self.has_teams and self.seats % 2:
            raise ValueError(f"two equal teams need an even number of players, not {self.players}")
        if self.whole_game and self.weapon != "shotgun":
            raise ValueError(
                f"{self.mode} has the map's own weapons; for one weapon, choose mode deathmatch"
            )

    @property
    def whole_game(self) -> bool:
        return self.mode not in ONE_WEAPON_MODES

    @property
    def has_teams(self) -> bool:
        return self.mode in _GAME_TYPES

    @property
    def game_type(self) -> int:
        """A duel is the game's free-for-all with two players: the same rules, with no warm-up."""
        return _GAME_TYPES.get(self.mode, 0)

    @property
    def only_weapon(self) -> int:
        return 0 if self.whole_game else WEAPON_NUMBERS[self.weapon]

    @property
    def maps(self) -> tuple[str, ...]:
        return (self.map,) if isinstance(self.map, str) else self.map

    @property
    def seats(self) -> int:
        return self.players or 0

    @property
    def decisions(self) -> int:
        return (self.seconds or 0) * DECISIONS_PER_SECOND

    @property
    def minutes(self) -> float:
        return (self.seconds or 0) / 60

    def turn(self, number: int) -> "Terms":
        """These terms on the one map whose turn it is."""
        return structs.replace(self, map=self.maps[number % len(self.maps)])


def split_pack(map_name: str) -> tuple[str, str]:
    """The path of the .pk3 in a map's name, and the name after it. Either may be empty."""
    if map_name.lower().endswith(".pk3"):
        return map_name, ""
    pack, _, name = map_name.rpartition(":")
    return (pack, name) if pack.lower().endswith(".pk3") else ("", map_name)
