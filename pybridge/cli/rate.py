"""`pybridge rate`."""

from itertools import combinations
from typing import Any

import click

from pybridge.cli import options, output

MAX_AGENTS = 40


@click.command()
@click.argument("agents", metavar="AGENT...", nargs=-1, required=True)
@click.option(
    "--matches", type=options.MATCHES, default=24, show_default=True, help="For each pair."
)
@options.config_option
@options.match_options
@options.scheduler_option
def rate(agents: tuple[str, ...], matches: int, **given: Any) -> None:
    """Rate each AGENT, on one scale with the five stock skills.

    Every pair plays, on the terms that `evaluate` would give the first AGENT. Ratings are Elo
    points above skill 5: a lead of 400 means odds of ten to one.
    """
    from pybridge.arena.match import Stock
    from pybridge.arena.seeds import Purpose, match_seeds
    from pybridge.training.evaluation import SKILLS, evaluate_pairs
    from pybridge.training.rating import points_table, ratings

    shared = options.Shared(**given)
    if shared.skill:
        raise click.UsageError("All five skills play, so leave out --skill.")
    if len(agents) > MAX_AGENTS:
        raise click.UsageError(f"Every pair plays, so give at most {MAX_AGENTS} agents.")
    named = {word: shared.player(word) for word in agents}
    terms, stock = shared.terms(*named.values())
    if terms.mode == "ffa":
        raise click.UsageError("A rating needs two equal sides. Choose a --mode other than ffa.")
    named = {word: each for word, each in named.items() if not isinstance(each, Stock)}
    skills = [Stock(stock.bot, skill) for skill in SKILLS]
    names = [*named, *(output.name_of(each, "") for each in skills)]
    players = [*named.values(), *skills]

    pairs = list(combinations(range(len(players)), 2))
    seeds = match_seeds(Purpose.EVALUATION, matches, shared.match_seed)
    with shared.pool() as pool, output.progress(pool, "Playing", matches * len(pairs)):
        played = evaluate_pairs(pool, terms, [(players[a], players[b]) for a, b in pairs], seeds)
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
    click.echo(f"Elo points above {names[-1]} ({output.terms_of(terms, pool)})")
    output.print_table(
        ["", "player", "rating (95% interval)", *(f"v {n + 1}" for n in range(len(order)))],
        [
            [rank, names[a], cells[a], *("" if a == b else f"{points[a, b]:g}" for b in order)]
            for rank, a in enumerate(order, start=1)
        ],
    )
    click.echo(f"The columns give the row's wins in {matches} matches. A draw counts as half.")
    output.print_limits(terms, players)
