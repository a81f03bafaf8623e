"""Decks: cards are names, sorted into kinds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import prod

from khfs_ref.errors import Refused, quote

MAX_KINDS = 8
MAX_CARDS = 64
MAX_SOLUTIONS = 50_000
MAX_NAME_LENGTH = 40


@dataclass(frozen=True, repr=False)
class Deck:
    """The cards in play. ``kinds[i]`` lists the cards of the kind called ``kind_names[i]``."""

    name: str
    kind_names: tuple[str, ...]
    kinds: tuple[tuple[str, ...], ...]

    @classmethod
    def custom(cls, kinds: Mapping[str, Sequence[str]]) -> "Deck":
        """A deck from ``{"kind": ["card", ...], ...}``, checked against rule DECK-2."""
        if not 2 <= len(kinds) <= MAX_KINDS:
            raise Refused("DECK-2", f"a deck has 2 to {MAX_KINDS} kinds, not {len(kinds)}")
        for kind, cards in kinds.items():
            if not isinstance(cards, list | tuple) or len(cards) < 2:
                raise Refused("DECK-2", f"kind {quote(kind)} must be a list of two or more cards")
        deck = cls("custom", tuple(kinds), tuple(tuple(cards) for cards in kinds.values()))
        if len(deck.cards) > MAX_CARDS:
            raise Refused("DECK-2", f"a deck has at most {MAX_CARDS} cards, not {len(deck.cards)}")
        if prod(map(len, deck.kinds)) > MAX_SOLUTIONS:
            raise Refused("DECK-2", f"a deck has at most {MAX_SOLUTIONS:,} possible solutions")
        for name in (*deck.kind_names, *deck.cards):
            if not isinstance(name, str) or not 1 <= len(name) <= MAX_NAME_LENGTH:
                raise Refused(
                    "DECK-2", f"{quote(name)} is not a name of 1 to {MAX_NAME_LENGTH} characters"
                )
        for card in deck.cards:
            if deck.cards.count(card) > 1:
                raise Refused("DECK-2", f"the deck has {quote(card)} twice")
        return deck

    @cached_property
    def cards(self) -> tuple[str, ...]:
        """Every card, kind by kind."""
        return tuple(card for kind in self.kinds for card in kind)

    @cached_property
    def kind_sets(self) -> tuple[frozenset[str], ...]:
        return tuple(frozenset(kind) for kind in self.kinds)

    @cached_property
    def combinations(self) -> tuple[tuple[str, ...], ...]:
        """Every choice of one card of each kind: the possible questions and solutions."""
        return tuple(product(*self.kinds))

    def sorted(self, cards: "Sequence[str] | frozenset[str]") -> tuple[str, ...]:
        """Those of the deck's cards that are in ``cards``, in the deck's order."""
        return tuple([card for card in self.cards if card in cards])

    def to_json(self) -> str | dict[str, list[str]]:
        if self.name in DECKS:
            return self.name
        return {name: list(cards) for name, cards in zip(self.kind_names, self.kinds, strict=True)}

    def __repr__(self) -> str:
        return f"Deck({self.to_json()!r})"


def _named_deck(name: str, **kinds: str) -> Deck:
    return Deck(name, tuple(kinds), tuple(tuple(cards.split()) for cards in kinds.values()))


_WEAPONS = "knife candlestick revolver rope pipe wrench"
_ROOMS = "hall lounge dining kitchen ballroom conservatory billiard library study"

KHFS = _named_deck(
    "khfs", picture="JC JD JH JS QC QD QH QS KC KD KH KS", number="AH 2H 3H 4H 5H 6H 7H 8H 9H 10H"
)
CLUEDO = _named_deck(
    "cluedo", suspect="scarlet mustard white green peacock plum", weapon=_WEAPONS, room=_ROOMS
)
ORCHID = _named_deck(
    "orchid", suspect="scarlet mustard orchid green peacock plum", weapon=_WEAPONS, room=_ROOMS
)
MASTER = _named_deck(
    "master",
    suspect="scarlet mustard white green peacock plum rose gray brunette peach",
    weapon=f"{_WEAPONS} poison horseshoe",
    room="dining kitchen conservatory billiard library studio "
    "courtyard gazebo drawing carriage trophy fountain",
)
DECKS = {deck.name: deck for deck in (KHFS, CLUEDO, ORCHID, MASTER)}
