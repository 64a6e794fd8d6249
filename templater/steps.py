"""Jobs that pause between their steps, so that many can take each step together.

All the code for one release does not fit the processor's caches, and that of one step does. Taking one step for
many releases, and then the next, is about a sixth faster than taking the releases one by one.
"""

from collections.abc import Generator, Iterable, Sequence
from itertools import islice
from typing import TypeVar

Result = TypeVar("Result")

Steps = Generator[None, None, Result]
"""A job that returns its result. Each bare `yield` ends a step, and must not stand inside a `with` of shared state."""

# With more, it is their data that does not fit.
_TOGETHER = 25


def in_step(jobs: Iterable[Steps[Result]]) -> list[Result]:
    """The result of each job, in order."""
    waiting = iter(jobs)
    groups = iter(lambda: list(islice(waiting, _TOGETHER)), [])
    return [result for group in groups for result in _together(group)]


def _together(jobs: Sequence[Steps[Result]]) -> list[Result]:
    """No job takes a step until all have taken the one before."""
    running = dict(enumerate(jobs))
    results: dict[int, Result] = {}
    while running:
        for index, job in list(running.items()):
            try:
                next(job)
            except StopIteration as end:
                results[index] = end.value
                del running[index]
    return [results[index] for index in range(len(jobs))]


def completed(job: Steps[Result]) -> Result:
    """The result of a job that runs alone."""
    return _together([job])[0]


def at_once(result: Result) -> Steps[Result]:
    """A job whose result is already known."""
    yield
    return result
