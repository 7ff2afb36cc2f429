"""`pybridge play` and `watch`."""

from __future__ import annotations

import re
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pybridge.cli import options, output

if TYPE_CHECKING:
    from pybridge.live.session import Game

SAVE_EVERY_SECONDS = 5


def _client_settings(
    _: click.Context, __: click.Parameter, pairs: tuple[str, ...]
) -> dict[str, str]:
    for pair in pairs:
        if not re.fullmatch(r"(?!net_|fs_|com_)\w+=[\w.^ -]*", pair, re.ASCII | re.IGNORECASE):
            raise click.BadParameter(
                f"{pair!r} is not NAME=VALUE in letters, digits, spaces and . ^ _ -, or sets "
                "net_, fs_ or com_, which are pybridge's."
            )
    return dict(pair.split("=") for pair in pairs)


client_options = options.together(
    click.option("--no-client", is_flag=True, help="Print the line that joins, and wait."),
    click.option(
        "--set",
        "client_settings",
        metavar="NAME=VALUE",
        multiple=True,
        callback=_client_settings,
        help="A client setting, such as r_fullscreen=0.",
    ),
)
game_options = options.together(
    click.option(
        "--minutes", type=click.FloatRange(0, min_open=True), help="Default: until you quit."
    ),
    client_options,
    options.force_option,
    options.config_option,
    options.duel_options,
    options.stock_options,
    options.engine_options,
    options.json_option,
)


def run_game(
    game: Game,
    *,
    minutes: float | None,
    as_json: bool,
    record_to: Path | None = None,
    agent_to: Path | None = None,
    demo_to: Path | None = None,
) -> None:
    from pybridge.agent.file import save_agent
    from pybridge.live.session import Session
    from pybridge.recording import save_recording

    written: dict[str, str] = {}
    with Session(game) as session:

        def save_what_was_recorded() -> None:
            if record_to and (recording := session.recording()):
                save_recording(recording, record_to)
                written["recording"] = str(record_to)

        end = time.monotonic() + 60 * (minutes or float("inf"))
        try:
            with suppress(KeyboardInterrupt):
                if game.start_client:
                    click.echo("W A S D move, the mouse aims and fires, F10 quits.", err=True)
                else:
                    click.echo(f"Serving at {session.address} until Ctrl-C. Join with:", err=True)
                    click.echo(session.connect_line, err=as_json)
                while session.play(min(SAVE_EVERY_SECONDS, end - time.monotonic())):
                    save_what_was_recorded()
        finally:
            save_what_was_recorded()
            if agent_to and (learnt := session.controller.agent()):
                save_agent(learnt, agent_to)
                written["learnt"] = str(agent_to)
        if demo_to:
            written["demo"] = str(session.save_demo(demo_to))

    sides = {"you": session.person} if not game.spectate else {}
    sides |= {"agent": session.agent} if game.agent else {}
    if as_json:
        output.print_json(sides | written)
        return
    click.echo(
        "   ".join(
            f"{name.capitalize()}: {s.frags} frags, {s.deaths} deaths, "
            f"dealt {s.dealt}, took {s.taken}."
            for name, s in sides.items()
        )
    )
    for path in written.values():
        click.echo(f"Wrote {path}.")


@click.command()
@click.argument("agent", default="champion")
@click.option("--record", "record_to", type=options.FILE, help="Record yourself, for imitation.")
@click.option("--learn", "agent_to", type=options.FILE, help="Let the bot learn; save it here.")
@game_options
def play(
    agent: str,
    record_to: Path | None,
    agent_to: Path | None,
    minutes: float | None,
    no_client: bool,
    client_settings: dict[str, str],
    force: bool,
    **given: Any,
) -> None:
    """Fight AGENT in the real client: a file, a run, `champion` (the default) or `stock`."""
    from pybridge.agent.file import load_agent
    from pybridge.agent.senses import Sensor
    from pybridge.live.session import Game

    shared = options.Shared(**given)
    duel, stock = shared.terms()
    if agent == "stock" and agent_to:
        raise click.UsageError("A stock bot cannot --learn; name an agent.")
    if agent != "stock" and (shared.bot or shared.skill):
        raise click.UsageError("--bot and --skill describe a stock bot; use `pybridge play stock`.")
    for path in filter(None, (record_to, agent_to)):
        options.check_output(path, force=force)
    game = Game(
        duel=duel,
        engine=shared.engine_paths(),
        agent=None if agent == "stock" else load_agent(agent),
        online=bool(agent_to),
        bots=[stock] if agent == "stock" else [],
        record=Sensor() if record_to else None,
        start_client=not no_client,
        client_settings=client_settings,
    )
    run_game(game, minutes=minutes, as_json=shared.as_json, record_to=record_to, agent_to=agent_to)


@click.command()
@click.argument("agent")
@click.option("--demo", "demo_to", type=options.FILE, help="Save a demo that the client can play.")
@game_options
def watch(
    agent: str,
    demo_to: Path | None,
    minutes: float | None,
    no_client: bool,
    client_settings: dict[str, str],
    force: bool,
    **given: Any,
) -> None:
    """Watch AGENT fight a stock bot, through its own eyes. A saved .dm_71 demo is replayed."""
    from pybridge.agent.file import load_agent
    from pybridge.live.demo import DEMO_SUFFIX, demo_path, play_demo
    from pybridge.live.session import Game

    shared = options.Shared(**given)
    duel, stock = shared.terms()
    if agent.endswith(DEMO_SUFFIX):
        play_demo(Path(agent), shared.engine_paths(), duel, client_settings)
        return
    if demo_to:
        demo_to = demo_path(demo_to)
        options.check_output(demo_to, force=force)
    game = Game(
        duel=duel,
        engine=shared.engine_paths(),
        agent=load_agent(agent),
        bots=[stock],
        spectate=True,
        demo=bool(demo_to),
        start_client=not no_client,
        client_settings=client_settings,
    )
    run_game(game, minutes=minutes, as_json=shared.as_json, demo_to=demo_to)
