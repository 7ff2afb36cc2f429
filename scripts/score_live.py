"""Scores an agent in real-time duels against Sarge at skill 5 on OpenArena servers, from the
servers' own logs. Each duel starts on a fresh map, as those of `pybridge evaluate` do."""

import argparse
import re
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from threading import Event

from openarena_server import PATIENCE_SECONDS, Server, punctuality

from pybridge.agent.file import CHAMPION, OURS, load_agent, save_agent
from pybridge.analysis.interval import ratio_interval
from pybridge.arena.terms import DEATHMATCH_MAPS

AGENT, RIVAL = "Agent", "Sarge"
RULES = {"g_gametype": 0, "fraglimit": 0, "timelimit": 0, "bot_nochat": 1, "sv_maxclients": 2}
RULES["g_awardpushing"] = 0  # a death in lava is nobody's frag, as in Quake III
KILL = re.compile(r"^Kill: \d+ \d+ \d+: (\S+) killed (\S+) by ", re.MULTILINE)

stopping = Event()


def wait_until(server: Server, condition: Callable[[str], object]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition(server.log()):
        if stopping.wait(0.1) or time.monotonic() > deadline:
            raise SystemExit(f"{server.log()[-1500:]}\n{server.log('serve.log')}\nNo duel began.")


def play(server: Server, agent: Path, maps: list[str], seconds: float) -> list[tuple[str, str]]:
    """Each duel's map and its part of the log."""
    duels = []
    with server.started(maps[0], RULES), server.served(str(agent), f"--name={AGENT}"):
        wait_until(server, lambda log: "ClientBegin: 0" in log)
        server.type(f"addbot {RIVAL} 5")
        wait_until(server, lambda log: "ClientBegin: 1" in log)
        for game_map in maps:
            mark = len(server.log())
            server.type(f"map {game_map}")
            wait_until(server, lambda log, mark=mark: "ClientBegin: 1" in log[mark:])
            start = server.log().index("InitGame", mark)
            stopping.wait(seconds)
            server.status()
            duels.append((game_map, server.log()[start:]))
    return duels


def counts(log: str) -> Counter[str]:
    tally = Counter[str]()
    for killer, victim in KILL.findall(log):
        tally[f"{victim} deaths"] += 1
        tally[f"{victim} suicides" if killer in (victim, "<world>") else f"{killer} frags"] += 1
    return tally


def summary(logs: list[str]) -> str:
    tallies = [counts(log) for log in logs]
    total = sum(tallies, Counter[str]())
    ratio = ratio_interval(*([each[f"{who} frags"] for each in tallies] for who in (AGENT, RIVAL)))
    pairs = (
        f"{what} {total[f'{AGENT} {what}']} : {total[f'{RIVAL} {what}']}"
        for what in ("frags", "deaths", "suicides")
    )
    return f"{len(logs)} duels, {', '.join(pairs)}, frag ratio {ratio:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agent", nargs="?", default=OURS + CHAMPION)
    parser.add_argument("--servers", type=int, default=6, help="side by side")
    parser.add_argument("--minutes", type=float, default=30, help="on each server")
    parser.add_argument("--map", action="append", help="they take turns; default: the test maps")
    parser.add_argument("--logs", type=Path, help="a new folder to keep the servers' logs in")
    given = parser.parse_args()
    maps, count = given.map or DEATHMATCH_MAPS.test, max(round(given.minutes / 5), 1)
    seconds = 60 * given.minutes / count
    with ExitStack() as stack:
        folder = given.logs or Path(stack.enter_context(tempfile.TemporaryDirectory()), "logs")
        folder.mkdir()
        save_agent(load_agent(given.agent), agent := folder / "agent.json")
        servers = [Server(folder.absolute() / str(n)) for n in range(given.servers)]
        threads = stack.enter_context(ThreadPoolExecutor(given.servers))
        stack.callback(stopping.set)
        turns = [maps[n % len(maps)] for n in range(given.servers * count)]
        played = [
            threads.submit(play, server, agent, turns[n * count : (n + 1) * count], seconds)
            for n, server in enumerate(servers)
        ]
        duels = [duel for each in played for duel in each.result()]
    print(f"{given.agent} at level 5 : {RIVAL} at skill 5, in duels of {seconds:g} seconds")
    for game_map in dict.fromkeys(turns):
        print(f"{game_map}: {summary([log for name, log in duels if name == game_map])}")
    print(f"All: {summary([log for _, log in duels])}")
    print(punctuality("\n".join(log for _, log in duels)))


if __name__ == "__main__":
    main()
