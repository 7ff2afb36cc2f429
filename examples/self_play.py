"""Self-play with a league: each generation meets one of its own past selves, and no stock bot.

python examples/self_play.py [GENERATIONS]
"""

import sys

import numpy as np

import pybridge

GENERATIONS = int(sys.argv[1]) if sys.argv[1:] else 20
TERMS = pybridge.Terms("duel", map="oa_dm4", seconds=60)
PAIRS, SPREAD, RATE = 16, 0.2, 0.1

rng, start = np.random.default_rng(1), pybridge.Tactician.by_hand()


def agent_for(genes):
    return pybridge.Tactician(start.weights * np.exp(genes), start.rules)


mean, league = np.zeros(len(start.weights)), [start]
for generation in range(GENERATIONS):
    changes = rng.standard_normal((PAIRS, len(mean)))
    changes = np.concatenate([changes, -changes])
    candidates = [agent_for(mean + SPREAD * change) for change in changes]
    rival = league[rng.integers(len(league))]
    scores = pybridge.evaluate_all(candidates, rival, matches=1, terms=TERMS, seed=generation + 2)
    nets = np.array([score.nets[0] for score in scores])
    mean += RATE * (nets - nets.mean()) @ changes / (nets.std() + 1) / len(changes)
    league.append(agent_for(mean))

score = pybridge.evaluate(league[-1], start, matches=2 * GENERATIONS + 2, terms=TERMS)
print(f"Frags against its first self: {score.frags} to {score.rival_frags}")
