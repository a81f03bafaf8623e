"""Incremental SAT by CaDiCaL, a little work at a time. Clauses are lists of DIMACS literals.

CaDiCaL runs in a worker process, which all solvers share and which stays for the next claim. In our
own process it could not be stopped: python-sat holds the interpreter lock for seconds at a time,
and on Ctrl-C it jumps out of its signal handler and corrupts the process.

Use this module from the solver thread only (``runtime/solver_thread.py``).
"""

import atexit
import os
import weakref
from collections import deque
from collections.abc import Iterable, Sequence
from itertools import count
from time import process_time
from typing import Any, NamedTuple

from khfs_verify.runtime.errors import Undecided
from khfs_verify.runtime.workers import Worker

_CONFLICTS_PER_CALL = 2_000  # so that a portfolio can switch to another method


class SatSolver:
    """After a satisfiable answer, ``model`` has the true literal of variable 1, of 2, and so on."""

    def __init__(self) -> None:
        self.model: list[int] = []
        self._server = _Server.current()
        self._number = next(self._server.numbers)
        self._unsent: list[Sequence[int]] = []
        weakref.finalize(self, self._server.finished.append, self._number)

    def add(self, clauses: Iterable[Sequence[int]]) -> None:
        self._unsent += clauses

    def solve(self, assumption: int) -> bool | None:
        """Whether the clauses are satisfiable with this literal, or None if that is not yet known.

        After None, another call goes on from what the last one learnt.
        """
        reply = self._server.solve(self._number, self._unsent, assumption)
        self._unsent = []
        self.model = reply.model
        return reply.answer


def processor_time() -> float:
    """Like ``time.process_time``, with the seconds that the SAT solver has spent for us."""
    return process_time() + _Server.seconds_spent


class _Reply(NamedTuple):
    answer: bool | None
    model: list[int]
    seconds: float


class _Server:
    """Our end of the worker. If a call fails or is abandoned, its solvers are lost with it."""

    seconds_spent = 0.0
    _current: "_Server | None" = None

    def __init__(self) -> None:
        self.numbers = count()
        self.finished: deque[int] = deque()  # solvers that the worker may delete
        self._owner = os.getpid()
        self._worker = Worker()
        self._is_open = True
        atexit.register(self._close)

    @classmethod
    def current(cls) -> "_Server":
        server = cls._current
        if server is None or not server._is_open or server._owner != os.getpid():
            server = cls._current = cls()
        return server

    def solve(self, number: int, clauses: list[Sequence[int]], assumption: int) -> _Reply:
        if not self._is_open:
            raise Undecided("the SAT solver's process has ended")
        finished = [self.finished.popleft() for _ in range(len(self.finished))]
        try:
            reply = self._worker.call(sat_solving, number, clauses, assumption, finished)
        except BaseException:
            self._close()
            raise
        _Server.seconds_spent += reply.seconds
        return reply

    def _close(self) -> None:
        if self._is_open and self._owner == os.getpid():  # a forked process must leave it alone
            self._is_open = False
            self._worker.kill()
            self._worker.close()


_solvers_in_worker: dict[int, Any] = {}


def sat_solving(
    number: int, clauses: list[Sequence[int]], assumption: int, finished: list[int]
) -> _Reply:
    """The worker's end of :meth:`SatSolver.solve`."""
    from pysat.solvers import Solver

    began = process_time()
    for each in finished:
        _solvers_in_worker.pop(each, None)
    if number not in _solvers_in_worker:
        _solvers_in_worker[number] = Solver("cadical153")
    solver = _solvers_in_worker[number]
    solver.append_formula(clauses)
    solver.conf_budget(_CONFLICTS_PER_CALL)
    answer = solver.solve_limited([assumption])
    return _Reply(answer, solver.get_model() if answer else [], process_time() - began)
