"""Other people's names, fit to stand in an English sentence on a page."""

import re
from collections.abc import Iterable
from unicodedata import bidirectional

from khfs_ref import Deck, Record
from khfs_ref.core.deck import KHFS
from khfs_ref.errors import listed, printable
from khfs_ref.records.card_names import SYMBOLS


def card_label(deck: Deck, card: str) -> str:
    return card[:-1] + SYMBOLS[card[-1]][0] if deck == KHFS else printable(card)


class PageNames:
    """What the page calls the players and the cards of one record. No two players share a name."""

    def __init__(self, record: Record) -> None:
        self.deck = deck = record.rules.deck
        names = [record.name_of(seat) for seat in range(record.players)]
        names = [f"Seat {at}" if name == f"seat {at}" else name for at, name in enumerate(names)]
        self.seats = [
            name if names.count(name) == 1 else f"{name} (seat {seat})"
            for seat, name in enumerate(names)
        ]
        used = {*self.seats, *names, *map(printable, (*deck.cards, *deck.kind_names))}
        backwards = sorted(filter(_has_right_to_left, used), key=lambda name: (-len(name), name))
        self._right_to_left = re.compile("|".join(map(re.escape, backwards)) or "(?!)")

    def cards(self, cards: Iterable[str], conjunction: str = "and") -> str:
        labels = [card_label(self.deck, card) for card in self.deck.sorted(tuple(cards))]
        return listed(labels, conjunction) if labels else "no card"

    def isolated(self, text: str) -> str:
        """``text`` with each right-to-left name set apart, or it would reorder its neighbours."""
        return self._right_to_left.sub(
            "\N{FIRST STRONG ISOLATE}\\g<0>\N{POP DIRECTIONAL ISOLATE}", text
        )


def _has_right_to_left(name: str) -> bool:
    return any(bidirectional(letter) in ("R", "AL", "AN") for letter in name)
