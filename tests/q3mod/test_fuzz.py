import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

from pybridge import Duel, Sensor, Stock
from pybridge.arena import wire
from pybridge.arena.engine.install import find_bridge_module
from support import ROOT

ROUNDS, SIDES = 50_000, (Sensor(), Stock())
SAMPLES = {
    "setup": wire.setup_message(SIDES, Duel().room, shortcuts=True),
    "start": wire.start_message(Duel(), SIDES, [1, 2], np.ones((2, 2, 3))),
    "act": wire.Act(bytes(64)),
    "drive": wire.Drive(1, 5, bytes(32), Sensor(), Sensor(), ["Ann", "Bo"], ["Cy"]),
}


@pytest.mark.engine
def test_mutated_messages_under_the_sanitizers():
    for name, message in SAMPLES.items():
        Path(name).write_bytes(wire.encode(message))
    linked = subprocess.check_output(["ldd", find_bridge_module()], text=True).split()
    msgpack = next(word for word in linked if word.startswith("/") and "msgpack" in word)
    sources = [ROOT / "tests/q3mod/fuzz.c", ROOT / "q3mod/message.c", ROOT / "q3mod/request.c"]
    flags = "-O1 -D_GNU_SOURCE -Wall -Wextra -Werror -fsanitize=address,undefined"
    flags += " -fno-sanitize-recover=all -o fuzz"
    subprocess.run(["cc", *flags.split(), f"-I{ROOT}/q3mod", *sources, msgpack, "-lm"], check=True)
    # A claimed length of billions must fail as it does without the sanitizer.
    limits = {"ASAN_OPTIONS": "allocator_may_return_null=1:max_allocation_size_mb=8"}
    done = subprocess.run(
        ["./fuzz", str(ROUNDS), *SAMPLES], capture_output=True, text=True, env=os.environ | limits
    )
    assert done.returncode == 0, done.stderr[-3000:]
    assert ROUNDS / 10 < int(done.stdout) < 2 * ROUNDS
