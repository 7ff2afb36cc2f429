"""A match's result, from its seats' last states."""

from collections.abc import Sequence

from msgspec import structs

from pybridge.agent.senses import Floats
from pybridge.arena.match import TEAMS, Match
from pybridge.arena.terms import Terms
from pybridge.results import TOTALS, Result, SeatResult, total
from pybridge.schema import columns

STILL, LONGEST_STILL = columns("state", "still", "longest_still")


def result_of(match: Match, states: Floats) -> Result:
    seats = tuple(
        SeatResult(
            *map(int, state[TOTALS]),
            name=seat.stock.bot if seat.stock else "agent" if seat.scored else "opponent",
            agent=seat.scored,
            team=TEAMS[seat.team],
            still=round(float(state[STILL]), 1),
            longest_still=round(float(state[LONGEST_STILL]), 1),
        )
        for seat, state in zip(match.seats, states, strict=True)
    )
    lead = _lead(match.terms, [s for s in seats if s.agent], [s for s in seats if not s.agent])
    return Result(
        *structs.astuple(total(seat for seat in seats if seat.agent)),
        seed=match.seed,
        map=match.terms.maps[0],
        won=lead > 0 if lead else None,
        seats=seats,
    )


def _lead(terms: Terms, own: Sequence[SeatResult], others: Sequence[SeatResult]) -> int:
    if not terms.whole_game:
        return total(own).net
    if terms.mode == "ctf":
        return total(own).captures - total(others).captures
    if terms.mode == "team":
        return total(own).score - total(others).score
    return total(own).score - max(seat.score for seat in others)
