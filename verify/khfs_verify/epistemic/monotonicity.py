"""Formulas whose value changes at most once in a game, so that few moments need be looked at.

No card moves and no seat forgets. So what is known of a lasting thing lasts too.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from khfs_verify.formulas import syntax
from khfs_verify.formulas.syntax import TRUE, Formula, Since, parts_of, subformulas

HoldsAt = Callable[[Formula, int], bool]  # in one world, at a moment


class Trend(NamedTuple):
    """``simpler`` means the same, with each ``once`` of what stays true anyway left out."""

    stays_true: bool
    stays_false: bool
    simpler: Formula


@lru_cache(maxsize=1024)
def trend_of(formula: Formula) -> Trend:
    trends: dict[Formula, Trend] = {}
    for part in subformulas(formula):
        trends[part] = _trend(part, [trends[each] for each in parts_of(part)])
    return trends[formula]


def _trend(formula: Formula, parts: list[Trend]) -> Trend:
    stay_true, stay_false = all(p.stays_true for p in parts), all(p.stays_false for p in parts)
    simpler = tuple(part.simpler for part in parts)
    match formula:
        case syntax.At():
            return Trend(True, True, formula)
        case syntax.Solved() | syntax.Public("out" | "asked"):
            return Trend(True, False, formula)
        case syntax.Not():
            return Trend(stay_false, stay_true, syntax.Not(*simpler))
        case syntax.And() | syntax.Or():
            return Trend(stay_true, stay_false, type(formula)(simpler))
        case syntax.AtLeast(number):
            return Trend(stay_true, stay_false, syntax.AtLeast(number, simpler))
        case syntax.Knows(seats) | syntax.Common(seats):
            return Trend(stay_true, False, type(formula)(seats, *simpler))
        case syntax.Previously():
            return Trend(stay_true, False, syntax.Previously(*simpler))
        case Since(kept):
            is_needless = parts[1].stays_true
            return parts[1] if is_needless else Trend(kept is TRUE, False, Since(*simpler))
    return Trend(False, False, formula)


def values_at(formula: Formula, moments: range, holds: HoldsAt) -> Iterator[bool]:
    """The value at each of these moments in turn."""
    if moments and any(trend_of(formula)[:2]):
        first = holds(formula, moments[0])
        turn = bisect_left(moments, True, lo=1, key=lambda each: holds(formula, each) != first)
        return (first == (index < turn) for index in range(len(moments)))
    return (holds(formula, moment) for moment in moments)
