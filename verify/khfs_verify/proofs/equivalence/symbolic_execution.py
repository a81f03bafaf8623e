"""Stand-ins for the engine's values that record formulas, and fork the run where Python branches.

Each supports only the operations that it can follow exactly. Anything else raises
:class:`Untraceable`, so the proof fails rather than miss what the code does.

Running a function once for each path that its symbolic inputs allow.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NoReturn

from khfs_verify.solvers.smt import Example, Solver
from khfs_verify.solvers.terms import (
    Bool,
    Int,
    all_of,
    among,
    and_,
    any_of,
    count,
    eq,
    ite,
    le,
    lt,
    minus,
    not_,
    or_,
    plus,
)

Branch = Callable[[Bool], bool]


class Untraceable(Exception):
    """The code does something that the tracer cannot follow."""


class Symbol:
    def __init__(self, branch: Branch) -> None:
        self._branch = branch

    def _refuse(self, *_: object) -> NoReturn:
        raise Untraceable(f"an operation that a {type(self).__name__} cannot follow")

    def __bool__(self) -> bool:
        self._refuse()

    def __eq__(self, other: object) -> bool:
        self._refuse()

    def __hash__(self) -> int:
        self._refuse()

    def __format__(self, _: str) -> str:
        return "?"  # the whitelist allows formatting only in the wording of a refusal


class Truth(Symbol):
    def __init__(self, branch: Branch, formula: Bool) -> None:
        super().__init__(branch)
        self.value = formula

    def __bool__(self) -> bool:
        return self._branch(self.value)


class Choice(Symbol):
    """One of a few strings, each with the condition for being the one."""

    def __init__(self, branch: Branch, conditions: dict[Any, Bool]) -> None:
        super().__init__(branch)
        self.conditions = conditions

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, str):
            self._refuse()
        return self._branch(self.conditions.get(other, False))

    __hash__ = Symbol.__hash__


class Card(Symbol):
    """A card's name, or any other text. Names can only be compared with each other."""

    def __init__(self, branch: Branch, number: Int) -> None:
        super().__init__(branch)
        self.number = number

    def __eq__(self, other: object) -> bool:
        return self._branch(eq(self.number, card_term(other)))

    __hash__ = Symbol.__hash__


class CardTuple(tuple[Card, ...]):
    """A tuple whose ``in`` forks once. Card by card, a guess would have a path for every order."""

    def __contains__(self, card: object) -> bool:
        is_among = among(card_term(card), map(card_term, self))
        return bool(self) and self[0]._branch(is_among)


class Number(Symbol):
    def __init__(self, branch: Branch, value: Int) -> None:
        super().__init__(branch)
        self.value = value

    def __eq__(self, other: object) -> bool:
        return self._branch(eq(self.value, number_term(other)))

    __hash__ = Symbol.__hash__

    def __lt__(self, other: object) -> bool:
        return self._branch(lt(self.value, number_term(other)))

    def __le__(self, other: object) -> bool:
        return self._branch(le(self.value, number_term(other)))

    def __gt__(self, other: object) -> bool:
        return not self <= other

    def __ge__(self, other: object) -> bool:
        return not self < other

    def __add__(self, other: object) -> "Number":
        return Number(self._branch, plus(self.value, number_term(other)))

    __radd__ = __add__

    def __sub__(self, other: object) -> "Number":
        return Number(self._branch, minus(self.value, number_term(other)))

    def __rsub__(self, other: object) -> "Number":
        return Number(self._branch, minus(number_term(other), self.value))

    def __mod__(self, other: object) -> "Number":
        if type(other) is not int or other <= 0:  # only then do Python and SMT agree
            self._refuse()
        # The same value either way, but the solver is far quicker without a division.
        wrapped = ite(lt(self.value, other), self.value, minus(self.value, other))
        is_near = self._branch(and_(le(0, self.value), lt(self.value, 2 * other)))
        return Number(self._branch, wrapped if is_near else self.value % other)


class CardSet(Symbol):
    def __init__(self, branch: Branch, has: Callable[[Int], Bool]) -> None:
        super().__init__(branch)
        self.has = has

    def __contains__(self, card: object) -> bool:
        return self._branch(self.has(card_term(card)))

    def isdisjoint(self, cards: Iterable[object]) -> bool:
        return self._branch(not_(any_of(self.has(card_term(card)) for card in cards)))


class SeatSet(Symbol):
    def __init__(self, branch: Branch, members: Sequence[Bool]) -> None:
        super().__init__(branch)
        self.members = members
        self._unions: dict[tuple[int, ...], tuple[SeatSet, object]] = {}

    def __contains__(self, seat: object) -> bool:
        value = number_term(seat)
        return self._branch(any_of(and_(eq(value, i), has) for i, has in enumerate(self.members)))

    def union(self, seats: Iterable[object]) -> "SeatSet":
        """The same object for the same seats, so that what is traced on it is traced once."""
        seats, members = tuple(seats), self.members
        added = [_index(self._branch, seat, len(members)) for seat in seats]
        if (key := tuple(map(id, seats))) not in self._unions:
            more = [or_(has, among(seat, added)) for seat, has in enumerate(members)]
            self._unions[key] = SeatSet(self._branch, more), seats
        return self._unions[key][0]


class Hands(Symbol):
    def __init__(self, branch: Branch, seats: int, holds: Callable[[Int, Int], Bool]) -> None:
        super().__init__(branch)
        self._seats, self._holds = seats, holds

    def __len__(self) -> int:
        return self._seats

    def __iter__(self) -> Iterator[CardSet]:
        return (self[seat] for seat in range(self._seats))

    def __getitem__(self, seat: object) -> CardSet:
        value = _index(self._branch, seat, self._seats)
        return CardSet(self._branch, lambda card: self._holds(value, card))


class Fields(Symbol):
    """An object that only has these attributes."""

    def __init__(self, branch: Branch, **fields: object) -> None:
        super().__init__(branch)
        vars(self).update(fields)


def _index(branch: Branch, seat: object, seats: int) -> Int:
    value = number_term(seat)
    if not branch(and_(le(0, value), lt(value, seats))):
        raise Untraceable("a number that is no seat is used as one")
    return value


def length(value: Any) -> Any:
    """Stands for ``len``, which could only give a plain number, and so would fork for each."""
    return Number(value._branch, count(value.members)) if isinstance(value, SeatSet) else len(value)


def as_card_set(value: object) -> Any:
    if not isinstance(value, CardSet):
        raise Untraceable(f"a {type(value).__name__} stands where a hand belongs")
    return value


def truth_term(value: object) -> Bool:
    if isinstance(value, Truth):
        return value.value
    if type(value) is not bool:
        raise Untraceable(f"a {type(value).__name__} stands where a truth value belongs")
    return value


def number_term(value: object) -> Int:
    if isinstance(value, Number):
        return value.value
    if type(value) is not int:
        raise Untraceable(f"a {type(value).__name__} stands where a number belongs")
    return value


def card_term(value: object) -> Int:
    if not isinstance(value, Card):
        raise Untraceable(f"a {type(value).__name__} stands where a card belongs")
    return value.number


_CRASHES = (ArithmeticError, AttributeError, LookupError, StopIteration, TypeError)


@dataclass(frozen=True)
class TracedPath:
    """The inputs that take one path, one ``example`` of them, and the result or the crash."""

    condition: Bool
    example: Example
    result: Any


@dataclass
class _Attempt:
    """A run that repeats these decisions, and then follows its example."""

    decisions: list[bool]
    example: Example
    waiting: list["_Attempt"]
    conditions: list[Bool] = field(default_factory=list)


def outcome(function: Callable[[], Any]) -> Any:
    try:
        return function()
    except _CRASHES as crash:
        return crash


class Tracer:
    """Stand-ins call ``branch`` wherever Python needs a truth value."""

    def __init__(self) -> None:
        self.solver = Solver()
        self._running: list[_Attempt] = []
        self._examples: dict[frozenset[int], tuple[Example | None, object]] = {}

    def paths(self, function: Callable[[], Any]) -> Iterator[TracedPath]:
        """Every feasible path. That they cover all inputs is not trusted: the caller proves it."""
        waiting: list[_Attempt] = []
        if example := self._example():
            waiting.append(_Attempt([], example, waiting))
        while waiting:
            self._running.append(run := waiting.pop())
            try:
                result = outcome(function)
            finally:
                self._running.pop()
            yield TracedPath(all_of(run.conditions), run.example, result)

    def branch(self, condition: Bool) -> bool:
        if type(condition) is bool:
            return condition
        run = self._running[-1]
        if len(run.conditions) == len(run.decisions):
            taken = run.example(condition)
            other_way = not_(condition) if taken else condition
            if other := self._example(*run.conditions, other_way):
                run.waiting.append(_Attempt([*run.decisions, not taken], other, run.waiting))
            run.decisions.append(taken)
        decision = run.decisions[len(run.conditions)]
        run.conditions.append(condition if decision else not_(condition))
        return decision

    def _example(self, *conditions: Bool) -> Example | None:
        if (key := frozenset(map(id, conditions))) not in self._examples:
            self._examples[key] = self.solver.example(*conditions), conditions
        return self._examples[key][0]

    def merged(self, function: Callable[..., Any], returns: type) -> Callable[..., Any]:
        """``function``, traced once for the same arguments, with its paths as one stand-in.

        So its forks add to those of its caller, and do not multiply them.
        """
        known: dict[tuple[int, ...], tuple[Bool, Any, object]] = {}
        term, stand_in = (truth_term, Truth) if returns is bool else (number_term, Number)

        def call(*arguments: object) -> Any:
            if (key := tuple(map(id, arguments))) not in known:
                every = self.paths(lambda: function(*arguments))
                paths = [path for path in every if not isinstance(path.result, Exception)]
                value = returns()
                for path in paths:
                    value = ite(path.condition, term(path.result), value)
                covered = any_of(path.condition for path in paths)
                # The arguments are kept, so that their ids are not used again.
                known[key] = covered, stand_in(self.branch, value), arguments
            covered, result, _ = known[key]
            return result if self.branch(covered) else function(*arguments)

        return call
