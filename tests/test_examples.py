import re
import subprocess
import sys

import pytest

from support import ROOT


@pytest.mark.engine
@pytest.mark.parametrize("example", sorted((ROOT / "examples").glob("*.py")), ids=lambda p: p.stem)
def test_an_example_beats_its_opponent(example):
    printed = subprocess.check_output([sys.executable, example], text=True, timeout=240)
    assert int(re.search(r"Net damage a minute: (\S+)", printed)[1]) > 0
