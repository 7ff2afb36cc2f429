"""Terms, limits and rules in a player's words."""

from collections.abc import Sequence

from pybridge.agent.file import AnyAgent, rule_fields
from pybridge.agent.tactics import Tactician
from pybridge.arena.limits import LEVELS
from pybridge.arena.match import Stock
from pybridge.arena.terms import ROOM_MAP, WEAPON_NUMBERS, Terms, split_pack
from pybridge.choices import Level

WEAPON_NAMES = {number: name for name, number in WEAPON_NUMBERS.items()}
_MODES = {
    "duel": "duels with the game's own weapons and items",
    "ffa": "free-for-alls of {players} players",
    "team": "team deathmatches of {half} against {half}",
    "ctf": "capture-the-flag matches of {half} against {half}",
    "deathmatch": "duels with only the {weapon} and no items",
    "sparring": "sparring matches with only the {weapon}, in which nobody dies,",
}
_WON_BY = {
    "duel": "the higher score: frags less deaths by its own doing",
    "ffa": "the highest score: frags less deaths by its own doing",
    "team": "the team's score: frags less deaths by its own doing and teammates killed",
    "ctf": "more captures",
}
# How a sense reads with its value.
SENSE_WORDS = {
    "visible": "opponent in sight: {} (1 is yes)",
    "bearing": "opponent {}° to the left",
    "distance": "{} units away",
    "height": "{} units above",
    "opponent_left": "it moves left at {} units/s",
    "opponent_away": "it moves away at {} units/s",
    "own_forward": "own speed forward {} units/s",
    "own_left": "own speed left {} units/s",
    "health": "health {}",
    "reload": "can fire in {} ms",
    "unseen": "last saw it {} ms ago",
}
FOOTWORK = (
    "In a fight, the footwork rule nearest to the situation picks the direction. Ahead or behind "
    "is the bot's guess of who would win. Approach (away, if negative), circle and travel "
    "(toward its goal) weigh what it looks for. Reverse and jump are chances in each decision."
)
CHOICE_WORDS = {
    "hunt": "the opponent's last known place",
    "escort": "its flag carrier",
    "roam": "anywhere, for want of a goal",
    "switch": "a door's switch",
    "route": "along its route",
    "target": "at its target",
    "last_place": "where its target was",
}


def choice_words(name: str) -> str:
    return CHOICE_WORDS.get(name, spaced(name))


def spaced(name: str) -> str:
    return name.replace("_", " ")


def counted(count: float, noun: str) -> str:
    return f"{count:,.10g} {noun}{'' if count == 1 else 'es' if noun.endswith('ch') else 's'}"


def map_words(name: str) -> str:
    """Without the folders of a .pk3, which are nobody else's business."""
    return name.rpartition("/")[2] if split_pack(name)[0] else name


def stock_words(stock: Stock) -> str:
    return f"{stock.bot} at skill {stock.skill}"


def opponent_words(bots: Sequence[str], skill: int, arena: str) -> str:
    if arena == "live":
        return "whoever was on the server"
    return f"{'a scripted player' if arena == 'mock' else ', '.join(bots)} at skill {skill}"


def terms_words(terms: Terms, arena: str) -> str:
    length = counted(terms.seconds or 0, "second").removesuffix("s").replace(" ", "-")
    if arena == "live":
        return f"{length} matches on a running server, with its own map and rules"
    mode = _MODES[terms.mode].format(
        players=terms.seats, half=terms.seats // 2, weapon=terms.weapon
    )
    columns = counted(len(terms.room.columns), "column")
    room = f"a bare room of {terms.room.size} units with {columns}"
    maps = ", ".join(room if name == ROOM_MAP else map_words(name) for name in terms.maps)
    where = "on the real engine" if arena == "engine" else "in the mock, which is not the real game"
    return f"{length} {mode} {'in' if terms.map == ROOM_MAP else 'on'} {maps}, {where}"


def won_by(terms: Terms) -> str:
    return _WON_BY.get(terms.mode, "dealing more damage than it takes")


def limits_words(level: Level | None) -> str:
    if level is None:
        return "no human limits: it senses all round, at once, and turns at any speed"
    if level == "auto":
        return "limits that follow the score, from below level 1 up to level 5"
    limits = LEVELS[level]
    firing = (
        ". While it fires, its aim is off by {fire_error:g}° more, at {fire_pace:.0%} of its speed"
    )
    return (
        "level {level} limits: it learns of others {reaction} ms late, sees {view}° wide, turns at "
        "most {turn_rate}° a second, and its aim is off by {aim_error:g}° plus {turn_error:.0%} of "
        "each turn"
    ).format(level=level, **limits) + firing.format(**limits) * (level < max(LEVELS))


def rule_words(agent: AnyAgent, index: int) -> tuple[str, str]:
    """A rule's situation, leaving out any grid, and what it does there."""
    rule = rule_fields(agent, index)
    if isinstance(agent, Tactician):
        edge = "ahead" if rule["edge"] > 0 else "behind"
        weapon = "a long gun" if rule["long_gun"] > 0.5 else "a close-range weapon"
        weights = ", ".join(f"{name} {rule[name]:.2f}" for name in ("approach", "circle", "travel"))
        chances = (f"{name} {min(max(rule[name], 0), 1):.0%}" for name in ("reverse", "jump"))
        situation = f"{rule['distance']:.0f} units apart, {edge}, against {weapon}"
        return situation, ", ".join([weights, *chances])
    senses = (SENSE_WORDS[name].format(f"{v:g}") for name, v in rule.get("senses", {}).items())
    keys = ("back", "", "forward")[rule["forward"] + 1], ("left", "", "right")[rule["right"] + 1]
    turn = f"turn {abs(rule['turn']):.1f}° {'right' if rule['turn'] < 0 else 'left'}"
    move = [" ".join(keys).strip() or "stand", turn, *["fire"] * rule["attack"]]
    return ", ".join(senses), ", ".join(move)
