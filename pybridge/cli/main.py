"""The `pybridge` command. It imports next to nothing before it is ready for a signal."""

import os
import sys

from pybridge.cli.stopping import run_stoppably


def _load_and_run() -> int | str | None:
    from pybridge.cli.commands import run

    return run()


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin
    sys.exit(run_stoppably(_load_and_run))
