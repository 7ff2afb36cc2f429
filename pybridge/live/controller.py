"""Drives the bots on live servers."""

import logging
import secrets
from collections.abc import Sequence

import numpy as np

from pybridge.agent.policy import Policy
from pybridge.agent.senses import Floats, Sensor
from pybridge.arena.limits import FIRST_AUTO_LEVEL
from pybridge.arena.live.frame import Drive, Frame, Listed, Order, Player
from pybridge.arena.live.link import LiveLink
from pybridge.arena.live.notes import Notes
from pybridge.arena.steering import Steering
from pybridge.files import Arrays
from pybridge.live.auto_level import AutoLevel
from pybridge.live.roster import LEVELS, TEAMS, Bot, Roster
from pybridge.live.seating import Queue, choose
from pybridge.schema import STATE_SIZE, columns

MAX_SERVERS = 64
(OWN_ALIVE,) = columns("own", "alive")

log = logging.getLogger("pybridge")


class _Crew:
    """One policy's bots on one server. It has a row for each of the server's slots, so that a bot
    that comes or goes leaves the others' memory alone. An unused row is a dead player."""

    def __init__(self, policy: Policy, slots: int) -> None:
        self.policy, self.slots, self.steering = policy, slots, Steering([policy] * slots)
        self._stays: dict[int, tuple[int, int]] = {}

    def commands(self, frame: Frame, players: Sequence[Player]) -> Floats:
        stays = {player.client: (frame.round, player.since) for player in players}
        self.steering.renew([row for row, stay in stays.items() if self._stays.get(row) != stay])
        self._stays = stays
        states = np.zeros((self.slots, STATE_SIZE), np.float32)
        grids = np.zeros((self.slots, *players[0].grid.shape), np.uint8)
        worlds = players[0].world[None].repeat(self.slots, axis=0)
        worlds[:, OWN_ALIVE : OWN_ALIVE + 1] = 0
        for player in players:
            row = player.client
            states[row], grids[row], worlds[row] = player.state, player.grid, player.world
        return self.steering.commands(states, grids, worlds, frame.slots, frame.items)


class _Server:
    def __init__(self) -> None:
        self.crews: dict[int, _Crew] = {}  # by the id of the policy
        self.queue, self.notes, self.auto = Queue(), Notes(), AutoLevel()

    def commands(self, frame: Frame, policies: dict[str, Policy]) -> dict[str, Floats]:
        groups: dict[int, list[Player]] = {}
        for agent in frame.agents:
            policy = policies.get(agent.name)
            if policy is not None and agent.senses_with(policy.sensor):
                groups.setdefault(id(policy), []).append(agent)
        commands: dict[str, Floats] = {}
        for key, players in groups.items():
            if key not in self.crews or self.crews[key].slots != frame.slots:
                self.crews[key] = _Crew(policies[players[0].name], frame.slots)
            rows = self.crews[key].commands(frame, players)
            commands |= {player.name: rows[player.client] for player in players}
        return commands


class Controller:
    def __init__(self, link: LiveLink, roster: Roster, people_sensor: Sensor | None = None) -> None:
        self._link, self._people_sensor = link, people_sensor
        self._servers: dict[int, _Server] = {}  # the last heard comes last
        self._names: list[str] | None = None
        self.use(roster)

    def use(self, roster: Roster) -> None:
        """Bots whose agent is still the same object play on undisturbed."""
        self._roster, self._unknown_agents = roster, set[str]()
        if (names := [bot.name for bot in roster.bots]) != self._names:
            self._names, self._run = names, 1 + secrets.randbelow(2**31 - 1)
        kept = {id(policy) for policy in (roster.agent, *(bot.agent for bot in roster.bots))}
        for server in self._servers.values():
            server.crews = {key: crew for key, crew in server.crews.items() if key in kept}

    def learnt(self) -> Arrays | None:
        """What an agent that learns has come to know, on the server that was last heard."""
        crews = [crew for server in self._servers.values() for crew in server.crews.values()]
        learners = [crew.steering.policy for crew in crews if crew.policy.learns]
        return learners[-1].learnt() if learners else None

    def answer_frames(self, timeout: float) -> list[Frame]:
        frames = self._link.receive(timeout)
        for frame in frames:
            server = self._servers[frame.server] = self._servers.pop(frame.server, _Server())
            if len(self._servers) > MAX_SERVERS:
                del self._servers[next(iter(self._servers))]
            self._link.answer(frame, self._drive(server, frame))
        return frames

    def _drive(self, server: _Server, frame: Frame) -> Drive:
        roster, policies = self._roster, dict[str, Policy]()
        following = server.auto.levels(frame)

        def orders_for(bots: Sequence[Bot]) -> list[Order]:
            found = []
            for bot in bots:
                if (policy := roster.agent if bot.agent is None else bot.agent) is not None:
                    policies.setdefault(bot.name, policy)
                    model = bot.model or roster.usual_model(bot.name, frame.base_game)
                    level, team = bot.level or roster.level, TEAMS.index(bot.team)
                    now = following.get(bot.name, FIRST_AUTO_LEVEL) if level == "auto" else level
                    found.append(Order(bot.name, policy.sensor, now, team, model))
            return found

        listed = orders_for([self._bot(entry) for entry in frame.roster])
        chosen = choose(frame, listed, orders_for(roster.spares), roster.fill)
        commands, leaving = server.commands(frame, policies), server.queue.must_leave(frame)
        orders = [
            order._replace(command=commands.get(order.name))
            for order in chosen
            if order.name not in leaving
        ]
        say = server.notes.news(frame, orders)
        return Drive(orders, self._people_sensor, say, self._run, self._names or ())

    def _bot(self, entry: Listed) -> Bot:
        """What the console has said of a bot goes before the roster."""
        roster, known = self._roster, self._roster.known(entry.name)
        choices = {**roster.styles, **roster.agents}
        if entry.agent and entry.agent.lower() not in {*choices, *self._unknown_agents}:
            self._unknown_agents.add(entry.agent.lower())
            log.warning(
                "%s keeps its usual agent, since there is no %r. Choose from %s.",
                *(entry.name, entry.agent, ", ".join(choices)),
            )
        return Bot(
            entry.name,
            choices.get(entry.agent.lower(), known.agent),
            LEVELS[entry.level] or known.level,
            TEAMS[entry.team] or known.team,
            entry.model or known.model,
        )
