"""What a whole-game agent learns from a person: it trains against a mimic of them."""

from pathlib import Path

import numpy as np

from pybridge.agent.file import AnyAgent, save_agent
from pybridge.agent.tactics import Tactician
from pybridge.analysis.interval import mean_interval
from pybridge.arena.match import Stock
from pybridge.arena.seeds import Purpose, match_seeds
from pybridge.arena.terms import Terms
from pybridge.files import scratch_folder
from pybridge.recording import Recording, save_recording
from pybridge.training import loop
from pybridge.training.config import Raw
from pybridge.training.evaluation import evaluate_pairs
from pybridge.training.pool import Pool
from pybridge.training.run_folder import RunFolder

SECONDS, GENERATIONS, TRIAL_MATCHES = 120, 6, 96


def _trained(method: str, lesson: Raw, terms: Terms, path: Path, pool: Pool) -> AnyAgent:
    folder, unscored = RunFolder(path), {"score_matches": 1, "seconds": 1}
    settings = {"method": method, "generations": GENERATIONS, "duel": terms, "final": unscored}
    config = loop.settle_config(folder, {**settings, **lesson}, resume=False, source=method)
    loop.train(config, folder, pool)
    return folder.read_run().champion


def improved(agent: Tactician, person: Recording, game_map: str, pool: Pool) -> AnyAgent | None:
    """None unless the new agent is clearly better against the mimic, and no worse against Sarge."""
    terms = Terms("duel", map=game_map, seconds=SECONDS)
    with scratch_folder() as scratch:
        start, recording = Path(scratch, "start.json"), Path(scratch, "person.npz")
        save_agent(agent, start)
        save_recording(person, recording)
        lesson: Raw = {"recording": recording}
        mimic = _trained("mimic", lesson, terms, Path(scratch, "mimic"), pool)
        lesson = {"tactics": {"start": start, "rival": Path(scratch, "mimic")}}
        pupil = _trained("tactics", lesson, terms, Path(scratch, "pupil"), pool)

    seeds = match_seeds(Purpose.PLAY_OFF, TRIAL_MATCHES, 0)
    pairs = [(player, rival) for rival in (mimic, Stock()) for player in (pupil, agent)]
    margins = np.array([score.margins for score in evaluate_pairs(pool, terms, pairs, seeds)])
    over_mimic, over_stock = (mean_interval(lead) for lead in margins[::2] - margins[1::2])
    return pupil if (over_mimic.low or 0) > 0 and over_stock.mean >= 0 else None
