"""A syntactic test for formulas that are monotone in time.

A formula *stays true* if, in every world, it is true at each moment after one at which it is true.
*Stays false* is the dual. Either way its value changes at most once, so bisection finds its values
at all the moments of a game. And ``since(f, g)``, with ``once(g)`` as a special case, is just ``g``
if that stays true, which saves asking for knowledge at every earlier moment.

The test is sound by induction on the formula, and is not complete. No card moves, no seat comes
back in, and no question is unasked. ``and``, ``or`` and ``AtLeast`` are monotone in their parts,
and ``not`` swaps the two properties. By perfect recall, a world that a seat considers possible now
has a past that it considered possible then. So knowledge of what stays true stays true.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from khfs_verify.formulas import syntax
from khfs_verify.formulas.syntax import TRUE, Formula, parts_of, subformulas

HoldsAt = Callable[[Formula, int], bool]  # whether a formula is true at a moment, in one world


class Monotonicity(NamedTuple):
    """``simplified`` is an equivalent formula, without each ``since`` that is not needed."""

    stays_true: bool
    stays_false: bool
    simplified: Formula


@lru_cache(maxsize=1024)
def monotonicity_of(formula: Formula) -> Monotonicity:
    found: dict[Formula, Monotonicity] = {}
    for part in subformulas(formula):
        found[part] = _clause(part, [found[each] for each in parts_of(part)])
    return found[formula]


def _clause(formula: Formula, parts: list[Monotonicity]) -> Monotonicity:
    all_stay_true = all(part.stays_true for part in parts)
    all_stay_false = all(part.stays_false for part in parts)
    simplified = tuple(part.simplified for part in parts)
    match formula:
        case syntax.At():
            return Monotonicity(True, True, formula)
        case syntax.Solved() | syntax.Public("out" | "asked"):
            return Monotonicity(True, False, formula)
        case syntax.Not():
            return Monotonicity(all_stay_false, all_stay_true, syntax.Not(*simplified))
        case syntax.And() | syntax.Or():
            return Monotonicity(all_stay_true, all_stay_false, type(formula)(simplified))
        case syntax.AtLeast(number):
            return Monotonicity(all_stay_true, all_stay_false, syntax.AtLeast(number, simplified))
        case syntax.Knows(seats) | syntax.Common(seats):
            return Monotonicity(all_stay_true, False, type(formula)(seats, *simplified))
        case syntax.Previously():
            return Monotonicity(all_stay_true, False, syntax.Previously(*simplified))
        case syntax.Since(kept):
            _, began = parts
            if began.stays_true:
                return began
            is_once = kept is TRUE
            return Monotonicity(is_once, False, syntax.Since(*simplified))
    return Monotonicity(False, False, formula)


def lasting_part(formula: Formula) -> Formula:
    """A consequence of the formula that stays true. Until that holds, the formula is false."""
    if monotonicity_of(formula).stays_true:
        return formula
    is_conjunction, parts = syntax.junction(formula)
    return (syntax.conjunction if is_conjunction else syntax.disjunction)(map(lasting_part, parts))


def values_at(formula: Formula, moments: range, holds: HoldsAt) -> Iterator[bool]:
    """The formula's value at each of these moments in turn, which may run backwards."""
    monotonicity = monotonicity_of(formula)
    if moments and (monotonicity.stays_true or monotonicity.stays_false):
        first = holds(formula, moments[0])
        change = bisect_left(moments, True, lo=1, key=lambda each: holds(formula, each) != first)
        return (first if index < change else not first for index in range(len(moments)))
    return (holds(formula, moment) for moment in moments)
