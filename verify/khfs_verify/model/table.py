"""Seats, cards and options: what a game is played with. Seats and cards are numbers.

The model quantifies over seats and cards only through a table. A :class:`Table` of known size
expands each quantifier into a finite conjunction or disjunction. :class:`AnyTable` leaves it to the
solver, so that the same text gives a proof for every size.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, pairwise

import z3

from khfs_verify.solvers.terms import (
    Bool,
    Int,
    all_of,
    and_,
    any_of,
    concrete,
    eq,
    implies,
    ite,
    le,
    lt,
    minus,
    or_,
    plus,
    term,
    unknown_number,
)

Property = Callable[[Int], Bool]
# Whether each option has each value, by keys such as "turns=free". With unknowns here, one proof
# covers every combination of options.
Options = Mapping[str, Bool]


class Table:
    """A given number of seats and a given deck, whose cards are numbered kind by kind."""

    def __init__(self, seats: Int, kind_sizes: Sequence[int]) -> None:
        self.seat_count = seats
        self.kinds = [range(*ends) for ends in pairwise([0, *accumulate(kind_sizes)])]
        self.cards = range(sum(kind_sizes))
        self.axioms: Bool = True

    @cached_property
    def seats(self) -> int:
        """The number of seats, at a table of known size."""
        return concrete(self.seat_count)

    def is_seat(self, seat: Int) -> Bool:
        return and_(le(0, seat), lt(seat, self.seat_count))

    def of_kind(self, card: Int, kind: int) -> Bool:
        return and_(le(self.kinds[kind].start, card), lt(card, self.kinds[kind].stop))

    def is_card(self, card: Int) -> Bool:
        return any_of(self.of_kind(card, kind) for kind in range(len(self.kinds)))

    def sample(self, kind: int, which: int) -> Int:
        """The first or the second card of a kind."""
        return self.kinds[kind][which]

    def every_seat(self, holds: Property) -> Bool:
        return all_of(map(holds, range(self.seats)))

    def some_seat(self, holds: Property) -> Bool:
        return any_of(map(holds, range(self.seats)))

    def every_card(self, holds: Property) -> Bool:
        return all_of(map(holds, self.cards))

    def steps_left(self, start: Int, seat: Int) -> Int:
        """How far ``seat`` is to the left of ``start``; ``start`` itself is a full round away."""
        ahead = minus(seat, start)
        return ite(lt(start, seat), ahead, plus(ahead, self.seat_count))

    def comes_first(self, start: Int, one: Int, other: Int) -> Bool:
        """Whether ``one`` is fewer steps to the left of ``start`` than ``other`` is."""
        is_lower = lt(one, other)
        wraps = le(other, start)
        return ite(lt(start, one), or_(is_lower, wraps), and_(is_lower, wraps))

    def is_between(self, start: Int, seat: Int, end: Int) -> Bool:
        """Whether one meets ``seat`` going left from ``start`` to ``end``, not counting either."""
        past_start = lt(start, seat)
        short_of_end = lt(seat, end)
        return ite(lt(start, end), and_(past_start, short_of_end), or_(past_start, short_of_end))

    def one_of_each_kind(self, cards: Sequence[Int]) -> Bool:
        kinds = range(len(self.kinds))
        return and_(
            eq(len(cards), len(kinds)),
            *(any_of(self.of_kind(card, kind) for card in cards) for kind in kinds),
        )


class AnyTable(Table):
    """Any number of seats from two up, and any deck with this many kinds.

    The kind of a card is an uninterpreted function. The ``axioms`` say only that there are two
    seats, and two cards of each kind. ``seats`` and ``cards`` cannot be listed here.
    """

    def __init__(self, kinds: int) -> None:
        super().__init__(z3.Int("seats"), [0] * kinds)
        self._kind_of = z3.Function("kind_of", z3.IntSort(), z3.IntSort())
        self._samples = [z3.Ints(f"first_{kind} second_{kind}") for kind in range(kinds)]
        self._depth = 0
        self.axioms = and_(
            le(2, self.seat_count),
            *(lt(*pair) for pair in self._samples),
            *(self.of_kind(c, kind) for kind, pair in enumerate(self._samples) for c in pair),
        )

    def is_small(self) -> Bool:
        """The table has three seats and three cards of each kind: an easy case to satisfy."""
        card = z3.Int("any_card")
        kinds = len(self.kinds)
        kind: Int = kinds
        for number in reversed(range(kinds)):
            kind = ite(lt(card, 3 * number + 3), number, kind)
        return and_(eq(self.seat_count, 3), z3.ForAll([card], eq(self._kind_of(card), kind)))

    def of_kind(self, card: Int, kind: int) -> Bool:
        return and_(le(0, card), eq(self._kind_of(card), kind))

    def sample(self, kind: int, which: int) -> Int:
        return self._samples[kind][which]

    def every_seat(self, holds: Property) -> Bool:
        return self._quantified(z3.ForAll, lambda seat: implies(self.is_seat(seat), holds(seat)))

    def some_seat(self, holds: Property) -> Bool:
        return self._quantified(z3.Exists, lambda seat: and_(self.is_seat(seat), holds(seat)))

    def every_card(self, holds: Property) -> Bool:
        return self._quantified(z3.ForAll, lambda card: implies(self.is_card(card), holds(card)))

    def _quantified(self, quantifier: Callable[..., Bool], body: Property) -> Bool:
        """Each depth of nesting has its own bound variable, so that none is captured."""
        bound = unknown_number(f"bound_{self._depth}")
        self._depth += 1
        try:
            return quantifier([bound], term(body(bound)))
        finally:
            self._depth -= 1
