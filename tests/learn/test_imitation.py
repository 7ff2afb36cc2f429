from pathlib import Path

import numpy as np
import pytest

import pybridge
from pybridge import PybridgeError, Sensor, Stock
from pybridge.arena.loop import play_batch
from pybridge.arena.match import versus
from pybridge.arena.terms import Terms
from pybridge.recording import Recording
from support import small

IMITATE = small(method="imitation", arena="mock", recording="model.npz")


@pytest.fixture
def recording():
    made = pybridge.record(minutes=1, sensor=Sensor(size=7), arena="mock", workers=1)
    pybridge.save_recording(made, "model.npz")
    return made


def test_recording_does_not_change_the_match(arena):
    plain, watched = (
        play_batch(arena, [versus(Terms(seconds=30), bot, Stock(), 5)])
        for bot in (Stock(), Stock(sensor=Sensor()))
    )
    assert plain == watched


def test_a_recording_pairs_grids_with_what_came_next(arena_name):
    made = pybridge.record(minutes=3, arena=arena_name, workers=1)
    visible, bearing = made.senses[:, 0] > 0, made.senses[:, 1]
    assert 1200 < len(made) <= 1800
    assert np.corrcoef(bearing[visible], made.commands[visible, 2])[0, 1] > 0.3
    assert made.commands[visible, 3].mean() > 2 * made.commands[~visible, 3].mean()


def test_every_grid_of_the_champion_was_recorded(recording):
    champion = pybridge.train("run", IMITATE, workers=1).champion
    recorded = {grid.tobytes() for grid in recording.grids}
    assert {grid.tobytes() for grid in champion.situations.grids} <= recorded


def test_a_run_goes_on_without_its_recording_but_not_with_another(recording):
    pybridge.train("run", IMITATE, workers=1)
    other = pybridge.record(minutes=1, sensor=Sensor(size=7), arena="mock", seed=2, workers=1)
    pybridge.save_recording(other, "model.npz")
    with pytest.raises(PybridgeError, match=r"model\.npz has changed"):
        pybridge.train("run", {"generations": 4}, resume=True, workers=1)
    Path("model.npz").unlink()
    assert len(pybridge.train("run", {"generations": 4}, resume=True, workers=1).history) == 4


def test_another_grid_is_refused_and_leaves_no_run(recording):
    with pytest.raises(PybridgeError, match="set grid_size = 7"):
        pybridge.train("run", {**IMITATE, "agent": {"grid_size": 9}}, workers=1)
    assert not list(Path("run").iterdir())


@pytest.mark.parametrize("kept", [0, 3, 1000, -10])
def test_a_cut_recording_is_refused(recording, kept):
    Path("model.npz").write_bytes(Path("model.npz").read_bytes()[:kept])
    with pytest.raises(PybridgeError, match="pybridge record"):
        pybridge.load_recording("model.npz")


def test_other_numpy_files_are_refused():
    np.save("array.npy", np.zeros(3))
    np.savez("other.npz", grids=np.zeros(3))
    for name in ("array.npy", "other.npz"):
        with pytest.raises(PybridgeError, match="pybridge record"):
            pybridge.load_recording(name)


def test_an_empty_recording_is_refused(recording):
    parts = recording.grids[:0], recording.senses[:0], recording.commands[:0]
    pybridge.save_recording(Recording(recording.sensor, "", *parts), "model.npz")
    with pytest.raises(PybridgeError, match="no moment"):
        pybridge.load_recording("model.npz")
