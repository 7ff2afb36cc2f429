"""`pybridge record`."""

from pathlib import Path
from typing import Any

import click

from pybridge.cli import options, output
from pybridge.cli.play import client_options, record_person


@click.command()
@click.argument("agent", required=False)
@click.option("--out", type=options.FILE, required=True, help="The recording to write.")
@click.option("--minutes", type=options.MINUTES, help="Default: 60, or until the person quits.")
@click.option("--human", is_flag=True, help="Record a person who fights the stock bot.")
@click.option("--grid-size", type=int, help="Default: 15, or the agent's own.")
@click.option("--grid-width", type=float, help="Default: 600, or the agent's own.")
@options.force_option
@options.config_option
@options.match_options
@client_options
def record(
    agent: str | None,
    out: Path,
    minutes: int | None,
    human: bool,
    grid_size: int | None,
    grid_width: float | None,
    force: bool,
    no_client: bool,
    client_pairs: tuple[str, ...],
    **given: Any,
) -> None:
    """Record what a stock bot, AGENT or a person sees and does, for methods imitation and mimic."""
    from pybridge.learn.population import RuleList
    from pybridge.ownership import check_output
    from pybridge.recording import Recorder
    from pybridge.settings import convert
    from pybridge.training.evaluation import matches_in, record_stock
    from pybridge.training.watching import with_grid

    shared = options.Shared(**given)
    players = [shared.player(agent)] if agent and not human else []
    terms, stock = shared.terms(*players)
    asked = {"grid_size": grid_size, "grid_width": grid_width}
    grid = {name: value for name, value in asked.items() if value is not None}
    sensor = convert(grid, RuleList, source="Options").sensor
    check_output(out, force=force)
    if human:
        if agent:
            raise click.UsageError("To record yourself against AGENT, use `play AGENT --record`.")
        if shared.arena == "mock":
            raise click.UsageError("A person needs the real game; leave out --arena mock.")
        record_person(
            sensor, out, minutes=minutes, no_client=no_client, client_pairs=client_pairs, **given
        )
        return
    model = with_grid(players[0] if players else stock, sensor if grid else None)
    minutes, seed = minutes or 60, shared.match_seed
    with (
        Recorder(out) as recorder,
        shared.pool() as pool,
        output.progress(pool, "Recording", matches_in(minutes, terms)),
    ):
        for part in record_stock(pool, terms, model, stock, minutes=minutes, seed=seed):
            recorder.add(part)
    if shared.as_json:
        output.print_json({"recording": str(out), "pairs": recorder.pairs})
    else:
        click.echo(f"Wrote {recorder.pairs} pairs to {out}: {part.source}.")
