"""Abstract syntax: formulas with their names resolved and their quantifiers expanded.

Seats and cards are numbers. Formulas are hash-consed: equal ones are one object, so they compare
and hash in constant time, and a formula is a DAG that may be far smaller than its tree. Walk it
with :func:`subformulas` or :func:`substitute`, which visit each part once.

The classes build a node as it is given. The functions :func:`negation`, :func:`conjunction`,
:func:`disjunction` and :func:`at_least` also fold constants.
"""

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias
from weakref import WeakValueDictionary

_nodes: WeakValueDictionary[tuple[object, ...], "_Node"] = WeakValueDictionary()
_adding_a_node = threading.Lock()  # or two threads could each keep their own copy of one formula


class _HashConsed(type):
    def __call__(cls, *fields: object) -> Any:
        key = cls, *fields
        node = _nodes.get(key)
        if node is None:
            new = super().__call__(*fields)
            with _adding_a_node:
                node = _nodes.setdefault(key, new)
        return node


class _Node(metaclass=_HashConsed):
    def __reduce__(self) -> tuple[type["_Node"], tuple[object, ...]]:
        return type(self), tuple(vars(self).values())


@dataclass(frozen=True, eq=False)
class At(_Node):
    """The card is with this seat or, with None, in the centre."""

    card: int
    seat: int | None


@dataclass(frozen=True, eq=False)
class Public(_Node):
    """An atom that is the same in every world, such as ``out``, ``named`` or ``asked``."""

    name: str
    value: int | str


@dataclass(frozen=True, eq=False)
class Secret(_Node):
    """The card was ``shown``, or ``guessed``, by the last action."""

    name: str
    card: int


@dataclass(frozen=True, eq=False)
class Picked(_Node):
    """The action of that moment showed or guessed the card. Only the monitor makes these."""

    moment: int
    card: int


@dataclass(frozen=True, eq=False)
class Not(_Node):
    part: "Formula"


@dataclass(frozen=True, eq=False)
class And(_Node):
    parts: tuple["Formula", ...]


@dataclass(frozen=True, eq=False)
class Or(_Node):
    parts: tuple["Formula", ...]


@dataclass(frozen=True, eq=False)
class AtLeast(_Node):
    """At least ``number`` of the parts are true. A part that is listed twice counts twice."""

    number: int
    parts: tuple["Formula", ...]


@dataclass(frozen=True, eq=False)
class Previously(_Node):
    part: "Formula"


@dataclass(frozen=True, eq=False)
class Since(_Node):
    """``began`` held at some moment up to now, and ``kept`` at every later one."""

    kept: "Formula"
    began: "Formula"


@dataclass(frozen=True, eq=False)
class Knows(_Node):
    """Distributed knowledge: ``D`` for a group, ``K`` for one seat, a spectator's for none."""

    seats: tuple[int, ...]
    part: "Formula"


@dataclass(frozen=True, eq=False)
class Common(_Node):
    """Common knowledge among these seats."""

    seats: tuple[int, ...]
    part: "Formula"


@dataclass(frozen=True, eq=False)
class Solved(_Node):
    """One seat or, with none, the spectator knows the solution."""

    seats: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Dated(_Node):
    """The knowledge formula ``part``, as of that ``moment``. Only the monitor makes these."""

    moment: int
    part: "Epistemic"


Epistemic: TypeAlias = Knows | Common | Solved
Atom: TypeAlias = At | Public | Secret | Picked
Connective: TypeAlias = Not | And | Or | AtLeast
Formula: TypeAlias = Atom | Connective | Previously | Since | Epistemic | Dated
TRUE = And(())
FALSE = Or(())


def parts_of(formula: Formula) -> tuple[Formula, ...]:
    """The immediate subformulas."""
    if isinstance(formula, And | Or | AtLeast):
        return formula.parts
    if isinstance(formula, Not | Previously | Knows | Common | Dated):
        return (formula.part,)
    if isinstance(formula, Since):
        return formula.kept, formula.began
    return ()


def subformulas(
    *formulas: Formula, parts_of: Callable[[Formula], tuple[Formula, ...]] = parts_of
) -> list[Formula]:
    """Every subformula once, in post-order: parts before wholes."""
    found: dict[Formula, None] = {}
    stack = [(formula, False) for formula in reversed(formulas)]
    while stack:
        formula, has_its_parts = stack.pop()
        if has_its_parts:
            found[formula] = None
        elif formula not in found:
            stack += [(formula, True), *((part, False) for part in reversed(parts_of(formula)))]
    return list(found)


def skeleton(formula: Formula) -> list[Formula]:
    """The Boolean skeleton in post-order: the outer connectives and their :func:`leaves`."""
    return subformulas(
        formula, parts_of=lambda each: parts_of(each) if isinstance(each, Connective) else ()
    )


def leaves(formula: Formula) -> list[Formula]:
    """The outermost subformulas that are not connectives."""
    return [part for part in skeleton(formula) if not isinstance(part, Connective)]


def is_epistemic(formula: Formula) -> bool:
    return any(isinstance(part, Epistemic) for part in subformulas(formula))


def constant(value: bool) -> Formula:
    return TRUE if value else FALSE


def negation(part: Formula) -> Formula:
    if part is TRUE or part is FALSE:
        return constant(part is FALSE)
    return part.part if isinstance(part, Not) else Not(part)


def conjunction(parts: Iterable[Formula]) -> Formula:
    return _flattened(And, parts, FALSE)


def disjunction(parts: Iterable[Formula]) -> Formula:
    return _flattened(Or, parts, TRUE)


def junction(formula: Formula) -> tuple[bool, list[Formula]]:
    """Whether it is a conjunction and not a disjunction, and of what, with negations moved in.

    Anything else is given as a conjunction of no parts.
    """
    is_negated = False
    while isinstance(formula, Not):
        formula, is_negated = formula.part, not is_negated
    if not isinstance(formula, And | Or):
        return True, []
    parts = [negation(part) if is_negated else part for part in formula.parts]
    return isinstance(formula, And) != is_negated, parts


def _flattened(kind: type[And] | type[Or], parts: Iterable[Formula], absorbing: Formula) -> Formula:
    """The neutral constant is ``kind(())``, so flattening drops it. Repeats are dropped too."""
    kept: dict[Formula, None] = {}
    for part in parts:
        if part is absorbing:
            return absorbing
        for each in part.parts if isinstance(part, kind) else (part,):
            kept[each] = None
    return next(iter(kept)) if len(kept) == 1 else kind(tuple(kept))


def at_least(number: int, parts: Iterable[Formula]) -> Formula:
    not_false = [part for part in parts if part is not FALSE]
    undecided = tuple(part for part in not_false if part is not TRUE)
    needed = number - (len(not_false) - len(undecided))
    if not 0 < needed <= len(undecided):
        return constant(needed <= 0)
    if needed == len(undecided):
        return conjunction(undecided)
    return disjunction(undecided) if needed == 1 else AtLeast(needed, undecided)


def substitute(
    formula: Formula,
    value_of: Callable[[Formula], Formula],
    done: dict[Formula, Formula] | None = None,
) -> Formula:
    """Replace each of the :func:`leaves` by its ``value_of``, and fold the constants.

    ``done`` is the memo table. Calls with the same ``value_of`` may share it.
    """
    memo = {} if done is None else done

    def replaced(part: Formula) -> Formula:
        result = memo.get(part)
        if result is None:
            if isinstance(part, And):
                result = _flattened(And, map(replaced, part.parts), FALSE)
            elif isinstance(part, Or):
                result = _flattened(Or, map(replaced, part.parts), TRUE)
            elif isinstance(part, Not):
                result = negation(replaced(part.part))
            elif isinstance(part, AtLeast):
                result = at_least(part.number, map(replaced, part.parts))
            else:
                result = value_of(part)
            memo[part] = result
        return result

    return replaced(formula)
