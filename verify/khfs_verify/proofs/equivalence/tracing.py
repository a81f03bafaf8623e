"""Running a function once for each path that its symbolic inputs allow."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from khfs_verify.model.logic import Bool, all_of, not_
from khfs_verify.proofs.equivalence.symbols import Branch
from khfs_verify.solving import Example, Solver

T = TypeVar("T")
Fork = tuple[list[bool], Example]


@dataclass(frozen=True)
class Path(Generic[T]):
    """The inputs that take one path, one ``example`` of them, and the result."""

    condition: Bool
    example: Example
    result: T


def paths(function: Callable[[Branch], T], assumed: Bool) -> Iterator[Path[T]]:
    """Every feasible path. The caller proves that they cover all inputs; that is not trusted."""
    solver = Solver(assumed)
    waiting: list[Fork] = [([], example)] if (example := solver.example()) else []
    while waiting:
        run = _Run(solver, waiting)
        result = function(run.branch)
        yield Path(all_of(run.conditions), run.example, result)


class _Run:
    """Repeats a list of decisions, then follows its example and puts each other way by."""

    def __init__(self, solver: Solver, waiting: list[Fork]) -> None:
        self._solver, self._waiting = solver, waiting
        self._decisions, self.example = waiting.pop()
        self.conditions: list[Bool] = []

    def branch(self, condition: Bool) -> bool:
        if type(condition) is bool:
            return condition
        if len(self.conditions) == len(self._decisions):
            taken = self.example(condition)
            other_way = not_(condition) if taken else condition
            if other := self._solver.example(*self.conditions, other_way):
                self._waiting.append(([*self._decisions, not taken], other))
            self._decisions.append(taken)
        decision = self._decisions[len(self.conditions)]
        self.conditions.append(condition if decision else not_(condition))
        return decision
