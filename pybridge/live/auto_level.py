"""Finds the level at which each person's games are close, and gives it to the bots they meet."""

import numpy as np

from pybridge.arena.limits import FIRST_AUTO_LEVEL, followed
from pybridge.arena.live.frame import SPECTATOR, Frame, Player
from pybridge.arena.steering import world_dtype
from pybridge.live.roster import plain

MOST_REMEMBERED = 1000
SEEN = 2


class AutoLevel:
    """People are known by name, over map changes too. Without any, it follows the stock bots."""

    def __init__(self) -> None:
        self._levels: dict[str, float] = {}  # the last met comes last
        self._leads: dict[tuple[int, int, int], int] = {}
        self._met: dict[str, int] = {}  # the slot of the one that each bot saw last

    def levels(self, frame: Frame) -> dict[str, float]:
        """For each of the frame's agents, by its name."""
        playing = [each for each in frame.players if each.entered and each.team != SPECTATOR]
        people = [each for each in playing if each.kind == "person"]
        theirs = self._follow(frame, people or [each for each in playing if each.kind == "stock"])
        usual = min(theirs.values(), default=FIRST_AUTO_LEVEL)
        self._met = {bot.name: self._last_seen(frame, bot, theirs) for bot in frame.agents}
        return {name: theirs.get(slot, usual) for name, slot in self._met.items()}

    def _follow(self, frame: Frame, players: list[Player]) -> dict[int, float]:
        before, self._leads, levels = self._leads, {}, {}
        for player in players:
            score, name = player.score, plain(player.name)
            stay = frame.round, player.client, player.since
            lead = self._leads[stay] = score.frags - score.deaths + score.suicides
            level = self._levels.pop(name, FIRST_AUTO_LEVEL)
            if gain := lead - before.get(stay, lead):
                level = float(followed(level, gain))
            levels[player.client] = self._levels[name] = level
        while len(self._levels) > MOST_REMEMBERED:
            del self._levels[next(iter(self._levels))]
        return levels

    def _last_seen(self, frame: Frame, bot: Player, levels: dict[int, float]) -> int:
        """Of several in view, the weakest."""
        seen: set[int] = set()
        if len(levels) > 1 and len(bot.world):
            rows = bot.world.view(world_dtype(frame.slots, frame.items))[0]["players"]
            seen = levels.keys() & np.flatnonzero(rows["known"] * (1 - rows["ally"]) == SEEN)
        return min(seen, key=levels.__getitem__, default=self._met.get(bot.name, -1))
