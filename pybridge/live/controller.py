"""Drives the agents on live servers."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field

from pybridge.agent.file import agent_path, load_agent
from pybridge.agent.rules import Agent
from pybridge.agent.senses import BLIND, Floats, Sensor
from pybridge.arena.deciders import decider_for
from pybridge.arena.live.link import Frame, LiveLink, Players, check_name
from pybridge.errors import PybridgeError
from pybridge.learn.online import OnlineLearner, OnlineSettings
from pybridge.results import Decider

log = logging.getLogger("pybridge")


class AgentFile:
    """An agent file that may be replaced while we run."""

    def __init__(self, source: str) -> None:
        self._path = agent_path(source)
        self._stamp = self._current_stamp()
        self.agent = load_agent(self._path)

    def _current_stamp(self) -> object:
        try:
            status = self._path.stat()
        except OSError:
            return None
        return status.st_ino, status.st_mtime_ns, status.st_size

    def reload(self) -> bool:
        """Whether there is a new agent. A broken or half-written file leaves the old one."""
        if (stamp := self._current_stamp()) == self._stamp:
            return False
        self._stamp = stamp
        try:
            self.agent = load_agent(self._path)
        except PybridgeError as error:
            log.warning("%s Keeping the agent as it was.", error)
            return False
        log.info("Loaded the changed %s.", self._path)
        return True


@dataclass
class _Server:
    names: list[str] = field(default_factory=list)
    decider: Decider | None = None


class Controller:
    def __init__(
        self,
        link: LiveLink,
        agent: Agent | None,
        names: Sequence[str],
        *,
        online: bool = False,
        people_sensor: Sensor | None = None,
    ) -> None:
        self._link, self._names = link, [check_name(name) for name in names]
        self._online, self._people_sensor = online, people_sensor
        self._servers: dict[int, _Server] = {}
        self._player: Agent | OnlineLearner | None = None
        if agent:
            self.use(agent)

    def use(self, agent: Agent) -> None:
        self._player = agent
        if self._online:
            self._player = OnlineLearner.starting_from(agent, OnlineSettings(), seed=0)
        for server in self._servers.values():
            server.decider = None

    def agent(self) -> Agent | None:
        """The agent in play, with what it has learnt so far."""
        self._gather_learning()
        return self._player.agent() if isinstance(self._player, OnlineLearner) else self._player

    def answer_frames(self, timeout: float) -> list[Frame]:
        frames = self._link.receive(timeout)
        for frame in frames:
            is_new = frame.server not in self._servers
            server = self._servers.setdefault(frame.server, _Server())
            self._link.answer(
                frame,
                self._decide(server, frame.agents),
                self._player.sensor if self._player else BLIND,
                people_sensor=self._people_sensor,
                join=self._names if is_new else (),  # only once: the admin may remove them
            )
        return frames

    def _decide(self, server: _Server, agents: Players) -> Floats | None:
        if not (
            self._player and agents.names and agents.grids.shape[1] == self._player.sensor.size
        ):
            return None
        if not server.decider or server.names != agents.names:
            self._gather_learning()
            server.names = agents.names
            server.decider = decider_for([self._player] * len(agents.names))
        return server.decider.decide(agents.grids, agents.states)[0] if server.decider else None

    def _gather_learning(self) -> None:
        for server in self._servers.values():
            if isinstance(self._player, OnlineLearner) and server.decider:
                state = server.decider.learnt() or self._player.state
                self._player = self._player.continued(state, self._player.seed + 1)
