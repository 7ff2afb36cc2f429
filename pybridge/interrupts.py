"""Holds Ctrl-C and its like back while a folder or a process has no owner yet, or is half gone."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

STOPS = signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGALRM


@contextmanager
def uninterrupted() -> Iterator[None]:
    """For short work only. A signal that arrives within it is raised at its end.

    A signal mask would not do: another thread would take the signal, and children inherit it."""
    arrived: list[int] = []
    try:
        with ExitStack() as handlers:
            if threading.current_thread() is threading.main_thread():  # no other is interrupted
                for number in STOPS:
                    if callable(handler := signal.getsignal(number)):
                        handlers.callback(signal.signal, number, handler)
                        signal.signal(number, lambda number, _: arrived.append(number))
            yield
    finally:
        for each in arrived:
            signal.raise_signal(each)
