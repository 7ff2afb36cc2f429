"""`pybridge train`."""

import shlex
import sys
import time
from pathlib import Path
from typing import Any, get_args

import click

from pybridge.choices import Method
from pybridge.cli import options, output


@click.command()
@click.argument("config", type=options.FILE, required=False)
@click.option("--out", type=options.PATH, required=True, metavar="RUN", help="The run's folder.")
@click.option(
    "--method",
    type=options.choice(*(name for name in get_args(Method) if name != "custom")),
    help="Default: credit, the strongest.",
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
    from pybridge.analysis.runs import Generation
    from pybridge.training import loop
    from pybridge.training.run_folder import RunFolder

    shared, folder, started = options.Shared(**given), RunFolder(out), time.monotonic()
    settings = shared.settings(
        method=method, generations=generations, recording=recording and str(recording.absolute())
    )
    config = loop.settle_config(folder, settings, resume=resume, source=shared.source)

    def print_generation(row: Generation) -> None:
        # print, because the progress bar makes room only for what goes through sys.stdout
        print(
            f"generation {row.generation:>{len(str(config.generations))}}/{config.generations}  "
            f"best {row.best:+5}  mean {row.mean:+5}  dealt {row.dealt:4}  taken {row.taken:4}",
            file=sys.stderr if shared.as_json else sys.stdout,
            flush=True,
        )

    try:
        with (
            shared.pool(config.arena) as pool,
            output.progress(pool, "Training", loop.matches_left(config, folder)),
        ):
            summary = loop.train(
                config, folder, pool, resume=resume, on_generation=print_generation
            )
    except KeyboardInterrupt:
        if folder.has_config():
            click.echo(
                f"\nStopped. Continue with: pybridge train --resume --out {shlex.quote(str(out))}",
                err=True,
            )
        raise
    if shared.as_json:
        output.print_json(
            {"net": summary.net, "champion": str(folder.champion), "report": str(folder.report)}
        )
        return
    opponent = (
        output.name_of(config.opponent.stock(), "") if config.arena != "live" else "its players"
    )
    click.echo(
        f"\nChampion: {summary.net} net damage a minute on {len(summary.nets)} unseen seeds\n"
        f"  against {opponent} ({output.terms_of(config.duel, pool)})\n"
        f"Wrote {folder.champion} and {folder.report} in {time.monotonic() - started:.0f} s.\n"
        f"Fight it: pybridge play {shlex.quote(str(out))}"
    )
