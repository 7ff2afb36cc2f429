"""The main program of a ProcessPool's worker: plays each job that arrives on its connection."""

import os
import signal
import sys
import threading
from contextlib import closing, suppress
from multiprocessing.connection import Connection

from pybridge.errors import PybridgeError
from pybridge.training.jobs import play_job


def _stop_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)


def serve(connection: Connection) -> None:
    spec, core = connection.recv()
    if core is not None:
        os.sched_setaffinity(0, {core})
    with closing(spec.open()) as arena:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        threading.Thread(target=_stop_with_parent, daemon=True).start()
        try:
            while True:
                job = connection.recv()
                try:
                    connection.send(play_job(arena, job))
                except PybridgeError as error:
                    connection.send(error)
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)  # let the arena close in peace


if __name__ == "__main__":
    with suppress(KeyboardInterrupt, EOFError, ConnectionError):
        serve(Connection(int(sys.argv[1])))
