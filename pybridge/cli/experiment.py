"""`pybridge experiment`."""

from pathlib import Path
from typing import Any, get_args

import click

from pybridge.choices import StudyName
from pybridge.cli import options, output


@click.command()
@click.argument("name", type=options.choice(*get_args(StudyName), "all"), metavar="NAME")
@click.option("--out", type=options.PATH, default="studies", show_default=True)
@click.option(
    "--runs", type=click.IntRange(1, 1000), help="Runs per setup, if not the study's own."
)
@click.option("--generations", type=click.IntRange(1), help="Per run, if not the study's own.")
@click.option("--matches", type=options.MATCHES, help="Per score, if not the study's own.")
@options.together(options.arena_option, options.workers_option, options.scheduler_option)
@options.engine_options
@options.json_option
def experiment(
    name: str,
    out: Path,
    runs: int | None,
    generations: int | None,
    matches: int | None,
    **given: Any,
) -> None:
    """Run a study, or continue it where it stopped. Studies share the runs in --out.

    \b
    The papers:  table3, weights, coevolution, imitation, pruning, ladder
    The room:    online, targets, ingredients, maps
    Whole game:  tactics, mimic, levels
    Every one:   all
    """
    from pybridge.studies import STUDIES
    from pybridge.studies.lab import Lab
    from pybridge.training.config import expanded

    shared, out = options.Shared(**given), expanded(out)
    chosen = {study: conduct for study, conduct in STUDIES.items() if name in (study, "all")}
    with shared.pool() as pool, output.progress(pool, "Studying", None):
        lab = Lab(out, pool, runs=runs, generations=generations, matches=matches)
        lab.prepare(chosen)
        results = {study: lab.publish(study, conduct(lab)) for study, conduct in chosen.items()}
    if shared.as_json:
        output.print_json(results)
        return
    for table in (table for tables in results.values() for table in tables):
        click.echo(f"\n{table.title}")
        output.print_table(table.header, table.text_rows())
    click.echo(f"\nTables and figures are in {out}.")
