"""Running a function once for each path that its symbolic inputs allow."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from khfs_verify.model.logic import Bool, all_of, any_of, ite, not_
from khfs_verify.proofs.equivalence.symbols import Number, Truth, number_term, truth_term
from khfs_verify.solving import Example, Solver

_CRASHES = (ArithmeticError, AttributeError, LookupError, StopIteration, TypeError)


@dataclass(frozen=True)
class TracedPath:
    """The inputs that take one path, one ``example`` of them, and the result or the crash."""

    condition: Bool
    example: Example
    result: Any


@dataclass
class _Attempt:
    """A run that repeats these decisions, and then follows its example."""

    decisions: list[bool]
    example: Example
    waiting: list["_Attempt"]
    conditions: list[Bool] = field(default_factory=list)


def outcome(function: Callable[[], Any]) -> Any:
    try:
        return function()
    except _CRASHES as crash:
        return crash


class Tracer:
    """Stand-ins call ``branch`` wherever Python needs a truth value."""

    def __init__(self) -> None:
        self.solver = Solver()
        self._running: list[_Attempt] = []
        self._examples: dict[frozenset[int], tuple[Example | None, object]] = {}

    def paths(self, function: Callable[[], Any]) -> Iterator[TracedPath]:
        """Every feasible path. That they cover all inputs is not trusted: the caller proves it."""
        waiting: list[_Attempt] = []
        if example := self._example():
            waiting.append(_Attempt([], example, waiting))
        while waiting:
            self._running.append(run := waiting.pop())
            try:
                result = outcome(function)
            finally:
                self._running.pop()
            yield TracedPath(all_of(run.conditions), run.example, result)

    def branch(self, condition: Bool) -> bool:
        if type(condition) is bool:
            return condition
        run = self._running[-1]
        if len(run.conditions) == len(run.decisions):
            taken = run.example(condition)
            other_way = not_(condition) if taken else condition
            if other := self._example(*run.conditions, other_way):
                run.waiting.append(_Attempt([*run.decisions, not taken], other, run.waiting))
            run.decisions.append(taken)
        decision = run.decisions[len(run.conditions)]
        run.conditions.append(condition if decision else not_(condition))
        return decision

    def _example(self, *conditions: Bool) -> Example | None:
        if (key := frozenset(map(id, conditions))) not in self._examples:
            self._examples[key] = self.solver.example(*conditions), conditions
        return self._examples[key][0]

    def merged(self, function: Callable[..., Any], returns: type) -> Callable[..., Any]:
        """``function``, traced once for the same arguments, with its paths as one stand-in.

        So its forks add to those of its caller, and do not multiply them.
        """
        known: dict[tuple[int, ...], tuple[Bool, Any, object]] = {}
        term, stand_in = (truth_term, Truth) if returns is bool else (number_term, Number)

        def call(*arguments: object) -> Any:
            if (key := tuple(map(id, arguments))) not in known:
                every = self.paths(lambda: function(*arguments))
                paths = [path for path in every if not isinstance(path.result, Exception)]
                value = returns()
                for path in paths:
                    value = ite(path.condition, term(path.result), value)
                covered = any_of(path.condition for path in paths)
                # The arguments are kept, so that their ids are not used again.
                known[key] = covered, stand_in(self.branch, value), arguments
            covered, result, _ = known[key]
            return result if self.branch(covered) else function(*arguments)

        return call
