"""Runs jobs on all cores. Workers are forked, so they inherit the job and its items, and only results are copied."""

import math
import os
from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from templater.steps import Steps, in_step

Item = TypeVar("Item")
Note = TypeVar("Note")
Shared = TypeVar("Shared")
Result = TypeVar("Result")

_LARGEST_BATCH = 50


def cores() -> int:
    """How many processes can run at once, within a container's CPU quota."""
    present = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(present, cpu_quota() or present)


def cpu_quota(cgroup: str = "/sys/fs/cgroup") -> int | None:
    """The cores' worth of time that a container is allowed, rounded up. None if there is no limit."""
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):  # cgroup v2, then v1
        with suppress(OSError):
            quota, period = " ".join(_first_line(os.path.join(cgroup, name)) for name in names).split()
            return math.ceil(int(quota) / int(period)) if quota.isdecimal() else None
    return None


def _first_line(path: str) -> str:
    with open(path, encoding="utf-8") as stream:
        return stream.readline()


def worker_count(items: int, worth_a_worker: int, jobs: int | None) -> int:
    """One worker for each `worth_a_worker` items, up to `jobs`, or else up to one a core."""
    return max(1, min(jobs or cores(), items // worth_a_worker))


def parallel_map(job: Callable[[Item], Result], items: Sequence[Item], workers: int) -> list[Result]:
    """The job's result for each item, in order."""
    batches = _batches(len(items), workers)

    def serve(batch: range) -> dict[int, Result]:
        return {index: job(items[index]) for index in batch}

    results: dict[int, Result] = {}
    for _, _, answer in _answers(serve, workers, lambda _: next(batches, None)):
        results |= answer
    return [results[index] for index in range(len(items))]


class _Finish(NamedTuple):
    """Asks a worker for the second half of the items that it holds of one group."""

    indexes: list[int]
    shared: Any


def map_in_halves(
    start: Callable[[Item], Steps[tuple[Note, Callable[[Shared], Steps[Result]]]]],
    items: Sequence[Item],
    *,
    group_of: Callable[[Item], Hashable],
    family_of: Callable[[Item], Hashable],
    share: Callable[[list[Note]], Shared],
    workers: int,
    progress: Callable[[int], None],
) -> list[Result]:
    """Runs a job whose second half needs something from the first half of every item in its group.

    `start` gives a note and the second half, which stays in its worker until `share` has joined the group's notes.
    Give a group's items together, and only about one group is held in memory at a time.
    The items of a family mostly meet one worker, which can then reuse its work on one for the next.
    """
    waiting: dict[int, Callable[[Shared], Steps[Result]]] = {}  # each worker fills its own copy

    def serve(task: list[int] | _Finish) -> dict[int, Any]:
        if isinstance(task, _Finish):
            finished = in_step(waiting.pop(index)(task.shared) for index in task.indexes)
            return dict(zip(task.indexes, finished, strict=True))
        notes = {}
        for index, halves in zip(task, in_step(start(items[index]) for index in task), strict=True):
            notes[index], waiting[index] = halves
        return notes

    schedule = _Schedule(list(map(group_of, items)), _Queues(list(map(family_of, items)), workers), share, workers)
    results: dict[int, Result] = {}
    for worker, task, answer in _answers(serve, workers, schedule.next_task):
        if isinstance(task, _Finish):
            results |= answer
        else:
            schedule.record(worker, answer)
            progress(len(answer))
    return [results[index] for index in range(len(items))]


class _Queues:
    """Deals whole families to the workers. One that has run out helps the worker that has most left."""

    def __init__(self, families: Sequence[Hashable], workers: int) -> None:
        homes = {family: position % workers for position, family in enumerate(dict.fromkeys(families))}
        self._queues: list[deque[int]] = [deque() for _ in range(workers)]
        for index, family in enumerate(families):
            self._queues[homes[family]].append(index)

    def next_batch(self, worker: int) -> list[int] | None:
        queue = self._queues[worker] or max(self._queues, key=len)
        left = sum(map(len, self._queues))
        size = min(len(queue), _batch_size(left, len(self._queues)))
        return [queue.popleft() for _ in range(size)] or None


class _Schedule:
    """Hands out first halves, and a group's second halves as soon as all its notes are in."""

    def __init__(
        self, groups: Sequence[Hashable], queues: _Queues, share: Callable[[list[Any]], Any], workers: int
    ) -> None:
        self._groups = groups
        self._share = share
        self._sizes = Counter(groups)
        self._queues = queues
        self._started: dict[Hashable, list[tuple[int, int, Any]]] = {}
        self._due: list[deque[_Finish]] = [deque() for _ in range(workers)]

    def next_task(self, worker: int) -> list[int] | _Finish | None:
        return self._due[worker].popleft() if self._due[worker] else self._queues.next_batch(worker)

    def record(self, worker: int, notes: dict[int, Any]) -> None:
        for index, note in notes.items():
            group = self._groups[index]
            self._started.setdefault(group, []).append((index, worker, note))
            if len(self._started[group]) == self._sizes[group]:
                self._release(sorted(self._started.pop(group)))

    def _release(self, started: list[tuple[int, int, Any]]) -> None:
        shared = self._share([note for _, _, note in started])
        for worker, due in enumerate(self._due):
            if indexes := [index for index, holder, _ in started if holder == worker]:
                due.append(_Finish(indexes, shared))


def _batch_size(left: int, workers: int) -> int:
    """Batches shrink towards the end, so that the workers finish together."""
    return min(_LARGEST_BATCH, math.ceil(left / (4 * workers)))


def _batches(total: int, workers: int) -> Iterator[range]:
    start = 0
    while start < total:
        size = _batch_size(total - start, workers)
        yield range(start, start + size)
        start += size


def _answers(
    serve: Callable[[Any], Any], workers: int, next_task: Callable[[int], Any]
) -> Iterator[tuple[int, Any, Any]]:
    """Each worker's number, task and answer, until none has a task. A lone worker is this process itself."""
    if workers > 1:
        from templater.forks import forked_answers

        yield from forked_answers(serve, workers, next_task)
        return
    while (task := next_task(0)) is not None:
        yield 0, task, serve(task)
