"""`pybridge play` and `watch`."""

from __future__ import annotations

import time
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pybridge.cli import options, output
from pybridge.cli.stopping import until_stopped

if TYPE_CHECKING:
    from pybridge.agent.senses import Sensor
    from pybridge.agent.tactics import Tactician
    from pybridge.arena.match import Match, Player
    from pybridge.learn.online import OnlineLearner
    from pybridge.live.game import Game
    from pybridge.recording import Recording
    from pybridge.results import Result

SAVE_EVERY_SECONDS = 5
LIMIT = click.IntRange(0, 9999)

client_options = options.together(
    click.option("--no-client", is_flag=True, help="Print the line that joins, and wait."),
    click.option(
        "--set",
        "client_pairs",
        metavar="NAME=VALUE",
        multiple=True,
        help="A client setting, such as r_fullscreen=0. It is kept for later games.",
    ),
)
game_options = options.together(
    options.duel_options,
    options.level_option,
    options.stock_options,
    click.option("--fraglimit", type=LIMIT, help="Default: 20, or with one weapon 0, for none."),
    click.option("--capturelimit", type=LIMIT, help="Of ctf. Default: 5."),
    click.option("--timelimit", type=LIMIT, help="Minutes. Default: 10, or with one weapon 0."),
    click.option(
        "--minutes", type=click.FloatRange(0, min_open=True), help="Stop then, whatever the score."
    ),
    click.option("--port", type=click.IntRange(1, 65535), help="On loopback. Default: a free one."),
    client_options,
    options.force_option,
    options.config_option,
    options.engine_options,
    options.json_option,
)


@dataclass
class _Options(options.Shared):
    fraglimit: int | None = None
    capturelimit: int | None = None
    timelimit: int | None = None
    minutes: float | None = None
    port: int | None = None
    no_client: bool = False
    client_pairs: tuple[str, ...] = ()
    force: bool = False

    def client_settings(self) -> dict[str, str]:
        from pybridge.live.client import parse_setting

        return dict(map(parse_setting, self.client_pairs))

    def match(self, own: Player, other: Player, person: Sensor | None = None) -> Match:
        """On one map: by the seed, one of those given, or else of the mode's training maps."""
        from msgspec import structs

        from pybridge.arena.match import Stock, versus
        from pybridge.arena.seeds import Purpose, match_seeds
        from pybridge.arena.terms import maps_for

        terms, _ = self.terms(own, other)
        if person and not self.level and "level" not in self.settings().get("duel", ()):
            terms = structs.replace(terms, level="auto")
        if not self.map and terms.maps == maps_for(terms.mode).test:
            terms = structs.replace(terms, map=maps_for(terms.mode).training)
        (seed,) = match_seeds(Purpose.OBSERVATION, 1, self.match_seed)
        match = versus(terms, own, other, seed, turn=self.match_seed - 1)
        if person:
            match = replace(match, seats=(replace(match.seats[0], player=person), *match.seats[1:]))
        bots = match.seats[bool(person) :]
        if (self.bot or self.skill) and not any(isinstance(s.player, Stock) for s in bots):
            raise click.UsageError("--bot and --skill describe a stock bot; name `stock` to play.")
        if self.level and not any(seat.sensor.whole_game for seat in bots):
            raise click.UsageError("--level is for a whole-game agent; a stock bot has --skill.")
        return match

    def game(self, match: Match, *, demo: bool = False) -> Game:
        from pybridge.live.game import Game, usual_limits

        limits = usual_limits(match.terms)
        for name in ("fraglimit", "capturelimit", "timelimit"):
            if (limit := getattr(self, name)) is not None:
                if name not in limits:
                    raise click.UsageError(f"Mode {match.terms.mode} has no --{name}.")
                limits[name] = limit
        return Game(
            match=match,
            engine=self.engine_paths(),
            limits=limits,
            port=self.port or 0,
            demo=demo,
            start_client=not self.no_client,
            client_settings=self.client_settings(),
        )


def _run(
    game: Game,
    given: _Options,
    *,
    record_to: Path | None = None,
    learning: tuple[OnlineLearner, Path] | None = None,
    demo_to: Path | None = None,
    lesson: list[Recording] | None = None,
) -> None:
    """What the person does is also added to `lesson`."""
    from pybridge.agent.file import save_agent
    from pybridge.live.session import Session
    from pybridge.recording import Recorder

    written: dict[str, str] = {}
    with (
        Session(game, recording=bool(record_to) or lesson is not None) as session,
        ExitStack() as finish,
    ):

        def save_recorded() -> None:
            part = session.newly_recorded()
            if part and lesson is not None:
                lesson.append(part)
            if part and recorder:
                recorder.add(part)
                written["recording"] = str(record_to)

        def save_learnt(learner: OnlineLearner, path: Path) -> None:
            state = session.controller.learnt() or learner.state
            save_agent(learner.continued(state, 0).agent(), path)
            written["learnt"] = str(path)

        if learning:
            finish.callback(save_learnt, *learning)
        recorder = record_to and finish.enter_context(Recorder(record_to))
        finish.callback(save_recorded)
        end = time.monotonic() + 60 * (given.minutes or float("inf"))
        with until_stopped():
            if game.start_client:
                keys = (
                    "W A S D move, the mouse aims and fires" if game.person else "Tab shows scores"
                )
                click.echo(f"{keys}, F10 quits.", err=True)
            else:
                click.echo(f"Serving at {session.address} until Ctrl-C. Join with:", err=True)
                click.echo(session.connect_line, err=given.as_json)
            while session.play(min(SAVE_EVERY_SECONDS, end - time.monotonic())):
                save_recorded()
        if demo_to:
            written["demo"] = str(session.save_demo(demo_to))
    _print(game, session.result(), session.reached_limit, written, as_json=given.as_json)


def _print(
    game: Game, result: Result, finished: bool, written: dict[str, str], *, as_json: bool
) -> None:
    from pybridge.live.game import AGENT_NAME
    from pybridge.results import total

    seats = dict(zip(game.names(), result.seats, strict=True))
    sides = {name.lower(): total([seats[name]]) for name in ("You", AGENT_NAME) if name in seats}
    if as_json:
        match = {"map": result.map, "finished": finished, "won": result.won, "seats": result.seats}
        output.print_json(sides | match | written)
        return
    if len(sides) < len(seats):
        terms = game.match.terms
        shown = ["name", *["team"] * terms.has_teams, "score", "frags", "deaths"]
        shown += ["captures"] * (terms.mode == "ctf")
        best_first = sorted(result.seats, key=lambda seat: -seat.score)
        output.print_table(shown, [[getattr(seat, name) for name in shown] for seat in best_first])
    click.echo(
        "   ".join(
            f"{name.capitalize()}: {s.frags} frags, {s.deaths} deaths, "
            f"dealt {s.dealt}, took {s.taken}."
            for name, s in sides.items()
        )
    )
    if finished and result.won is not None:
        click.echo(f"{game.names()[0]} {'won' if result.won else 'lost'} on {result.map}.")
    for path in written.values():
        click.echo(f"Wrote {path}.")


def record_person(sensor: Sensor, path: Path, **chosen: Any) -> None:
    """For `record --human`: against stock bots, with no limit to end the match."""
    given = _Options(**chosen)
    stock = given.player("pybridge:stock")
    _run(replace(given.game(given.match(stock, stock, sensor)), limits={}), given, record_to=path)


def _learner(player: Player) -> OnlineLearner:
    from pybridge.agent.rules import Agent
    from pybridge.learn.online import OnlineLearner, OnlineSettings

    if not isinstance(player, Agent):
        raise click.UsageError(
            "Only an agent can --learn from you, not a stock bot or your own policy. "
            "Name one, such as champion, or leave AGENT out for room-champion."
        )
    return OnlineLearner.starting_from(player, OnlineSettings(), seed=0)


def _play_and_study(
    game: Game, given: _Options, agent: Tactician, record_to: Path | None, agent_to: Path
) -> None:
    from pybridge.agent.file import save_agent
    from pybridge.learn.manner import Manner
    from pybridge.learn.mimic import FEWEST_MOMENTS
    from pybridge.recording import joined
    from pybridge.training.rematch import improved

    terms, lesson = game.match.terms, list["Recording"]()
    if terms.mode != "duel":
        raise click.UsageError("A whole-game agent can --learn only in --mode duel.")
    _run(game, given, record_to=record_to, lesson=lesson)
    save_agent(agent, agent_to)
    if not lesson or len(Manner(person := joined(lesson))) < FEWEST_MOMENTS:
        click.echo(f"It saw too little of you to learn from. Wrote {agent_to} unchanged.", err=True)
        return
    click.echo("It now trains against a mimic of you for a few minutes. Ctrl-C stops.", err=True)
    with given.pool() as pool, output.progress(pool, "Learning", None):
        better = improved(agent, person, terms.maps[0], pool)
    if better is not None:
        save_agent(better, agent_to)
    outcome = "unchanged, since it found nothing clearly better" if better is None else "improved"
    click.echo(f"Wrote {agent_to}: {outcome}.", err=True)


@click.command()
@click.argument("agent", required=False)
@click.option("--teammate", metavar="AGENT", help="In team and ctf. Default: as your opponents.")
@click.option("--record", "record_to", type=options.FILE, help="Record yourself, for imitation.")
@click.option("--learn", "agent_to", type=options.FILE, help="Let the bot learn; save it here.")
@game_options
def play(
    agent: str | None,
    teammate: str | None,
    record_to: Path | None,
    agent_to: Path | None,
    **chosen: Any,
) -> None:
    """Fight AGENT in the real client: a file, a run, `champion` (the default) or `stock`."""
    from pybridge.agent.file import CHAMPION, ROOM_CHAMPION
    from pybridge.agent.senses import Sensor
    from pybridge.agent.tactics import Tactician
    from pybridge.ownership import check_output

    given = _Options(**chosen)
    if len(given.map) > 1:
        raise click.UsageError("Give --map once.")
    if record_to and agent_to and record_to.resolve() == agent_to.resolve():
        raise click.UsageError("Give --record and --learn different files.")
    for path in filter(None, (record_to, agent_to)):
        check_output(path, force=given.force)
    opponent = given.player(agent or f"pybridge:{ROOM_CHAMPION if agent_to else CHAMPION}")
    studies = isinstance(opponent, Tactician)  # after the game
    learning = (_learner(opponent), agent_to) if agent_to and not studies else None
    ally = given.player(teammate) if teammate else opponent
    match = given.match(ally, learning[0] if learning else opponent, Sensor())
    if teammate and not match.seats[1].scored:
        raise click.UsageError("A --teammate needs --mode team or ctf, and 4 or more --players.")
    if agent_to and isinstance(opponent, Tactician):
        _play_and_study(given.game(match), given, opponent, record_to, agent_to)
    else:
        _run(given.game(match), given, record_to=record_to, learning=learning)


@click.command()
@click.argument("agent")
@click.option("--opponent", metavar="AGENT", help="Default: stock.")
@click.option("--demo", "demo_to", type=options.FILE, help="Save a demo that the client can play.")
@options.seed_option
@game_options
def watch(agent: str, opponent: str | None, demo_to: Path | None, **chosen: Any) -> None:
    """Watch AGENT play, through its own eyes. A saved .dm_71 demo is replayed."""
    from pybridge.arena.engine.demo import DEMO_SUFFIX
    from pybridge.live.demo import demo_path, play_demo
    from pybridge.ownership import check_output

    given = _Options(**chosen)
    if agent.endswith(DEMO_SUFFIX):
        play_demo(Path(agent), given.engine_paths(), given.terms()[0], given.client_settings())
        return
    if demo_to:
        demo_to = demo_path(demo_to)
        check_output(demo_to, force=given.force)
    players = given.player(agent), given.player(opponent or "pybridge:stock")
    game = given.game(given.match(*players), demo=bool(demo_to))
    _run(game, given, demo_to=demo_to)
