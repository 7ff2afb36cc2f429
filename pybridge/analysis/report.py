"""Pages that need no other file and no network: of finished runs, or of one match."""

from collections.abc import Sequence

import msgspec
from jinja2 import Environment, PackageLoader, StrictUndefined

from pybridge.agent.senses import Sensor
from pybridge.agent.tactics import MEANINGS
from pybridge.analysis import habits, words
from pybridge.analysis.comparison import Entrant, entrants_of, grouped
from pybridge.analysis.portrait import Portrait
from pybridge.analysis.runs import Run
from pybridge.analysis.sample import Sample
from pybridge.arena.factory import ArenaSpec
from pybridge.arena.floor_plan import floor_plans
from pybridge.arena.match import Match
from pybridge.errors import PybridgeError
from pybridge.results import Result

SCRIPTS = "map.js", "world.js", "decision.js", "replay.js"


def _render(template: str, **values: object) -> str:
    loader = PackageLoader("pybridge.analysis", "page")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    environment.globals |= {
        "words": words,
        "habits": habits,
        "scripts": SCRIPTS,
        "meanings": MEANINGS,
    }
    environment.filters["as"] = format
    page = environment.get_template(template).render(values)
    return page.encode(errors="replace").decode()  # a folder's name need not be UTF-8


def report_page(runs: Sequence[Run]) -> str:
    """Runs are ranked, and share a chart, only where their terms are the same."""
    from pybridge.analysis import charts  # slow to import

    def portrait(entrant: Entrant) -> Portrait:
        run = entrant.run
        # The matches of one weapon are many and alike.
        replays = len(run.sample.matches) if len(runs) == 1 and run.score_terms.whole_game else 1
        return Portrait(run.champion, run.sample, run.score_terms, entrant.arena, replays)

    entrants = entrants_of(runs)
    rankings = [
        sorted(group, key=Entrant.merit, reverse=True)
        for group in grouped(entrants, Entrant.score_key)
    ]
    return _render(
        "report.html",
        entrants=entrants,
        rankings=rankings,
        trainings=grouped(entrants, Entrant.training_key),
        portrait_of=portrait,
        charts=charts,
        toml=lambda settings: msgspec.toml.encode(settings).decode(),
    )


def match_page(match: Match, result: Result, spec: ArenaSpec, *, name: str) -> str:
    """The result and the replay of a match that was played with Detail.EVERYTHING."""
    if result.trace is None or isinstance(player := match.seats[result.trace.seat].player, Sensor):
        raise PybridgeError("A replay needs a match that was played with Detail.EVERYTHING.")
    scored = next(seat for seat in match.seats if seat.scored)
    rival = next(seat.stock for seat in match.seats if not seat.scored)
    level = match.terms.level if scored.sensor.whole_game else None
    sample = Sample.of([result], floor_plans(spec, match.terms))
    return _render(
        "match.html",
        name=name,
        result=result,
        opponent=words.opponent_words([rival.bot], rival.skill, spec.name)
        if rival
        else "its rival",
        terms=words.terms_words(match.terms, spec.name),
        limits=None if scored.stock else words.limits_words(level),
        portrait=Portrait(player, sample, match.terms, spec.name, 1, result.trace.seat),
    )
