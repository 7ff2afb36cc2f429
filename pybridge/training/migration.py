"""Runs of earlier format versions."""

import os
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

from pybridge.agent.file import AnyAgent, agent_text, parse_agent
from pybridge.agent.tactics.file import RETIRED, RETIRED_STEP_PLACE
from pybridge.agent.tactics.footwork import SITUATION
from pybridge.agent.tactics.weights import STEP, WEIGHTS
from pybridge.analysis.runs import Generation, Summary
from pybridge.arena.terms import split_pack
from pybridge.errors import PybridgeError
from pybridge.files import MEGABYTE, Arrays, read_text
from pybridge.training.checkpoint import Checkpoint, state_in
from pybridge.training.config import (
    Config,
    Raw,
    build_config,
    flattened,
    parse_settings,
    settings_of,
    with_absolute_paths,
)
from pybridge.training.methods import strategy_for

_SINCE_VERSION_2 = {"version", "duel.players", "duel.level"}
_ABOUT = re.compile(
    r"Method (\w+), seed (\d+), \d+ generations on the (\w+): (\w+), (\w+), skill (\d)\."
)
_UNDO = "Put it back as it was, or start a new run in another folder."


def stored_settings(path: Path) -> Raw:
    """A run's config.toml. Version 1 could leave a path relative to where its program ran."""
    settings = parse_settings(read_text(path, limit=MEGABYTE, wanted="a TOML file"), path)
    given = dict(flattened(settings))
    pack = split_pack(str(given.get("duel.map")))[0]
    needed = [str(name) for name in (pack, given.get("online.start")) if name]
    bases = Path(), *path.absolute().parents
    found = (base for base in bases if all(os.path.lexists(base / name) for name in needed))
    return with_absolute_paths(settings, next(found, Path()))


def from_version_2(checkpoint: Checkpoint) -> Checkpoint:
    state, weights = dict(checkpoint.state), list(RETIRED.values())
    if checkpoint.config.method == "mimic":
        state["weights"] = np.delete(state["weights"], weights)
        state["rules"] = np.delete(state["rules"], len(SITUATION) + RETIRED_STEP_PLACE, axis=1)
    elif checkpoint.config.method == "tactics":
        first = len(WEIGHTS) + len(RETIRED) + RETIRED_STEP_PLACE
        steps = range(first, len(state["mean"]), len(STEP) + 1)
        for key in ("mean", "average", "selves"):
            state[key] = np.delete(state[key], [*weights, *steps], axis=-1)
    return replace(checkpoint, state=state, version=2)


def from_version_1(arrays: Arrays, folder: Path) -> Checkpoint:
    """Its checkpoint holds only the state and the history. The rest is gathered from the folder's
    other files, which are held against each other."""
    config = _whole_config(folder / "config.toml")
    history = [Generation(*row) for row in arrays["history"].tolist()]
    checkpoint = Checkpoint(config, state_in(arrays), history=history, version=1)
    finalists = _finalists(checkpoint, folder)
    with suppress(OSError, msgspec.DecodeError):
        summary = msgspec.json.decode((folder / "summary.json").read_bytes(), type=Summary)
        checkpoint = replace(checkpoint, summary=summary)
    try:
        text = (folder / "champion.json").read_bytes().decode()
        champion = parse_agent(text, str(folder / "champion.json"))
    except (OSError, UnicodeDecodeError, PybridgeError):
        return checkpoint
    _check_about(champion.about, config, folder)
    is_latest = checkpoint.summary and checkpoint.summary.generations == len(history)
    if is_latest and finalists and _rules(champion) not in map(_rules, finalists):
        return checkpoint  # edited, so it is not the agent that was scored
    return replace(checkpoint, champion=text)


def _whole_config(path: Path) -> Config:
    settings = stored_settings(path)
    config = build_config(settings, source=str(path))
    given = dict(flattened(settings))
    for key, _ in flattened(settings_of(config)):
        if key not in given and key not in _SINCE_VERSION_2:
            raise PybridgeError(f"{path} no longer says what {key} the run had. {_UNDO}")
    return config


def _finalists(checkpoint: Checkpoint, folder: Path) -> list[AnyAgent]:
    try:
        strategy = strategy_for(checkpoint.config)
    except PybridgeError:  # it is the user's own, or its first agent is gone
        return []
    try:
        return list(strategy.finalists(checkpoint.state))
    except (KeyError, IndexError, ValueError, PybridgeError):
        raise PybridgeError(
            f"{folder / 'config.toml'} does not describe what the checkpoint holds. {_UNDO}"
        ) from None


def _check_about(about: str, config: Config, folder: Path) -> None:
    terms = config.duel
    now = config.method, config.seed, config.arena, terms.mode, terms.weapon, config.opponent.skill
    if (found := _ABOUT.fullmatch(about)) and found.groups() != tuple(map(str, now)):
        raise PybridgeError(
            f'{folder / "config.toml"} has changed. The run\'s champion says: "{about}" {_UNDO}'
        )


def _rules(agent: AnyAgent) -> str:
    return agent_text(replace(agent, about=""))
