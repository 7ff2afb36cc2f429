"""`pybridge record`."""

from pathlib import Path
from typing import Any

import click

from pybridge.cli import options, output
from pybridge.cli.play import client_options, run_game


@click.command()
@click.option("--out", type=options.FILE, required=True, help="The recording to write.")
@click.option("--minutes", type=options.MINUTES, help="Default: 60, or until the person quits.")
@click.option("--human", is_flag=True, help="Record a person who fights the stock bot.")
@click.option("--grid-size", type=int, default=15, show_default=True)
@click.option("--grid-width", type=float, default=600, show_default=True)
@options.force_option
@options.config_option
@options.match_options
@client_options
def record(
    out: Path,
    minutes: int | None,
    human: bool,
    grid_size: int,
    grid_width: float,
    force: bool,
    no_client: bool,
    client_settings: dict[str, str],
    **given: Any,
) -> None:
    """Record what a stock bot or a person sees and does, for `train --method imitation`."""
    from pybridge.arena.match import Stock
    from pybridge.learn.population import RuleList
    from pybridge.ownership import check_output
    from pybridge.recording import Recorder
    from pybridge.settings import convert
    from pybridge.training.evaluation import matches_in, record_stock

    shared = options.Shared(**given)
    terms, stock = shared.terms()
    grid = {"grid_size": grid_size, "grid_width": grid_width}
    sensor = convert(grid, RuleList, source="Options").sensor
    check_output(out, force=force)
    if human:
        if shared.arena == "mock":
            raise click.UsageError("A person needs the real game; leave out --arena mock.")
        from pybridge.live.session import Game

        game = Game(
            duel=terms,
            engine=shared.engine_paths(),
            bots=[stock],
            record=sensor,
            start_client=not no_client,
            client_settings=client_settings,
        )
        run_game(game, minutes=minutes, record_to=out, as_json=shared.as_json)
        return
    model, minutes = Stock(stock.bot, stock.skill, sensor), minutes or 60
    with (
        Recorder(out) as recorder,
        shared.pool() as pool,
        output.progress(pool, "Recording", matches_in(minutes, terms)),
    ):
        for part in record_stock(pool, terms, model, minutes=minutes, seed=shared.match_seed):
            recorder.add(part)
    if shared.as_json:
        output.print_json({"recording": str(out), "pairs": recorder.pairs})
    else:
        click.echo(f"Wrote {recorder.pairs} pairs to {out}: {part.source}.")
