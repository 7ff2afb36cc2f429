"""Chooses the pool for a piece of work."""

from numbers import Integral

from pybridge.arena.factory import ArenaSpec
from pybridge.errors import PybridgeError
from pybridge.training.pool import InlinePool, Pool, ProcessPool


def open_pool(spec: ArenaSpec, *, workers: int | None = None, scheduler: str | None = None) -> Pool:
    """Unless told otherwise, one worker for each core that a container's CPU quota allows."""
    if workers is not None and not (isinstance(workers, Integral) and workers >= 0):
        raise PybridgeError(f"workers is {workers!r}. Give a number, or None for one a core.")
    if spec.name == "live":
        return InlinePool(spec)
    if scheduler:
        from pybridge.training.cluster import ClusterPool

        return ClusterPool(spec, scheduler)
    if not workers:
        from loky import cpu_count

        workers = int(cpu_count())
    return InlinePool(spec) if workers == 1 else ProcessPool(spec, workers)
