"""Each human limit, on the real engine, against a seat that tries to exceed it."""

import numpy as np
import pytest

from pybridge.agent.policy import Policy
from pybridge.agent.senses import OPPONENT, Sensor
from pybridge.arena.loop import play_batch
from pybridge.arena.match import Seat, Stock, versus
from pybridge.arena.room import Room
from pybridge.arena.terms import Terms
from pybridge.schema import ITEM_KINDS, NEVER, YAW
from staging import HALL, HEARD, LIMITED, SEEN, Scene, furnished, place, wrapped

pytestmark = pytest.mark.engine

DUEL = Terms("duel", map="room", room=HALL)
ROCKETS = Terms("sparring", "rocket", room=HALL)
LATE = 2  # decisions
WATCHER, FIRE, RUN = (0, 0, 0), {"attack": 1}, {"forward": 1}
BEFORE_THE_COLUMN, BEHIND_THE_COLUMN = (0, 700, 90), (0, 1200, 90)


def first(flags):
    """The observation in which something first holds."""
    assert flags.any()
    return flags.argmax()


def opponent(scene):
    return scene.world(0)["players"][..., 1]


@pytest.mark.parametrize(("level", "late"), [(5, LATE), (3, 3), (1, 9)])
def test_others_are_seen_late_and_its_own_state_at_once(engine, level, late):
    terms = Terms("duel", map="room", room=HALL, level=level)
    scene = Scene(engine, terms, [[WATCHER, (1500, -100, 90)]]).run(12, RUN, RUN)
    assert not opponent(scene)["known"][:late].any()
    assert np.array_equal(place(opponent(scene))[late:], place(scene.states(1))[:-late])
    assert np.array_equal(place(scene.world(0)["own"]), place(scene.states(0)))
    assert np.ptp(scene.states(1)["y"]) > 300


def test_at_auto_the_side_that_is_ahead_gets_slower_and_its_victim_quicker(engine):
    terms = Terms("deathmatch", "railgun", room=Room(512, ()), level="auto")
    scene = Scene(engine, terms, [[WATCHER, (40, 0, 180)]])
    while scene.states(0)["frags"][-1, 0] < 1:
        own, other = (scene.states(seat)[-1, 0] for seat in (0, 1))
        yaw = np.angle((place(other) - place(own)) @ [1, 1j, 0], deg=True)
        scene.run(1, FIRE | {"turn": wrapped(yaw - own["yaw"])})
    scene.run(2).run(3, {"turn": 179}, {}).run(30).run(20, {"turn": 179}, {"turn": 179})
    winner, loser = (
        np.abs(wrapped(np.diff(scene.states(n)["yaw"][-20:, 0]))).max() for n in (0, 1)
    )
    assert (winner, loser) == pytest.approx((24.8, 28.4), abs=0.5)  # levels 0.4 and 1.6


def test_a_low_level_is_unsteady_and_slow_only_while_it_fires(engine):
    terms = Terms("sparring", "machinegun", room=HALL, level=1)
    scene = Scene(engine, terms, [[WATCHER, BEHIND_THE_COLUMN]]).run(100, FIRE, {})
    firing, calm = (wrapped(np.diff(scene.states(n)["yaw"][:, 0])).std() for n in (0, 1))
    assert calm < 1.5 and firing > 6
    scene = Scene(engine, terms, [[WATCHER, (0, -500, 0)]]).run(8, FIRE | RUN, RUN)
    firing, calm = (
        np.hypot(*(scene.world(n)["own"][v][-1, 0] for v in ("vx", "vy"))) for n in (0, 1)
    )
    assert firing < 170 and calm > 310


def test_a_low_level_knows_the_way_only_to_near_items(engine):
    pack = furnished([("item_armor_body", 300, 0), ("item_armor_combat", -1900, -1900)])
    for level, known in ((2, [True, False]), (5, [True, True])):
        scene = Scene(engine, Terms("duel", map=pack, level=level), [[WATCHER, BEHIND_THE_COLUMN]])
        assert (scene.run(1).world(0)["items"]["travel"][-1, 0, :2] < NEVER).tolist() == known


def test_a_shot_and_its_damage_are_learnt_of_late(engine):
    scene = Scene(engine, ROCKETS, [[WATCHER, (150, 0, 180)]]).run(3).run(1, {}, FIRE).run(8)
    victim, shooter = scene.world(0), scene.world(1)
    fired, hit = first(shooter["own"]["reload"] > 0), first(scene.states(0)["taken"] > 0)
    assert first(opponent(scene)["firing"] > 0) == fired + LATE
    assert first(victim["missiles"]["weapon"][..., 0] == 5) == fired + LATE
    assert first(shooter["own"]["news"]["hits"] > 0) == hit + LATE
    news = victim["own"]["news"][hit + LATE, 0]
    assert news["hurt"] == victim["own"]["news"]["hurt"].sum() == scene.states(0)["taken"][-1, 0]
    assert news["hurt_yaw"] == pytest.approx(0, abs=10)


def test_the_view_is_120_degrees_wide(engine):
    bearings = np.array([0, 45, 59, -59, 61, -61, 90, -135, 180])
    poses = [[(0, 0, -bearing), (700, 0, 0)] for bearing in bearings]
    row = opponent(Scene(engine, DUEL, poses).run(LATE))[LATE]
    assert row["known"].tolist() == [SEEN] * 4 + [0] * 5
    assert not any(row[4:].tobytes())


def test_who_looks_at_the_floor_sees_nobody(engine):
    scene = Scene(engine, DUEL, [[WATCHER, (700, 0, 0)]] * 2).run(6, {"pitch": [-50, -70]})
    assert opponent(scene)["known"][-1].tolist() == [SEEN, 0]


def test_spinning_shows_only_what_is_in_view_at_a_decision(engine):
    scene = Scene(engine, DUEL, [[WATCHER, (700, 0, 0)]]).run(60, {"turn": 180, "sweep": 180})
    off, seen = np.abs(scene.states(0)["yaw"][:-LATE]), opponent(scene)["known"][LATE:] == SEEN
    assert off[seen].max() <= 60
    assert seen.mean() == pytest.approx(1 / 3, abs=0.1)


def test_the_grid_shows_an_opponent_only_as_it_is_seen(engine):
    seats = [Seat(Sensor(whole_game=True)), Seat(LIMITED)]
    scene = Scene(engine, DUEL, [[WATCHER, (x, 0, 0)] for x in (200, -200)], seats).run(LATE)
    marked = [(seen.grids[0] == OPPONENT).any((1, 2)).tolist() for seen in scene.seen]
    assert marked == [[False, False], [False, False], [True, False]]


def test_a_wall_hides_players_and_missiles(engine):
    poses = [[BEFORE_THE_COLUMN, (x, 1200, 90)] for x in (0, 400)]
    scene = Scene(engine, ROCKETS, poses).run(3).run(4, {}, FIRE)
    assert (opponent(scene)["known"] == SEEN).any(0).tolist() == [False, True]
    assert scene.world(0)["missiles"]["weapon"].any((0, 2)).tolist() == [False, True]


def test_a_missile_from_behind_is_not_seen(engine):
    poses = [[(0, 0, yaw), (1800, 300, 180)] for yaw in (0, 180)]
    scene = Scene(engine, ROCKETS, poses).run(3).run(8, {}, FIRE)
    assert scene.world(0)["missiles"]["weapon"].any((0, 2)).tolist() == [True, False]


def test_an_invisible_player_shows_only_when_close_or_firing(engine):
    terms = Terms("duel", map=furnished(gear=["item_invis"]))
    poses = [[WATCHER, (x, 0, 0)] for x in (90, 110, 700)]
    scene = Scene(engine, terms, poses).run(3).run(5, {}, {"attack": [0, 0, 1]})
    assert scene.world(1)["own"]["powerups"][-1, :, 3].min() > 20
    assert opponent(scene)["known"][3].tolist() == [SEEN, 0, 0]
    assert opponent(scene)["known"][-1].tolist() == [SEEN, 0, SEEN]


def view_changes(scene):
    own = scene.world(0)["own"]
    return wrapped(np.diff(own["yaw"], axis=0)), np.diff(own["pitch"], axis=0)


@pytest.mark.parametrize(
    "order",
    [
        {"turn": 180},
        {"turn": 70, "sweep": 180},
        {"turn": 180, "sweep": 180, "pitch": 90, "sweep_pitch": 180},
        {"turn": 60, "pitch": 60},
        {"pitch": 90, "sweep_pitch": 180},
    ],
)
def test_no_mix_of_turns_exceeds_720_degrees_a_second(engine, order):
    scene = Scene(engine, DUEL, [[WATCHER, (900, 0, 0)]] * 8)
    for sign in (1, -1, -1, 1) * 4:
        scene.run(1, {name: sign * degrees for name, degrees in order.items()})
    assert 60 < np.hypot(*view_changes(scene)).max() < 72.02


@pytest.mark.parametrize("value", [1e9, np.inf, np.nan])
def test_values_out_of_range_do_nothing(engine, value):
    fields = "forward", "right", "turn", "sweep", "pitch", "sweep_pitch", "weapon", "travel"
    poses = [[WATCHER, (900, 0, 0)]]
    wild = Scene(engine, DUEL, poses).run(5, dict.fromkeys(fields, value)).world(0)
    assert wild.tobytes() == Scene(engine, DUEL, poses).run(5).world(0).tobytes()


@pytest.mark.parametrize(("turn", "sweep", "error"), [(0, 0, 1), (40, 0, 3), (10, 10, 2)])
def test_aim_is_off_by_a_degree_and_a_twentieth_of_the_turn(engine, turn, sweep, error):
    scene = Scene(engine, DUEL, [[WATCHER, (900, 0, 0)]] * 16)
    turned, _ = view_changes(scene.run(60, {"turn": turn, "sweep": sweep}))
    for errors in (turned - turn - sweep, scene.world(0)["own"]["pitch"][1:]):
        assert errors.std() == pytest.approx(error, rel=0.12)
        assert abs(errors.mean()) < 0.15 * error
        assert abs(np.corrcoef(errors[1:].ravel(), errors[:-1].ravel())[0, 1]) < 0.15


def test_the_seed_decides_the_aim_error(engine):
    scene = Scene(engine, DUEL, [[WATCHER, (900, 0, 0)]] * 3, seeds=[7, 7, 8]).run(5)
    same, again, other = scene.states(0)["yaw"].T.tolist()
    assert same == again != other
    assert same != scene.states(1)["yaw"][:, 0].tolist()


@pytest.mark.parametrize(
    ("order", "distances", "known"),
    [
        (FIRE, (1240, 1260), [HEARD, 0]),
        (RUN, (550, 610), [HEARD, 0]),
        ({"forward": 0.4}, (100, 300), [0, 0]),
        ({"forward": 1, "up": -1}, (100, 300), [0, 0]),
    ],
)
def test_shots_are_heard_within_1250_and_running_within_600(engine, order, distances, known):
    poses = [[WATCHER, (-distance, 0, 90)] for distance in distances]
    scene = Scene(engine, DUEL, poses).run(3).run(4, {}, order)
    assert opponent(scene)["known"].max(0).tolist() == known


@pytest.mark.parametrize("distance", [300, 1200])
def test_a_sound_is_placed_to_15_percent_of_its_distance(engine, distance):
    scene = Scene(engine, DUEL, [[WATCHER, (-distance, 0, 180)]] * 16).run(30, {}, FIRE)
    rows = opponent(scene)[opponent(scene)["known"] == HEARD]
    errors = (place(rows) - place(scene.states(1))[-1, 0]) / distance
    assert len(rows) > 300
    assert errors.std(0) == pytest.approx(0.15, rel=0.15)
    assert np.abs(errors.mean(0)).max() < 0.03
    assert not any(rows[name].any() for name in ("vx", "vy", "yaw", "on_ground"))


class TestItems:
    """The second seat takes an armour that lies behind the column."""

    def take(self, engine, *watchers):
        terms = Terms("duel", map=furnished([("item_armor_body", 0, 1300)]))
        scene = Scene(engine, terms, [[pose, BEHIND_THE_COLUMN] for pose in watchers])
        scene.run(5, {}, RUN).run(5)
        return scene, first(scene.world(1)["own"]["armour"][:, 0] > 0)

    def armour(self, scene, seat=0):
        items = scene.world(seat)["items"][..., 0]
        assert (items["kind"] == ITEM_KINDS.index("red_armour")).all()
        return items

    def test_its_taking_is_known_only_to_who_took_saw_or_heard_it(self, engine):
        sees, hears, looks_away = (1500, 1300, 180), (580, 1300, 0), (620, 1300, 0)
        scene, taken = self.take(
            engine, sees, hears, looks_away, (0, 0, 90)
        )  # the last is walled off
        assert first(self.armour(scene, 1)["taken"][:, 0] < NEVER) == taken
        for name in ("taken", "missing"):
            knows = self.armour(scene)[name] < NEVER
            assert [first(knows[:, 0]), first(knows[:, 1])] == [taken + LATE] * 2
            assert not knows[:, 2:].any()

    def test_an_empty_place_does_not_tell_when_it_was_emptied(self, engine):
        scene, _ = self.take(engine, (1500, 1300, 0))
        armour = self.armour(scene.run(3, {"turn": 60}).run(6))[-1, 0]
        assert armour["missing"] < 1
        assert armour["taken"] == NEVER

    def test_its_return_is_known_only_to_who_looks(self, engine):
        scene, taken = self.take(engine, (500, 1300, 180), (500, 1300, 0))
        for _ in range(260):
            scene.run(1, {"turn": wrapped([180, 0] - scene.seen[-1].states[:, 0, YAW])})
        back = self.armour(scene)["taken"][taken + LATE :] == NEVER
        assert 249 <= first(back[:, 0]) <= 254
        assert not back[:, 1].any()


def test_nothing_that_it_is_shown_depends_on_a_hidden_opponent(engine):
    things = [("item_armor_body", -1500, 100), ("weapon_railgun", -1500, 200)]
    terms = Terms("duel", map=furnished(things))
    poses = [[WATCHER, hidden] for hidden in ((-1500, 0, 90), (-300, 0, 0))]
    seats = [Seat(Sensor(whole_game=True)), Seat(LIMITED)]
    scene = Scene(engine, terms, poses, seats, seeds=[3, 3])
    scene.run(20, {}, {"forward": [1, 0], "attack": [1, 0], "weapon": 7, "turn": [0, 20]})
    assert scene.world(1)["own"][-1, 0][["armour", "weapon"]].tolist() == (100, 7)
    for seen in scene.seen:
        assert np.array_equal(*seen.worlds[0])
        assert np.array_equal(*seen.grids[0])


def test_a_policy_under_limits_is_not_handed_the_referees_view(engine):
    class Spy(Policy):
        sensor = LIMITED

        def decide(self, seen):
            shown.append(seen)
            return {}

    shown = []
    play_batch(engine, [versus(Terms("duel", map="room", seconds=1), Spy(), Stock(), 1)])
    assert [(seen.states.size, seen.senses.size) for seen in shown] == [(0, 0)] * 10
