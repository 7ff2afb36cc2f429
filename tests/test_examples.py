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


@pytest.mark.engine
def test_the_programs_in_the_environments_manual_run():
    page = (ROOT / "docs/environments.md").read_text()
    programs = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert programs
    for program in programs:
        assert subprocess.check_output([sys.executable, "-c", program], timeout=240)
