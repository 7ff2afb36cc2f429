import os
from pathlib import Path

import numpy as np
import psutil
import pytest

from pybridge import PybridgeError, Recording, Sensor, load_recording
from pybridge.recording import COLUMNS, Recorder, joined


def parts(count, pairs=50):
    rng = np.random.default_rng(1)
    return [
        Recording(
            Sensor(size=5, width=300),
            "made\nup",
            rng.integers(0, 21, (pairs, 5, 5), np.uint8),
            rng.random((pairs, 11), np.float32),
            rng.random((pairs, 4), np.float32),
            rng.random((pairs, 3), np.float32),
        )
        for _ in range(count)
    ]


def assert_holds(path, wanted, pairs):
    found = load_recording(path)
    assert (found.sensor, found.source) == (wanted.sensor, wanted.source)
    for name in COLUMNS:
        assert np.array_equal(getattr(found, name), getattr(wanted, name)[:pairs])


def test_a_long_recording_is_written_about_twice():
    many, before = parts(48), psutil.Process().io_counters().write_chars
    with Recorder(Path("long.npz")) as recorder:
        for part in many:
            recorder.add(part)
    written = psutil.Process().io_counters().write_chars - before
    assert written < 2.1 * Path("long.npz").stat().st_size
    assert_holds("long.npz", joined(many), 2400)
    with np.load("long.npz") as plain:
        assert len(plain["grids"]) == 2400
    assert [path.name for path in Path().iterdir()] == ["long.npz"]


def test_a_recording_that_is_cut_off_keeps_every_whole_pair():
    recorder, some = Recorder(Path("cut.npz")), parts(3)
    for part in some:
        recorder.add(part)
    assert_holds("cut.npz", joined(some), 150)
    os.truncate("cut.npz", Path("cut.npz").stat().st_size - 7)
    assert_holds("cut.npz", joined(some), 149)
    os.truncate("cut.npz", 30)
    with pytest.raises(PybridgeError, match="not a recording"):
        load_recording("cut.npz")


def test_a_file_is_left_alone_until_something_is_recorded():
    Path("old.npz").write_text("old")
    with Recorder(Path("old.npz")) as recorder:
        recorder.add(parts(1, pairs=0)[0])
    assert Path("old.npz").read_text() == "old"
