"""Who is seated where, and how results are added up. The pool here plays nothing."""

from itertools import combinations

import numpy as np
import pytest

from pybridge.agent.tactics import Tactician
from pybridge.analysis.scores import Evaluation
from pybridge.arena.factory import ArenaSpec
from pybridge.arena.match import Stock
from pybridge.arena.scoring import result_of
from pybridge.arena.terms import Terms
from pybridge.results import Result
from pybridge.schema import STATE_SIZE, columns
from pybridge.training.evaluation import evaluate_on, play_off
from pybridge.training.pool import InlinePool
from pybridge.training.rating import ELO_POINTS, points_table, ratings

AGENT, OTHER = Tactician.by_hand(), Tactician.by_hand()


class Scripted(InlinePool):
    """Gives each seat the totals that are listed for its player."""

    def __init__(self, totals=()):
        super().__init__(ArenaSpec("mock"))
        self.totals, self.matches = dict(totals), []

    def play(self, matches, detail=None):
        self.matches += matches
        return [self._result(match) for match in matches]

    def _result(self, match):
        states = np.zeros((len(match.seats), STATE_SIZE), np.float32)
        for state, seat in zip(states, match.seats, strict=True):
            totals = self.totals.get(seat.player, {})
            state[columns("state", *totals)] = list(totals.values())
        return result_of(match, states)


@pytest.mark.parametrize(
    ("mode", "player", "opponent", "first"),
    [
        ("deathmatch", AGENT, Stock(), [True, True]),
        ("deathmatch", Stock(), AGENT, [False, False]),
        ("duel", AGENT, OTHER, [True, False]),
        ("duel", Stock("Major"), Stock(), [True, False]),
        ("ffa", AGENT, Stock(), [True, True]),
        ("team", AGENT, Stock(), [True, False]),
        ("ctf", Stock(), AGENT, [True, False]),
    ],
)
def test_the_player_is_scored_wherever_it_sits(mode, player, opponent, first):
    pool = Scripted({player: {"frags": 3}, opponent: {"frags": 1}})
    score = evaluate_on(pool, Terms(mode), player, opponent, [10, 11])
    assert [match.seats[0].player is player for match in pool.matches] == first
    assert score.frag_ratio.mean == pytest.approx(3)


def test_maps_take_turns_and_stillness_is_the_players_own():
    totals = {AGENT: {"still": 2, "longest_still": 1.5}, Stock(): {"still": 9, "longest_still": 9}}
    terms = Terms("team", map=("a", "b"), seconds=100)
    score = evaluate_on(Scripted(totals), terms, AGENT, Stock(), range(5))
    assert {name: len(part.matches) for name, part in score.by_map().items()} == {"a": 3, "b": 2}
    assert (score.still, score.longest_still) == (pytest.approx(0.02), 1.5)


def test_a_play_off_goes_by_score_in_the_whole_game_and_over_every_map():
    totals = {AGENT: {"dealt": 900, "score": 1}, OTHER: {"dealt": 100, "score": 5}}
    finalists = [AGENT, OTHER, Tactician.by_hand()]
    for mode, best in (("deathmatch", AGENT), ("duel", OTHER)):
        pool, terms = Scripted(totals), Terms(mode, map=tuple("abcde"))
        assert play_off(pool, terms, finalists, [Stock()], matches=12, seed=1) is best
        assert {match.terms.map for match in pool.matches} == set("abcde")
    assert play_off(pool, terms, [AGENT], [Stock()], matches=12, seed=1) is AGENT


def test_a_draw_is_half_a_win():
    score = Evaluation([Result(won=won) for won in (True, True, None, False)], 60)
    assert points_table({(1, 0): score}, 2).tolist() == [[0, 1.5], [2.5, 0]]


def test_odds_of_ten_to_one_are_400_points():
    strong, anchor = ratings(np.array([[0, 10_000], [1000, 0]]), anchor=1)
    error = ELO_POINTS * 1.96 * np.sqrt(1 / 10_000 + 1 / 1000)
    assert (strong.low, strong.mean, strong.high) == pytest.approx(
        (400 - error, 400, 400 + error), abs=0.3
    )
    assert anchor.mean == 0


def test_an_unbeaten_player_has_a_finite_rating_that_is_surely_ahead():
    unbeaten = ratings(np.array([[0, 24, 24], [0, 0, 12], [0, 12, 0]]), anchor=2)[0]
    assert 200 < unbeaten.low < unbeaten.mean < unbeaten.high < 5000


def test_the_intervals_hold_the_true_ratings():
    rng, true, inside = np.random.default_rng(1), [300, -200, 0], []
    for _ in range(30):
        points = np.zeros((3, 3))
        for a, b in combinations(range(3), 2):
            points[a, b] = rng.binomial(24, 1 / (1 + 10 ** ((true[b] - true[a]) / 400)))
            points[b, a] = 24 - points[a, b]
        rated = ratings(points, anchor=2)
        inside += [rated[n].low < true[n] < rated[n].high for n in (0, 1)]
    assert 0.88 < np.mean(inside) < 1
