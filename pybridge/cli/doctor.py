"""`pybridge doctor`."""

from collections.abc import Callable
from typing import Any

import click

from pybridge.cli import options, output
from pybridge.errors import PybridgeError


@click.command()
@options.engine_options
@options.json_option
def doctor(**given: Any) -> int:
    """Check the engine, its data, the module and the client, and print each fix.

    Exits with 1 if training cannot run. The client is needed only to play and watch.
    """
    from pybridge.api import evaluate
    from pybridge.arena.engine.install import find_bridge_module
    from pybridge.arena.factory import ArenaSpec
    from pybridge.arena.match import Stock
    from pybridge.arena.terms import DEATHMATCH_MAPS, FLAG_MAPS, Terms
    from pybridge.live.client import find_client

    shared = options.Shared(**given)
    engine = shared.engine_paths()

    def trial_match() -> str:
        bot = Stock(engine.bot_names()[0])
        score = evaluate(bot, bot, matches=1, engine=engine, workers=1).matches[0]
        return f"two stock bots dealt {score.dealt} and {score.taken} in a minute"

    def usual_maps() -> str:
        every = [Terms("duel", map=maps) for maps in DEATHMATCH_MAPS]
        every += [Terms("ctf", map=maps) for maps in FLAG_MAPS]
        found = map(ArenaSpec(engine=engine).check, every)
        return f"{sum(map(len, found))} to train and test on"

    def check(find: Callable[[], object]) -> dict[str, Any]:
        try:
            return {"ok": True, "detail": str(find())}
        except PybridgeError as error:
            return {"ok": False, "detail": str(error)}

    checks = {
        "engine": check(engine.find_server),
        "game": check(engine.find_game_module),
        "data": check(
            lambda: f"{len(engine.bot_names())} bots in {engine.find_bot_packs()[0].parent}"
        ),
        "module": check(find_bridge_module),
    }
    if all(result["ok"] for result in checks.values()):
        checks["match"] = check(trial_match)
        checks["maps"] = check(usual_maps)
    can_train = all(result["ok"] for result in checks.values())
    checks["client"] = check(lambda: find_client(engine).program)
    if shared.as_json:
        output.print_json({"ok": can_train, "checks": checks})
    else:
        for name, result in checks.items():
            click.echo(f"{'ok' if result['ok'] else 'MISSING':8}{name:8}{result['detail']}")
    return 0 if can_train else 1
