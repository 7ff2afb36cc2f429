"""Times the Python API's calls on small and tenfold inputs. Needs an idle machine.

python scripts/measure_calls.py
"""

import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import partial

import pybridge

Call = Callable[[], object]
MINUTE = {"mode": "duel", "map": "oa_dm4", "seconds": 60}


def calls(scale: int) -> Iterator[tuple[str, Call]]:
    champion = pybridge.load_agent("champion")
    duels = partial(pybridge.evaluate, champion, matches=8 * scale, terms=MINUTE)
    yield f"evaluate, {8 * scale} duels", duels
    yield "trajectories of those", partial(pybridge.trajectories, duels())

    weights, rules = champion.weights, champion.rules
    agents = [pybridge.Tactician(weights * (1 + n / 1000), rules) for n in range(8 * scale)]
    population = partial(pybridge.evaluate_all, agents, matches=2, terms=MINUTE)
    yield f"evaluate_all, {len(agents)} agents", population

    duel = pybridge.evaluate(champion, matches=1, terms=MINUTE | {"seconds": 60 * scale})
    for path in ("duel.html", "duel.dm_71"):
        yield f"save_replay, {scale} minutes as {path}", partial(pybridge.save_replay, duel, path)

    record = partial(pybridge.record, minutes=20 * scale)
    yield f"record, {20 * scale} minutes", record
    yield "save_recording of those", partial(pybridge.save_recording, record(), "sarge.npz")
    yield "load_recording of those", partial(pybridge.load_recording, "sarge.npz")

    shape = {"method": "paper", "generations": 1, "agent": {"rules": 100 * scale}}
    brief = shape | {"final": {"play_off_matches": 1, "score_matches": 20}}
    folder = f"run-{scale}"
    yield f"train, a generation of {100 * scale} rules", partial(pybridge.train, folder, brief)
    yield "load_run of that", partial(pybridge.load_run, folder)
    yield "load_agent of that", partial(pybridge.load_agent, folder)
    yield "save_agent of that", partial(pybridge.save_agent, pybridge.load_agent(folder), "a.json")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for scale in (1, 10):
            for name, call in calls(scale):
                started = time.perf_counter()
                call()
                print(f"{name:46}{time.perf_counter() - started:8.3f} s", flush=True)


if __name__ == "__main__":
    main()
