"""`pybridge serve` and `mod install`."""

import logging
import shlex
import time
from contextlib import closing
from pathlib import Path

import click

from pybridge.choices import DEFAULT_ENDPOINT, Level
from pybridge.cli import options, output
from pybridge.cli.stopping import until_stopped

TIME = "%Y-%m-%d %H:%M:%S"


def _say(text: str) -> None:
    click.echo(f"{time.strftime(TIME)} {text}")


@click.command()
@click.argument("agent", default="")
@click.option(
    "--name",
    "names",
    multiple=True,
    metavar="NAME[,KEY=VALUE...]",
    help="Add a bot; repeat for more. Its keys are level, team, model and agent. Default: Agent.",
)
@click.option("--roster", type=options.FILE, help="Take the bots from a TOML file.")
@click.option("--fill", type=click.IntRange(0, 64), help="Keep this many players, counting all.")
@options.level_option
@click.option(
    "--endpoint", default=DEFAULT_ENDPOINT, show_default=True, help="Where the controller listens."
)
@options.keys_option
def serve(
    agent: str,
    names: tuple[str, ...],
    roster: Path | None,
    fill: int | None,
    level: Level | None,
    endpoint: str,
    keys: Path | None,
) -> None:
    """Drive bots with AGENT (default: champion) on a server that has the mod, until Ctrl-C.

    Either may start first. A changed agent or roster file is picked up.
    """
    from pybridge.arena.address import Address
    from pybridge.arena.live.link import LiveLink
    from pybridge.arena.loop import single_threaded
    from pybridge.live.attendance import Attendance
    from pybridge.live.controller import Controller
    from pybridge.live.roster_file import RosterSettings, ServedRoster, parse_bot

    given = RosterSettings(agent, level, fill, tuple(map(parse_bot, names)))
    words = filter(options.names_code, {agent, *(bot.agent for bot in given.bot)})
    served = ServedRoster(given, roster, {word: options.load_policy(word) for word in words})
    address, attendance = Address(endpoint, keys), Attendance()
    for handler in logging.getLogger().handlers:
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", TIME))
    with closing(LiveLink(address)) as link, single_threaded(), until_stopped():
        controller = Controller(link, served.roster)
        _say(f"Listening at {address.endpoint}.")
        while True:
            for line in attendance.news(controller.answer_frames(0.5)):
                _say(line)
            if served.reload():
                controller.use(served.roster)


@click.group()
def mod() -> None:
    """Add pybridge to a server that you start yourself."""


@mod.command()
@click.argument("directory", type=click.Path(file_okay=False, path_type=Path), metavar="DIR")
@click.option("--openarena", is_flag=True, help="Wrap OpenArena's game module, not Quake III's.")
@options.module_option
@click.option("--endpoint", help=f"Where the controller listens. Default: {DEFAULT_ENDPOINT}.")
@click.option("--keys", is_flag=True, help="Make keys for this server alone, in place of yours.")
@options.json_option
def install(
    directory: Path,
    openarena: bool,
    game_module: Path | None,
    endpoint: str | None,
    keys: bool,
    as_json: bool,
) -> None:
    """Write the mod into DIR/pybridge. DIR is the server's fs_homepath, such as ~/.q3a.

    Repeating it upgrades the mod, and keeps whatever you do not give again.
    """
    from pybridge.arena.live.keys import CONTROLLER_FILE
    from pybridge.live.mod import find_openarena_module, install_mod

    module = game_module or (find_openarena_module() if openarena else None)
    installed = install_mod(directory, module, endpoint, keys=keys)
    folder, endpoint = installed.folder, installed.address.endpoint
    key_file = str(folder / CONTROLLER_FILE) if installed.has_own_keys else None
    if as_json:
        output.print_json({"folder": str(folder), "keys": key_file, "endpoint": endpoint})
        return
    home = shlex.quote(str(folder.parent.absolute()))
    serve_options = ["--endpoint", endpoint] * (endpoint != DEFAULT_ENDPOINT)
    serve_options += ["--keys", key_file] if key_file else []
    click.echo(
        f"Installed {folder}. Add this to the server's command line, before +map:\n"
        f"  +set fs_homepath {home} +set fs_game pybridge +exec pybridge.cfg\n"
        f"Then drive its bots:\n  {shlex.join(['pybridge', 'serve', *serve_options])}"
    )
