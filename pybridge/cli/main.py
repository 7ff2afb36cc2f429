"""The `pybridge` command. Each command imports what it needs when it runs, to start quickly."""

import logging
import os
import signal
import sys

import click

from pybridge.cli import analysis, bench, doctor, evaluate, live, play, record, train
from pybridge.errors import PybridgeError


@click.group(
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    commands=[
        doctor.doctor,
        train.train,
        evaluate.evaluate,
        record.record,
        analysis.analyze,
        analysis.prune,
        analysis.report,
        analysis.experiment,
        play.play,
        play.watch,
        live.serve,
        live.mod,
        bench.bench,
    ],
)
@click.version_option(package_name="q3-pybridge")
def cli() -> None:
    """Evolve Quake III bots on the real game, then play against them.

    Start with `pybridge train --out run`, then `pybridge play run`.
    """


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin
    logging.basicConfig(format="%(message)s")
    logging.getLogger("pybridge").setLevel(logging.INFO)
    for stop in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop) is not signal.SIG_IGN:  # as under nohup
            signal.signal(stop, signal.default_int_handler)
    try:
        sys.exit(cli(prog_name="pybridge", standalone_mode=False))
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except click.Abort:
        sys.exit(130)
    except PybridgeError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: {error}. Check the path, its permissions and the free space.")
