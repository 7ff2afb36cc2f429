"""`pybridge bench`."""

from typing import Any

import click

from pybridge.cli import options, output


@click.command()
@click.option(
    "--matches", type=options.MATCHES, default=240, show_default=True, help="For each case."
)
@options.together(options.seed_option, options.arena_option, options.workers_option)
@options.engine_options
@options.json_option
def bench(matches: int, **given: Any) -> None:
    """Measure the speed of several kinds of match, beside the engine's own.

    Each lasts a minute, in the room or on training maps. CPU time counts every process, start-up
    included. Run it on an idle machine.
    """
    from pybridge.training.bench import bench_maps, measure_cases, measure_floor

    shared, speeds = options.Shared(**given), {}
    if on_engine := shared.arena != "mock":
        speeds["floor"] = measure_floor(shared.engine_paths(), matches)
        speeds["floor on maps"] = measure_floor(shared.engine_paths(), matches, bench_maps(matches))
    for name, speed in measure_cases(shared.pool, matches, shared.match_seed, whole_game=on_engine):
        speeds[name] = speed
        click.echo(f"Measured {name}.", err=True)
    if shared.as_json:
        output.print_json({name: speed.figures() for name, speed in speeds.items()})
        return
    output.print_table(
        ["case", "game s per CPU s", "CPU ms a match", "matches a second", "CPU ms a seat"],
        [[name, *(f"{x:.4g}" for x in speed.figures().values())] for name, speed in speeds.items()],
    )
