"""Maps from packs, and what is said of those that cannot be used."""

import re
from pathlib import Path

import numpy as np
import pytest

from pybridge.agent.senses import Sensor
from pybridge.arena.engine.install import Engine
from pybridge.arena.engine.maps import load_map
from pybridge.arena.factory import ArenaSpec
from pybridge.arena.loop import play_batch
from pybridge.arena.match import Seat, Stock, versus
from pybridge.arena.room import Room
from pybridge.arena.terms import DEATHMATCH_MAPS, FLAG_MAPS, Terms
from pybridge.errors import PybridgeError
from pybridge.results import Detail
from pybridge.schema import ITEM_KINDS, NEVER
from staging import LIMITED, Scene, write_pack

pytestmark = pytest.mark.engine

SMALL, OTHER = (load_map(Engine(), "room", Room(size)) for size in (640, 768))


def files(name, bsp=SMALL.bsp, aas=SMALL.aas):
    return {f"maps/{name}.bsp": bsp, f"maps/{name}.aas": aas}


@pytest.mark.parametrize(
    ("content", "suffix"),
    [
        (files("Mine"), ""),
        (files("dm4ish_v1.2"), ""),
        ({"MAPS/Loud.BSP": SMALL.bsp, "Maps/loud.Aas": SMALL.aas}, ""),
        (files("a", OTHER.bsp, OTHER.aas) | files("b_v1.0"), ":B_V1.0"),
    ],
)
def test_a_map_from_a_pack_plays_as_itself(engine, content, suffix):
    name = write_pack("My Maps.PK3", content) + suffix
    packed, built = (
        play_batch(engine, [versus(terms, Stock(sensor=Sensor()), Stock(), 1)], Detail.EVERYTHING)
        for terms in (Terms(map=name, seconds=10), Terms(room=Room(640), seconds=10))
    )
    assert built[0].dealt > 0
    assert np.array_equal(packed[0].trace.states, built[0].trace.states)
    assert np.array_equal(packed[0].trace.grids, built[0].trace.grids)


@pytest.mark.parametrize(
    ("content", "suffix", "mode", "words"),
    [
        ({"maps/a.bsp": SMALL.bsp}, "", "duel", "no bot navigation.*bspc.* a.bsp"),
        (files("a", aas=OTHER.aas), "", "duel", "not made for this build.*bspc"),
        (files("a", aas=b""), "", "duel", "a.aas, is damaged.*bspc"),
        (files("a", aas=SMALL.aas[:200]), "", "duel", "a.aas, is damaged.*bspc"),
        (files("a", bsp=b"VBSP" + SMALL.bsp[4:]), "", "duel", "not a Quake III map"),
        (files("a"), "", "ctf", "no red and blue flags.*Choose a CTF map"),
        (files("a") | files("b"), "", "duel", "holds a, b. Name one, as in .*x.pk3:a"),
        (files("a"), ":c", "duel", "holds a. Name one"),
        ({"readme.txt": b""}, "", "duel", "holds no map"),
        (files("a;quit"), "", "duel", "only letters, digits"),
    ],
)
def test_a_pack_that_cannot_be_used_says_why_before_any_match(content, suffix, mode, words):
    terms = Terms(mode, map=write_pack("x.pk3", content) + suffix)
    with pytest.raises(PybridgeError, match=words):
        ArenaSpec().check(terms)


@pytest.mark.parametrize(
    ("name", "mode", "words"),
    [
        ("room; quit", "duel", "No installed map"),
        ("broken.pk3", "duel", "Cannot open .*broken.pk3"),
        ("missing.pk3", "duel", "missing.pk3"),
        ("room", "ctf", "flags"),
    ],
)
def test_a_bad_name_never_reaches_the_console(engine, name, mode, words):
    Path("broken.pk3").write_text("not a pack")
    with pytest.raises(PybridgeError, match=words):
        play_batch(engine, [versus(Terms(mode, map=name), Stock(), Stock(), 1)])


def test_a_pack_that_is_replaced_is_played_anew(engine):
    places = []
    for each in (SMALL, OTHER):
        terms = Terms(map=write_pack("x.pk3", files("a", each.bsp, each.aas)))
        places.append(np.abs(engine.reset(terms, [Seat(Stock())] * 2, [1]).states[..., 1:3]).max())
    assert places[0] < places[1]


@pytest.mark.game
def test_flags_that_are_for_another_game_type_do_not_count():
    with pytest.raises(PybridgeError, match="no red and blue flags for ctf"):
        ArenaSpec().check(Terms("ctf", map="oa_minia"))


@pytest.mark.game
def test_an_installed_map_is_found_in_any_letter_case():
    digests = ArenaSpec().check(Terms("duel", map=("OA_DM4", "oa_dm4")))
    assert digests["OA_DM4"] == digests["oa_dm4"]
    with pytest.raises(PybridgeError, match=re.escape("did you mean 'oa_shine'")):
        ArenaSpec().check(Terms("duel", map="oa_shin"))


@pytest.mark.game
@pytest.mark.parametrize(
    ("mode", "name"),
    [("duel", name) for name in sum(DEATHMATCH_MAPS, ())]
    + [("ctf", name) for name in sum(FLAG_MAPS, ())],
)
def test_every_training_and_test_map_loads_with_routes_to_its_items(engine, mode, name):
    seats = [Seat(LIMITED, team * (mode == "ctf")) for team in (1, 2)]
    items = Scene(engine, Terms(mode, map=name, players=2), None, seats, [1]).run(10).world(0)
    items = items["items"][-1, 0]
    reachable = [ITEM_KINDS[int(kind)] for kind in items["kind"][items["travel"] < NEVER]]
    assert len(reachable) > 0.6 * np.count_nonzero(items["kind"]) > 3
    assert ({"red_flag", "blue_flag"} <= set(reachable)) == (mode == "ctf")
