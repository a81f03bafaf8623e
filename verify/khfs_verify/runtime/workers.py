"""Running independent jobs on several cores.

A worker is a plain Python process that takes pickled calls on its standard input. Unlike one of
``multiprocessing``, it never runs the user's script again, and imports only what its jobs need.
"""

import os
import pickle
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, Self, TypeVar

from khfs_verify.runtime.errors import Undecided
from khfs_verify.runtime.signals import Family

T = TypeVar("T")
Progress = Callable[[str], None]

_MOST_ON_WINDOWS = 61
_START = (
    "import sys; sys.path[:] = sys.argv[1:]; from khfs_verify.runtime.workers import serve; serve()"
)
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}  # the workers already fill the cores


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    """Start jobs, then call what ``start`` returned to wait for each.

    One job means no process, and None means one for each core.
    """

    def __init__(self, jobs: int | None = 1, progress: Progress | None = None) -> None:
        self.jobs = jobs or cores()
        if sys.platform == "win32":
            self.jobs = min(self.jobs, _MOST_ON_WINDOWS)
        self._threads = ThreadPoolExecutor(self.jobs) if self.jobs > 1 else None
        self._processes: dict[int, subprocess.Popen[bytes]] = {}  # by the thread that feeds it
        self._family, self._lock, self._is_closed = Family(), threading.Lock(), False
        self._progress = progress
        self._started = self._awaited = 0

    def start(self, label: str, function: Callable[..., T], *arguments: Any) -> Callable[[], T]:
        future = None
        if self._threads:
            future = self._threads.submit(self._call, label, pickle.dumps((function, arguments)))
        self._started += 1

        def result() -> T:
            self._awaited += 1
            if self._progress:
                self._progress(f"[{self._awaited}/{self._started}] {label}")
            if future is None:
                return function(*arguments)
            # Unpickled here, because Z3's objects must all be made on one thread.
            value: T
            value, error = pickle.loads(future.result())
            if error:
                raise error
            return value

        return result

    def _call(self, label: str, job: bytes) -> Any:
        process = self._process()
        assert process.stdin
        assert process.stdout
        try:
            pickle.dump(job, process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            status = process.wait()
            how = f"ended with status {status}"
            if status < 0:
                how = f"was killed by signal {-status}, perhaps for lack of memory"
            raise Undecided(f"a worker {how}, on: {label}") from None

    def _process(self) -> "subprocess.Popen[bytes]":
        with self._lock:
            if (thread := threading.get_ident()) not in self._processes and not self._is_closed:
                self._processes[thread] = subprocess.Popen(
                    [sys.executable, "-c", _START, *map(str, sys.path)],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env={**_ONE_THREAD, **os.environ, **self._family.mark},
                    process_group=0,  # Ctrl-C is for us, and we end the workers
                    creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
                )
            return self._processes[thread]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        if self._threads is None:
            return
        with self._lock:
            self._is_closed = True
        self._threads.shutdown(wait=False, cancel_futures=True)
        for process in self._processes.values():
            process.kill()
        if error_type or self._awaited < self._started:  # a job may have been under way
            self._family.end()
        self._threads.shutdown()
        for process in self._processes.values():
            with suppress(OSError):
                process.communicate()


def serve() -> None:
    """The life of a worker."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    sys.stdout = sys.stderr  # whatever a job prints stays out of the replies
    os.dup2(2, 1)
    jobs: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                jobs.put(pickle.load(requests))
        os._exit(0)  # the parent has gone, so even a job under way is of no use

    threading.Thread(target=listen, daemon=True).start()
    with suppress(BrokenPipeError):
        while True:
            pickle.dump(_outcome(jobs.get()), replies)
            replies.flush()


def _outcome(job: bytes) -> bytes:
    try:
        function, arguments = pickle.loads(job)
        return pickle.dumps((function(*arguments), None))
    except Exception as error:
        error.add_note(f"In a worker:\n{traceback.format_exc()}")
        return pickle.dumps((None, error))
