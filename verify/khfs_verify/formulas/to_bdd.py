"""From the Boolean skeleton of a formula to a BDD."""

from collections.abc import Callable, Generator
from typing import Any

from khfs_verify.formulas.syntax import And, AtLeast, Formula, Not, Or
from khfs_verify.solvers.bdd import Bdd, BddManager


def to_bdd(
    diagrams: BddManager, formula: Formula, leaf: Callable[[Formula], Bdd], care: Bdd | None = None
) -> Bdd:
    """The set in which a formula is true. With a ``care`` set, it is right only within that.

    ``leaf`` gives the set of each subformula that is not a connective. ``And`` and ``Or``
    short-circuit, so it may not be asked for all of them.
    """
    # Memoised recursion on a stack of our own, since a formula that spans a long game is deep.
    done: dict[Formula, Bdd] = {}
    stack = [(formula, _connective(diagrams, formula, leaf, care))]
    result: Any = None  # of the part last asked for; None starts a new generator
    while stack:
        whole, steps = stack[-1]
        try:
            part = steps.send(result)
        except StopIteration as end:
            result = done[whole] = end.value
            stack.pop()
        else:
            result = done.get(part)
            if result is None:
                stack.append((part, _connective(diagrams, part, leaf, care)))
    return done[formula]


def _connective(
    diagrams: BddManager, formula: Formula, leaf: Callable[[Formula], Bdd], care: Bdd | None
) -> Generator[Formula, Bdd, Bdd]:
    """One level of the recursion: ``yield part`` stands for the recursive call."""
    if isinstance(formula, Not):
        return ~(yield formula.part)
    if isinstance(formula, AtLeast):
        parts = []
        for part in formula.parts:
            parts.append((yield part))
        return diagrams.at_least(formula.number, parts)
    if not isinstance(formula, And | Or):
        return leaf(formula)
    is_and = isinstance(formula, And)
    undecided = diagrams.true  # where no part has settled the whole yet
    for part in formula.parts:
        diagrams.checkpoint()
        true = yield part
        undecided &= true if is_and else ~true
        if care is not None and len(formula.parts) > 2:  # it can grow large outside the care set
            undecided &= care
        if not undecided.satisfiable():
            break
    return undecided if is_and else ~undecided
