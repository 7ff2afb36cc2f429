from dataclasses import replace

import pytest
from msgspec import structs

from pybridge.agent.file import load_agent
from pybridge.agent.senses import Sensor
from pybridge.arena.match import Match, Seat
from pybridge.arena.terms import Terms
from pybridge.live.game import Game
from pybridge.live.session import Session
from support import until

pytestmark = [pytest.mark.engine, pytest.mark.game]


def test_the_score_stands_as_the_person_left_it_until_they_return_or_the_match_ends():
    seats = Seat(Sensor()), Seat(load_agent("room-champion"), scored=False)
    with Session(Game(match=Match(Terms(), seats, 1), start_client=False)) as session:
        real = until(lambda: session.controller.answer_frames(0.5))[-1]
        [bot] = real.players

        def dealt_and_taken_after(damage, *, present, intermission=False):
            agent = replace(bot, score=structs.replace(bot.score, dealt=damage))
            person = replace(bot, kind="person", score=structs.replace(bot.score, taken=damage))
            frame = replace(real, players=[agent, *[person] * present], intermission=intermission)
            waiting = [[frame]]
            session.controller.answer_frames = lambda seconds: waiting.pop() if waiting else []
            until(lambda: session.play(0.05) and not waiting)
            you, rival = session.result().seats
            return rival.dealt, you.taken

        assert dealt_and_taken_after(560, present=True) == (560, 560)
        assert dealt_and_taken_after(590, present=False) == (560, 560)
        assert dealt_and_taken_after(600, present=True) == (600, 600)
        assert dealt_and_taken_after(700, present=False, intermission=True) == (700, 600)
