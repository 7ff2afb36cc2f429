"""Scores players on fixed seeds."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import ceil, log2
from typing import TypeVar

import numpy as np

from pybridge.agent.policy import Policy
from pybridge.analysis.scores import Evaluation
from pybridge.arena.match import Match, Player, Stock, line_up, versus
from pybridge.arena.seeds import Purpose, match_seeds
from pybridge.arena.terms import Terms
from pybridge.choices import Level
from pybridge.recording import Recording, check_length, recording_of
from pybridge.results import Detail, Result
from pybridge.training.pool import Pool

P = TypeVar("P", bound=Policy)
SKILLS = range(1, 6)
PART_MINUTES = 30  # of a recording, for each worker


def plays_whole_game(players: Sequence[Player]) -> bool:
    """What terms that name no mode go by: the first player that is no stock bot."""
    return next((each.sensor.whole_game for each in players if isinstance(each, Policy)), False)


def usual_matches(terms: Terms) -> int:
    """96 goes evenly into any usual number of maps."""
    return 96 if terms.whole_game else 100


def seated_match(
    terms: Terms,
    player: Player,
    opponent: Player,
    seed: int,
    turn: int,
    levels: tuple[Level, Level] | None = None,
) -> Match:
    """An agent is seated before a stock bot. Of two players of one kind the first moves first in
    each frame, so they take that place by turns, as teams do red."""
    by_turns = terms.has_teams or isinstance(player, Stock) == isinstance(opponent, Stock)
    last = seed % 2 == 1 if by_turns else isinstance(player, Stock)
    seats = line_up(terms, player, opponent, last=last)
    if levels:
        seats = tuple(replace(seat, level=levels[not seat.scored]) for seat in seats)
    return Match(terms.turn(turn), seats, seed)


def evaluate_pairs(
    pool: Pool,
    terms: Terms,
    pairs: Sequence[tuple[Player, Player]],
    seeds: Sequence[int],
    levels: Sequence[tuple[Level, Level]] = (),
) -> list[Evaluation]:
    """Scores the first of each pair, all on the same seeds and maps, and in shared batches."""
    pool.check(terms)
    matches = [
        seated_match(terms, *pair, seed, turn, levels[number] if levels else None)
        for number, pair in enumerate(pairs)
        for turn, seed in enumerate(seeds)
    ]
    whole = Evaluation(pool.play(matches), terms.seconds or 0, matches, pool.spec)
    count = len(seeds)
    return [whole.part(range(first, first + count)) for first in range(0, len(matches), count)]


def evaluate_on(
    pool: Pool, terms: Terms, player: Player, opponent: Player, seeds: Sequence[int]
) -> Evaluation:
    return evaluate_pairs(pool, terms, [(player, opponent)], seeds)[0]


def ladder(
    pool: Pool, terms: Terms, player: Player, bots: Sequence[str], seeds: Sequence[int]
) -> dict[Stock, Evaluation]:
    opponents = [Stock(bot, skill) for bot in bots for skill in SKILLS]
    scores = evaluate_pairs(pool, terms, [(player, stock) for stock in opponents], seeds)
    return dict(zip(opponents, scores, strict=True))


def record_stock(
    pool: Pool,
    terms: Terms,
    model: Player,
    opponent: Stock | None = None,
    *,
    minutes: float,
    seed: int,
) -> Iterator[Recording]:
    """What a player sees and does against a stock bot, by default its own like. Yields it part by
    part, so that a caller can keep it safe from interruption."""
    check_length(minutes, model.sensor)
    like = Stock(model.bot, model.skill) if isinstance(model, Stock) else Stock()
    who = f"{like.bot} at skill {like.skill}" if isinstance(model, Stock) else "an agent"
    source = f"{who}, {terms.mode}, on the {pool.spec.name}"
    matches = _observed(pool, terms, model, opponent or like, minutes, seed)
    batch = matches_in(PART_MINUTES, terms) * pool.workers
    for first in range(0, len(matches), batch):
        results = pool.play(matches[first : first + batch], Detail.EVERYTHING)
        yield recording_of([r.trace for r in results if r.trace], model.sensor, source)


def matches_in(minutes: float, terms: Terms) -> int:
    return ceil(minutes * 60 / (terms.seconds or 1))


def _observed(
    pool: Pool, terms: Terms, player: Player, opponent: Player, minutes: float, seed: int
) -> list[Match]:
    pool.check(terms)
    seeds = match_seeds(Purpose.OBSERVATION, matches_in(minutes, terms), seed)
    return [versus(terms, player, opponent, each, turn) for turn, each in enumerate(seeds)]


def observe(
    pool: Pool,
    terms: Terms,
    player: Player,
    opponent: Player,
    *,
    minutes: float,
    seed: int,
    detail: Detail = Detail.EVERYTHING,
) -> list[Result]:
    """Matches kept in detail, on seeds that no score uses."""
    return pool.play(_observed(pool, terms, player, opponent, minutes, seed), detail)


def play_off(
    pool: Pool,
    terms: Terms,
    finalists: Sequence[P],
    opponents: Sequence[Stock],
    *,
    matches: int,
    seed: int,
) -> P:
    """Successive halving on shared seeds: the matches go to those who might still be the best.
    The whole game is judged by its own score, and one weapon by net damage."""
    rounds, turns = ceil(log2(len(finalists))), 0
    totals, left = np.zeros(len(finalists)), list(range(len(finalists)))
    for round_number in range(rounds):
        each = max(1, matches // (rounds * len(left)))
        seeds = match_seeds(Purpose.PLAY_OFF, each, seed, round_number)
        results = pool.play(
            [
                versus(
                    terms, finalists[finalist], opponents[n % len(opponents)], seeds[n], turns + n
                )
                for finalist in left
                for n in range(each)
            ]
        )
        played = Evaluation(results, terms.seconds or 0)
        merits = played.margins if terms.whole_game else [result.net for result in results]
        totals[left] += np.reshape(merits, (-1, each)).sum(1)
        left = sorted(left, key=lambda finalist: -totals[finalist])[: ceil(len(left) / 2)]
        turns += each
    return finalists[left[0]]
