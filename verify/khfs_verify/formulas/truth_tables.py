"""Bit-parallel evaluation: the Boolean skeleton of a formula in many cases at once.

A truth table is an integer with one bit for each case. The connectives are the bitwise operators,
so -1 is true in every case, and the caller masks off the bits that stand for none.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache

from khfs_verify.formulas.syntax import And, AtLeast, Formula, Not, Or, skeleton

_skeleton = lru_cache(maxsize=1 << 10)(skeleton)


def truth_table(formula: Formula, leaf: Callable[[Formula], int]) -> int:
    """``leaf`` gives the table of each subformula that is not a connective."""
    tables: dict[Formula, int] = {}
    for part in _skeleton(formula):
        if type(part) is Not:
            table = ~tables[part.part]
        elif type(part) is Or:
            table = 0
            for each in part.parts:
                table |= tables[each]
        elif type(part) is And:
            table = -1
            for each in part.parts:
                table &= tables[each]
        elif type(part) is AtLeast:
            table = true_in_at_least(part.number, [tables[each] for each in part.parts])
        else:
            table = leaf(part)
        tables[part] = table
    return tables[formula]


def true_in_at_least(number: int, tables: Iterable[int]) -> int:
    """The cases in which at least ``number`` of the tables are true."""
    reached = [-1] + [0] * number  # at n: at least n of the tables so far
    for table in tables:
        for n in range(number, 0, -1):
            reached[n] |= reached[n - 1] & table
    return reached[-1]
