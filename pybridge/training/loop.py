"""The training loop, from settings to a champion."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from msgspec import convert, structs

from pybridge.agent.file import AnyAgent, agent_text, parse_agent
from pybridge.agent.policy import as_policy
from pybridge.analysis.runs import Generation, Summary
from pybridge.analysis.sample import Sample
from pybridge.arena.floor_plan import floor_plans
from pybridge.arena.match import Match, Player, Stock, versus
from pybridge.arena.seeds import Purpose, match_seeds
from pybridge.errors import PybridgeError
from pybridge.learn.strategy import Entry, State, Strategy
from pybridge.results import Outcome
from pybridge.training.checkpoint import Checkpoint
from pybridge.training.config import (
    RUN_VERSION,
    Config,
    Raw,
    build_config,
    changes_between,
    expanded,
    merged,
    settings_of,
    tidied,
    with_absolute_paths,
)
from pybridge.training.evaluation import evaluate_on, observe, play_off
from pybridge.training.methods import file_digests, matches_a_generation, strategy_for
from pybridge.training.pool import Pool
from pybridge.training.run_folder import REPORT, SAMPLE, RunFolder

SAMPLE_MINUTES = 20
ANCESTOR_MATCHES = 20
MAX_TRIALS = 100_000


def settle_config(folder: RunFolder, settings: Raw, *, resume: bool, source: str) -> Config:
    """A resumed run keeps its settings; only the number of generations may change."""
    settings = with_absolute_paths(tidied(settings, source=source))
    checkpoint = folder.read_checkpoint() if resume else None
    if not checkpoint:
        return build_config(settings, source=source)
    old = checkpoint.config
    same_method = settings.get("method", old.method) == old.method
    config = build_config(merged(settings_of(old) if same_method else {}, settings), source=source)
    _check_settings(folder, checkpoint, config)
    return config


def _check_settings(folder: RunFolder, checkpoint: Checkpoint, config: Config) -> None:
    if changes := changes_between(checkpoint.config, config):
        raise PybridgeError(
            f"Cannot resume {folder.path} with other settings: {'; '.join(changes)}. "
            "Leave them as they were, or choose another --out."
        )
    if len(checkpoint.history) > config.generations:
        raise PybridgeError(
            f"{folder.path} has already played {len(checkpoint.history)} generations. "
            "Ask for at least as many."
        )


def matches_left(config: Config, folder: RunFolder, *, resume: bool) -> int:
    """An estimate, for a progress bar."""
    checkpoint = folder.read_checkpoint() if resume else None
    generations = config.generations - (len(checkpoint.history) if checkpoint else 0)
    final, sample = config.final, round(_sample_minutes(config) / config.final_terms.minutes)
    closing = final.play_off_matches + final.score_matches + sample
    return matches_a_generation(config) * generations + closing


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
        if folder.is_empty():
            checkpoint = _begin(config, strategy, pool)
        else:
            checkpoint = _resume(config, folder, pool, asked=resume)
        while len(checkpoint.history) < config.generations:
            checkpoint = _play_generation(checkpoint, strategy, pool)
            folder.write_checkpoint(checkpoint)
            on_generation(checkpoint.history[-1])
        if not checkpoint.finished:
            checkpoint = _crown_champion(checkpoint, strategy, pool)
            folder.forget_sample()
            folder.write_checkpoint(checkpoint)
        folder.write_champion(checkpoint)
        if not folder.has(SAMPLE):
            folder.write_sample(_sample(checkpoint, pool))
        if not folder.has(REPORT):
            folder.write_report()
        assert checkpoint.summary
        return checkpoint.summary


def _begin(config: Config, strategy: Strategy, pool: Pool) -> Checkpoint:
    """Whatever the arena rejects must show now, while the folder is still empty."""
    inputs = _inputs(config, pool)
    if config.arena != "live":
        moment = structs.replace(config.duel, seconds=1)
        pool.play([versus(moment, bot, bot, seed=0) for bot in config.opponent.everyone])
    return Checkpoint(
        config, _storable(strategy.start(np.random.default_rng([config.seed]))), inputs
    )


def _resume(config: Config, folder: RunFolder, pool: Pool, *, asked: bool) -> Checkpoint:
    stored = folder.read_checkpoint()
    if not stored:
        raise PybridgeError(f"{folder.path} is not empty, and is no run. Choose another --out.")
    if not asked:
        raise PybridgeError(
            f"{folder.path} holds a run. Add --resume to continue it, or choose another --out."
        )
    _check_settings(folder, stored, config)
    inputs = _inputs(config, pool)
    for name, then in stored.inputs.items():
        if inputs.get(name, then) != then:
            raise PybridgeError(
                f"{folder.path} was trained with {name} {then or 'left out'}. Give it as it was."
                if name.startswith("--")
                else f"{name} has changed since {folder.path} was trained with it. "
                "Put the old one back, or choose another --out."
            )
    folder.take_over(stored, config)
    checkpoint = replace(stored, config=config, inputs=stored.inputs | inputs, version=RUN_VERSION)
    if (stored.version, stored.config) != (RUN_VERSION, config):
        folder.write_checkpoint(checkpoint)
    folder.write_progress(checkpoint)
    return checkpoint


def _inputs(config: Config, pool: Pool) -> dict[str, str]:
    """What the results depend on, beyond the settings."""
    inputs = file_digests(config)
    for terms in dict.fromkeys([config.duel, config.final_terms]):
        inputs |= pool.check(terms)
    if config.arena == "engine":
        data, module = pool.spec.engine.own_data(), pool.spec.engine.game_module
        inputs["--data"] = str(data or "")
        inputs["--game-module"] = str(expanded(module).absolute()) if module else ""
    return inputs


def _play_generation(checkpoint: Checkpoint, strategy: Strategy, pool: Pool) -> Checkpoint:
    config, history, index = checkpoint.config, checkpoint.history, len(checkpoint.history)
    entries = strategy.ask(checkpoint.state, index, np.random.default_rng([config.seed, index + 1]))
    results = pool.play(matches_for(entries, config, index), strategy.detail)
    state = _storable(strategy.tell(checkpoint.state, index, entries, results))
    played = len(results) + (history[-1].matches if history else 0)
    row = Generation.of(index + 1, played, results, config.duel.seconds or 0)
    return replace(checkpoint, state=state, history=[*history, row])


def matches_for(asked: Sequence[Entry], config: Config, generation: int) -> list[Match]:
    """Trials take the maps by turns. The bots shift by one with each round of the maps, so that
    every bot is met on every map."""
    entries = _checked(asked)
    trials, maps = 1 + max(entry.trial for entry in entries), len(config.duel.maps)
    seeds = match_seeds(Purpose.TRAINING, max(len(entries), trials), config.seed, generation)
    matches = []
    for number, (agent, rival, trial) in enumerate(entries):
        turn = generation * trials + trial
        opponent = config.opponent.stock(turn // maps + turn % maps) if rival is None else rival
        seed = seeds[trial if config.shared_seeds else number]
        matches.append(versus(config.duel, _player(agent), _player(opponent), seed, turn))
    return matches


def _checked(asked: object) -> list[Entry]:
    rows = asked if isinstance(asked, Sequence) else ()
    if not rows or not all(isinstance(row, tuple) and 1 <= len(row) <= 3 for row in rows):
        raise PybridgeError("A strategy's `ask` must return a list of at least one pybridge.Entry.")
    entries = [Entry(*row) for row in rows]
    if not all(
        isinstance(e.trial, int | np.integer) and 0 <= e.trial < MAX_TRIALS for e in entries
    ):
        raise PybridgeError(f"An Entry's trial is a whole number from 0 to {MAX_TRIALS - 1:,}.")
    return entries


def _player(given: object) -> Player:
    return given if isinstance(given, Stock) else as_policy(given)


def _storable(state: State) -> State:
    """Objects could be stored only by pickle, which is never read."""
    with suppress(AttributeError, ValueError):
        if not any(np.asarray(value).dtype.hasobject for value in state.values()):
            return state
    raise PybridgeError("A strategy's `start` and `tell` must return a dict of arrays of numbers.")


def _crown_champion(checkpoint: Checkpoint, strategy: Strategy, pool: Pool) -> Checkpoint:
    config, finalists = checkpoint.config, strategy.finalists(checkpoint.state)
    if not (
        isinstance(finalists, Sequence)
        and finalists
        and all(isinstance(each, AnyAgent) for each in finalists)
    ):
        raise PybridgeError(
            "A strategy's `finalists` must return a list of agents, since the champion is saved "
            "as a file. Mend it, and resume the run."
        )
    seed, final, opponents = config.seed, config.final, config.opponent.everyone
    champion = play_off(
        pool, config.duel, finalists, opponents, matches=final.play_off_matches, seed=seed
    )

    terms, unseen = config.final_terms, match_seeds(Purpose.FINAL_SCORE, final.score_matches, seed)
    score = evaluate_on(pool, terms, champion, opponents[0], unseen)
    against_ancestors = {
        generation + 1: evaluate_on(pool, terms, champion, ancestor, unseen[:ANCESTOR_MATCHES]).net
        for generation, ancestor in strategy.ancestors(checkpoint.state).items()
    }
    summary = Summary(
        config.generations,
        score.net,
        score.nets,
        against_ancestors,
        matches=[convert(match, Outcome, from_attributes=True) for match in score.matches],
        terms=terms,
    )
    text = agent_text(replace(champion, about=_about(config)))
    return replace(checkpoint, champion=text, summary=summary)


def _about(config: Config) -> str:
    terms, skill = config.duel, config.opponent.skill
    run = f"Method {config.method}, seed {config.seed}, {config.generations} generations"
    if config.arena == "live":
        return f"{run} on a running server."
    if not terms.whole_game:
        return f"{run} on the {config.arena}: {terms.mode}, {terms.weapon}, skill {skill}."
    maps = ", ".join(Path(name).name for name in terms.maps)
    return f"{run}: {terms.mode} of {terms.players}, level {terms.level}, skill {skill}, on {maps}."


def _sample_minutes(config: Config) -> float:
    return min(SAMPLE_MINUTES, config.final.score_matches * (config.final_terms.seconds or 0) / 60)


def _sample(checkpoint: Checkpoint, pool: Pool) -> Sample:
    config, terms = checkpoint.config, checkpoint.config.final_terms
    champion, minutes = parse_agent(checkpoint.champion, "The champion"), _sample_minutes(config)
    stock = config.opponent.stock()
    results = observe(pool, terms, champion, stock, minutes=minutes, seed=config.seed)
    return Sample.of(results, floor_plans(pool.spec, terms))
