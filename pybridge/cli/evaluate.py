"""`pybridge evaluate`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pybridge.cli import options, output

if TYPE_CHECKING:
    from pybridge.analysis.scores import Evaluation
    from pybridge.arena.match import Player

LADDER_BOTS = 6
LADDER_MATCHES = 20
MATCH_KEYS = ("seed", "dealt", "taken", "frags", "deaths", "map", "won", "seats")


def _totals(score: Evaluation) -> dict[str, object]:
    names = ("net", "frags", "rival_frags", "frag_ratio", "wins", "draws", "win_share")
    return {name: getattr(score, name) for name in (*names, "still", "longest_still")}


def _as_json(score: Evaluation) -> dict[str, object]:
    return _totals(score) | {
        "maps": {name: _totals(part) for name, part in score.by_map().items()},
        "matches": [{key: getattr(match, key) for key in MATCH_KEYS} for match in score.matches],
    }


@click.command()
@click.argument("agent")
@click.option(
    "--matches",
    type=options.MATCHES,
    help="Default: 96, or 100 with one weapon, or 20 for each rung of a ladder.",
)
@click.option("--opponent", metavar="AGENT", help="Default: the stock bot.")
@click.option("--compare", metavar="AGENT", help="Also score this one, on the same seeds.")
@click.option("--ladder", is_flag=True, help="Skills 1 to 5 of six characters, or of each --bot.")
@click.option("--replay", type=options.FILE, help="Write one match as a page, or as a .dm_71 demo.")
@click.option("--replay-match", type=options.MATCHES, help="Which match that is. Default: 1.")
@click.option(
    "--replay-seat",
    type=click.IntRange(min=1),
    help="Whom it follows, counted from 1. Default: AGENT's first seat.",
)
@click.option("--trajectories", type=options.FILE, help="Write every decision as a .npz's columns.")
@options.force_option
@options.config_option
@options.match_options
@options.scheduler_option
@options.server_options
def evaluate(
    agent: str,
    matches: int | None,
    opponent: str | None,
    compare: str | None,
    ladder: bool,
    replay: Path | None,
    replay_match: int | None,
    replay_seat: int | None,
    trajectories: Path | None,
    force: bool,
    **given: Any,
) -> None:
    """Score AGENT on seeds that training never uses.

    AGENT is an agent file, a run's folder, `champion`, `room-champion`, `stock`, or your own policy
    as FILE.py:NAME or MODULE:NAME. Unless told otherwise it meets Sarge at skill 5: a whole-game
    agent in five-minute duels on the test maps, and any other in one-minute deathmatches in the
    room. Net is damage dealt minus damage taken per minute.
    """
    from pybridge.analysis.interval import mean_interval
    from pybridge.arena.seeds import Purpose, match_seeds
    from pybridge.files import pack_arrays, write_atomically
    from pybridge.ownership import check_output
    from pybridge.training import again
    from pybridge.training.evaluation import evaluate_pairs, usual_matches

    shared = options.Shared(**given)
    player = shared.player(agent)
    outputs = [path for path in (replay, trajectories) if path]
    if (replay_match or replay_seat) and not replay:
        raise click.UsageError("--replay-match and --replay-seat need --replay FILE.")
    if outputs and (ladder or shared.server):
        raise click.UsageError("--replay and --trajectories take no --ladder or --server.")
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise click.UsageError("Give --replay and --trajectories different files.")
    for path in outputs:
        check_output(path, force=force)
    if ladder:
        if compare or opponent not in (None, "stock") or shared.skill or shared.server:
            raise click.UsageError("--ladder takes no --compare, --opponent, --skill or --server.")
        _print_ladder(shared, player, matches or LADDER_MATCHES)
        return
    entrants = [(agent, player), *([(compare, shared.player(compare))] if compare else [])]
    rival = shared.player(opponent or "pybridge:stock")
    players = [*(entrant for _, entrant in entrants), rival]
    terms, _ = shared.terms(*players)
    seeds = match_seeds(Purpose.EVALUATION, matches or usual_matches(terms), shared.match_seed)
    if (shown := (replay_match or 1) - 1) >= len(seeds):
        raise click.UsageError(f"There are {len(seeds)} matches; lower --replay-match.")
    if replay_seat and replay_seat > terms.seats:
        raise click.UsageError(f"There are {terms.seats} seats; lower --replay-seat.")
    if trajectories:
        again.check_trajectories(len(seeds), terms.decisions, terms.seats)
    names = [output.name_of(entrant, word) for word, entrant in entrants]
    against = "its players" if shared.server else output.name_of(rival, opponent or "")
    with shared.pool() as pool, output.progress(pool, "Playing", len(seeds) * len(entrants)):
        scores = evaluate_pairs(pool, terms, [(each, rival) for _, each in entrants], seeds)
        if replay:
            seat = replay_seat - 1 if replay_seat else None
            again.save_replay(pool, scores[0], shown, seat, replay, names[0])
        if trajectories:
            write_atomically(trajectories, pack_arrays(again.trajectories(pool, scores[0])))
    first, last = scores[0], scores[-1]
    lead = first.lead_over(last)
    margin = mean_interval([a - b for a, b in zip(first.margins, last.margins, strict=True)])

    if shared.as_json:
        comparison = {"compared": _as_json(last), "difference": lead, "score_difference": margin}
        played = {} if shared.server else {"terms": terms}
        output.print_json(_as_json(first) | played | (comparison if compare else {}))
        return
    what = "Totals" if terms.whole_game else "Per minute"
    click.echo(f"{what} against {against} ({output.terms_of(terms, pool)})")
    output.print_scores(dict(zip(names, scores, strict=True)), terms)
    if compare and terms.whole_game:
        click.echo(f"Difference in the lead in score a match, on paired seeds: {margin:+.1f}")
    elif compare:
        click.echo(f"Difference on paired seeds: {lead}")
    if terms.mode == "ffa":
        click.echo("The ratio is to the average opponent's frags.")
    output.print_limits(terms, players)
    for path in outputs:
        click.echo(f"Wrote {path}.")


def _print_ladder(shared: options.Shared, player: Player, matches: int) -> None:
    from pybridge.arena.match import NEVER_MET, Stock
    from pybridge.arena.seeds import Purpose, match_seeds
    from pybridge.training.evaluation import SKILLS, ladder

    terms, stock = shared.terms(player, several_bots=True)
    seeds = match_seeds(Purpose.EVALUATION, matches, shared.match_seed)
    others = [] if shared.arena == "mock" else shared.engine_paths().bot_names()
    others = sorted(others, key=lambda name: name not in NEVER_MET)
    bots = (
        list(dict.fromkeys(shared.bot)) or list(dict.fromkeys([stock.bot, *others]))[:LADDER_BOTS]
    )
    with (
        shared.pool() as pool,
        output.progress(pool, "Playing", len(seeds) * len(bots) * len(SKILLS)),
    ):
        rungs = ladder(pool, terms, player, bots, seeds)
    if shared.as_json:
        rows = [{"bot": s.bot, "skill": s.skill, **_as_json(score)} for s, score in rungs.items()]
        output.print_json({"ladder": rows, "terms": terms})
        return
    what = "Frag ratio" if terms.whole_game else "Net damage a minute"
    click.echo(f"{what}, {len(seeds)} matches each ({output.terms_of(terms, pool)})")
    cells = {
        rung: f"{score.frag_ratio:.2f}" if terms.whole_game else f"{score.net}"
        for rung, score in rungs.items()
    }
    output.print_table(
        ["bot", *(f"skill {skill}" for skill in SKILLS)],
        [[bot, *(cells[Stock(bot, skill)] for skill in SKILLS)] for bot in bots],
    )
