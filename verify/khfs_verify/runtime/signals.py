"""Stopping a command on a signal: at once, and with no process left behind.

Python cannot run a signal handler while Z3, cvc5 or OxiDD is at work. So a command runs in a child
process with the system's default handlers, which end it on the spot. Its parent only waits, passes
signals on, and kills whatever the child had started. A short stretch that must tidy up or print
a report first asks for an ordinary ``KeyboardInterrupt`` with :func:`winding_up`.
"""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

_STOP_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]
_GRACE_SECONDS = 10  # for a command to wind up, before it is killed
_MARK = "KHFS_FAMILY"


class Killed(Exception):
    """The command's process was ended by a signal that nobody meant as "stop"."""


def supervised(command: Callable[[], int]) -> int:
    """Run ``command`` in a child process, and return its exit status.

    Raises ``KeyboardInterrupt`` if a stop signal ended it, and :class:`Killed` for any other.
    """
    heeded = _heeded_signals()
    for number in heeded:
        signal.signal(number, signal.SIG_DFL)
    if not hasattr(os, "fork"):
        return command()
    family = Family()
    childs_end, parents_end = os.pipe()  # never written to: it closes when the parent ends
    signal.signal(signal.SIGCHLD, _do_nothing)  # a signal that is ignored cannot be waited for
    awaited = {*heeded, signal.SIGCHLD, signal.SIGALRM}
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, awaited)
    child = os.fork()
    if child == 0:
        os.close(parents_end)
        os.environ.update(family.mark)
        threading.Thread(target=_end_with_parent, args=[childs_end], daemon=True).start()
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
    """End the child without Python's shutdown, whichever threads exist.

    A thread whose work ran out of time may still be in native code, and would crash the shutdown.
    Nothing is lost: the command has closed its files and workers, and ran no code of a user's.
    """
    for stream in (sys.stdout, sys.stderr):
        if stream is not None:
            with suppress(OSError, ValueError):
                stream.flush()
    os._exit(status)


def _wait_for(child: int, awaited: set[signal.Signals]) -> tuple[int, bool]:
    """The child's exit status (minus the signal, if one ended it), and whether we stopped it."""
    was_stopped = False
    while True:
        ended, status = os.waitpid(child, os.WNOHANG)
        if ended:
            signal.alarm(0)
            return os.waitstatus_to_exitcode(status), was_stopped
        number = signal.sigwait(awaited)
        if number == signal.SIGALRM:
            os.kill(child, signal.SIGKILL)
        elif number != signal.SIGCHLD and not was_stopped:
            was_stopped = True
            os.kill(child, signal.SIGTERM)  # not SIGINT, which Z3 would take for itself
            signal.alarm(_GRACE_SECONDS)


def _end_with_parent(pipe: int) -> None:
    os.read(pipe, 1)
    os.kill(os.getpid(), signal.SIGTERM)


@contextmanager
def winding_up() -> Iterator[None]:
    """Within this, a stop signal raises ``KeyboardInterrupt`` instead of ending the process.

    That happens once. Later signals are ignored, so that the final output is not cut short.
    On any thread but the main one, this does nothing.
    """
    earlier_handlers = {}
    if threading.current_thread() is threading.main_thread():
        earlier_handlers = {number: signal.getsignal(number) for number in _heeded_signals()}

    def interrupt(*_: object) -> None:
        for number in earlier_handlers:
            signal.signal(number, _do_nothing)
        earlier_handlers.clear()
        raise KeyboardInterrupt

    for number in earlier_handlers:
        signal.signal(number, interrupt)
    try:
        yield
    finally:
        for number, handler in earlier_handlers.items():
            signal.signal(number, handler)


def _heeded_signals() -> list[signal.Signals]:
    """The stop signals, but for any that is ignored, as under ``nohup``: that must stay so."""
    ignoring = (signal.SIG_IGN, _do_nothing, None)
    return [number for number in _STOP_SIGNALS if signal.getsignal(number) not in ignoring]


def _do_nothing(*_: object) -> None:
    pass


def outside_the_family() -> dict[str, str]:
    """The environment for a program that is to outlive the command, such as a browser."""
    return {name: value for name, value in os.environ.items() if name != _MARK}


class Family:
    """A tree of processes: those started with ``mark`` in their environment, and all they start.

    A descendant inherits the mark, so it is found even if its parent has gone. The mark of a
    family extends that of the family around it, so ending the outer one ends both.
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
