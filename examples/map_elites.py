"""MAP-Elites with pyribs: the best agent for each playing style, by how much it deals and takes.

python examples/map_elites.py [GENERATIONS]
"""

import sys

import numpy as np
from ribs.archives import GridArchive
from ribs.emitters import GaussianEmitter
from ribs.schedulers import Scheduler

import pybridge

GENERATIONS = int(sys.argv[1]) if sys.argv[1:] else 20
TERMS = pybridge.Terms("duel", map="oa_dm4", seconds=60)
MATCHES = 2

start = pybridge.load_agent("pybridge:champion")
genes = len(start.weights)
archive = GridArchive(solution_dim=genes, dims=[5, 5], ranges=[(0, 1500), (0, 1000)], seed=1)
emitter = GaussianEmitter(archive, sigma=0.3, x0=np.zeros(genes), batch_size=16, seed=1)
scheduler = Scheduler(archive, [emitter])


def agent_for(solution):
    return pybridge.Tactician(start.weights * np.exp(solution.clip(-2, 2)), start.rules)


for generation in range(GENERATIONS):
    agents = [agent_for(solution) for solution in scheduler.ask()]
    scores = pybridge.evaluate_all(agents, matches=MATCHES, terms=TERMS, seed=generation + 2)
    styles = np.array([(score.own.dealt, score.own.taken) for score in scores]) / MATCHES
    scheduler.tell([np.mean(score.margins) for score in scores], styles)

for elite in sorted(archive, key=lambda elite: -elite["objective"]):
    dealt, taken = elite["measures"]
    print(f"Deals {dealt:4.0f} and takes {taken:4.0f} a minute, to lead by {elite['objective']:+}")
print(f"Styles found: {len(archive)}")
