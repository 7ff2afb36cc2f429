"""How Ctrl-C, `kill` and a closed terminal stop a command."""

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class _Stop(KeyboardInterrupt):
    """Not a plain one: if that passes through `exec`, `python -m` ends by SIGINT though caught."""

    asked = heeded = False

    def __del__(self) -> None:
        # Finalizers drop what is raised within them, and so do parts of NumPy and msgspec.
        if not self.heeded:
            signal.setitimer(signal.ITIMER_REAL, 0.01)


def _stop(*_: object) -> None:
    _Stop.asked, _Stop.heeded = True, False
    signal.signal(signal.SIGALRM, _stop)
    sys.unraisablehook = lambda _: None  # what is left half built complains as it goes
    raise _Stop


def _heed() -> None:
    _Stop.heeded = True
    signal.setitimer(signal.ITIMER_REAL, 0)


def run_stoppably(command: Callable[[], int | str | None]) -> int | str | None:
    """Returns what to exit with. Later signals are ignored, since what is left is tidying up."""
    stops = [
        number
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
        if signal.getsignal(number) is not signal.SIG_IGN  # as under nohup
    ]
    try:
        try:
            for number in stops:
                signal.signal(number, _stop)
            return command()
        finally:
            for number in (signal.SIGALRM, *stops):
                signal.signal(number, signal.SIG_IGN)
    except (KeyboardInterrupt, Exception):
        if not _Stop.asked:  # an import that is interrupted may raise anything
            raise
        return 130
    finally:
        _heed()


@contextmanager
def until_stopped() -> Iterator[None]:
    """For work that a stop ends as planned. The command then goes on in peace."""
    try:
        yield
    except KeyboardInterrupt:
        _heed()
