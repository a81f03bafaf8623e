"""Running a user's code, which may raise anything or never return."""

import ctypes
import runpy
import sys
import threading
import traceback
import weakref
from collections.abc import Callable
from itertools import dropwhile
from os.path import dirname
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from khfs_verify.errors import Undecided

T = TypeVar("T")
_Outcome = tuple[Any, BaseException | None]


class Misbehaviour(Exception):
    """What the code did, as the end of a sentence."""


class Minder:
    """Runs work on a thread of its own, so that we can stop waiting whatever the work catches.

    It is always the same thread, because a connection to a database, say, may serve no other.
    """

    def __init__(self) -> None:
        self._works: SimpleQueue[Callable[[], Any] | None] = SimpleQueue()
        self._outcomes: SimpleQueue[_Outcome] = SimpleQueue()
        queues = self._works, self._outcomes
        self._thread = threading.Thread(target=_serve, args=queues, daemon=True)
        self._thread.start()
        self._dismiss = weakref.finalize(self, self._works.put, None)

    def run(self, work: Callable[[], T], seconds: float) -> T:
        """Raises :class:`Misbehaviour`. If the time ran out, the minder is of no more use."""
        self._works.put(work)
        value: T
        try:
            value, error = self._outcomes.get(timeout=min(seconds, threading.TIMEOUT_MAX))
        except Empty:
            raise Misbehaviour(f"gave no answer within {seconds:g} s{self._stop()}") from None
        except KeyboardInterrupt:
            self._stop()
            raise
        if isinstance(error, Undecided):
            raise error
        if error is not None:
            place = _in_their_code(traceback.extract_tb(error.__traceback__))
            raise Misbehaviour(f"raised {type(error).__name__}: {str(error)[:500]}{place}")
        return value

    def _stop(self) -> str:
        """Ends the work if Python can, and says where it was."""
        ident = self._thread.ident or 0
        place = _in_their_code(traceback.extract_stack(sys._current_frames().get(ident)))
        self._dismiss()
        stop = ctypes.py_object(SystemExit)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(ident), stop)
        return place


def _serve(works: SimpleQueue[Callable[[], Any] | None], outcomes: SimpleQueue[_Outcome]) -> None:
    while work := works.get():
        try:
            outcomes.put((work(), None))
        except BaseException as error:  # sys.exit() too
            outcomes.put((None, error))
        del work  # it may refer to the minder, which must be free to go


def _in_their_code(frames: traceback.StackSummary) -> str:
    folder, runners = dirname(__file__), (threading.__file__, runpy.__file__, "<frozen runpy>")
    theirs = dropwhile(lambda f: f.filename in runners or dirname(f.filename) == folder, frames)
    return "".join(["\n", *traceback.format_list(list(theirs)[:8])]).rstrip()
