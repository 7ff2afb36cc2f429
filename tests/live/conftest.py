import pytest

from support import started


@pytest.fixture
def screen(monkeypatch):
    with started(["Xvfb", "-displayfd", 1, "-nolisten", "tcp", "-screen", 0, "320x240x24"]) as xvfb:
        monkeypatch.setenv("DISPLAY", f":{xvfb.stdout.readline().strip()}")
        monkeypatch.setenv("LIBGL_ALWAYS_SOFTWARE", "1")
        yield
        xvfb.terminate()
        xvfb.wait()
