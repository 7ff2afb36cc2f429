"""Which bots a server should have now, and on which teams."""

from collections import Counter
from collections.abc import Sequence

from pybridge.arena.live.frame import BLUE, RED, SPECTATOR, Frame, Order
from pybridge.live.roster import plain

TOURNAMENT = 1


def choose(
    frame: Frame, listed: Sequence[Order], spares: Sequence[Order], fill: int
) -> list[Order]:
    """Without `fill`, every listed bot that fits. With it, listed bots and then spares make up that
    many players, in even teams, and a public slot stays free."""
    others = [player for player in frame.players if player.kind != "agent"]
    most = min(fill, frame.slots - frame.private_slots - 1) if fill else frame.slots
    room = max(most - len(others), 0)
    teams = {agent.name: agent.team for agent in frame.agents}
    taken = {plain(each.name) for each in others} | {plain(each.name) for each in listed}
    spares = [spare for spare in spares if plain(spare.name) not in taken]
    sizes = Counter(player.team for player in others)
    sizes.update(teams[bot.name] for bot in (*listed, *spares) if bot.name in teams)
    chosen = _pick(listed, room, teams, sizes)
    chosen += _pick(spares, room - len(chosen), teams, sizes)
    if fill and teams.keys() == {bot.name for bot in chosen}:
        _even_out(chosen, teams, sizes)
    return chosen


def _pick(
    cast: Sequence[Order], count: int, teams: dict[str, int], sizes: Counter[int]
) -> list[Order]:
    """Those in the game stay if they can. The first to go are waiting, or on the larger team."""
    staying = [bot for bot in cast if bot.name in teams]
    while len(staying) > count:
        places = [teams[bot.name] for bot in staying]
        team = SPECTATOR if SPECTATOR in places else max(places, key=sizes.__getitem__)
        del staying[len(places) - 1 - places[::-1].index(team)]
        sizes[team] -= 1
    return staying + [bot for bot in cast if bot.name not in teams][: count - len(staying)]


def _even_out(chosen: list[Order], teams: dict[str, int], sizes: Counter[int]) -> None:
    smaller, larger = sorted((RED, BLUE), key=sizes.__getitem__)
    movable = [n for n, bot in enumerate(chosen) if teams[bot.name] == larger and not bot.team]
    for index in movable[: (sizes[larger] - sizes[smaller]) // 2]:
        chosen[index] = chosen[index]._replace(team=smaller)


class Queue:
    """Lets a person who starts to wait for a tournament go first. The game's queue cannot be
    reordered, so the bots ahead leave and join again; so does one of two that are playing."""

    def __init__(self) -> None:
        self._waiting: set[int] = set()
        self._leaving: set[str] = set()
        self._may_interrupt = False

    def must_leave(self, frame: Frame) -> set[str]:
        people, agents = frame.people if frame.game_type == TOURNAMENT else [], frame.agents
        waiting = {person.client for person in people if person.team == SPECTATOR}
        self._leaving &= {agent.name for agent in agents}
        if waiting - self._waiting:
            self._leaving = {agent.name for agent in agents if agent.team == SPECTATOR}
            self._may_interrupt = True
        if self._may_interrupt and not self._leaving:
            self._may_interrupt = False
            if waiting and len(waiting) == len(people):
                self._leaving = set([each.name for each in agents if each.team != SPECTATOR][-1:])
        self._waiting = waiting
        return self._leaving
