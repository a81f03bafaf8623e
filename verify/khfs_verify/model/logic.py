"""Connectives over Z3 terms that work plain Python values out on the spot.

One model thus serves three uses: on unknowns it gives formulas to prove, on a real game it is
simply evaluated, and on a real game with an unknown deal only the deal is left in the formula.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

import z3

Bool: TypeAlias = Any  # bool or z3.BoolRef
Int: TypeAlias = Any  # int or z3.ArithRef


def all_of(formulas: Iterable[Bool]) -> Bool:
    return _joined(formulas, True, z3.Z3_mk_and)


def any_of(formulas: Iterable[Bool]) -> Bool:
    return _joined(formulas, False, z3.Z3_mk_or)


def and_(*formulas: Bool) -> Bool:
    return all_of(formulas)


def or_(*formulas: Bool) -> Bool:
    return any_of(formulas)


def not_(formula: Bool) -> Bool:
    return not formula if type(formula) is bool else _relation(z3.Z3_mk_not, formula)


def implies(premise: Bool, conclusion: Bool) -> Bool:
    return or_(not_(premise), conclusion)


def iff(left: Bool, right: Bool) -> Bool:
    if type(left) is bool:
        return right if left else not_(right)
    return iff(right, left) if type(right) is bool else _relation(z3.Z3_mk_eq, left, right)


def eq(left: Int, right: Int) -> Bool:
    if left is right or (type(left) is int and type(right) is int):
        return left is right or left == right
    return _relation(z3.Z3_mk_eq, left, right)


def ne(left: Int, right: Int) -> Bool:
    return not_(eq(left, right))


def lt(left: Int, right: Int) -> Bool:
    if type(left) is int and type(right) is int:
        return left < right
    return _relation(z3.Z3_mk_lt, left, right)


def le(left: Int, right: Int) -> Bool:
    return not_(lt(right, left))


def plus(left: Int, right: Int) -> Int:
    is_plain = type(left) is int and type(right) is int
    return left + right if is_plain else _arithmetic(z3.Z3_mk_add, left, right)


def minus(left: Int, right: Int) -> Int:
    is_plain = type(left) is int and type(right) is int
    return left - right if is_plain else _arithmetic(z3.Z3_mk_sub, left, right)


def ite(condition: Bool, then: Any, otherwise: Any) -> Any:
    """``then`` or ``otherwise``, both truth values or both numbers."""
    if type(condition) is bool or then is otherwise:
        return then if condition is True else otherwise
    branches = term(then), term(otherwise)
    context = condition.ctx
    made = z3.Z3_mk_ite(context.ref(), condition.ast, branches[0].ast, branches[1].ast)
    return (z3.BoolRef if isinstance(branches[0], z3.BoolRef) else z3.ArithRef)(made, context)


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


def predicate(name: str, arity: int) -> Callable[..., Bool]:
    """An unknown property of ``arity`` numbers."""
    declared = z3.Function(name, *[z3.IntSort()] * arity, z3.BoolSort())

    def applied(*arguments: Int) -> Bool:
        terms = [term(argument) for argument in arguments]
        made = z3.Z3_mk_app(declared.ctx.ref(), declared.ast, arity, _array(terms))
        return z3.BoolRef(made, declared.ctx)

    return applied


# z3.And and its kin spend most of their time coercing arguments; the C calls are ten times faster.
def _joined(formulas: Iterable[Bool], neutral: bool, make: Callable[..., Any]) -> Bool:
    parts = []
    for formula in formulas:
        if type(formula) is not bool:
            parts.append(formula)
        elif formula is not neutral:
            return formula
    if len(parts) < 2:
        return parts[0] if parts else neutral
    return z3.BoolRef(make(parts[0].ctx.ref(), len(parts), _array(parts)), parts[0].ctx)


def _relation(make: Callable[..., Any], *values: Any) -> Bool:
    terms = [term(value) for value in values]
    return z3.BoolRef(make(terms[0].ctx.ref(), *(each.ast for each in terms)), terms[0].ctx)


def _arithmetic(make: Callable[..., Any], *values: Int) -> Int:
    terms = [term(value) for value in values]
    return z3.ArithRef(make(terms[0].ctx.ref(), len(terms), _array(terms)), terms[0].ctx)


def _array(terms: Sequence[Any]) -> Any:
    return (z3.Ast * len(terms))(*(each.ast for each in terms))
