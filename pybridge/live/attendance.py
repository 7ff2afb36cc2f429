"""Tells when servers come and go."""

import time
from collections.abc import Iterator, Sequence

from pybridge.arena.live.frame import Frame

SILENCE_SECONDS = 5  # longer than a map takes to load


class Attendance:
    def __init__(self) -> None:
        self._heard: dict[int, tuple[float, str]] = {}

    def news(self, frames: Sequence[Frame]) -> Iterator[str]:
        now = time.monotonic()
        for frame in frames:
            game = f"{frame.map}, game type {frame.game_type}"
            if frame.server not in self._heard:
                yield f"A server has connected: number {frame.server}, on {game}."
            elif self._heard[frame.server][1] != game:
                yield f"Server {frame.server} is now on {game}."
            self._heard[frame.server] = now, game
        for server, (heard_at, _) in list(self._heard.items()):
            if now - heard_at > SILENCE_SECONDS:
                del self._heard[server]
                yield f"Server {server} has gone."
