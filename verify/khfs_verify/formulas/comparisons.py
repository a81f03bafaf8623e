"""Comparisons of numbers, counts and ``questions``, put in terms of AtLeast and ``asked``."""

from typing import NamedTuple

from khfs_verify.formulas.syntax import (
    Formula,
    Public,
    at_least,
    conjunction,
    constant,
    disjunction,
    negation,
)


class Quantity(NamedTuple):
    """A number, or how many of ``counted`` are true, or the number of questions."""

    number: int = 0
    counted: tuple[Formula, ...] = ()
    is_questions: bool = False


def compared(left: Quantity, sign: str, right: Quantity) -> Formula:
    no_less, no_more = _no_less(left, right), _no_less(right, left)
    return {
        "<": negation(no_less),
        "<=": no_more,
        "=": conjunction((no_less, no_more)),
        ">=": no_less,
        ">": negation(no_more),
    }[sign]


def _no_less(left: Quantity, right: Quantity) -> Formula:
    if not (left.is_questions or right.is_questions):
        # Taking away the true ones of some is adding the false ones, and taking away them all.
        needed = right.number + len(right.counted) - left.number
        return at_least(needed, (*left.counted, *map(negation, right.counted)))
    if left.is_questions and right.is_questions:
        return constant(True)
    if left.is_questions:
        return conjunction(
            disjunction((negation(reached), _asked(n))) for n, reached in _levels(right)
        )
    return disjunction(
        conjunction((reached, negation(_asked(n + 1)))) for n, reached in _levels(left)
    )


def _levels(quantity: Quantity) -> list[tuple[int, Formula]]:
    """Each value that it can have, with the formula that says it has at least that."""
    counts = range(len(quantity.counted) + 1)
    return [(quantity.number + n, at_least(n, quantity.counted)) for n in counts]


def _asked(number: int) -> Formula:
    return Public("asked", number) if number else constant(True)
