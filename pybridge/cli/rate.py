"""`pybridge rate`."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import combinations
from typing import TYPE_CHECKING, Any, get_args

import click

from pybridge.choices import Level
from pybridge.cli import options, output

if TYPE_CHECKING:
    from pybridge.arena.match import Player

MAX_AGENTS = 40


def _field(
    named: Mapping[str, Player], level: Level, *, every_level: bool
) -> list[tuple[str, Player, Level]]:
    from pybridge.arena.match import Stock

    field: list[tuple[str, Player, Level]] = []
    for word, player in named.items():
        if every_level and player.sensor.whole_game:
            field += [(f"{word} at level {n}", player, n) for n in get_args(Level) if n != "auto"]
        elif not isinstance(player, Stock):
            field.append((word, player, level))
    return field


@click.command()
@click.argument("agents", metavar="AGENT...", nargs=-1, required=True)
@click.option(
    "--matches", type=options.MATCHES, default=24, show_default=True, help="For each pair."
)
@click.option("--levels", is_flag=True, help="Rate each whole-game agent at levels 1 to 5.")
@options.config_option
@options.match_options
@options.scheduler_option
def rate(agents: tuple[str, ...], matches: int, levels: bool, **given: Any) -> None:
    """Rate each AGENT, on one scale with the five stock skills.

    Every pair plays, on the terms that `evaluate` would give the first AGENT. Ratings are Elo
    points above skill 5: a lead of 400 means odds of ten to one.
    """
    from pybridge.arena.match import Stock
    from pybridge.arena.seeds import Purpose, match_seeds
    from pybridge.training.evaluation import SKILLS, evaluate_pairs
    from pybridge.training.rating import points_table, ratings

    shared = options.Shared(**given)
    if levels and shared.level:
        raise click.UsageError("With --levels all five play, so leave out --level.")
    if shared.skill:
        raise click.UsageError("All five skills play, so leave out --skill.")
    if len(agents) > MAX_AGENTS:
        raise click.UsageError(f"Every pair plays, so give at most {MAX_AGENTS} agents.")
    named = {word: shared.player(word) for word in agents}
    terms, stock = shared.terms(*named.values())
    if terms.mode == "ffa":
        raise click.UsageError("A rating needs two equal sides. Choose a --mode other than ffa.")
    field = _field(named, terms.level, every_level=levels)
    skills = [Stock(stock.bot, skill) for skill in SKILLS]
    field += [(output.name_of(each, ""), each, 5) for each in skills]
    names, players, limits = zip(*field, strict=True)

    pairs = list(combinations(range(len(players)), 2))
    seeds = match_seeds(Purpose.EVALUATION, matches, shared.match_seed)
    with shared.pool() as pool, output.progress(pool, "Playing", matches * len(pairs)):
        sides = [(players[a], players[b]) for a, b in pairs]
        played = evaluate_pairs(
            pool, terms, sides, seeds, [(limits[a], limits[b]) for a, b in pairs]
        )
    scores = dict(zip(pairs, played, strict=True))
    points = points_table(scores, len(players))
    rated = ratings(points, anchor=len(players) - 1)
    order = sorted(range(len(players)), key=lambda player: -rated[player].mean)

    if shared.as_json:
        meetings = [
            {"player": names[a], "opponent": names[b], "matches": matches}
            | {key: getattr(score, key) for key in ("wins", "draws", "frags", "rival_frags")}
            for (a, b), score in scores.items()
        ]
        table = [{"name": names[player], "rating": rated[player]} for player in order]
        output.print_json({"ratings": table, "pairs": meetings, "terms": terms})
        return
    cells = [f"{rating:+z.0f}" for rating in rated]
    under = output.terms_of(terms, pool).removesuffix(", level 5" * levels)
    click.echo(f"Elo points above {names[-1]} ({under})")
    output.print_table(
        ["", "player", "rating (95% interval)", *(f"v {n + 1}" for n in range(len(order)))],
        [
            [rank, names[a], cells[a], *("" if a == b else f"{points[a, b]:g}" for b in order)]
            for rank, a in enumerate(order, start=1)
        ],
    )
    click.echo(f"The columns give the row's wins in {matches} matches. A draw counts as half.")
    if not levels:
        output.print_limits(terms, players)
