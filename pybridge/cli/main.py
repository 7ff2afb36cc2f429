"""The `pybridge` command. It imports next to nothing before it is ready for a signal."""

import os
import signal
import sys
import time
from types import FrameType

IMPORT_PATIENCE_SECONDS = 3


class _Stop(KeyboardInterrupt):
    """If a plain one passes through `exec`, `python -m` ends by SIGINT, though it was caught."""


def _importing(frame: FrameType | None) -> bool:
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    return frame is not None


def main() -> None:
    stopped_at: float | None = None

    def stop(_: int, frame: FrameType | None) -> None:
        nonlocal stopped_at
        stopped_at = stopped_at or time.monotonic()
        # Compiled modules, NumPy's among them, swallow what is raised while they load.
        if not _importing(frame) or time.monotonic() > stopped_at + IMPORT_PATIENCE_SECONDS:
            raise _Stop
        stop_soon()

    def stop_soon() -> None:
        signal.signal(signal.SIGALRM, stop)
        signal.setitimer(signal.ITIMER_REAL, 0.01)

    def stop_again(lost: "sys.UnraisableHookArgs") -> None:
        """Python drops what a finalizer raises."""
        if lost.exc_type is _Stop:
            stop_soon()
        else:
            sys.__unraisablehook__(lost)

    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin
    sys.unraisablehook = stop_again
    stops = [
        number
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
        if signal.getsignal(number) is not signal.SIG_IGN  # as under nohup
    ]
    try:
        for number in stops:
            signal.signal(number, stop)
        from pybridge.cli.commands import run

        sys.exit(run())
    except (KeyboardInterrupt, Exception):
        if stopped_at is None:  # an import that is interrupted may raise anything
            raise
        sys.exit(130)
    finally:
        for number in (*stops, signal.SIGALRM):  # what is left is tidying up
            signal.signal(number, signal.SIG_IGN)
