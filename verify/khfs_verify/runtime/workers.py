"""Worker processes: a pool for independent jobs, and the single worker that it is made of.

A worker is a plain Python process that reads pickled calls and writes back their results. Unlike
one of ``multiprocessing``, it never runs the user's script again, and imports only what its jobs
need. Whatever a job writes to standard output goes to standard error.

A worker does not outlive its parent, even if the parent gets SIGKILL while a job holds the
interpreter lock. Beside each worker a shell reads from a pipe that only the parent keeps open, and
kills the worker's process group when that pipe closes.
"""

import math
import os
import pickle
import selectors
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Self, TypeVar
from warnings import warn

from khfs_verify.runtime.deadline import Deadline
from khfs_verify.runtime.errors import OutOfTime, Undecided
from khfs_verify.runtime.signals import Family
from khfs_verify.runtime.solver_thread import ABANDONED_THREAD, POLL_SECONDS, stop_if_cancelled

T = TypeVar("T")
Progress = Callable[[str], None]

_MOST_ON_WINDOWS = 61
_IS_POSIX = os.name == "posix"
_START = (
    "import sys; sys.path[:] = sys.argv[2:]; "
    "from khfs_verify.runtime.workers import _Server; _Server(int(sys.argv[1])).run()"
)
_WATCHDOG = "read nothing; kill -s KILL 0"  # 0 is its own process group
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}  # the workers already fill the cores
_GRACE_SECONDS = 2.0  # for a worker to report a timeout, or to exit


def cores() -> int:
    """The number of cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class WorkerDied(Undecided):
    """A worker's process ended during a job. A negative ``status`` is minus a signal's number."""

    def __init__(self, label: str, status: int) -> None:
        super().__init__(label, status)
        self.label = label
        self.status = status

    def __str__(self) -> str:
        how = f"ended with status {self.status}"
        if self.status < 0:
            how = f"was killed by signal {-self.status}, perhaps for lack of memory"
        return f"a worker {how}, on: {self.label}"


class JobTimedOut(OutOfTime):
    """A job took too long and was stopped. ``stack`` says where it was, if that is known."""

    def __init__(self, message: str, stack: traceback.StackSummary | None = None) -> None:
        super().__init__(message)
        self.stack = stack or traceback.StackSummary()

    @classmethod
    def of_thread(cls, thread: threading.Thread, deadline: Deadline) -> Self:
        frame = sys._current_frames().get(thread.ident or 0)
        return cls(str(deadline.error()), traceback.extract_stack(frame) if frame else None)


class Workers:
    """A pool of ``jobs`` workers, as a context manager. None means one for each core.

    With ``jobs=1`` there is no process: each job runs in the caller, when its result is asked for.
    Jobs that run a user's code must give ``seconds_to_exit``, as for :meth:`Worker.close`. They
    always get a process.

    With ``megabytes_kept``, a worker is replaced between jobs if it holds more memory, which Z3
    never gives back, or is still at a native call that a job gave up on, which only its end stops.
    """

    def __init__(
        self,
        jobs: int | None = 1,
        progress: Progress | None = None,
        *,
        seconds_to_exit: float | None = None,
        megabytes_kept: float | None = None,
    ) -> None:
        self._megabytes_kept = megabytes_kept
        self.jobs = jobs or cores()
        if sys.platform == "win32":
            self.jobs = min(self.jobs, _MOST_ON_WINDOWS)
        self._progress = progress
        self._seconds_to_exit = seconds_to_exit
        self.has_processes = self.jobs > 1 or seconds_to_exit is not None
        self._threads = ThreadPoolExecutor(self.jobs) if self.has_processes else None
        self._worker_of_thread: dict[int, Worker] = {}
        self._family = Family()
        self._lock = threading.Lock()
        self._is_closed = False
        self._started = 0
        self._awaited = 0

    def start(self, label: str, function: Callable[..., T], *arguments: object) -> Callable[[], T]:
        """Queue a job. Returns a function that waits for it, and gives its value or raises."""
        future = None
        if self._threads:
            future = self._threads.submit(self._run, label, pickle.dumps((function, arguments)))
        self._started += 1

        def result() -> T:
            stop_if_cancelled()
            self._awaited += 1
            if self._progress:
                self._progress(f"[{self._awaited}/{self._started}] {label}")
            if future is None:
                return function(*arguments)
            # Unpickled here, because Z3's objects must all be made on one thread.
            value: T
            value, error = pickle.loads(_wait_for(future))
            if error:
                raise error
            return value

        return result

    def _run(self, label: str, job: bytes) -> bytes:
        """On a thread of the pool. Each thread feeds a worker of its own."""
        thread = threading.get_ident()
        with self._lock:
            if self._is_closed:
                return b""
            if thread not in self._worker_of_thread:
                self._worker_of_thread[thread] = Worker(self._family)
        worker = self._worker_of_thread[thread]
        reply = worker.exchange(label, job)
        if self._megabytes_kept is not None and worker.call(_is_spent, self._megabytes_kept):
            with self._lock:
                if not self._is_closed:
                    worker.kill()
                    self._worker_of_thread.pop(thread).close()
        return reply

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        if self._threads is None:
            return
        with self._lock:
            self._is_closed = True
        self._threads.shutdown(wait=False, cancel_futures=True)
        is_cut_short = error_type is not None or self._awaited < self._started
        if is_cut_short or self._seconds_to_exit is None:
            for worker in self._worker_of_thread.values():
                worker.kill()
        if is_cut_short:
            self._family.end()  # a job that was under way may have started other programs
        self._threads.shutdown()
        for worker in self._worker_of_thread.values():
            worker.close(self._seconds_to_exit)


def _is_spent(megabytes: float) -> bool:
    """In a worker."""
    import psutil

    is_at_work = any(thread.name == ABANDONED_THREAD for thread in threading.enumerate())
    return is_at_work or psutil.Process().memory_info().rss > megabytes * 1e6


def _wait_for(future: Future[bytes]) -> bytes:
    while not wait([future], POLL_SECONDS).done:
        stop_if_cancelled()
    return future.result()


class Worker:
    """One worker process, which takes one call at a time and keeps its state between calls."""

    def __init__(self, family: Family | None = None) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-c", _START, str(os.getpid()), *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**_ONE_THREAD, **os.environ, **(family.mark if family else {})},
            process_group=0,  # Ctrl-C is for the parent, which then ends its workers
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        assert self._process.stdin
        assert self._process.stdout
        self._requests = self._process.stdin
        self._replies = self._process.stdout
        self._is_busy = False
        self.pid = self._process.pid
        if _IS_POSIX:
            self._watchdog = subprocess.Popen(
                _WATCHDOG, shell=True, stdin=subprocess.PIPE, process_group=self._process.pid
            )
            self._selector = selectors.DefaultSelector()
            self._selector.register(self._replies, selectors.EVENT_READ)

    def call(self, function: Callable[..., T], *arguments: object, seconds: float = math.inf) -> T:
        """Call a function in the worker, and give its value or raise its error.

        After :class:`WorkerDied` or :class:`JobTimedOut`, the worker is of no more use.
        """
        job = pickle.dumps((function, arguments))
        value: T
        value, error = pickle.loads(self.exchange(function.__name__, job, seconds))
        if error:
            raise error
        return value

    def exchange(self, label: str, job: bytes, seconds: float = math.inf) -> bytes:
        """Send a pickled function with its arguments. Returns a pickled value and error."""
        stop_if_cancelled()
        self._is_busy = True
        try:
            pickle.dump((job, seconds), self._requests)
            self._requests.flush()
            if _IS_POSIX:  # elsewhere a pipe cannot be polled
                self._wait_for_reply(Deadline(seconds + _GRACE_SECONDS))
            reply: bytes = pickle.load(self._replies)
        except (OSError, EOFError, pickle.UnpicklingError):
            self._exits_within(_GRACE_SECONDS)
            self.kill()
            raise WorkerDied(label, self._process.wait()) from None
        self._is_busy = False
        return reply

    def _wait_for_reply(self, deadline: Deadline) -> None:
        while not self._selector.select(POLL_SECONDS):
            stop_if_cancelled()
            if self._process.poll() is not None and not self._selector.select(0):
                raise EOFError  # it has ended, but a child of its own keeps the pipe open
            if not deadline.left:  # it could not report the timeout, so native code has the lock
                self.kill()
                raise JobTimedOut(str(deadline.error()))

    def _exits_within(self, seconds: float) -> bool:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(seconds)
        return self._process.returncode is not None

    def kill(self) -> None:
        """Kill the worker and its process group. Any thread may call this."""
        with suppress(OSError):
            if _IS_POSIX:
                os.killpg(self._process.pid, signal.SIGKILL)
            else:
                self._process.kill()

    def close(self, seconds_to_exit: float | None = None) -> None:
        """End the worker. An idle one first gets time to exit, and so to flush its files.

        A user's code may have work to do at exit. It gets ``seconds_to_exit`` more, and a warning
        says if that was not enough.
        """
        try:
            with suppress(OSError):
                self._requests.close()
            seconds = _GRACE_SECONDS + (seconds_to_exit or 0)
            if not self._is_busy and not self._exits_within(seconds) and seconds_to_exit:
                harm = "it was killed, so what it was writing may be lost"
                warn(f"a bot's process had not ended after {seconds:g} s; {harm}", stacklevel=2)
        finally:
            self.kill()
            self._process.wait()
            self._replies.close()
            if _IS_POSIX:
                self._selector.close()
                self._watchdog.communicate()


class _Server:
    """The worker's own end. Jobs run on its main thread, and a second thread watches the clock."""

    def __init__(self, parent: int) -> None:
        self._parent = parent
        self._requests = os.fdopen(os.dup(0), "rb")
        self._replies = os.fdopen(os.dup(1), "wb")
        self._replying = threading.Lock()
        self._deadline = Deadline()
        # No job may read the requests, or write among the replies.
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr

    def run(self) -> None:
        threading.Thread(target=self._watch_clock, daemon=True).start()
        if not _IS_POSIX:
            threading.Thread(target=self._watch_parent, daemon=True).start()
        with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):  # the parent has gone
            while True:
                job, seconds = pickle.load(self._requests)
                self._deadline = Deadline(seconds)
                outcome = _outcome(job)
                with self._replying:
                    self._exit_if_late()
                    self._deadline = Deadline()
                    self._reply(outcome)

    def _watch_clock(self) -> None:
        while True:
            time.sleep(POLL_SECONDS)
            with self._replying:
                self._exit_if_late()

    def _watch_parent(self) -> None:
        import psutil

        with suppress(psutil.Error):
            psutil.Process(self._parent).wait()
        os._exit(0)

    def _exit_if_late(self) -> None:
        if not self._deadline.left:
            error = JobTimedOut.of_thread(threading.main_thread(), self._deadline)
            self._reply(pickle.dumps((None, error)))
            os._exit(0)

    def _reply(self, outcome: bytes) -> None:
        pickle.dump(outcome, self._replies)
        self._replies.flush()


def _outcome(job: bytes) -> bytes:
    try:
        function, arguments = pickle.loads(job)
        return pickle.dumps((function(*arguments), None))
    except Exception as error:
        error.add_note(f"In a worker:\n{traceback.format_exc()}")
        return pickle.dumps((None, error))
