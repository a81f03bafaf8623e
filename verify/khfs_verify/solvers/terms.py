"""Connectives over Z3 terms that work plain Python values out on the spot.

One model thus serves three uses: on unknowns it gives formulas to prove, on a real game it is
simply evaluated, and on a real game with an unknown deal only the deal is left in the formula.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import Any, TypeAlias

import z3

Bool: TypeAlias = Any  # bool or z3.BoolRef
Int: TypeAlias = Any  # int or z3.ArithRef
Implication: TypeAlias = tuple[Bool, Bool]  # premise, conclusion


def all_of(formulas: Iterable[Bool]) -> Bool:
    return _joined(formulas, True, z3.Z3_mk_and)


def any_of(formulas: Iterable[Bool]) -> Bool:
    return _joined(formulas, False, z3.Z3_mk_or)


def and_(*formulas: Bool) -> Bool:
    return all_of(formulas)


def or_(*formulas: Bool) -> Bool:
    return any_of(formulas)


def not_(formula: Bool) -> Bool:
    return not formula if type(formula) is bool else _made(z3.BoolRef, z3.Z3_mk_not, formula)


def implies(premise: Bool, conclusion: Bool) -> Bool:
    return or_(not_(premise), conclusion)


def iff(left: Bool, right: Bool) -> Bool:
    if type(left) is bool:
        return right if left else not_(right)
    return iff(right, left) if type(right) is bool else _made(z3.BoolRef, z3.Z3_mk_eq, left, right)


def eq(left: Int, right: Int) -> Bool:
    if left is right or (type(left) is int and type(right) is int):
        return left is right or left == right
    return _made(z3.BoolRef, z3.Z3_mk_eq, left, right)


def ne(left: Int, right: Int) -> Bool:
    return not_(eq(left, right))


def lt(left: Int, right: Int) -> Bool:
    if type(left) is int and type(right) is int:
        return left < right
    return _made(z3.BoolRef, z3.Z3_mk_lt, left, right)


def le(left: Int, right: Int) -> Bool:
    return not_(lt(right, left))


def plus(left: Int, right: Int) -> Int:
    if type(left) is int and type(right) is int:
        return left + right
    return _made(z3.ArithRef, z3.Z3_mk_add, left, right, as_array=True)


def minus(left: Int, right: Int) -> Int:
    if type(left) is int and type(right) is int:
        return left - right
    return _made(z3.ArithRef, z3.Z3_mk_sub, left, right, as_array=True)


def ite(condition: Bool, then: Any, otherwise: Any) -> Any:
    """``then`` or ``otherwise``, both truth values or both numbers."""
    if type(condition) is bool or then is otherwise:
        return then if condition is True else otherwise
    is_truth = isinstance(term(then), z3.BoolRef)
    return _made(z3.BoolRef if is_truth else z3.ArithRef, z3.Z3_mk_ite, condition, then, otherwise)


def among(value: Int, values: Iterable[Int]) -> Bool:
    return any_of(eq(value, other) for other in values)


def same(left: Sequence[Int], right: Sequence[Int]) -> Bool:
    """Whether two lists are equal item by item."""
    return len(left) == len(right) and all_of(map(eq, left, right))


def count(formulas: Iterable[Bool]) -> Int:
    """How many are true, as an integer sum, which every SMT solver reads."""
    ones = [ite(formula, 1, 0) for formula in formulas]
    known = sum(one for one in ones if type(one) is int)
    unknown = [one for one in ones if type(one) is not int]
    return z3.Sum(*unknown, known) if unknown else known


_CONSTANTS: dict[tuple[type, int], Any] = {}


def term(value: Any) -> Any:
    """``value`` as a Z3 term, if it is still a Python value."""
    if not isinstance(value, int):
        return value
    key = (type(value), value)
    if key not in _CONSTANTS:
        _CONSTANTS[key] = z3.BoolVal(value) if type(value) is bool else z3.IntVal(value)
    return _CONSTANTS[key]


# The same name gives the same object, so that the terms made from it are remembered.
unknown_number: Callable[[str], Int] = cache(z3.Int)
unknown_truth: Callable[[str], Bool] = cache(z3.Bool)


@cache
def predicate(name: str, arity: int) -> Callable[..., Bool]:
    """An unknown property of ``arity`` numbers."""
    declared = z3.Function(name, *[z3.IntSort()] * arity, z3.BoolSort())

    def make(context: Any, count: int, array: Any) -> Any:
        return z3.Z3_mk_app(context, declared.ast, count, array)

    return partial(_made, z3.BoolRef, make, as_array=True)


def _joined(formulas: Iterable[Bool], neutral: bool, make: Callable[..., Any]) -> Bool:
    parts = []
    for formula in formulas:
        if type(formula) is not bool:
            parts.append(formula)
        elif formula is not neutral:
            return formula
    if len(parts) < 2:
        return parts[0] if parts else neutral
    return _made(z3.BoolRef, make, *parts, as_array=True)


_MADE: dict[tuple[object, ...], tuple[Any, object]] = {}
_MOST_REMEMBERED = 100_000


def _made(kind: type, make: Callable[..., Any], *values: Any, as_array: bool = False) -> Any:
    """A term, from Z3's C interface: z3.And and its kin are ten times slower. A model asks for the
    same terms again and again, so they are remembered, with their parts so that no id recurs."""
    key = (make, *map(id, values))
    if key not in _MADE:
        if len(_MADE) > _MOST_REMEMBERED:
            _MADE.clear()
        terms = list(map(term, values))
        context, parts = terms[0].ctx, [each.ast for each in terms]
        arguments = (len(parts), (z3.Ast * len(parts))(*parts)) if as_array else parts
        _MADE[key] = kind(make(context.ref(), *arguments), context), values
    return _MADE[key][0]
