"""`pybridge evaluate`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from pybridge.cli import options, output

if TYPE_CHECKING:
    from pybridge.arena.types import Player
    from pybridge.training.evaluation import Evaluation

LADDER_BOTS = 6


def _as_json(evaluation: Evaluation) -> dict[str, object]:
    fields = ("seed", "dealt", "taken", "frags", "deaths")
    matches = [{field: getattr(match, field) for field in fields} for match in evaluation.matches]
    return {"net": evaluation.net, "matches": matches}


def _row(name: str, evaluation: Evaluation) -> list[str]:
    matches = evaluation.matches
    per_minute = 60 / evaluation.seconds / len(matches)
    dealt, taken, frags, deaths = (
        per_minute * sum(getattr(match, field) for match in matches)
        for field in ("dealt", "taken", "frags", "deaths")
    )
    won = f"{sum(match.net > 0 for match in matches)}/{len(matches)}"
    return [
        name,
        f"{evaluation.net}",
        f"{dealt:.0f}",
        f"{taken:.0f}",
        f"{frags:.1f}",
        f"{deaths:.1f}",
        won,
    ]


@click.command()
@click.argument("agent")
@click.option(
    "--matches", type=options.MATCHES, help="Default: 100, or 20 for each rung of a ladder."
)
@click.option("--opponent", metavar="AGENT", default="stock", help="Default: the stock bot.")
@click.option("--compare", metavar="AGENT", help="Also score this one, on the same seeds.")
@click.option("--ladder", is_flag=True, help="Skills 1 to 5 of six characters, or of each --bot.")
@options.config_option
@options.match_options
@options.scheduler_option
@options.server_options
def evaluate(
    agent: str, matches: int | None, opponent: str, compare: str | None, ladder: bool, **given: Any
) -> None:
    """Score AGENT on seeds that training never uses.

    AGENT is an agent file, a run's folder, `champion` (the shipped agent) or `stock`. Net is damage
    dealt minus damage taken per minute, with the 95% interval of its mean. Unless told otherwise,
    the matches are deathmatches against skill 5.
    """
    from pybridge.arena.seeds import Purpose, match_seeds
    from pybridge.training.evaluation import evaluate_on

    shared = options.Shared(**given)
    duel, stock = shared.terms(several_bots=ladder)
    player, rival = shared.player(agent, stock), shared.player(opponent, stock)
    seeds = match_seeds(Purpose.EVALUATION, matches or (20 if ladder else 100), shared.match_seed)
    if ladder:
        if compare or opponent != "stock" or shared.skill or shared.server:
            raise click.UsageError("--ladder takes no --compare, --opponent, --skill or --server.")
        _print_ladder(shared, player, seeds)
        return
    entrants = [(agent, player), *([(compare, shared.player(compare, stock))] if compare else [])]
    with shared.pool() as pool, output.progress(pool, "Playing", len(seeds) * len(entrants)):
        scores = [evaluate_on(pool, duel, entrant, rival, seeds) for _, entrant in entrants]
    lead = scores[0].lead_over(scores[-1])

    if shared.as_json:
        comparison = {"compared": _as_json(scores[-1]), "difference": lead} if compare else {}
        output.print_json(_as_json(scores[0]) | comparison)
        return
    against = "its players" if shared.server else output.name_of(rival, opponent)
    click.echo(f"Per minute against {against} ({output.terms_of(duel, pool)})")
    output.print_table(
        ["agent", "net (95% interval)", "dealt", "taken", "frags", "deaths", "won"],
        [
            _row(output.name_of(entrant, name), score)
            for (name, entrant), score in zip(entrants, scores, strict=True)
        ],
    )
    if compare:
        click.echo(f"Difference on paired seeds: {lead}")


def _print_ladder(shared: options.Shared, player: Player, seeds: list[int]) -> None:
    from pybridge.arena.types import Stock
    from pybridge.training.evaluation import NEVER_MET, SKILLS, ladder

    duel, stock = shared.terms(several_bots=True)
    others = [] if shared.arena == "mock" else shared.engine_paths().bot_names()
    others = sorted(others, key=lambda name: name not in NEVER_MET)
    bots = (
        list(dict.fromkeys(shared.bot)) or list(dict.fromkeys([stock.bot, *others]))[:LADDER_BOTS]
    )
    with (
        shared.pool() as pool,
        output.progress(pool, "Playing", len(seeds) * len(bots) * len(SKILLS)),
    ):
        rungs = ladder(pool, duel, player, bots, seeds)
    if shared.as_json:
        rows = [{"bot": s.bot, "skill": s.skill, **_as_json(score)} for s, score in rungs.items()]
        output.print_json({"ladder": rows})
        return
    click.echo(f"Net damage a minute, {len(seeds)} matches each ({output.terms_of(duel, pool)})")
    output.print_table(
        ["bot", *(f"skill {skill}" for skill in SKILLS)],
        [[bot, *(f"{rungs[Stock(bot, skill)].net}" for skill in SKILLS)] for bot in bots],
    )
