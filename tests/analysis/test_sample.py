import io
import struct
from pathlib import Path

import numpy as np
import pytest
from numpy.lib.recfunctions import repack_fields

from pybridge.analysis import habits
from pybridge.analysis.replay import replay_data
from pybridge.analysis.sample import Sample, named
from pybridge.arena.engine.bsp import build_bsp
from pybridge.arena.factory import ArenaSpec
from pybridge.arena.floor_plan import HARMFUL, NOTHING, floor_plans, read_floor_plan, room_plan
from pybridge.arena.loop import play_batch
from pybridge.arena.match import Stock, versus
from pybridge.arena.protocol import Observation
from pybridge.arena.room import Column, Room
from pybridge.arena.steering import world_dtype
from pybridge.arena.terms import Terms
from pybridge.errors import PybridgeError
from pybridge.files import pack_arrays
from pybridge.results import Detail
from pybridge.schema import STATE_SIZE
from support import ROOT


def read(content):
    Path("sample.npz").write_bytes(content)
    return Sample.read(Path("sample.npz"))


def cells_under(plan, x, y):
    left, top, cell = plan.frame
    return slice(None), np.int64((top - y) / cell), np.int64((x - left) / cell)


@pytest.mark.engine
def test_a_sample_is_read_back_whole_and_by_its_columns_names(played):
    match, result = played("duel")
    plans = floor_plans(ArenaSpec(), match.terms)
    packed = Sample.of([result], plans).pack()
    sample = read(packed)
    (kept,) = sample.matches
    assert kept.outcome == result.outcome()
    np.testing.assert_equal(vars(kept.trace), vars(result.trace))
    np.testing.assert_equal(sample.plans, plans)

    arrays = dict(np.load(io.BytesIO(packed)))
    arrays["match0.states"] = repack_fields(arrays["match0.states"][["y", "x"]])
    states = named(read(pack_arrays(arrays)).states[0], "state")
    assert np.array_equal(states["x"], named(result.trace.states, "state")["x"])
    assert not states["z"].any()

    with pytest.raises(PybridgeError, match="damaged"):
        read(packed[:-100])
    with pytest.raises(PybridgeError, match="version 3"):
        read(pack_arrays(arrays | {"version": 3}))


def test_version_1_gets_its_shots_from_the_reload():
    path = ROOT / "tests/formats/v1/credit/sample.npz"
    sample = Sample.read(path)
    assert np.array_equal(sample.states[..., :24], np.load(path)["states"])
    states = named(sample.states, "state")
    hits = np.diff(states["dealt"], axis=1) > 0
    assert hits.any() and states["fired"][:, 1:][hits].all()
    assert states["fired"].mean() <= 0.11  # a shotgun fires once a second


@pytest.mark.engine
@pytest.mark.parametrize("mode", ["duel", "ctf"])
def test_the_floor_plan_has_floor_where_the_engine_lets_a_player_stand(played, mode):
    match, result = played(mode)
    (plan,) = floor_plans(ArenaSpec(), match.terms).values()
    own = result.trace.worlds["own"]
    own = own[(own["on_ground"] > 0) & (own["alive"] > 0)]
    cells = cells_under(plan, own["x"], own["y"])
    underfoot = (np.abs(plan.heights[cells] - (own["z"] - 24)) <= 18) & (plan.surfaces[cells] > 0)
    assert underfoot.any(0).mean() > 0.8
    assert (plan.surfaces == HARMFUL).any() and (plan.surfaces[0] == NOTHING).any()


def test_the_rooms_plan_has_its_columns_where_they_are():
    plan = room_plan(Room(columns=(Column(x=200, y=100, size=64),)))
    x, y = np.array([[200, 200, -200, 240], [100, -100, 100, 100]])
    assert plan.surfaces[cells_under(plan, x, y)].tolist() == [[0, 1, 1, 1]]


def test_a_damaged_map_is_named_as_such():
    bsp = bytearray(build_bsp(Room()))
    assert read_floor_plan(bytes(bsp)).surfaces.any()
    struct.pack_into("<i", bsp, 12 + 8 * 10, 7)  # the length of the vertices
    with pytest.raises(PybridgeError, match="damaged"):
        read_floor_plan(bytes(bsp))


@pytest.mark.engine
def test_the_items_taken_account_for_the_armour_and_weapons_gained(played):
    (match,) = Sample.of([played("duel")[1]]).matches
    own, taken = match.trace.worlds["own"], habits.pickups(match)
    armoured = np.flatnonzero(np.diff(own["armour"]) > 0)
    assert set(armoured) <= {time for time, kind in taken if "armour" in kind}
    held = {habits.WEAPON_NAMES[number] for number in own["weapon"] if number > 2}
    assert held and held <= {kind for _, kind in taken}
    assert len(taken) < len(own) / 10


@pytest.mark.engine
def test_the_timeline_has_every_death_and_capture(played):
    (match,) = Sample.of([played("ctf")[1]]).matches
    assert [seat.agent for seat in match.outcome.seats] == [True, False, False, False, True, True]
    assert match.trace.worlds["players"]["ally"][-1].tolist() == [0, 0, 0, 0, 1, 1]
    texts = [event["text"] for event in replay_data(match, "ABCDEF")["events"]]
    assert any("takes the flag" in text for text in texts)
    for name, seat in zip("ABCDEF", match.outcome.seats, strict=True):
        assert texts.count(f"{name} dies by its own doing") == seat.suicides
        assert sum(text.endswith(f"kills {name}") for text in texts) == seat.deaths - seat.suicides
        assert texts.count(f"{name} captures the flag") == seat.captures


def test_a_trace_goes_on_over_a_live_servers_change_of_map():
    class Server:
        counts = iter([2] * 5 + [3] * 3 + [1] * 3)

        def step(self, *_):
            items = next(self.counts)
            world = np.zeros((1, 1), world_dtype(4, items))
            world["items"]["kind"] = items
            states, grids = np.zeros((1, 2, STATE_SIZE), "f4"), np.zeros((1, 0, 0), "u1")
            return Observation(states, [grids] * 2, [world.view("f4")] * 2, 4, items)

        reset = step

    match = versus(Terms(mode="duel", map="oa_dm4", seconds=1), Stock(), Stock(), seed=1)
    kinds = play_batch(Server(), [match], Detail.EVERYTHING)[0].trace.worlds["items"]["kind"]
    assert kinds[[0, 5, 10]].tolist() == [[2, 2, 0], [3, 3, 3], [1, 0, 0]]
