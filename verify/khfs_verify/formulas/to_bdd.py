"""From a Boolean formula to a BDD."""

from collections.abc import Callable, Generator
from typing import Any

from khfs_verify.formulas.syntax import And, AtLeast, Formula, Not, Or
from khfs_verify.solvers.bdd import Diagrams, Set


def to_bdd(
    diagrams: Diagrams, formula: Formula, leaf: Callable[[Formula], Set], care: Set | None = None
) -> Set:
    """Where a formula is true, or at least where it is within ``care``.

    ``leaf`` gives what is no connective or count, and is not asked once the answer is plain.
    The stack is our own, for a formula that spans a long game can be deep.
    """
    done: dict[Formula, Set] = {}
    stack = [(formula, _combined(diagrams, formula, leaf, care))]
    result: Any = None
    while stack:
        whole, steps = stack[-1]
        try:
            part = steps.send(result)
        except StopIteration as end:
            result = done[whole] = end.value
            stack.pop()
        else:
            if (result := done.get(part)) is None:
                stack.append((part, _combined(diagrams, part, leaf, care)))
    return done[formula]


def _combined(
    diagrams: Diagrams, formula: Formula, leaf: Callable[[Formula], Set], care: Set | None
) -> Generator[Formula, Set, Set]:
    if isinstance(formula, Not):
        return ~(yield formula.part)
    if isinstance(formula, AtLeast):
        parts = []
        for part in formula.parts:
            parts.append((yield part))
        return diagrams.at_least(formula.number, parts)
    if not isinstance(formula, And | Or):
        return leaf(formula)
    is_and, undecided = isinstance(formula, And), diagrams.everything
    for part in formula.parts:
        diagrams.checkpoint()
        undecided &= (yield part) if is_and else ~(yield part)
        if care is not None and len(formula.parts) > 2:  # it can grow large outside of care
            undecided &= care
        if not undecided.satisfiable():
            break
    return undecided if is_and else ~undecided
