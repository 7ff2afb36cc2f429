import os
import shutil
import signal
from contextlib import closing
from functools import cache
from importlib.util import find_spec

import pytest
from hypothesis import settings

from pybridge.arena.engine.install import Engine, find_bridge_module
from pybridge.arena.factory import ArenaSpec
from pybridge.errors import PybridgeError

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")
# A background shell ignores Ctrl-C, and the commands that we interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def _programs(*names):
    for name in names:
        if not shutil.which(name):
            raise PybridgeError(f"{name} is missing.")


def _libraries(*names):
    for name in names:
        if not find_spec(name):
            raise PybridgeError(f"{name} is missing.")


def _whole_game():
    from pybridge.live.client import find_client
    from pybridge.live.mod import find_openarena_module

    find_openarena_module()
    find_client(Engine())
    _programs("Xvfb", "xdotool")


NEEDS = {
    "engine": lambda: (Engine().find_game_module(), Engine().bot_names(), find_bridge_module()),
    "game": _whole_game,
    "browser": lambda: _programs("chromium"),
    "learners": lambda: _libraries("stable_baselines3", "supersuit", "ribs", "pandas"),
}


@cache
def _lack(marker):
    try:
        NEEDS[marker]()
    except PybridgeError as error:
        return f"{error} `scripts/setup.sh --dev` installs everything."


def pytest_runtest_setup(item):
    for marker in NEEDS:
        if item.get_closest_marker(marker) and (lack := _lack(marker)):
            (pytest.fail if os.environ.get("PYBRIDGE_NO_SKIPS") else pytest.skip)(lack)


@pytest.fixture(params=["mock", pytest.param("engine", marks=pytest.mark.engine)])
def arena_name(request):
    return request.param


@pytest.fixture
def arena(arena_name):
    with closing(ArenaSpec(arena_name).open()) as opened:
        yield opened


@pytest.fixture(scope="module")
def engine():
    """An arena whose servers last for all of a module's tests."""
    with closing(ArenaSpec("engine").open()) as opened:
        yield opened


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True, scope="session")
def _away_from_the_users_own_files(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for variable in ("XDG_CONFIG_HOME", "XDG_DATA_HOME"):
            patch.setenv(variable, str(tmp_path_factory.mktemp(variable.lower())))
        yield
