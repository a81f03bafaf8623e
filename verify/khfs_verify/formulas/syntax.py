"""Formulas with their names resolved and their quantifiers written out. Cards are numbers.

Equal formulas are one object, so they compare and hash at once, and a part may stand in many
places. Walk them with :func:`subformulas`, or remember what each part gave.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias
from weakref import WeakValueDictionary

_made: WeakValueDictionary[tuple[Any, ...], Any] = WeakValueDictionary()


class _Interning(type):
    def __call__(cls, *fields: Any) -> Any:
        key = cls, *fields
        return _made.get(key) or _made.setdefault(key, super().__call__(*fields))


class _Node(metaclass=_Interning):
    def __reduce__(self) -> tuple[Any, ...]:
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
    """The action that led to that moment showed or guessed the card. No text reads as this."""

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
    """These seats know it if they pool their views. No seats at all are the spectator."""

    seats: tuple[int, ...]
    part: "Formula"


@dataclass(frozen=True, eq=False)
class Common(_Node):
    seats: tuple[int, ...]
    part: "Formula"


@dataclass(frozen=True, eq=False)
class Solved(_Node):
    """One seat or, with none, the spectator knows the solution."""

    seats: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Dated(_Node):
    """Knowledge at that moment. No text reads as this either."""

    moment: int
    part: "Epistemic"


Epistemic: TypeAlias = Knows | Common | Solved
Atom: TypeAlias = At | Public | Secret | Picked
Connective: TypeAlias = Not | And | Or | AtLeast
Formula: TypeAlias = Atom | Connective | Previously | Since | Epistemic | Dated
TRUE, FALSE = And(()), Or(())


def parts_of(formula: Formula) -> tuple[Formula, ...]:
    if isinstance(formula, And | Or | AtLeast):
        return formula.parts
    if isinstance(formula, Not | Previously | Knows | Common | Dated):
        return (formula.part,)
    return (formula.kept, formula.began) if isinstance(formula, Since) else ()


def subformulas(
    *formulas: Formula, parts_of: Callable[[Formula], tuple[Formula, ...]] = parts_of
) -> list[Formula]:
    """Each of them once, parts before wholes."""
    found: dict[Formula, None] = {}
    waiting = [(formula, False) for formula in reversed(formulas)]
    while waiting:
        formula, has_its_parts = waiting.pop()
        if has_its_parts:
            found[formula] = None
        elif formula not in found:
            waiting += [(formula, True), *((part, False) for part in reversed(parts_of(formula)))]
    return list(found)


def leaves(formula: Formula) -> list[Formula]:
    """The parts that stand under connectives and counts alone, and are none themselves."""
    found = subformulas(
        formula, parts_of=lambda f: parts_of(f) if isinstance(f, Connective) else ()
    )
    return [part for part in found if not isinstance(part, Connective)]


def is_epistemic(formula: Formula) -> bool:
    return any(isinstance(part, Epistemic) for part in subformulas(formula))


def constant(value: bool) -> Formula:
    return TRUE if value else FALSE


def negation(part: Formula) -> Formula:
    if part is TRUE or part is FALSE:
        return constant(part is FALSE)
    return part.part if isinstance(part, Not) else Not(part)


def conjunction(parts: Iterable[Formula]) -> Formula:
    return _joined(And, parts, FALSE)


def disjunction(parts: Iterable[Formula]) -> Formula:
    return _joined(Or, parts, TRUE)


def _joined(kind: type[And] | type[Or], parts: Iterable[Formula], decisive: Formula) -> Formula:
    kept: dict[Formula, None] = {}
    for part in parts:
        if part is decisive:
            return decisive
        for each in part.parts if isinstance(part, kind) else (part,):
            kept[each] = None
    return next(iter(kept)) if len(kept) == 1 else kind(tuple(kept))


def at_least(number: int, parts: Iterable[Formula]) -> Formula:
    possible = [part for part in parts if part is not FALSE]
    doubtful = tuple(part for part in possible if part is not TRUE)
    number -= len(possible) - len(doubtful)
    if not 0 < number <= len(doubtful):
        return constant(number <= 0)
    if number == len(doubtful):
        return conjunction(doubtful)
    return disjunction(doubtful) if number == 1 else AtLeast(number, doubtful)


def substitute(
    formula: Formula,
    value_of: Callable[[Formula], Formula],
    done: dict[Formula, Formula] | None = None,
) -> Formula:
    """Replaces all that is not a connective or a count, and folds the constants.

    ``done`` remembers the parts, and may be shared by calls with the same ``value_of``.
    """
    known = {} if done is None else done

    def replaced(part: Formula) -> Formula:
        if (result := known.get(part)) is None:
            if isinstance(part, And):
                result = _joined(And, map(replaced, part.parts), FALSE)
            elif isinstance(part, Or):
                result = _joined(Or, map(replaced, part.parts), TRUE)
            elif isinstance(part, Not):
                result = negation(replaced(part.part))
            elif isinstance(part, AtLeast):
                result = at_least(part.number, map(replaced, part.parts))
            else:
                result = value_of(part)
            known[part] = result
        return result

    return replaced(formula)
