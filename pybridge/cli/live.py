"""`pybridge serve` and `mod install`."""

import shlex
from contextlib import closing, suppress
from pathlib import Path

import click

from pybridge.choices import DEFAULT_ENDPOINT
from pybridge.cli import options, output

endpoint_option = click.option(
    "--endpoint", default=DEFAULT_ENDPOINT, show_default=True, help="Where the controller listens."
)


@click.command()
@click.argument("agent")
@click.option(
    "--name",
    "names",
    multiple=True,
    default=["Agent"],
    help="Add a bot of this name; repeat for more. Default: Agent.",
)
@endpoint_option
@options.keys_option
def serve(agent: str, names: tuple[str, ...], endpoint: str, keys: Path | None) -> None:
    """Drive bots with AGENT on a server that has the mod, until Ctrl-C.

    Either may start first. A changed agent file is picked up.
    """
    from pybridge.arena.address import Address
    from pybridge.arena.live.link import LiveLink
    from pybridge.live.controller import AgentFile, Controller

    file, address = AgentFile(agent), Address(endpoint, keys)
    with closing(LiveLink(address)) as link, suppress(KeyboardInterrupt):
        controller, servers = Controller(link, file.agent, names), set[int]()
        click.echo(f"Listening at {address.endpoint}.")
        while True:
            for server in {frame.server for frame in controller.answer_frames(0.5)} - servers:
                servers.add(server)
                click.echo("A server has connected.")
            if file.reload():
                controller.use(file.agent)


@click.group()
def mod() -> None:
    """Add pybridge to a server that you start yourself."""


@mod.command()
@click.argument("directory", type=click.Path(file_okay=False, path_type=Path), metavar="DIR")
@click.option("--openarena", is_flag=True, help="Wrap OpenArena's game module, not Quake III's.")
@options.module_option
@endpoint_option
@click.option("--keys", is_flag=True, help="Make keys even for an endpoint on this machine.")
@options.json_option
def install(
    directory: Path,
    openarena: bool,
    game_module: Path | None,
    endpoint: str,
    keys: bool,
    as_json: bool,
) -> None:
    """Write the mod into DIR/pybridge. DIR is the server's fs_homepath, such as ~/.q3a."""
    from pybridge.arena.address import Address
    from pybridge.arena.engine.install import Engine
    from pybridge.live.mod import find_openarena_module, install_mod

    engine = Engine(game_module=game_module or (find_openarena_module() if openarena else None))
    installed = install_mod(directory, engine, Address(endpoint), keys=keys)
    key_file = installed.controller_keys
    if as_json:
        output.print_json({"folder": str(installed.folder), "keys": key_file and str(key_file)})
        return
    home = shlex.quote(str(directory.absolute()))
    serve_options = ["--endpoint", endpoint] * (endpoint != DEFAULT_ENDPOINT)
    serve_options += ["--keys", str(key_file)] * bool(key_file)
    click.echo(
        f"Installed {installed.folder}. Add this to the server's command line, before +map:\n"
        f"  +set fs_homepath {home} +set fs_game pybridge +exec pybridge.cfg\n"
        f"Then drive its bots:\n  {shlex.join(['pybridge', 'serve', 'champion', *serve_options])}"
    )
