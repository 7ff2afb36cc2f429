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
    from pybridge.arena.types import Stock
    from pybridge.learn.population import RuleList
    from pybridge.live.session import Game
    from pybridge.recording import save_recording
    from pybridge.settings import convert
    from pybridge.training.evaluation import record_stock

    shared = options.Shared(**given)
    duel, stock = shared.terms()
    grid = {"grid_size": grid_size, "grid_width": grid_width}
    sensor = convert(grid, RuleList, source="Options").sensor
    options.check_output(out, force=force)
    if human:
        if shared.arena == "mock":
            raise click.UsageError("A person needs the real game; leave out --arena mock.")
        game = Game(
            duel=duel,
            engine=shared.engine_paths(),
            bots=[stock],
            record=sensor,
            start_client=not no_client,
            client_settings=client_settings,
        )
        run_game(game, minutes=minutes, record_to=out, as_json=shared.as_json)
        return
    model, minutes = Stock(stock.bot, stock.skill, sensor), minutes or 60
    with shared.pool() as pool, output.progress(pool, "Recording", minutes * 60 // duel.seconds):
        for recording in record_stock(pool, duel, model, minutes=minutes, seed=shared.match_seed):
            save_recording(recording, out)
    if shared.as_json:
        output.print_json({"recording": str(out), "pairs": len(recording)})
    else:
        click.echo(f"Wrote {len(recording)} pairs to {out}: {recording.source}.")
