import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from pybridge import Sensor, Stock, Terms
from pybridge.arena import wire
from pybridge.arena.engine.install import find_bridge_module
from pybridge.arena.limits import limits_records
from pybridge.arena.live.frame import Drive, Order
from pybridge.arena.match import line_up
from pybridge.schema import COMMAND_SIZE
from support import ROOT

ROUNDS, SENSOR = 50_000, Sensor(whole_game=True)
SEATS, COMMANDS = line_up(Terms(), SENSOR, Stock()), np.zeros((4, COMMAND_SIZE), np.float32)
ORDERS = [Order("Ann", SENSOR, command=COMMANDS[0]), Order("^1Bo", Sensor())]
SAMPLES = {
    "setup": wire.setup_message(SEATS, Terms().room, shortcuts=True),
    "start": wire.start_message(Terms(), SEATS, [1, 2], np.ones((2, 2, 3))),
    "act": wire.encode("act", commands=COMMANDS.tobytes(), limits=limits_records([1, 2, 3, 4])),
    "drive": Drive(ORDERS, Sensor(), ["A note"], 7, ["Cy"]).encode(5),
}


@pytest.mark.engine
def test_mutated_messages_under_the_sanitizers():
    for name, message in SAMPLES.items():
        Path(name).write_bytes(message)
    schema = [ROOT / "q3mod/write_schema.py", ROOT / "pybridge/schema.toml", "schema.h"]
    subprocess.run([sys.executable, *schema], check=True)
    linked = subprocess.check_output(["ldd", find_bridge_module()], text=True).split()
    msgpack = next(word for word in linked if word.startswith("/") and "msgpack" in word)
    sources = [
        ROOT / "tests/q3mod/fuzz.c",
        *(ROOT / f"q3mod/{n}.c" for n in ("message", "request", "drive")),
    ]
    flags = "-O1 -D_GNU_SOURCE -Wall -Wextra -Werror -fsanitize=address,undefined"
    flags += " -fno-sanitize-recover=all -I. -o fuzz"
    subprocess.run(["cc", *flags.split(), f"-I{ROOT}/q3mod", *sources, msgpack, "-lm"], check=True)
    # A claimed length of billions must fail as it does without the sanitizer.
    limits = {"ASAN_OPTIONS": "allocator_may_return_null=1:max_allocation_size_mb=8"}
    done = subprocess.run(
        ["./fuzz", str(ROUNDS), *SAMPLES], capture_output=True, text=True, env=os.environ | limits
    )
    assert done.returncode == 0, done.stderr[-3000:]
    assert ROUNDS / 10 < int(done.stdout) < 3 * ROUNDS
