"""One player's part of a page: its replays, and what they show that it has learnt."""

import gzip
from base64 import b64encode
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import msgspec
import numpy as np

from pybridge.agent.file import AnyAgent, rule_fields
from pybridge.agent.rules import Agent
from pybridge.agent.tactics import Tactician
from pybridge.analysis import habits, words
from pybridge.analysis.replay import Data, plan_data, replay_data, routes_data
from pybridge.analysis.sample import Played, Sample, named
from pybridge.analysis.usage import RuleUsage, count_usage
from pybridge.arena.floor_plan import room_plan
from pybridge.arena.limits import LEVELS, first_level
from pybridge.arena.match import Player
from pybridge.arena.terms import ROOM_MAP, Terms

MAIN_RULES, SHOOTING_RULES = 8, 4
LIVE_MAP = "the server's map"


@dataclass(frozen=True, eq=False)
class Portrait:
    """Of the first seat of a sample's matches."""

    player: Player
    sample: Sample
    terms: Terms
    arena: str
    replays: int  # how many of the matches can be watched
    seat: int = 0  # where it sat before the sample made it the first

    @property
    def live(self) -> bool:
        return self.arena == "live"

    @property
    def agent(self) -> AnyAgent | None:
        return self.player if isinstance(self.player, Agent | Tactician) else None

    @property
    def tactician(self) -> Tactician | None:
        return self.player if isinstance(self.player, Tactician) else None

    @property
    def minutes(self) -> float:
        return round(len(self.sample.matches) * self.terms.minutes, 1)

    @cached_property
    def usage(self) -> RuleUsage:
        return count_usage(self.sample.rules, len(self.agent or ()))

    def most_used(self, count: int) -> list[int]:
        return [rule for rule in self.usage.ranking()[:count].tolist() if self.usage.usage[rule]]

    @cached_property
    def shots(self) -> Counter[int]:
        """By the rule that fired them."""
        fired = named(self.sample.states, "state")["fired"][:, 1:, 0] > 0
        return Counter(rule for rule in self.sample.rules[fired].tolist() if rule >= 0)

    def main_rules(self) -> list[int]:
        """The most used, and those that shoot most, which may be seldom used."""
        shooting = [rule for rule, _ in self.shots.most_common(SHOOTING_RULES)]
        return list(dict.fromkeys(self.most_used(MAIN_RULES) + shooting))

    def matrix(self) -> dict[int, list[float]]:
        rules = self.most_used(MAIN_RULES)
        return dict(zip(rules, self.usage.cooccurrence(np.array(rules, int)).tolist(), strict=True))

    def choices(self) -> dict[str, dict[str, float]]:
        return habits.choice_shares([match.reasons for match in self.sample.matches])

    def packed_data(self) -> str:
        """For the page's script: JSON, gzipped, in base64."""
        return b64encode(gzip.compress(msgspec.json.encode(self._data()), 5, mtime=0)).decode()

    def _place(self, match: Played) -> str:
        return LIVE_MAP if self.live else match.outcome.map or self.terms.maps[0]

    def _data(self) -> Data:
        matches, sensor = self.sample.matches, self.player.sensor
        by_map: dict[str, list[Played]] = {}
        for match in matches:
            by_map.setdefault(self._place(match), []).append(match)
        maps = {}
        for place, played in by_map.items():
            plan = room_plan(self.terms.room) if place == ROOM_MAP else self.sample.plans.get(place)
            maps[place] = routes_data(played) | {
                "title": words.map_words(place),
                "plan": plan_data(plan) if plan and not self.live else None,
                "minutes": words.counted(round(len(played) * self.terms.minutes, 1), "minute"),
            }
        shown = matches[: self.replays]
        return {
            "maps": maps,
            "replays": [
                replay_data(match, self.names(match)) | {"map": self._place(match)}
                for match in shown
            ],
            "seat": self.seat,
            "live": self.live,
            "mode": self.terms.mode,
            "wholeGame": self.terms.whole_game,
            "limits": LEVELS[round(first_level(self.terms.level))] if sensor.whole_game else None,
            "gridWidth": sensor.width,
            "weapons": words.WEAPON_NAMES,
            "senseWords": words.SENSE_WORDS,
        } | self._explanations(shown)

    def _explanations(self, shown: Sequence[Played]) -> Data:
        if not (agent := self.agent):
            return {}
        fired = {rule for match in shown for rule in np.unique(match.reasons[:, 0]).tolist()}
        rules = {
            rule: rule_fields(agent, rule) | {"words": words.rule_words(agent, rule)}
            for rule in sorted({*self.main_rules(), *fired})
            if rule >= 0
        }
        if isinstance(agent, Agent):
            return {"rules": rules, "sensed": list(agent.situations.scales)}
        choices = {
            choice: [{"name": name, "words": words.choice_words(name)} for name in options]
            for choice, options in habits.CHOICES.items()
        }
        return {"rules": rules, "choices": choices, "tables": agent.tables()}

    def names(self, match: Played) -> list[str]:
        """Only on the engine is an opponent the stock bot that was asked for."""
        given = [
            seat.name if seat.name and (seat.agent or self.arena == "engine") else "opponent"
            for seat in match.outcome.seats
        ]
        numbers = np.roll(np.arange(len(given)), -self.seat) + 1
        return [
            f"{'bot' if name == 'agent' else name} {number}".capitalize()
            if given.count(name) > 1
            else ("the bot" if name == "agent" else name).capitalize()
            for number, name in zip(numbers, given, strict=True)
        ]
