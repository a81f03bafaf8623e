"""The constructors mean the same on Python values as on terms, and mypy keeps the sorts apart."""

import operator
from collections.abc import Callable, Sequence
from itertools import product
from typing import TYPE_CHECKING, assert_type

import pytest
import z3

from khfs_verify.solvers import terms
from khfs_verify.solvers.terms import Bool, Int, and_, concrete, eq, ite, not_, term

TRUTHS = (False, True)
NUMBERS = (-1, 0, 1, 2)
MEANINGS = [
    (terms.not_, [TRUTHS], operator.not_),
    (terms.and_, [TRUTHS] * 3, lambda *parts: all(parts)),
    (terms.or_, [TRUTHS] * 3, lambda *parts: any(parts)),
    (terms.implies, [TRUTHS] * 2, operator.le),
    (terms.iff, [TRUTHS] * 2, operator.eq),
    (terms.eq, [NUMBERS] * 2, operator.eq),
    (terms.ne, [NUMBERS] * 2, operator.ne),
    (terms.lt, [NUMBERS] * 2, operator.lt),
    (terms.le, [NUMBERS] * 2, operator.le),
    (terms.plus, [NUMBERS] * 2, operator.add),
    (terms.minus, [NUMBERS] * 2, operator.sub),
    (terms.ite, [TRUTHS] * 3, lambda test, then, otherwise: then if test else otherwise),
    (terms.ite, [TRUTHS, NUMBERS, NUMBERS], lambda test, then, other: then if test else other),
    (lambda *parts: terms.count(parts), [TRUTHS] * 3, lambda *parts: parts.count(True)),
]


@pytest.mark.parametrize(("construct", "domains", "meaning"), MEANINGS)
def test_any_mix_of_values_and_terms_has_the_same_meaning(
    construct: Callable[..., Bool | Int],
    domains: Sequence[Sequence[int]],
    meaning: Callable[..., int],
) -> None:
    for values in product(*domains):
        expected = meaning(*values)
        assert repr(construct(*values)) == repr(expected)
        for arguments in product(*((value, term(value)) for value in values)):
            assert z3.simplify(term(construct(*arguments))).eq(term(expected))


def test_a_term_is_not_taken_for_a_python_value() -> None:
    assert concrete(eq(1, 1)) is True
    with pytest.raises(TypeError, match="not the term x"):
        concrete(terms.unknown_number("x"))


if TYPE_CHECKING:
    # mypy checks this file, and reports an "ignore" that it does not need. So each line that has
    # one is a mistake that mypy must find.
    def sorts_are_kept_apart(formula: Bool, number: Int) -> None:
        and_(formula, number)  # type: ignore[arg-type]
        not_(1)  # type: ignore[arg-type]
        eq(number, formula)  # type: ignore[arg-type]
        ite(number, 1, 0)  # type: ignore[call-overload]
        ite(formula, formula, number)  # type: ignore[arg-type]
        range(number)  # type: ignore[arg-type]
        assert_type(ite(formula, number, 0), Int)
        assert_type(ite(formula, formula, False), Bool)
        eq(number, True)  # it cannot find this one: a bool is an int
