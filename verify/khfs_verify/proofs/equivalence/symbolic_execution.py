"""Symbolic execution of Python code, by running it on proxy objects.

In goes a function whose inputs are proxies, each of which holds a term. Out come its paths, each
with a path condition and a result. The interpreter runs the function itself. Whenever it needs a
truth value from a proxy, the executor picks a branch and queues another run for the other branch,
if Z3 finds that feasible. This is dynamic symbolic execution. Small functions are replaced by
summaries, which keeps the number of paths down.

A path's result is right for every input that meets its condition, provided that the code is pure
and that a proxy behaves as the value it stands for. So a proxy supports only the operations that it
can follow exactly, and any other raises :class:`Unsupported` or crashes the path. ``whitelist``
rules out the code that no proxy could intercept. That the paths cover all inputs is not trusted:
the caller proves it.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass, field
from typing import NoReturn

from khfs_verify.runtime.solver_thread import stop_if_cancelled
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
    term,
)

Branch = Callable[[Bool], bool]  # decides a condition for the current path
_CRASHES = (ArithmeticError, AttributeError, LookupError, StopIteration, TypeError)


class Unsupported(Exception):
    """The code does something that symbolic execution cannot follow exactly."""


@dataclass(frozen=True)
class Path:
    """The ``condition`` for taking one path, an ``example`` of it, and the result or the crash."""

    condition: Bool
    example: Example
    result: object


@dataclass
class _Run:
    """One execution. It replays ``decisions``, and after those it follows its ``example``."""

    decisions: list[bool]
    example: Example
    worklist: list["_Run"]  # where it puts a run for each branch that it does not take
    conditions: list[Bool] = field(default_factory=list)


class Executor:
    """Explores the inputs that satisfy ``solver``. Proxies are given its :meth:`branch`."""

    def __init__(self) -> None:
        self.solver = Solver()
        self._running: list[_Run] = []  # a stack, because a summary is made in mid-run
        self._examples: dict[frozenset[int], tuple[Example | None, object]] = {}

    def paths(self, function: Callable[[], object]) -> Iterator[Path]:
        """Every feasible path through ``function``, depth first."""
        worklist: list[_Run] = []
        if example := self._example():
            worklist.append(_Run([], example, worklist))
        while worklist:
            stop_if_cancelled()
            run = worklist.pop()
            self._running.append(run)
            try:
                result = outcome(function)
            finally:
                self._running.pop()
            yield Path(all_of(run.conditions), run.example, result)

    def branch(self, condition: Bool) -> bool:
        """Decide ``condition`` for this run. If the other way is feasible too, queue a run."""
        if type(condition) is bool:
            return condition
        run = self._running[-1]
        if len(run.conditions) == len(run.decisions):
            taken = run.example(condition)
            other_way = not_(condition) if taken else condition
            if other := self._example(*run.conditions, other_way):
                run.worklist.append(_Run([*run.decisions, not taken], other, run.worklist))
            run.decisions.append(taken)
        decision = run.decisions[len(run.conditions)]
        run.conditions.append(condition if decision else not_(condition))
        return decision

    def summarised(self, function: Callable[..., object], returns: type) -> Callable[..., object]:
        """``function``, which ``returns`` a bool or an int, with its paths merged into one proxy.

        So its paths add to those of its caller, and do not multiply them. Where the summary does
        not apply, because the function crashes there, it is simply called.
        """
        # By the ids of the arguments. An entry keeps them alive, so that no id is reused.
        summaries: dict[tuple[int, ...], tuple[Bool, Proxy, object]] = {}

        def call(*arguments: object) -> object:
            key = tuple(map(id, arguments))
            if key not in summaries:
                every = self.paths(lambda: function(*arguments))
                paths = [path for path in every if not isinstance(path.result, Exception)]
                merged = (
                    self._merged_truth(paths) if returns is bool else self._merged_number(paths)
                )
                summaries[key] = any_of(path.condition for path in paths), merged, arguments
            applies, merged, _ = summaries[key]
            return merged if self.branch(applies) else function(*arguments)

        return call

    def _merged_truth(self, paths: list[Path]) -> "Proxy":
        value: Bool = False
        for path in paths:
            value = ite(path.condition, truth_term(path.result), value)
        return Truth(self.branch, value)

    def _merged_number(self, paths: list[Path]) -> "Proxy":
        value: Int = 0
        for path in paths:
            value = ite(path.condition, number_term(path.result), value)
        return Number(self.branch, value)

    def _example(self, *conditions: Bool) -> Example | None:
        """Cached, because different calls of the engine begin with the same guards."""
        key = frozenset(map(id, conditions))
        if key not in self._examples:
            self._examples[key] = self.solver.example(*conditions), conditions
        return self._examples[key][0]


def outcome(function: Callable[[], object]) -> object:
    """The result of ``function``, or the exception with which it crashes."""
    try:
        return function()
    except _CRASHES as crash:
        return crash


class Proxy:
    """A value on which no operation is allowed. Each subclass allows a few."""

    def __init__(self, branch: Branch) -> None:
        self._branch = branch

    def _refuse(self, *_: object) -> NoReturn:
        raise Unsupported(f"an operation that a {type(self).__name__} cannot follow")

    def __bool__(self) -> bool:
        self._refuse()

    def __eq__(self, other: object) -> bool:
        self._refuse()

    def __hash__(self) -> int:
        self._refuse()

    def __format__(self, _: str) -> str:
        return "?"  # the whitelist allows formatting only in the wording of a refusal


class Truth(Proxy):
    """A ``bool``."""

    def __init__(self, branch: Branch, formula: Bool) -> None:
        super().__init__(branch)
        self.value = formula

    def __bool__(self) -> bool:
        return self._branch(self.value)


class Choice(Proxy):
    """One of a few strings, each with the condition for being the one."""

    def __init__(self, branch: Branch, conditions: Mapping[object, Bool]) -> None:
        super().__init__(branch)
        self.conditions = conditions

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, str):
            self._refuse()
        return self._branch(self.conditions.get(other, False))

    __hash__ = Proxy.__hash__


class Card(Proxy):
    """A card's name, or any other text. Names can only be compared with each other."""

    def __init__(self, branch: Branch, number: Int) -> None:
        super().__init__(branch)
        self.number = number

    def __eq__(self, other: object) -> bool:
        return self._branch(eq(self.number, card_term(other)))

    __hash__ = Proxy.__hash__


class CardTuple(tuple[Card, ...]):
    """A tuple whose ``in`` forks once. Card by card, a guess would have a path for every order."""

    def __contains__(self, card: object) -> bool:
        is_among = among(card_term(card), map(card_term, self))
        return self[0]._branch(is_among) if self else False


class Number(Proxy):
    """An ``int``."""

    def __init__(self, branch: Branch, value: Int) -> None:
        super().__init__(branch)
        self.value = value

    def __eq__(self, other: object) -> bool:
        return self._branch(eq(self.value, number_term(other)))

    __hash__ = Proxy.__hash__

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
        return Number(self._branch, wrapped if is_near else term(self.value) % other)


class CardSet(Proxy):
    """A ``frozenset`` of cards, given by its membership predicate."""

    def __init__(self, branch: Branch, has: Callable[[Int], Bool]) -> None:
        super().__init__(branch)
        self.has = has

    def __contains__(self, card: object) -> bool:
        return self._branch(self.has(card_term(card)))

    def isdisjoint(self, cards: Iterable[object]) -> bool:
        return self._branch(not_(any_of(self.has(card_term(card)) for card in cards)))


class SeatSet(Proxy):
    """A ``frozenset`` of seats, given by a formula for each seat."""

    def __init__(self, branch: Branch, members: Sequence[Bool]) -> None:
        super().__init__(branch)
        self.members = members
        self._unions: dict[tuple[int, ...], tuple[SeatSet, object]] = {}

    def __contains__(self, seat: object) -> bool:
        value = number_term(seat)
        return self._branch(any_of(and_(eq(value, i), has) for i, has in enumerate(self.members)))

    def union(self, seats: Iterable[object]) -> "SeatSet":
        """The same seats give the same object, so that a summary made for it is used again."""
        seats = tuple(seats)
        added = [_index(self._branch, seat, len(self.members)) for seat in seats]
        key = tuple(map(id, seats))
        if key not in self._unions:
            more = [or_(has, among(seat, added)) for seat, has in enumerate(self.members)]
            self._unions[key] = SeatSet(self._branch, more), seats
        return self._unions[key][0]


class Hands(Proxy):
    """The tuple of all hands."""

    def __init__(self, branch: Branch, seats: int, holds: Callable[[Int, Int], Bool]) -> None:
        super().__init__(branch)
        self._seats = seats
        self._holds = holds

    def __len__(self) -> int:
        return self._seats

    def __iter__(self) -> Iterator[CardSet]:
        return (self[seat] for seat in range(self._seats))

    def __getitem__(self, seat: object) -> CardSet:
        value = _index(self._branch, seat, self._seats)
        return CardSet(self._branch, lambda card: self._holds(value, card))


class Fields(Proxy):
    """An object that only has these attributes."""

    def __init__(self, branch: Branch, **fields: object) -> None:
        super().__init__(branch)
        vars(self).update(fields)


def _index(branch: Branch, seat: object, seats: int) -> Int:
    value = number_term(seat)
    if not branch(and_(le(0, value), lt(value, seats))):
        raise Unsupported("a number that is no seat is used as one")
    return value


def length(value: Sized | SeatSet) -> int | Number:
    """Replaces ``len``, which must return a real ``int`` and so would fork for every size."""
    return Number(value._branch, count(value.members)) if isinstance(value, SeatSet) else len(value)


def as_card_set(value: object) -> CardSet:
    if not isinstance(value, CardSet):
        raise Unsupported(f"a {type(value).__name__} stands where a hand belongs")
    return value


def truth_term(value: object) -> Bool:
    if isinstance(value, Truth):
        return value.value
    if type(value) is not bool:
        raise Unsupported(f"a {type(value).__name__} stands where a truth value belongs")
    return value


def number_term(value: object) -> Int:
    if isinstance(value, Number):
        return value.value
    if type(value) is not int:
        raise Unsupported(f"a {type(value).__name__} stands where a number belongs")
    return value


def card_term(value: object) -> Int:
    if not isinstance(value, Card):
        raise Unsupported(f"a {type(value).__name__} stands where a card belongs")
    return value.number
