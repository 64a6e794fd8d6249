"""Forked processes that answer tasks. Importing `multiprocessing` for this would take as long as twenty releases."""

import io
import os
import pickle
import select
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple, NoReturn

from templater.errors import TemplaterError

Serve = Callable[[Any], Any]

_SECONDS_BETWEEN_SIGNALS = 0.05
_MOST_SIGNALS = 60


def forked_answers(serve: Serve, count: int, next_task: Callable[[int], Any]) -> Iterator[tuple[int, Any, Any]]:
    """Each worker's number, task and answer, until `next_task` has none for any of them."""
    lifeline = _Pipe(*os.pipe())
    workers: list[_Worker] = []
    try:
        for _ in range(count):
            workers.append(_Worker(serve, lifeline))
        busy: dict[int, Any] = {}
        while True:
            for number, worker in enumerate(workers):
                if number not in busy and (task := next_task(number)) is not None:
                    worker.ask(task)
                    busy[number] = task
            if not busy:
                return
            number = _first_to_answer({workers[number].descriptor: number for number in busy})
            yield number, busy.pop(number), workers[number].answer()
    except (EOFError, BrokenPipeError, pickle.UnpicklingError):
        raise TemplaterError("a worker process was killed", hint="the machine may be short of memory") from None
    finally:
        for worker in workers:
            worker.end()
        for descriptor in lifeline:
            os.close(descriptor)
        for worker in workers:
            worker.wait()


def _first_to_answer(numbers_by_descriptor: dict[int, int]) -> int:
    waiting = select.poll()
    for descriptor in numbers_by_descriptor:
        waiting.register(descriptor, select.POLLIN)
    (descriptor, _), *_ = waiting.poll()
    return numbers_by_descriptor[descriptor]


class _Pipe(NamedTuple):
    reading: int
    writing: int


class _Raised(NamedTuple):
    error: Exception
    traceback: str


class _Worker:
    """The parent's hold on one process, which is asked one task at a time."""

    def __init__(self, serve: Serve, lifeline: _Pipe) -> None:
        tasks, answers = _Pipe(*os.pipe()), _Pipe(*os.pipe())
        # Until the child has its own handlers, it would lose a signal, or answer one by running the parent's code.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGINT, signal.SIGTERM, signal.SIGHUP))
        try:
            self._pid = os.fork()
            if not self._pid:
                _work(serve, tasks, answers, lifeline, mask)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        os.close(tasks.reading)
        os.close(answers.writing)
        self.descriptor = answers.reading
        self._tasks = os.fdopen(tasks.writing, "wb")
        self._answers = os.fdopen(answers.reading, "rb")

    def ask(self, task: Any) -> None:
        _send(task, self._tasks)

    def answer(self) -> Any:
        answer = pickle.load(self._answers)
        if isinstance(answer, _Raised):
            answer.error.add_note(answer.traceback)
            raise answer.error
        return answer

    def end(self) -> None:
        """The lifeline would end it too, but often only with its second signal."""
        os.kill(self._pid, signal.SIGTERM)

    def wait(self) -> None:
        os.waitpid(self._pid, 0)
        self._answers.close()
        with suppress(BrokenPipeError):  # from a task that a killed worker never took
            self._tasks.close()


def _work(serve: Serve, tasks: _Pipe, answers: _Pipe, lifeline: _Pipe, mask: Iterable[int]) -> NoReturn:
    """No exception may leave this, not even one from a late signal, or the worker would run its parent's code."""
    try:
        try:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            signal.signal(signal.SIGTERM, _unwind)
            os.close(lifeline.writing)
            threading.Thread(target=_end_with, args=(lifeline.reading,), daemon=True).start()
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            _answer_tasks(serve, tasks, answers)
        finally:
            _take_no_more_signals()
    finally:
        os._exit(0)


def _answer_tasks(serve: Serve, tasks: _Pipe, answers: _Pipe) -> NoReturn:
    incoming, outgoing = os.fdopen(tasks.reading, "rb"), os.fdopen(answers.writing, "wb")
    while True:
        task = pickle.load(incoming)
        try:
            _send(serve(task), outgoing)
        except Exception as error:
            import traceback

            _send(_Raised(error, traceback.format_exc()), outgoing)


def _unwind(*_: object) -> None:
    """Ends the worker with an exception, so that a program that it is running is ended too."""
    _take_no_more_signals()
    sys.exit()


def _take_no_more_signals() -> None:
    # With SIG_IGN, Python would complain of a signal that has arrived and is yet to be handled.
    signal.signal(signal.SIGTERM, lambda *_: None)


def _end_with(lifeline: int) -> None:
    """Ends the worker once its parent closes the lifeline, or is killed. Nothing is ever written to it.

    A worker that outlived a killed build would hold its lock for ever.
    Python misses a signal that comes just before it blocks in a read, and drops an exception raised in a finalizer.
    """
    os.read(lifeline, 1)
    for _ in range(_MOST_SIGNALS):
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
        time.sleep(_SECONDS_BETWEEN_SIGNALS)
    os._exit(0)


class _Pickler(pickle.Pickler):
    def reducer_override(self, obj: Any) -> Any:
        """Results are mostly named tuples, which pickle's own way takes twice as long to write and to read."""
        return (tuple.__new__, (type(obj), tuple(obj))) if isinstance(obj, tuple) else NotImplemented


def _send(message: Any, pipe: io.BufferedWriter) -> None:
    """Sends nothing of a message that cannot be pickled whole."""
    pickled = io.BytesIO()
    _Pickler(pickled).dump(message)
    pipe.write(pickled.getbuffer())
    pipe.flush()
