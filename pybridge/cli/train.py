"""`pybridge train`."""

from __future__ import annotations

import shlex
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from pybridge.choices import Method
from pybridge.cli import options, output

if TYPE_CHECKING:
    from pybridge.analysis.runs import Generation, Summary
    from pybridge.arena.terms import Terms
    from pybridge.training.config import Config
    from pybridge.training.pool import Pool

# The options that say where to play, which a run does not keep.
PLACES = ("scheduler", "server", "keys", "engine", "data", "game_module")


@click.command()
@click.argument("config", type=options.FILE, required=False)
@click.option("--out", type=options.PATH, required=True, metavar="RUN", help="The run's folder.")
@click.option(
    "--method",
    type=options.choice(*(name for name in get_args(Method) if name != "custom")),
    help="Default: tactics, for the whole game; credit for one weapon, the room or the mock.",
)
@click.option("--generations", type=int, help="For online, matches.")
@click.option("--resume", is_flag=True, help="Continue the run in RUN, if there is one.")
@click.option("--recording", type=options.FILE, help="The player to imitate.")
@options.match_options
@options.scheduler_option
@options.server_options
def train(
    out: Path,
    method: str | None,
    generations: int | None,
    resume: bool,
    recording: Path | None,
    **given: Any,
) -> None:
    """Train an agent. Options override the settings in CONFIG, a TOML file."""
    from pybridge.training import loop
    from pybridge.training.run_folder import RunFolder

    shared, folder, started = options.Shared(**given), RunFolder(out), time.monotonic()
    settings = shared.settings(method=method, generations=generations, recording=recording)
    config = loop.settle_config(folder, settings, resume=resume, source=shared.source)
    left = loop.matches_left(config, folder, resume=resume)
    try:
        with shared.pool(config.arena) as pool, output.progress(pool, "Training", left):
            heading = [_heading(config, pool)] * config.duel.whole_game

            def print_generation(row: Generation) -> None:
                # print, because the progress bar makes room only for what goes through sys.stdout
                stream = sys.stderr if shared.as_json else sys.stdout
                print(*heading, _line(row, config), sep="\n", file=stream, flush=True)
                heading.clear()

            summary = loop.train(
                config, folder, pool, resume=resume, on_generation=print_generation
            )
    except KeyboardInterrupt:
        if folder.has_begun():
            places = [
                f" --{n.replace('_', '-')} {shlex.quote(str(given[n]))}" for n in PLACES if given[n]
            ]
            click.echo(
                f"\nStopped. Continue with: {folder.resume_command}{''.join(places)}", err=True
            )
        raise
    if shared.as_json:
        files = {"champion": str(folder.champion), "report": str(folder.report)}
        output.print_json({"net": summary.net, **files, **_whole_game_json(summary, config)})
        return
    _print_score(summary, config, pool)
    click.echo(
        f"Wrote {folder.champion} and {folder.report} in {time.monotonic() - started:.0f} s.\n"
        f"Fight it: pybridge play {shlex.quote(_as_agent(str(folder.path)))}"
    )


def _against(bots: Sequence[str], config: Config, terms: Terms, pool: Pool) -> str:
    stock = f"{', '.join(bots)} at skill {config.opponent.skill}"
    rivals = "its players" if config.arena == "live" else stock
    return f"against {rivals} ({output.terms_of(terms, pool)})"


def _heading(config: Config, pool: Pool) -> str:
    return (
        f"Training {_against(config.opponent.bots, config, config.duel, pool)}.\n"
        "Per minute, over a generation's candidates: their frags : all opponents', and deaths."
    )


def _line(row: Generation, config: Config) -> str:
    figures = (
        f"frags {row.frags:5.2f} : {row.rival_frags:5.2f}  deaths {row.deaths:5.2f}  "
        f"won {row.won:4.0%}"
        if config.duel.whole_game
        else f"best {row.best:+5}  mean {row.mean:+5}  dealt {row.dealt:4}  taken {row.taken:4}"
    )
    total = str(config.generations)
    return f"generation {row.generation:>{len(total)}}/{total}  {figures}"


def _print_score(summary: Summary, config: Config, pool: Pool) -> None:
    from pybridge.analysis.scores import Evaluation

    terms, seeds = summary.terms or config.duel, f"on {len(summary.nets)} unseen seeds"
    against = _against(config.opponent.bots[:1], config, terms, pool)
    if terms.whole_game:
        click.echo(f"\nChampion {seeds} {against}:")
        output.print_scores({"champion": Evaluation(summary.matches, terms.seconds or 0)}, terms)
        if terms.mode == "ffa":
            click.echo("The ratio is to the average opponent's frags.")
    else:
        click.echo(f"\nChampion: {summary.net} net damage a minute {seeds}\n  {against}")


def _whole_game_json(summary: Summary, config: Config) -> dict[str, object]:
    from pybridge.analysis.scores import Evaluation

    def figures(score: Evaluation) -> dict[str, object]:
        names = "frags", "rival_frags", "frag_ratio", "deaths", "suicides", "wins", "win_share"
        return {"matches": len(score.matches)} | {name: getattr(score, name) for name in names}

    if not (summary.terms and summary.terms.whole_game):
        return {}
    score = Evaluation(summary.matches, summary.terms.seconds or 0)
    if config.arena == "live":  # its maps, rules and players are its own
        return figures(score)
    maps = {name: figures(each) for name, each in score.by_map().items()}
    stock = config.opponent.stock()
    opponent = {"bot": stock.bot, "skill": stock.skill}
    return figures(score) | {"maps": maps, "terms": summary.terms, "opponent": opponent}


def _as_agent(path: str) -> str:
    """The path as a word that `play` can take for nothing else."""
    from pybridge.agent.file import OURS, is_shipped

    ours = is_shipped(path) or path == "stock" or path.startswith((OURS, "-"))
    if options.names_code(path):
        return f"{path}/"
    return f"./{path}" if ours else path
