"""One thread does all the work with Z3, whichever thread asks for it.

Z3's context is not thread-safe, and the model's terms are cached in it. Nor can Z3 run on the
main thread: Python cannot raise ``KeyboardInterrupt`` during a native call, and drops one that
lands in the destructor of a term. So a function that is marked :func:`on_solver_thread` is queued
for this thread while its caller only waits, and a wait can always be interrupted. The abandoned
call then ends at its next :func:`stop_if_cancelled`.

The library's late imports are made here too, by ``runtime.preload``. NumPy and Z3 stay broken if
their first import is interrupted, or is entered by two threads at once.
"""

import atexit
import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from functools import partial, wraps
from queue import Empty, SimpleQueue
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

POLL_SECONDS = 0.05  # the longest single wait; on Windows a wait is deaf to Ctrl-C
ABANDONED_THREAD = "khfs abandoned"  # the name of one whose native call nobody waits for
_SECONDS_TO_UNWIND = 0.5
_SECONDS_AT_EXIT = 10.0


class Cancelled(BaseException):
    """Unwinds a call whose caller has stopped waiting."""


class _Call:
    """One call of a marked function, shared by its caller and the solver thread."""

    def __init__(self) -> None:
        self.result: Future[Any] = Future()
        self.for_caller: SimpleQueue[Callable[[], object]] = SimpleQueue()
        self.is_cancelled = False
        self.interrupt_solver: Callable[[], object] | None = None

    def run(self, work: Callable[[], object]) -> None:
        if not self.result.set_running_or_notify_cancel():
            return
        _current.set(self)
        try:
            self.result.set_result(work())
        except BaseException as error:
            self.result.set_exception(error)
        self.for_caller.put(lambda: None)  # wakes the caller

    def wait(self) -> Any:
        while not (self.result.done() and self.for_caller.empty()):
            try:
                callback = self.for_caller.get(timeout=POLL_SECONDS)
            except Empty:
                continue
            callback()
        return self.result.result()

    def cancel(self, seconds: float) -> None:
        """Ask the call to end, and wait up to ``seconds`` for it to."""
        self.is_cancelled = True
        if self.result.cancel():
            return
        for _ in range(round(seconds / POLL_SECONDS)):
            # Again and again, since a solver forgets an interrupt that comes before it starts.
            if interrupt := self.interrupt_solver:
                interrupt()
            with suppress(TimeoutError):
                self.result.exception(POLL_SECONDS)
                return


_current: ContextVar[_Call | None] = ContextVar("call", default=None)


class _SolverThread:
    """The thread and its queue. It starts with the first call."""

    def __init__(self) -> None:
        self._queue: SimpleQueue[tuple[_Call, Callable[[], None]]] = SimpleQueue()
        self._thread = threading.Thread(target=self._serve, name="khfs solver", daemon=True)
        self._starting = threading.Lock()
        self._running: _Call | None = None

    def submit(self, call: _Call, work: Callable[[], object]) -> None:
        with self._starting:
            if self._thread.ident is None:
                self._thread.start()
        self._queue.put((call, partial(copy_context().run, call.run, work)))

    def _serve(self) -> None:
        while True:
            self._running, run = self._queue.get()
            run()
            self._running = None
            del run  # it holds the call's arguments and result

    def finish(self) -> None:
        """Python must not free Z3's context under a call that is still running."""
        if call := self._running:
            call.cancel(_SECONDS_AT_EXIT)


_thread = _SolverThread()
atexit.register(lambda: _thread.finish())


def _start_afresh() -> None:
    global _thread
    _thread = _SolverThread()


if hasattr(os, "register_at_fork"):  # a forked process has none of its parent's threads
    os.register_at_fork(after_in_child=_start_afresh)


def on_solver_thread(function: Callable[P, T]) -> Callable[P, T]:
    """Make a function that uses a solver safe to call from any thread, and to interrupt.

    Calls take turns. A ``progress`` keyword argument is called back on the caller's own thread.
    """

    @wraps(function)
    def queued(*arguments: P.args, **keywords: P.kwargs) -> T:
        if _current.get() is not None:
            return function(*arguments, **keywords)
        call = _Call()
        if callable(progress := keywords.get("progress")):
            keywords["progress"] = lambda status: call.for_caller.put(partial(progress, status))
        try:
            _thread.submit(call, partial(function, *arguments, **keywords))
            result: T = call.wait()
        except BaseException:
            call.cancel(_SECONDS_TO_UNWIND)
            raise
        return result

    return queued


def stop_if_cancelled() -> None:
    """Long work calls this often, and so does any wait on the solver thread."""
    if (call := _current.get()) and call.is_cancelled:
        raise Cancelled


@contextmanager
def interruptible(interrupt: Callable[[], object]) -> Iterator[None]:
    """Around native code that another thread can stop by calling ``interrupt``."""
    stop_if_cancelled()
    call = _current.get() or _Call()
    call.interrupt_solver = interrupt
    try:
        yield
    finally:
        call.interrupt_solver = None
    stop_if_cancelled()
