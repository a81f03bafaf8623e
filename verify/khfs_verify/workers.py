"""Running independent jobs on several cores."""

import multiprocessing
import os
import signal
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, Self, TypeVar

from khfs_verify.errors import Undecided

T = TypeVar("T")
Progress = Callable[[str], None]


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    """Start jobs, then call what ``start`` returned to wait for each.

    One job means no process, and None means one for each core.
    """

    def __init__(self, jobs: int | None = 1, progress: Progress | None = None) -> None:
        jobs = jobs or cores()
        # A forked child would inherit Z3's timer threads in an unknown state.
        context = multiprocessing.get_context("spawn")
        self._pool = ProcessPoolExecutor(jobs, context, _ignore_interrupts) if jobs > 1 else None
        self._progress = progress
        self._started = self._awaited = 0

    def start(self, label: str, function: Callable[..., T], *arguments: Any) -> Callable[[], T]:
        future = self._pool.submit(function, *arguments) if self._pool else None
        self._started += 1

        def result() -> T:
            self._awaited += 1
            if self._progress:
                self._progress(f"[{self._awaited}/{self._started}] {label}")
            try:
                return future.result() if future else function(*arguments)
            except BrokenProcessPool:
                raise Undecided(f"a worker died, perhaps out of memory, on: {label}") from None

        return result

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        if self._pool:
            running = list(self._pool._processes.values()) if error_type else []
            self._pool.shutdown(wait=error_type is None, cancel_futures=True)
            for process in running:  # the executor has no public way to stop a running job
                process.kill()


def _ignore_interrupts() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
