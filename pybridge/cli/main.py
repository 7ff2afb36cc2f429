"""The `pybridge` command. It imports next to nothing before it is ready for a signal."""

import os
import signal
import sys


class _Stop(KeyboardInterrupt):
    """If a plain one passes through `exec`, `python -m` ends by SIGINT, though it was caught."""


def main() -> None:
    stopped = False

    def stop(*_: object) -> None:
        nonlocal stopped
        stopped = True
        raise _Stop

    def stop_again(lost: "sys.UnraisableHookArgs") -> None:
        """Python drops what a finalizer raises, and every import runs some."""
        if lost.exc_type is not _Stop:
            sys.__unraisablehook__(lost)
            return
        signal.signal(signal.SIGALRM, stop)
        signal.setitimer(signal.ITIMER_REAL, 0.01)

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
        if not stopped:  # an import that is interrupted may raise anything
            raise
        sys.exit(130)
    finally:
        for number in (*stops, signal.SIGALRM):  # what is left is tidying up
            signal.signal(number, signal.SIG_IGN)
