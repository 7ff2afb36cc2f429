"""The main program of a ProcessPool's worker: plays each job that arrives on its connection."""

import os
import shutil
import signal
import sys
import tempfile
import threading
from contextlib import closing, suppress
from multiprocessing.connection import Connection

from pybridge.training.jobs import answer_job


def _stop(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # once, so that the arena closes in peace
    sys.unraisablehook = lambda _: None  # what is left half built complains as it goes
    raise KeyboardInterrupt


def _stop_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)


def serve(connection: Connection) -> None:
    spec, core = connection.recv()
    if core is not None:
        os.sched_setaffinity(0, {core})
    with closing(spec.open()) as arena:
        try:
            signal.signal(signal.SIGTERM, _stop)
            threading.Thread(target=_stop_with_parent, daemon=True).start()
            while True:
                connection.send_bytes(answer_job(arena, connection.recv_bytes()))
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)


if __name__ == "__main__":
    handle, folder = sys.argv[1:]
    tempfile.tempdir = os.environ["TMPDIR"] = folder
    try:
        with suppress(KeyboardInterrupt, EOFError, OSError):
            serve(Connection(int(handle)))
    finally:
        shutil.rmtree(folder, ignore_errors=True)
