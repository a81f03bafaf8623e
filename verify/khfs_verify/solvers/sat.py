"""Incremental SAT by CaDiCaL, a little work at a time.

Clauses are lists of DIMACS literals. Code that uses this module runs on the solver thread
(``runtime/solver_thread.py``), because on the main thread python-sat takes Ctrl-C for itself.
"""

from collections.abc import Iterable, Sequence

from khfs_verify.runtime.solver_thread import stop_if_cancelled

# CaDiCaL can be neither interrupted nor given a time limit, so each call is kept short.
_CONFLICTS_PER_CALL = 2_000


class SatSolver:
    def __init__(self) -> None:
        from pysat.solvers import Solver  # most claims never need it

        self._solver = Solver("cadical153")

    def add(self, clauses: Iterable[Sequence[int]]) -> None:
        self._solver.append_formula(clauses)

    def solve(self, assumption: int) -> bool | None:
        """Whether the clauses are satisfiable with this literal, or None if that is not yet known.

        After None, another call goes on from what the last one learnt.
        """
        stop_if_cancelled()
        self._solver.conf_budget(_CONFLICTS_PER_CALL)
        answer: bool | None = self._solver.solve_limited([assumption])
        return answer

    def model(self) -> list[int]:
        """After a satisfiable answer: the true literal of variable 1, of variable 2, and so on."""
        literals: list[int] = self._solver.get_model()
        return literals
