"""The one way to stop: at once, and with no process left.

Python cannot act on a signal while Z3, cvc5 or OxiDD is at work. So a command runs in a child
process that the system ends on the spot, and its parent, which only waits, clears up after it.
"""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if name in dir(signal)
]
_GRACE_SECONDS = 10  # for a command that winds itself up
_MARK = "KHFS_FAMILY"


class Family:
    """The processes started with ``mark`` in their environment, and all that they start.

    A descendant inherits the mark, so it is found even if its parent has gone.
    """

    def __init__(self) -> None:
        self._name = f"{os.environ.get(_MARK, '')}{os.urandom(4).hex()}-"
        self.mark = {_MARK: self._name}

    def end(self) -> None:
        """Kill the family's processes."""
        import psutil

        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get(_MARK, "").startswith(self._name):
                    process.kill()


@contextmanager
def winding_up() -> Iterator[None]:
    """Within this, a signal to stop raises ``KeyboardInterrupt`` and does not end the process.

    That happens once. Later signals are not heard, so that the last words are not cut short.
    """

    def interrupt(*_: object) -> None:
        for number in before:
            signal.signal(number, _stay_deaf)
        before.clear()
        raise KeyboardInterrupt

    is_main = threading.current_thread() is threading.main_thread()
    before = {number: signal.getsignal(number) for number in _heeded() if is_main}
    for number in before:
        signal.signal(number, interrupt)
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


class Killed(Exception):
    """The command's process was ended by a signal that nobody meant as "stop"."""


def supervised(command: Callable[[], int]) -> int:
    """The exit status of ``command``. Raises ``KeyboardInterrupt`` once it has been stopped."""
    heeded = _heeded()
    for number in heeded:
        signal.signal(number, signal.SIG_DFL)
    if not hasattr(os, "fork"):
        return command()
    family, (lifeline, parents_end) = Family(), os.pipe()
    signal.signal(signal.SIGCHLD, _stay_deaf)  # a signal that is ignored cannot be waited for
    awaited = {*heeded, signal.SIGCHLD, signal.SIGALRM}
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, awaited)
    if not (child := os.fork()):
        os.close(parents_end)
        os.environ.update(family.mark)
        threading.Thread(target=_end_with_parent, args=[lifeline], daemon=True).start()
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        _exit(command())
    status, was_stopped = _wait_for(child, awaited)
    if was_stopped or status < 0:
        family.end()
    if status >= 0:
        return status
    if was_stopped or -status in heeded:
        raise KeyboardInterrupt
    raise Killed(signal.strsignal(-status))


def _exit(status: int) -> NoReturn:
    """Work that ran out of time may still be in native code, and would crash Python's shutdown."""
    if threading.active_count() > 2:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            with suppress(OSError, ValueError):
                stream.flush()
        os._exit(status)
    sys.exit(status)


def _wait_for(child: int, awaited: set[signal.Signals]) -> tuple[int, bool]:
    was_stopped = False
    while not (ended := os.waitpid(child, os.WNOHANG))[0]:
        number = signal.sigwait(awaited)
        if number == signal.SIGALRM:
            os.kill(child, signal.SIGKILL)
        elif number != signal.SIGCHLD and not was_stopped:
            was_stopped = True
            os.kill(child, signal.SIGTERM)  # not SIGINT, which Z3 would take for itself
            signal.alarm(_GRACE_SECONDS)
    signal.alarm(0)
    return os.waitstatus_to_exitcode(ended[1]), was_stopped


def _end_with_parent(lifeline: int) -> None:
    os.read(lifeline, 1)
    os.kill(os.getpid(), signal.SIGTERM)


def _heeded() -> list[signal.Signals]:
    """Whoever started us with a signal ignored, as ``nohup`` does, wants it to stay so."""
    return [n for n in _SIGNALS if signal.getsignal(n) not in (signal.SIG_IGN, _stay_deaf, None)]


def _stay_deaf(*_: object) -> None:
    pass
