"""The names of seats and cards on a page, where cards have suit symbols and text may be RTL."""

import re
from collections.abc import Iterable
from unicodedata import bidirectional

from khfs_ref import Deck, Record
from khfs_ref.core.deck import KHFS
from khfs_ref.errors import printable
from khfs_ref.records.card_names import SYMBOLS
from khfs_verify.games.names import Names, viewer_by_number


class PageNames(Names):
    """As :class:`Names`, but a seat's name can begin a sentence, and no two seats share one."""

    def __init__(self, record: Record) -> None:
        super().__init__(record)
        given = [_capitalised_name(record, seat) for seat in range(record.players)]
        self.seats = [
            name if given.count(name) == 1 else f"{name} ({viewer_by_number(seat)})"
            for seat, name in enumerate(given)
        ]
        used = {*self.seats, *given, *map(printable, (*self.deck.cards, *self.deck.kind_names))}
        longest_first = sorted(filter(_is_right_to_left, used), key=lambda name: (-len(name), name))
        never_matches = "(?!)"
        self._right_to_left = re.compile("|".join(map(re.escape, longest_first)) or never_matches)

    def seat(self, seat: int) -> str:
        return self.seats[seat]

    def card(self, card: int | str) -> str:
        return card_label(self.deck, card if isinstance(card, str) else self.deck.cards[card])

    def cards(self, cards: Iterable[int | str], conjunction: str = "and") -> str:
        return super().cards(set(cards), conjunction)  # a fact may name a card twice

    def isolated(self, text: str) -> str:
        """``text`` with each right-to-left name set apart, or it would reorder its neighbours."""
        return self._right_to_left.sub(
            "\N{FIRST STRONG ISOLATE}\\g<0>\N{POP DIRECTIONAL ISOLATE}", text
        )


def card_label(deck: Deck, card: str) -> str:
    """``Q♠`` for ``QS``. The cards of other decks keep their names."""
    return card[:-1] + SYMBOLS[card[-1]][0] if deck == KHFS else printable(card)


def _capitalised_name(record: Record, seat: int) -> str:
    name = record.name_of(seat)
    return name.capitalize() if name == viewer_by_number(seat) else name


def _is_right_to_left(name: str) -> bool:
    return any(bidirectional(letter) in ("R", "AL", "AN") for letter in name)
