"""Incremental SAT by CaDiCaL, a little work at a time. Clauses are lists of DIMACS literals.

CaDiCaL runs in a worker process, which all solvers share, while our own thread does other work. In
our own process it could not be stopped: python-sat holds the interpreter lock for seconds at a
time, and on Ctrl-C it jumps out of its signal handler and corrupts the process.
"""

import weakref
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import Any, TypeVar

from khfs_verify.runtime.background import Service, Turns

T = TypeVar("T")

_FEWEST_CONFLICTS, _MOST_CONFLICTS = 10_000, 160_000  # in one call, so that solvers can take turns
_CONFLICTS_FOR_A_LITERAL = 2_000

_service = Service()
_numbers = count()
_finished: deque[int] = deque()  # solvers that the worker may delete


class SatSolver:
    def __init__(self) -> None:
        self._number = next(_numbers)
        self._clauses: list[Sequence[int]] = []
        self._sent = 0
        self._conflicts = _FEWEST_CONFLICTS
        weakref.finalize(self, _finished.append, self._number)

    def add(self, clauses: Iterable[Sequence[int]]) -> None:
        self._clauses += clauses

    def solve(self) -> Turns[list[int] | bool | None]:
        """A model: the true literal of variable 1, of 2, and so on. False if there is none.

        None means: ask again. That goes on from what was learnt, and for twice as long.
        """
        answer = yield from self._call(_solve, self._conflicts)
        longer = min(2 * self._conflicts, _MOST_CONFLICTS)
        self._conflicts = longer if answer is None else _FEWEST_CONFLICTS
        return answer

    def implied(self, literals: list[int]) -> Turns[set[int]]:
        """Those of the literals that are true in every model, as far as that is easy to show."""
        return (yield from self._call(_implied, literals))

    def _call(self, work: Callable[[Any, Any], T], argument: object) -> Turns[T]:
        while True:
            finished = [_finished.popleft() for _ in range(len(_finished))]
            sent, self._sent = self._sent, len(self._clauses)
            update = self._number, sent > 0, self._clauses[sent:], finished
            results: list[T] = yield from _service.call(sat_solving, *update, work, argument)
            if results:
                return results[0]
            self._sent = 0  # the worker is a new one, and needs every clause again


# The worker's end.

_solvers: dict[int, Any] = {}


def sat_solving(
    number: int,
    is_known: bool,
    clauses: list[Sequence[int]],
    finished: list[int],
    work: Callable[[Any, Any], T],
    argument: object,
) -> list[T]:
    """The one result of ``work``, or none if this worker lacks the solver's earlier clauses."""
    from pysat.solvers import Solver

    for each in finished:
        _solvers.pop(each, None)
    if number not in _solvers:
        if is_known:
            return []
        _solvers[number] = Solver("cadical153")
    _solvers[number].append_formula(clauses)
    return [work(_solvers[number], argument)]


def _solve(solver: Any, conflicts: int) -> list[int] | bool | None:
    solver.conf_budget(conflicts)
    answer: bool | None = solver.solve_limited()
    return solver.get_model() if answer else answer


def _implied(solver: Any, literals: list[int]) -> set[int]:
    implied = set()
    left = list(literals)
    while left:
        literal = left.pop()
        solver.conf_budget(_CONFLICTS_FOR_A_LITERAL)
        answer = solver.solve_limited([-literal])
        if answer:
            model = solver.get_model()
            left = [each for each in left if model[abs(each) - 1] == each]
        elif answer is False:
            implied.add(literal)
    return implied
