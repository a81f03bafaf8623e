"""The residual problem: what is still to be decided about the deal after unit propagation.

It has exactly the deals that the evidence has (``propagation.py`` says why), and every way of
counting starts from it. This module also finds the structure that counting exploits: a variable
order, and the cards that are interchangeable.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from numpy.typing import NDArray

from khfs_verify.deduction.constraints import HouseFormula

# Cards, each with some places. The clause holds if one of the cards is in one of its places.
SignedClause = frozenset[tuple[int, frozenset[int]]]


@dataclass(frozen=True)
class Residual:
    """The places left for each card, and the constraints that are not yet satisfied.

    A card is *open* if it has several ``places``, and has none if it lies face up. A deal gives
    each open card one of its places, such that:

    - each seat gets as many as its ``room``, or one more if it is in ``one_more``;
    - as many as ``room_face_down`` lie face down, which is None if the rules have no such place;
    - the centre ends with one card of each of the ``kinds``;
    - the place of each of the ``clauses`` gets at least one of that clause's cards;
    - no set in ``not_hidden`` goes to the centre whole;
    - the signed clauses of the ``gaps`` and the ``conditions`` of the house rules hold.

    ``clauses``, ``not_hidden`` and ``gaps`` have only open cards.
    """

    kinds: tuple[range, ...]
    places: tuple[frozenset[int], ...]
    room: tuple[int, ...]
    clauses: tuple[tuple[int, frozenset[int]], ...]
    not_hidden: tuple[frozenset[int], ...]
    one_more: frozenset[int] = frozenset()
    conditions: tuple[HouseFormula, ...] = ()
    room_face_down: int | None = None
    gaps: tuple[SignedClause, ...] = ()

    @property
    def centre(self) -> int:
        return len(self.room)

    @property
    def all_places(self) -> range:
        """The seats, the centre, and then the face-down pile if there is one."""
        return range(len(self.hands) + 1)

    @cached_property
    def hands(self) -> dict[int, int]:
        """The room in each place but the centre. The face-down pile counts as a hand."""
        pile = {} if self.room_face_down is None else {self.centre + 1: self.room_face_down}
        return dict(enumerate(self.room)) | pile

    def kind_of(self, card: int) -> int:
        return next(number for number, kind in enumerate(self.kinds) if card in kind)

    @cached_property
    def open_cards(self) -> list[int]:
        return [card for card, places in enumerate(self.places) if len(places) > 1]

    @cached_property
    def maybe_hidden(self) -> list[list[int]]:
        """For each kind, the cards that may be in the centre."""
        return [[card for card in kind if self.centre in self.places[card]] for kind in self.kinds]

    @cached_property
    def signed_clauses(self) -> list[SignedClause]:
        """``clauses``, ``not_hidden`` and ``gaps``, all in one form."""
        alike = [(frozenset([place]), cards) for place, cards in self.clauses]
        # "Not all in the centre" is the clause "one of them is in some hand".
        alike += [(frozenset(self.hands), cards) for cards in self.not_hidden]
        return [*(frozenset((c, places) for c in cards) for places, cards in alike), *self.gaps]

    @cached_property
    def scopes(self) -> list[frozenset[int]]:
        """The open cards of each of the ``signed_clauses``, and of each condition."""
        house = (frozenset(each.cards).intersection(self.open_cards) for each in self.conditions)
        of_clauses = (frozenset(card for card, _ in clause) for clause in self.signed_clauses)
        return [*of_clauses, *dict.fromkeys(house)]

    @property
    def card_order(self) -> list[int]:
        """The open cards, with those of each scope close together."""
        fewest_places_first = sorted(self.open_cards, key=lambda card: len(self.places[card]))
        return low_width_order(fewest_places_first, self.scopes)

    @property
    def unconstrained_cards(self) -> list[int]:
        """The open cards that are in no scope, and may be in any hand that is not full."""
        in_a_scope = frozenset().union(*self.scopes)
        not_full = self.one_more.union(place for place, room in self.hands.items() if room)
        return [c for c in self.open_cards if c not in in_a_scope and self.places[c] >= not_full]

    @property
    def interchangeable(self) -> list[list[int]]:
        """Every card, in classes within which any swap maps the deals onto themselves.

        Two cards share a class if they are of one kind, have the same places, and are in no scope.
        """
        in_a_scope = frozenset().union(*self.scopes)
        classes: dict[object, list[int]] = {}
        for kind in self.kinds:
            for card in kind:
                key = card if card in in_a_scope else (kind, self.places[card])
                classes.setdefault(key, []).append(card)
        return list(classes.values())


class OpenCounts(NamedTuple):
    """What a method of counting returns. Only the rows of open cards in ``by_cell`` are set."""

    by_cell: NDArray[Any]  # Python integers, by card and place
    by_solution: dict[tuple[int, ...], int]


def low_width_order(cards: Sequence[int], scopes: Collection[frozenset[int]]) -> list[int]:
    """A variable order in which few scopes are begun and unfinished at any point.

    Each such scope can double the width of a decision diagram. This is a greedy heuristic for the
    cutwidth: it takes next the card that begins the fewest scopes and does the most to finish
    those that are begun. The order bears only on speed.
    """
    remaining = [len(scope) for scope in scopes]
    is_begun = [False] * len(scopes)
    in_a_scope = frozenset().union(*scopes)
    scopes_of: dict[int, list[int]] = {card: [] for card in cards if card in in_a_scope}
    for number, scope in enumerate(scopes):
        for card in scope:
            scopes_of[card].append(number)

    def cost(card: int) -> float:
        return sum(-1 / remaining[n] if is_begun[n] else 1 for n in scopes_of[card])

    order: list[int] = []
    while scopes_of:
        card = min(scopes_of, key=cost)
        order.append(card)
        for number in scopes_of.pop(card):
            remaining[number] -= 1
            is_begun[number] = True
    # Cards in no scope come last, where the width is least.
    return order + [card for card in cards if card not in in_a_scope]
