"""Rosters, and who is seated."""

from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pybridge import PybridgeError, load_agent, save_agent
from pybridge.agent.senses import BLIND
from pybridge.arena.live.frame import BLUE, RED, SPECTATOR, Order
from pybridge.live.roster import Bot, Roster
from pybridge.live.roster_file import RosterSettings, ServedRoster, parse_bot
from pybridge.live.seating import TOURNAMENT, Queue, choose
from support import random_agents


def served(*names, file=None, **options):
    given = RosterSettings(**options, bot=tuple(map(parse_bot, names)))
    return ServedRoster(given, file and Path(file), {}).roster


def test_the_default_is_one_champion_at_level_5():
    roster = served()
    assert ([bot.name for bot in roster.bots], roster.level) == (["Agent"], 5)
    assert roster.agent.tables() == load_agent("champion").tables()


def test_options_and_a_file_give_each_bot_its_own_traits():
    Path("conf").mkdir()
    save_agent(random_agents(1, rules=7)[0], "conf/mine.json")
    text = '\ufeffLevel = 2\r\nfill = "4"\r\n[[bot]]\r\nname = "^1Red"\r\nagent = "mine.json"\r\n'
    Path("conf/bots.toml").write_text(text)
    roster = served("Big Joe, Level=3, team=RED,model=major,agent=sniper", file="conf/bots.toml")
    red, joe = roster.bots
    assert (roster.level, roster.fill, len(red.agent)) == (2, 4, 7)
    assert joe == Bot("Big Joe", roster.styles["sniper"], 3, "red", "major")
    assert roster.agents["mine"] is red.agent
    assert served(file="conf/bots.toml", level=4, fill=0).level == 4


def test_a_roster_file_runs_no_code():
    Path("mine.py").write_text("open('ran', 'w')")
    Path("bots.toml").write_text('[[bot]]\nname = "Ann"\nagent = "mine.py:Bot"')
    with pytest.raises(PybridgeError, match="Cannot read"):
        served(file="bots.toml")
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("names", "message"),
    [
        *(([name], "cannot name") for name in ("a;quit", 'a"b', "a\\b", "^1", "é", "x" * 32, "")),
        (["Ann", "^2ann"], "Two bots"),
        (["Ann,level=6"], "level"),
        (["Ann,tema=red"], "did you mean 'team'"),
        (["Ann,red"], "write NAME"),
        (["Ann,model=a b"], "no model"),
        ([f"{n:031}" for n in range(40)], "at most"),
    ],
)
def test_a_bad_bot_is_named(names, message):
    with pytest.raises(PybridgeError, match=message):
        served(*names)


def test_spare_bots_differ_in_looks_and_style():
    roster = Roster(load_agent("champion"), fill=8)
    spares = roster.spares[:8]
    assert len({roster.usual_model(bot.name, "baseoa") for bot in spares}) == 8
    assert len({(bot.agent or roster.agent).weights.tobytes() for bot in spares}) == 4


def world(players, slots=16, game_type=0, private_slots=0):
    """From a kind and a team for each name."""
    everyone = [
        SimpleNamespace(name=name, client=name, kind=kind, team=team)
        for name, (kind, team) in players.items()
    ]
    return SimpleNamespace(
        players=everyone,
        slots=slots,
        game_type=game_type,
        private_slots=private_slots,
        agents=[each for each in everyone if each.kind == "agent"],
        people=[each for each in everyone if each.kind == "person"],
    )


@given(
    people=st.lists(st.sampled_from([RED, BLUE, SPECTATOR]), max_size=6),
    present=st.lists(st.sampled_from([RED, BLUE]), max_size=8),
    fill=st.integers(1, 20),
    listed=st.integers(0, 5),
    private=st.integers(0, 2),
)
def test_fill_settles_on_the_count_with_a_free_slot_and_even_teams(
    people, present, fill, listed, private
):
    cast = [Order(f"bot{n}", BLIND) for n in range(20)]
    others = {f"person{n}": ("person", team) for n, team in enumerate(people)}
    bots = {f"bot{19 - n}": team for n, team in enumerate(present)}

    def size(team):
        return [*people, *bots.values()].count(team)

    for _ in range(3):
        frame = world(others | {n: ("agent", t) for n, t in bots.items()}, private_slots=private)
        chosen = choose(frame, cast[:listed], cast[listed:], fill)
        bots = {bot.name: bot.team or bots.get(bot.name) for bot in chosen}
        for name in bots:
            bots[name] = bots[name] or min((RED, BLUE), key=size)
    assert len(bots) == max(min(fill, 15 - private) - len(people), 0)
    assert all(bot.name in bots for bot in cast[: min(listed, len(bots))])
    larger = max((RED, BLUE), key=size)
    assert abs(size(RED) - size(BLUE)) <= 1 or larger not in bots.values()


def test_in_a_tournament_bots_step_aside_once_for_a_person_who_waits():
    playing, waiting = ("agent", 0), ("agent", SPECTATOR)
    queue, person = Queue(), {"you": ("person", SPECTATOR)}

    def leaving(**bots):
        return queue.must_leave(world(bots | person, game_type=TOURNAMENT))

    assert leaving(a=playing, b=playing, c=waiting, d=waiting) == {"c", "d"}
    assert leaving(a=playing, b=playing, d=waiting) == {"d"}
    assert leaving(a=playing, b=playing, c=waiting) == {"b"}
    assert leaving(a=playing, c=waiting, d=waiting) == set()
