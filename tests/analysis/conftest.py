from contextlib import closing
from functools import cache

import pytest

from pybridge.agent.tactics import Tactician
from pybridge.arena.factory import ArenaSpec
from pybridge.arena.loop import play_batch
from pybridge.arena.match import Stock, versus
from pybridge.arena.terms import Terms
from pybridge.results import Detail

TERMS = {
    "duel": Terms(mode="duel", map="oa_dm4", seconds=40),
    "ctf": Terms(mode="ctf", map="oa_bases3", seconds=60),
}


@pytest.fixture(scope="session")
def played():
    """By mode, a match of the untrained whole-game agent and its result in full."""

    @cache
    def play(mode):
        match = versus(TERMS[mode], Tactician.by_hand(), Stock(), seed=1)
        with closing(ArenaSpec().open()) as arena:
            return match, play_batch(arena, [match], Detail.EVERYTHING)[0]

    return play
