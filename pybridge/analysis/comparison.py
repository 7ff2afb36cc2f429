"""Which runs may be compared, and what to call them."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pybridge.analysis.runs import Run
from pybridge.analysis.words import limits_words, opponent_words, terms_words
from pybridge.choices import Level

_RIVALS = {
    "coevolution": "the other population, which changes as it learns",
    "custom": "the stock bot or rivals that its own strategy chose",
}


@dataclass(frozen=True, eq=False)
class Entrant:
    """A run on a page. Its number tells it from the others, whatever their names."""

    number: int
    label: str
    run: Run

    @property
    def arena(self) -> str:
        return str(self.run.settings["arena"])

    @property
    def level(self) -> Level | None:
        return self.run.score_terms.level if self.run.champion.sensor.whole_game else None

    def _bots(self, count: int | None = None) -> str:
        opponent = self.run.settings["opponent"]
        return opponent_words(opponent["bots"][:count], opponent["skill"], self.arena)

    @property
    def opponent(self) -> str:
        return self._bots(1)

    @property
    def scored_in(self) -> str:
        return terms_words(self.run.score_terms, self.arena)

    @property
    def limits(self) -> str:
        return limits_words(self.level)

    @property
    def trained_against(self) -> str:
        if rival := self.run.settings.get("tactics", {}).get("rival"):
            return f"the agent {rival}"
        return _RIVALS.get(self.run.settings["method"], self._bots())

    @property
    def trained_in(self) -> str:
        return terms_words(self.run.duel, self.arena)

    def score_key(self) -> Hashable:
        unknown = self.arena == "live" and self.number
        return self.run.score_terms, self.arena, self.opponent.lower(), self.level, unknown

    def training_key(self) -> Hashable:
        unknown = (self.arena == "live" or self.run.settings["method"] in _RIVALS) and self.number
        return self.run.duel, self.arena, self.trained_against.lower(), self.level, unknown

    def merit(self) -> tuple[float, str]:
        """What runs of like terms are ranked by, and its name."""
        score, terms = self.run.score, self.run.score_terms
        if not (score and terms.whole_game):
            return self.run.summary.net.mean, "net damage"
        if terms.mode == "ctf":
            return score.win_share.mean, "matches won"
        return score.frags / max(score.frags + score.rival_frags, 1), "frag ratio"


def entrants_of(runs: Sequence[Run]) -> list[Entrant]:
    """A label is the folder's name, with as many of its parents as tell it from the others."""
    paths = [Path(run.path).resolve().parts if run.path else (run.name,) for run in runs]
    entrants = []
    for number, (run, path) in enumerate(zip(runs, paths, strict=True), start=1):
        depth = 1
        while any(other != path and other[-depth:] == path[-depth:] for other in paths):
            depth += 1
        entrants.append(Entrant(number, str(Path(*path[-depth:])), run))
    return entrants


def grouped(entrants: Sequence[Entrant], key: Callable[[Entrant], Hashable]) -> list[list[Entrant]]:
    groups: dict[Hashable, list[Entrant]] = {}
    for entrant in entrants:
        groups.setdefault(key(entrant), []).append(entrant)
    return list(groups.values())
