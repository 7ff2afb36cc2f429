"""A roster as `serve` is given it, in options and a TOML file. It follows changes to its files."""

import logging
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta

from pybridge.agent.file import CHAMPION, OURS, ROOM_CHAMPION, agent_path, is_shipped, load_agent
from pybridge.agent.policy import Policy
from pybridge.agent.tactics.styles import STYLES, styles_of
from pybridge.arena.live.frame import MAX_SLOTS
from pybridge.choices import Level
from pybridge.errors import PybridgeError
from pybridge.files import MEGABYTE, read_text, stamp
from pybridge.live.roster import Bot, Roster
from pybridge.settings import Settings, convert

DEFAULT_NAME = "Agent"

log = logging.getLogger("pybridge")


class BotSettings(Settings, frozen=True):
    name: str
    agent: str = ""
    level: Level | None = None
    team: Literal["any", "red", "blue"] = "any"
    model: str = ""


class RosterSettings(Settings, frozen=True):
    agent: str = ""
    level: Level | None = None
    fill: Annotated[int, Meta(ge=0, le=MAX_SLOTS)] | None = None
    bot: tuple[BotSettings, ...] = ()


def parse_bot(text: str) -> BotSettings:
    """From NAME, or NAME,KEY=VALUE,..."""
    name, *traits = (part.strip() for part in text.split(","))
    pairs = [[side.strip() for side in trait.split("=", 1)] for trait in traits if trait]
    if any(len(pair) != 2 for pair in pairs):
        raise PybridgeError(f"--name {text}: write NAME, or as in Ann,level=3,team=red.")
    fields = dict(pairs) | {"name": name}
    return convert(fields, BotSettings, source=f"--name {text}")


class ServedRoster:
    """Options go before the file. `code` holds the policies that the command line has loaded."""

    def __init__(
        self, options: RosterSettings, file: Path | None, code: Mapping[str, Policy]
    ) -> None:
        self._options, self._file, self._code = options, file and file.expanduser(), code
        self._stamps: dict[Path, object] = {}
        self._agents: dict[Path, tuple[object, Policy]] = {}
        self.roster = self._build()

    def reload(self) -> bool:
        """Whether there is a new roster. A broken or half-written file leaves the old one."""
        changed = [path for path, known in self._stamps.items() if stamp(path) != known]
        if not changed:
            return False
        self._stamps = {path: stamp(path) for path in self._stamps}
        try:
            self.roster = self._build()
        except PybridgeError as error:
            log.warning("%s Keeping the agents and bots as they were.", error)
            return False
        log.info("Loaded the changed %s.", ", ".join(map(str, changed)))
        return True

    def _read_file(self) -> RosterSettings:
        if not self._file:
            return RosterSettings()
        self._stamps[self._file] = stamp(self._file)
        try:
            raw = tomllib.loads(read_text(self._file, limit=MEGABYTE, wanted="a roster in TOML"))
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise PybridgeError(f"{self._file} is not TOML: {error}.") from None
        return convert(raw, RosterSettings, source=str(self._file))

    def _build(self) -> Roster:
        options, file = self._options, self._read_file()
        named = {word: self._load(OURS + word) for word in (CHAMPION, ROOM_CHAMPION)}

        def load(word: str, *, in_file: bool) -> Policy:
            if in_file and self._file and not is_shipped(word):
                word = str(self._file.absolute().parent / Path(word).expanduser())
            policy = self._code[word] if word in self._code else self._load(word)
            named.setdefault(Path(word.rpartition(":")[2]).stem.lower(), policy)
            return policy

        usual = load(options.agent or file.agent or OURS + CHAMPION, in_file=not options.agent)

        def bot_of(given: BotSettings, *, in_file: bool) -> Bot:
            agent = None
            if given.agent in STYLES:
                agent = _style(usual, given.agent)
            elif given.agent:
                agent = load(given.agent, in_file=in_file)
            team = given.team.replace("any", "")
            return Bot(given.name.strip(), agent, given.level, team, given.model)

        bots = [bot_of(bot, in_file=True) for bot in file.bot]
        bots += [bot_of(bot, in_file=False) for bot in options.bot]
        fill = (file.fill or 0) if options.fill is None else options.fill
        level = options.level or file.level or 5
        return Roster(usual, bots or ([] if fill else [Bot(DEFAULT_NAME)]), level, fill, named)

    def _load(self, word: str) -> Policy:
        path = agent_path(word)
        now = self._stamps[path] = stamp(path)
        if path not in self._agents or self._agents[path][0] != now:
            self._agents[path] = now, load_agent(path)
        return self._agents[path][1]


def _style(agent: Policy, name: str) -> Policy:
    if Path(name).exists():
        raise PybridgeError(
            f"{name} is both a style and a path here. Rename one, or write ./{name}."
        )
    if not (styles := styles_of(agent)):
        raise PybridgeError(
            f"Only a whole-game agent has the style {name}. Serve one, such as champion."
        )
    return styles[name]
