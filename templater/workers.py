"""Runs a job over many items on all cores."""

import math
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from templater.errors import TemplaterError

T = TypeVar("T")
R = TypeVar("R")

_LARGEST_BATCH = 40
_inherited: list[Any] = []


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def parallel_map(job: Callable[[T], R], items: Sequence[T], worth_a_worker: int) -> Iterator[R]:
    """Results in order. A worker is started for each `worth_a_worker` items, up to one a core.

    Workers are forked, so they inherit the job and the items, and only results are copied.
    """
    count = min(cores(), len(items) // worth_a_worker)
    if count < 2:
        yield from map(job, items)
        return
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    batches, start = [], 0
    while start < len(items):
        # Batches shrink towards the end, so that the workers finish together.
        size = min(_LARGEST_BATCH, math.ceil((len(items) - start) / (4 * count)))
        batches.append(range(start, start + size))
        start += size
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _begin, (job, items))
    try:
        for results in pool.map(_run_batch, batches):
            yield from results
    except BrokenProcessPool:
        raise TemplaterError("a worker process was killed", hint="the machine may be short of memory") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _begin(job: Callable[[T], R], items: Sequence[T]) -> None:
    _inherited[:] = job, items
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A worker that outlived a killed build would hold its lock for ever."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _run_batch(batch: range) -> list[Any]:
    job, items = _inherited
    return [job(items[index]) for index in batch]
