"""Constructors for Z3 terms that fold constants.

Each takes Python values as well as terms, and returns a Python value when that decides the result.
So one model serves three uses. On unknowns it gives formulas to prove. On a real game it is simply
evaluated. On a real game with an unknown deal it leaves a formula about the deal alone.

``Bool`` and ``Int`` are distinct types to mypy (``stubs/z3.pyi`` declares Z3's side). One mistake
escapes it: Python's ``bool`` is an ``int``, so a plain ``True`` passes for an ``Int``.

Terms live in Z3's one global context, so only the solver thread may make or hold them. Calls on
Python values alone never touch Z3, and are safe on any thread.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import Any, TypeAlias, TypeVar, overload

import z3

Bool: TypeAlias = bool | z3.BoolRef
Int: TypeAlias = int | z3.ArithRef
Implication: TypeAlias = tuple[Bool, Bool]  # premise, conclusion

_Term = TypeVar("_Term", bound=z3.ExprRef)


def all_of(formulas: Iterable[Bool]) -> Bool:
    return _joined(formulas, True, z3.Z3_mk_and)


def any_of(formulas: Iterable[Bool]) -> Bool:
    return _joined(formulas, False, z3.Z3_mk_or)


def and_(*formulas: Bool) -> Bool:
    return _joined(formulas, True, z3.Z3_mk_and)


def or_(*formulas: Bool) -> Bool:
    return _joined(formulas, False, z3.Z3_mk_or)


def not_(formula: Bool) -> Bool:
    if type(formula) is bool:
        return not formula
    return _apply(z3.BoolRef, z3.Z3_mk_not, formula)


def implies(premise: Bool, conclusion: Bool) -> Bool:
    return or_(not_(premise), conclusion)


def iff(left: Bool, right: Bool) -> Bool:
    if left is right:
        return True
    if type(left) is bool:
        return right if left else not_(right)
    if type(right) is bool:
        return iff(right, left)
    return _apply(z3.BoolRef, z3.Z3_mk_eq, left, right)


def eq(left: Int, right: Int) -> Bool:
    if left is right:
        return True
    if type(left) is int and type(right) is int:
        return left == right
    return _apply(z3.BoolRef, z3.Z3_mk_eq, left, right)


def ne(left: Int, right: Int) -> Bool:
    return not_(eq(left, right))


def lt(left: Int, right: Int) -> Bool:
    if type(left) is int and type(right) is int:
        return left < right
    return _apply(z3.BoolRef, z3.Z3_mk_lt, left, right)


def le(left: Int, right: Int) -> Bool:
    return not_(lt(right, left))


def plus(left: Int, right: Int) -> Int:
    if type(left) is int and type(right) is int:
        return left + right
    return _apply(z3.ArithRef, z3.Z3_mk_add, left, right, as_array=True)


def minus(left: Int, right: Int) -> Int:
    if type(left) is int and type(right) is int:
        return left - right
    return _apply(z3.ArithRef, z3.Z3_mk_sub, left, right, as_array=True)


# These overloads, and those below, overlap only because a bool is an int. The first one wins.
@overload
def ite(condition: Bool, then: Bool, otherwise: Bool) -> Bool: ...  # type: ignore[overload-overlap]
@overload
def ite(condition: Bool, then: Int, otherwise: Int) -> Int: ...
def ite(condition: Bool, then: Bool | Int, otherwise: Bool | Int) -> Bool | Int:
    """If-then-else, of two truth values or of two numbers."""
    if condition is True:
        return then
    if condition is False or then is otherwise:
        return otherwise
    if isinstance(term(then), z3.BoolRef):
        return _apply(z3.BoolRef, z3.Z3_mk_ite, condition, then, otherwise)
    return _apply(z3.ArithRef, z3.Z3_mk_ite, condition, then, otherwise)


def among(value: Int, values: Iterable[Int]) -> Bool:
    return any_of(eq(value, other) for other in values)


def same(left: Sequence[Int], right: Sequence[Int]) -> Bool:
    """Whether two lists are equal item by item."""
    if len(left) != len(right):
        return False
    return all_of(map(eq, left, right))


def count(formulas: Iterable[Bool]) -> Int:
    """How many are true, as an integer sum, which every SMT solver reads."""
    return total(ite(formula, 1, 0) for formula in formulas)


def total(numbers: Iterable[Int]) -> Int:
    known, unknown = 0, []
    for number in numbers:
        if type(number) is int:
            known += number
        else:
            unknown.append(number)
    return _apply(z3.ArithRef, z3.Z3_mk_add, *unknown, known, as_array=True) if unknown else known


@overload
def term(value: Bool) -> z3.BoolRef: ...  # type: ignore[overload-overlap]
@overload
def term(value: Int) -> z3.ArithRef: ...
def term(value: Bool | Int) -> z3.ExprRef:
    """``value`` as a Z3 term, if it is still a Python value."""
    return _constant(value, type(value) is bool) if isinstance(value, int) else value


@overload
def concrete(value: Bool) -> bool: ...
@overload
def concrete(value: Int) -> int: ...
def concrete(value: Bool | Int) -> int:
    """``value`` as a Python value. It must be one already, as it is when no input was unknown."""
    if not isinstance(value, int):
        raise TypeError(f"expected a Python value, not the term {value}")
    return value


# The same name gives the same object, so that _apply's cache recognises it.
unknown_number: Callable[[str], z3.ArithRef] = cache(z3.Int)
unknown_truth: Callable[[str], z3.BoolRef] = cache(z3.Bool)


@cache
def predicate(name: str, arity: int) -> Callable[..., Bool]:
    """An uninterpreted predicate of ``arity`` numbers."""
    declared = z3.Function(name, *[z3.IntSort()] * arity, z3.BoolSort())

    def make(context: object, size: int, arguments: object) -> object:
        return z3.Z3_mk_app(context, declared.ast, size, arguments)

    return partial(_apply, z3.BoolRef, make, as_array=True)


@cache
def _constant(value: int, is_truth: bool) -> z3.ExprRef:
    """``is_truth`` is part of the cache's key because ``True == 1``."""
    return z3.BoolVal(bool(value)) if is_truth else z3.IntVal(value)


def _joined(formulas: Iterable[Bool], neutral: bool, make: Callable[..., object]) -> Bool:
    """A conjunction or a disjunction. It stops reading at the first part that decides it."""
    parts = []
    for formula in formulas:
        if type(formula) is not bool:
            parts.append(formula)
        elif formula is not neutral:
            return formula
    if len(parts) < 2:
        return parts[0] if parts else neutral
    return _apply(z3.BoolRef, make, *parts, as_array=True)


# By constructor and the ids of its arguments. An entry keeps the arguments alive beside the term,
# so that none of those ids can be reused.
_APPLIED: dict[tuple[object, ...], tuple[Any, object]] = {}
_MOST_CACHED = 100_000


def _apply(
    kind: type[_Term], make: Callable[..., object], *values: Bool | Int, as_array: bool = False
) -> _Term:
    """Apply a constructor of Z3's C API, which is ten times as fast as ``z3.And`` and its kin.

    The result is cached, because a model builds the same terms again and again.
    """
    key = (make, *map(id, values))
    if key not in _APPLIED:
        if len(_APPLIED) > _MOST_CACHED:
            _APPLIED.clear()
        terms = [term(value) for value in values]
        context = terms[0].ctx
        parts = [each.ast for each in terms]
        arguments = (len(parts), (z3.Ast * len(parts))(*parts)) if as_array else parts
        _APPLIED[key] = kind(make(context.ref(), *arguments), context), values
    applied: _Term = _APPLIED[key][0]
    return applied
