"""The training loop, from settings to a champion."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from pybridge.agent.file import save_agent
from pybridge.agent.rules import Agent
from pybridge.analysis.runs import Generation, Sample, Summary
from pybridge.arena.seeds import Purpose, match_seeds
from pybridge.arena.types import Match
from pybridge.errors import PybridgeError
from pybridge.learn.strategy import Strategy
from pybridge.settings import tidy
from pybridge.training.config import (
    Config,
    Raw,
    build_config,
    differences,
    merged,
    settings_of,
    strategy_for,
)
from pybridge.training.evaluation import evaluate_on, observe, play_off
from pybridge.training.pool import Pool
from pybridge.training.run_folder import Checkpoint, RunFolder

SAMPLE_MINUTES = 20
ANCESTOR_MATCHES = 20


def settle_config(folder: RunFolder, settings: Raw, *, resume: bool, source: str) -> Config:
    """A resumed run keeps its settings; only the number of generations may change."""
    settings = tidy(settings, Config, source=source)
    if not (resume and folder.has_config()):
        return build_config(settings, source=source)
    old = settings_of(folder.read_config())
    same_method = settings.get("method", old["method"]) == old["method"]
    config = build_config(merged(old, settings) if same_method else settings, source=source)
    changes = list(differences({**old, "generations": config.generations}, settings_of(config)))
    if changes:
        raise PybridgeError(
            f"Cannot resume {folder.path} with other settings: "
            f"{'; '.join(changes if same_method else changes[:1])}. "
            "Leave them as they were, or choose another --out."
        )
    return config


def matches_left(config: Config, folder: RunFolder) -> int:
    """An estimate, for a progress bar."""
    checkpoint = folder.read_checkpoint() if folder.has_config() else None
    generations = config.generations - (len(checkpoint.history) if checkpoint else 0)
    evolution = config.evolution
    each = {"credit": config.credit.candidates, "online": config.online.agents}.get(
        config.method, evolution.offspring + evolution.parents * evolution.replay_parents
    )
    if config.method == "coevolution" and evolution.hall_of_fame:
        each *= 3
    closing = config.final.play_off_matches + config.final.score_matches + SAMPLE_MINUTES
    return each * generations + closing


def train(
    config: Config,
    folder: RunFolder,
    pool: Pool,
    *,
    resume: bool = False,
    strategy: Strategy | None = None,
    on_generation: Callable[[Generation], None] = lambda generation: None,
) -> Summary:
    strategy = strategy or strategy_for(config)
    with folder.locked():
        if not (folder.is_empty() or (resume and folder.has_config())):
            fix = "Add --resume to continue it, or choose" if folder.has_config() else "Choose"
            raise PybridgeError(f"{folder.path} is not empty. {fix} another --out.")
        checkpoint = folder.read_checkpoint() or Checkpoint(
            strategy.start(np.random.default_rng([config.seed]))
        )
        if len(checkpoint.history) > config.generations:
            raise PybridgeError(
                f"{folder.path} has already played {len(checkpoint.history)} generations. "
                "Ask for at least as many."
            )
        if checkpoint.history:
            folder.write_config(config)
            folder.write_log(checkpoint.history)
        for index in range(len(checkpoint.history), config.generations):
            checkpoint = _play_generation(config, strategy, pool, checkpoint, index)
            if index == 0:  # only now, so that settings the arena rejects leave the folder empty
                folder.write_config(config)
            folder.write_checkpoint(checkpoint)
            on_generation(checkpoint.history[-1])
        summary = folder.read_summary()
        if not (summary and summary.generations == config.generations and folder.champion.exists()):
            summary = _crown_champion(config, strategy, pool, checkpoint, folder)
        if not folder.report.exists():
            from pybridge.analysis.report import write_report  # slow to import

            write_report([folder.read_run()], folder.report)
        return summary


def _play_generation(
    config: Config, strategy: Strategy, pool: Pool, checkpoint: Checkpoint, index: int
) -> Checkpoint:
    entries = strategy.ask(checkpoint.state, index, np.random.default_rng([config.seed, index + 1]))
    seeds = match_seeds(Purpose.TRAINING, len(entries), config.seed, index)
    matches = [
        Match(
            agent, rival or config.opponent.stock(index), seeds[0] if config.shared_seeds else seed
        )
        for (agent, rival), seed in zip(entries, seeds, strict=True)
    ]
    results = pool.play(config.duel, matches, strategy.detail)
    state = strategy.tell(checkpoint.state, index, entries, results)

    dealt, taken = np.array([(r.dealt, r.taken) for r in results]).T * 60 / config.duel.seconds
    played = len(results) + (checkpoint.history[-1].matches if checkpoint.history else 0)
    figures = (dealt - taken).max(), (dealt - taken).mean(), dealt.mean(), taken.mean()
    row = Generation(index + 1, played, *(round(figure) for figure in figures))
    return Checkpoint(state, [*checkpoint.history, row])


def _crown_champion(
    config: Config, strategy: Strategy, pool: Pool, checkpoint: Checkpoint, folder: RunFolder
) -> Summary:
    duel, seed, final = config.duel, config.seed, config.final
    opponents = [config.opponent.stock(turn) for turn in range(len(config.opponent.bots))]
    finalists = strategy.finalists(checkpoint.state)
    champion = play_off(pool, duel, finalists, opponents, matches=final.play_off_matches, seed=seed)

    unseen = match_seeds(Purpose.FINAL_SCORE, final.score_matches, seed)
    score = evaluate_on(pool, duel, champion, opponents[0], unseen)
    against_ancestors = {
        generation + 1: evaluate_on(pool, duel, champion, ancestor, unseen[:ANCESTOR_MATCHES]).net
        for generation, ancestor in strategy.ancestors(checkpoint.state).items()
    }
    minutes = min(SAMPLE_MINUTES, final.score_matches * duel.seconds / 60)
    sample = Sample.of(observe(pool, duel, champion, opponents[0], minutes=minutes, seed=seed))

    save_agent(_described(champion, config), folder.champion)
    summary = Summary(config.generations, score.net, score.nets, against_ancestors)
    folder.write_outcome(summary, sample)
    return summary


def _described(champion: Agent, config: Config) -> Agent:
    duel, opponent = config.duel, config.opponent
    return replace(
        champion,
        about=f"Method {config.method}, seed {config.seed}, {config.generations} generations "
        f"on the {config.arena}: {duel.mode}, {duel.weapon}, skill {opponent.skill}.",
    )
