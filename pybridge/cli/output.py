"""Printing. Results go to stdout; progress goes to stderr."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from pybridge.analysis.scores import Evaluation
    from pybridge.arena.match import Player
    from pybridge.arena.terms import Terms
    from pybridge.training.pool import Pool


def print_json(result: object) -> None:
    import msgspec

    click.echo(msgspec.json.encode(result))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.console import Console
    from rich.table import Table

    table = Table(*header, box=None, padding=(0, 3, 0, 0), pad_edge=False)
    for row in rows:
        table.add_row(*map(str, row))
    # So wide that no figure is ever cut short, and with a user's names as plain text.
    Console(width=100_000, markup=False, emoji=False, highlight=False).print(table)


def name_of(player: Player, given: str) -> str:
    from pybridge.analysis.words import stock_words
    from pybridge.arena.match import Stock

    return stock_words(player) if isinstance(player, Stock) else given


def terms_of(terms: Terms, pool: Pool) -> str:
    from pybridge.arena.terms import maps_for

    if pool.spec.name == "live":
        return "the running server's rules"
    sets = {maps: f"the {name} maps" for name, maps in maps_for(terms.mode)._asdict().items()}
    maps = sets.get(terms.maps, " + ".join(terms.maps))
    if not terms.whole_game:
        return f"{terms.mode}, {terms.weapon}, {maps}, {pool.spec.name} arena"
    players = f" of {terms.players}" * (terms.mode != "duel")
    return f"{terms.mode}{players}, {terms.seconds} s, {maps}, level {terms.level}"


def print_limits(terms: Terms, players: Iterable[Player]) -> None:
    from pybridge.agent.policy import Policy
    from pybridge.analysis.words import limits_words

    limited = {player.sensor.whole_game for player in players if isinstance(player, Policy)}
    if True in limited:
        click.echo(click.wrap_text(f"A whole-game agent has {limits_words(terms.level)}.", 100))
    if False in limited and (terms.whole_game or True in limited):
        click.echo(f"An agent for the room has {limits_words(None)}.")


def _one_weapon_cells(score: Evaluation) -> dict[str, str]:
    own, minutes = score.own, len(score.matches) * score.seconds / 60
    return {
        "net (95% interval)": f"{score.net}",
        "dealt": f"{own.dealt / minutes:.0f}",
        "taken": f"{own.taken / minutes:.0f}",
        "frags": f"{own.frags / minutes:.1f}",
        "deaths": f"{own.deaths / minutes:.1f}",
        "won": f"{score.wins}/{len(score.matches)}",
    }


def _whole_game_cells(score: Evaluation, terms: Terms) -> dict[str, str]:
    own, rival = score.own, score.rival
    captures = {"captures": f"{own.captures} : {rival.captures}"} if terms.mode == "ctf" else {}
    return captures | {
        "frags": f"{own.frags} : {rival.frags}",
        "ratio (95%)": f"{score.frag_ratio:.2f}",
        "deaths": f"{own.deaths}",
        "suicides": f"{own.suicides} : {rival.suicides}",
        "won": f"{score.wins}/{len(score.matches)}",
        "share (95%)": f"{score.win_share:.0%}",
        "still": f"{score.still:.1%}",
        "longest": f"{score.longest_still:.1f} s",
    }


def print_scores(scores: Mapping[str, Evaluation], terms: Terms) -> None:
    """A row for each, and below it one for each of several maps. One weapon's are per minute."""
    rows = []
    for name, score in scores.items():
        maps = score.by_map()
        rows += [(name, score), *((f"  {each}", maps[each]) for each in maps if len(maps) > 1)]
    cells = [
        {"agent": name}
        | (_whole_game_cells(score, terms) if terms.whole_game else _one_weapon_cells(score))
        for name, score in rows
    ]
    print_table(list(cells[0]), [list(row.values()) for row in cells])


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
