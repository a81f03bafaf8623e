"""How seats and cards are named in prose.

Names come from users' files, so every result here has its control characters escaped and is safe
to print. A card may be given by name, as in the engine, or by number, as in the model.
"""

from collections.abc import Iterable

from khfs_ref import Deck, Record
from khfs_ref.errors import listed, printable

SPECTATOR = "a spectator"


class Names:
    """The names of one record's seats and cards."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self.deck = record.rules.deck

    def seat(self, seat: int) -> str:
        """``North``, or ``seat 0`` if the record gives no name."""
        return self.record.name_of(seat)

    def seat_with_number(self, seat: int) -> str:
        """``North (seat 0)``, or ``seat 0`` if the record gives no name."""
        name = self.seat(seat)
        number = viewer_by_number(seat)
        return name if name == number else f"{name} ({number})"

    def viewer(self, seat: int | None) -> str:
        """``North``, or ``a spectator`` for None."""
        return SPECTATOR if seat is None else self.seat(seat)

    def unambiguous_viewer(self, seat: int | None) -> str:
        """As :meth:`viewer`, with the seat's number if its name looks like another viewer's."""
        name = self.viewer(seat)
        if seat is not None and (name.isdigit() or name.casefold() == "spectator"):
            return self.seat_with_number(seat)
        return name

    def viewers(self, seats: Iterable[int], conjunction: str = "and") -> str:
        """``North, East and West`` in the order given, or ``a spectator`` for no seats."""
        return listed([self.seat(seat) for seat in seats] or [SPECTATOR], conjunction)

    def card(self, card: int | str) -> str:
        return printable(card if isinstance(card, str) else self.deck.cards[card])

    def cards(self, cards: Iterable[int | str], conjunction: str = "and") -> str:
        """``JC, KH and 5H`` in the deck's order, or ``no card``. All must be cards of the deck."""
        numbers = [self.deck.cards.index(card) if isinstance(card, str) else card for card in cards]
        return listed([self.card(number) for number in sorted(numbers)] or ["no card"], conjunction)

    def spaced(self, cards: Iterable[int | str]) -> str:
        """``KH 5H`` in the order given, as the text notation writes cards."""
        return " ".join(map(self.card, cards))

    def kind(self, kind: int) -> str:
        return printable(self.deck.kind_names[kind])


def viewer_by_number(seat: int | None) -> str:
    """``seat 0``, or ``a spectator`` for None: for games whose players have no names."""
    return SPECTATOR if seat is None else f"seat {seat}"


def spaced(cards: Iterable[str]) -> str:
    """As :meth:`Names.spaced`, for cards that are given by name and so need no record."""
    return printable(" ".join(cards))


def example_question(deck: Deck) -> tuple[str, ...]:
    """The cards with which to show a newcomer how to ask. Any would do."""
    return tuple(kind[len(kind) * 2 // 3] for kind in deck.kinds)
