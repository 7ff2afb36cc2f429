from contextlib import closing
from functools import cache

import pytest

from pybridge.agent.tactics import Tactician
from pybridge.arena.factory import ArenaSpec
from pybridge.arena.loop import play_batch
from pybridge.arena.match import Match, Stock, line_up
from pybridge.arena.terms import Terms
from pybridge.results import Detail

TERMS = {
    "duel": Terms(mode="duel", map="oa_dm4", seconds=40),
    "ctf": Terms(mode="ctf", map="am_lavactf", seconds=45),
}


@pytest.fixture(scope="session")
def played():
    """By mode, a match of the untrained whole-game agent and its result. In ctf it sits last,
    and the very last seat is followed."""

    @cache
    def play(mode):
        terms, stock = TERMS[mode], Stock(skill=1 if mode == "ctf" else 5)
        seats = line_up(terms, Tactician.by_hand(), stock, last=mode == "ctf")
        match = Match(terms, seats, 1, follow=5 if mode == "ctf" else None)
        with closing(ArenaSpec().open()) as arena:
            return match, play_batch(arena, [match], Detail.EVERYTHING)[0]

    return play
