"""Tells the admin, once, why bots do less on a server than they could."""

import logging
from collections.abc import Iterator, Sequence

from pybridge.arena.live.frame import Frame, Order

LAST_FRAG_GAME, CAPTURE_THE_FLAG = 3, 4

log = logging.getLogger("pybridge")


def _reasons(frame: Frame, orders: Sequence[Order]) -> Iterator[str]:
    whole_game = [order.sensor.whole_game for order in orders]
    if any(whole_game) and frame.items and not frame.navigation:
        yield (
            f"The map {frame.map} has no .aas that fits it, or bot_enable is 0: bots will fight, "
            "but cannot find their way. Make the .aas with bspc, or choose another map."
        )
    if orders and frame.game_type > (CAPTURE_THE_FLAG if all(whole_game) else LAST_FRAG_GAME):
        yield f"Bots do not know the goal of game type {frame.game_type}, so they just fight."


class Notes:
    def __init__(self) -> None:
        self._said: set[str] = set()

    def news(self, frame: Frame, orders: Sequence[Order]) -> list[str]:
        """Logs what is new, and returns it for the server's console."""
        news = [reason for reason in _reasons(frame, orders) if reason not in self._said]
        self._said.update(news)
        for reason in news:
            log.warning("%s", reason)
        return news
