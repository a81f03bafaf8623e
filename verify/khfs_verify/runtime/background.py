"""Work on another core, for callers that take turns on one thread.

Such a caller is a generator of :data:`Turns`. To wait, it yields a test of whether it can go on,
and whoever runs it does something else until then. Closing the generator stops the work.
"""

import atexit
import os
import threading
import time
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, suppress
from typing import TypeAlias, TypeVar

from khfs_verify.runtime.solver_thread import stop_if_cancelled
from khfs_verify.runtime.workers import Worker, WorkerDied

T = TypeVar("T")
Turns: TypeAlias = Generator[Callable[[], bool] | None, None, T]

NAP_SECONDS = 0.002
_SECONDS_WORTH_WAITING = 0.01  # for a quick call, rather than lose the turn


def finished(turns: Turns[T]) -> T:
    """Run the turns to their end, with nothing else in between."""
    with closing(turns):
        while True:
            try:
                is_ready = next(turns)
            except StopIteration as end:
                result: T = end.value
                return result
            stop_if_cancelled()
            while is_ready and not is_ready():
                stop_if_cancelled()
                time.sleep(NAP_SECONDS)


class Service:
    """A worker process that takes calls one after another. It starts on first use, and stays.

    A call that is given up is stopped by killing the worker, so the next may find a new one.
    """

    _worker: Worker | None
    _running: threading.Event | None  # stands for the call that the worker is at

    def __init__(self) -> None:
        self._start_afresh()
        _services.append(self)
        atexit.register(self._close)
        if hasattr(os, "register_at_fork"):  # the worker and the thread are the parent's
            os.register_at_fork(after_in_child=self._start_afresh)

    def call(self, function: Callable[..., T], *arguments: object) -> Turns[T]:
        is_given_up = threading.Event()
        future = self._thread.submit(self._run, is_given_up, function, arguments)
        try:
            if not wait([future], _SECONDS_WORTH_WAITING).done:
                yield future.done
            return future.result()
        finally:
            with self._lock:
                is_given_up.set()
                if self._worker and self._running is is_given_up:
                    self._worker.kill()
                    self._was_killed = True

    def _run(
        self,
        is_given_up: threading.Event,
        function: Callable[..., T],
        arguments: tuple[object, ...],
    ) -> T:
        with self._lock:
            if is_given_up.is_set():
                raise InterruptedError
            worker = self._worker = self._worker or Worker()
            self._running = is_given_up
        try:
            return worker.call(function, *arguments)
        except WorkerDied:
            self._was_killed = True
            raise
        finally:
            with self._lock:
                self._running = None
            if self._was_killed:
                self._close()

    def _start_afresh(self) -> None:
        self._thread = ThreadPoolExecutor(1, "khfs service")
        self._lock = threading.Lock()
        self._worker = None
        self._running = None
        self._was_killed = False

    def _close(self) -> None:
        worker, self._worker, self._was_killed = self._worker, None, False
        if worker:
            worker.kill()
            worker.close()


_services: list[Service] = []


def megabytes_in_use() -> float:
    """The resident memory of this process, of its services, and of the programs that they run."""
    import psutil

    total: int = psutil.Process().memory_info().rss
    for worker in filter(None, (service._worker for service in _services)):
        with suppress(psutil.Error):  # it may end at any time
            process = psutil.Process(worker.pid)
            total += sum(each.memory_info().rss for each in (process, *process.children()))
    return total / 1e6
