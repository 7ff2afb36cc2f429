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
        return Portrait(run.champion, run.sample, run.score_terms, entrant.arena == "live", replays)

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
    """The replay of a match that was played with Detail.EVERYTHING. It follows the first seat."""
    player, rival = match.seats[0].player, match.seats[-1].stock
    if result.trace is None or isinstance(player, Sensor):
        raise PybridgeError("A replay needs a match that was played with Detail.EVERYTHING.")
    sample = Sample.of([result], floor_plans(spec, match.terms))
    return _render(
        "match.html",
        name=name,
        result=result,
        opponent=words.stock_words(rival) if rival and spec.name != "live" else "its opponent",
        terms=words.terms_words(match.terms, spec.name),
        limits=words.limits_words(match.terms.level if player.sensor.whole_game else None),
        portrait=Portrait(player, sample, match.terms, spec.name == "live", 1),
    )
