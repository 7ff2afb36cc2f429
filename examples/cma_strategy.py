"""Lets pycma tune the turns of nine rules, as a Strategy. Needs `pip install cma`.

Stop it at any moment and start it again: it goes on, and ends with the same champion.
"""

import cma
import numpy as np

import pybridge

BEARINGS = np.array([-120, -45, -15, -5, 0, 5, 15, 45, 120])
SITUATIONS = pybridge.Situations(
    sensor=pybridge.Sensor(size=0, pitch=True),
    sigma=0.0,
    grids=np.empty((len(BEARINGS), 0, 0), np.uint8),
    scales={"bearing": 1.0},
    senses=BEARINGS[:, None],
)
DEGREES = 10 + np.abs(BEARINGS) / 2  # of turn in each rule, for a gene of 1
CANDIDATES = 12


def agent_for(genes):
    turns = np.clip(genes * DEGREES, -180, 180)
    commands = [(1, 0, turn, abs(at) < 20) for at, turn in zip(BEARINGS, turns, strict=True)]
    return pybridge.Agent(SITUATIONS, commands)


def search_after(state, rng):
    """A state holds only arrays, so pycma's own is made again from what it has been told."""
    options = {"popsize": CANDIDATES, "verbose": -9, "seed": np.nan}
    options["randn"] = lambda *shape: rng.standard_normal(shape)
    search = cma.CMAEvolutionStrategy(np.zeros(len(BEARINGS)), 0.5, options)
    for genes, losses in zip(state["genes"], state["losses"], strict=True):
        search.ask()
        search.tell(list(genes), list(losses))
    return search


class Cma(pybridge.Strategy):
    def start(self, rng):
        shape = 0, CANDIDATES
        return {"genes": np.empty((*shape, len(BEARINGS))), "losses": np.empty(shape)}

    def ask(self, state, generation, rng):
        return [pybridge.Entry(agent_for(genes)) for genes in search_after(state, rng).ask()]

    def tell(self, state, generation, entries, results):
        new = {
            "genes": [entry.agent.commands[:, 2] / DEGREES for entry in entries],
            "losses": [-result.net for result in results],
        }
        return {name: np.concatenate([state[name], [new[name]]]) for name in state}

    def finalists(self, state):
        return [agent_for(search_after(state, np.random.default_rng(0)).mean)]


settings = {
    "generations": 10,
    "shared_seeds": True,
    "duel": {"mode": "sparring", "seconds": 20},
    "opponent": {"skill": 2},
    "final": {"score_matches": 20},
}
run = pybridge.train("cma-run", settings, strategy=Cma(), resume=True)
print(f"Net damage a minute: {run.summary.net}, from {run.history[0].mean:+} at first")
