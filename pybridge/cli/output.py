"""Printing. Results go to stdout; progress goes to stderr."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from pybridge.arena.types import Duel, Player
    from pybridge.training.pool import Pool


def print_json(result: object) -> None:
    import msgspec

    click.echo(msgspec.json.encode(result))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [header, *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        click.echo("   ".join(map(str.ljust, line, widths)).rstrip())


def name_of(player: Player, given: str) -> str:
    from pybridge.arena.types import Stock

    return f"{player.bot} at skill {player.skill}" if isinstance(player, Stock) else given


def terms_of(duel: Duel, pool: Pool) -> str:
    if pool.spec.name == "live":
        return "the running server's rules"
    return f"{duel.mode}, {duel.weapon}, {duel.map}, {pool.spec.name} arena"


@contextmanager
def progress(pool: Pool, label: str, total: int | None) -> Iterator[None]:
    """On a terminal, a bar over the matches that the pool plays, with the time left."""
    if not sys.stderr.isatty():
        yield
        return
    from rich import progress as parts
    from rich.console import Console

    columns = parts.BarColumn(), parts.MofNCompleteColumn(), "matches,", parts.TimeRemainingColumn()
    bar = parts.Progress(
        label,
        *columns,
        "left",
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        refresh_per_second=4,
        redirect_stdout=sys.stdout.isatty(),
    )
    with bar:
        task = bar.add_task(label, total=total)
        pool.on_played = lambda matches: bar.advance(task, matches)
        yield
