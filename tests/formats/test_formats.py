"""Files that earlier releases wrote. Add a folder for each new version, and never edit one."""

import shutil
from pathlib import Path

import pytest

import pybridge
from support import outcome

V1 = Path(__file__).parent / "v1"


def test_agents_of_version_1():
    paper, extended = (pybridge.load_agent(V1 / f"{name}.json") for name in ("paper", "extended"))
    assert paper.sensor == pybridge.Sensor(size=3, width=300)
    assert paper.situations.grids[0].tolist() == [[20, 1, 0], [1, 1, 0], [1, 1, 0]]
    assert paper.commands.tolist() == [[1, -1, 42.5, 1], [0, 0, -90, 0]]
    assert extended.sensor.pitch
    assert extended.situations.scales == {"visible": 0.01, "bearing": 20}
    assert extended.situations.senses.tolist() == [[1, -10], [0, 0]]


def test_a_recording_of_version_1():
    recording = pybridge.load_recording(V1 / "recording.npz")
    assert (len(recording), recording.sensor.size, recording.sensor.width) == (50, 5, 600)
    assert recording.source.startswith("Sarge at skill 5")


@pytest.mark.parametrize("method", ["paper", "coevolution", "imitation", "credit", "online"])
def test_a_run_of_version_1_opens_and_goes_on(method):
    shutil.copytree(V1 / method, "run")
    before, log = pybridge.load_run("run"), outcome("run")[1]
    after = pybridge.train("run", {"generations": 3}, resume=True, workers=1)
    assert (before.settings["method"], len(before.history)) == (method, 2)
    assert after.history[:2] == before.history
    assert outcome("run")[1].startswith(log)
