"""Cards as people write and say them: ``QS``, ``q♠``, "the Queen of Spades has three sons"."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from khfs_ref.core.deck import CLUEDO, KHFS, Deck
from khfs_ref.errors import BadInput, printable, quote, suggestion

RANKS = {"J": "Jack", "Q": "Queen", "K": "King"}
SUITS = {"C": "Clubs", "D": "Diamonds", "H": "Hearts", "S": "Spades"}
SYMBOLS = {"C": "♣♧", "D": "♦♢", "H": "♥♡", "S": "♠♤"}
COUNTS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")

_CLUEDO_NAMES = {
    "scarlet": ("miss scarlet", "scarlett", "miss scarlett"),
    "mustard": ("colonel mustard", "col mustard"),
    "white": ("mrs white",),
    "green": ("mr green", "reverend green", "rev green"),
    "peacock": ("mrs peacock",),
    "plum": ("professor plum", "prof plum"),
    "knife": ("dagger",),
    "pipe": ("lead pipe", "lead piping"),
    "wrench": ("spanner",),
    "dining": ("dining room",),
    "billiard": ("billiard room",),
}
_FILLERS = frozenset({"the", "has", "and", "with", "in", "about", "it", "was"})
_WORD = re.compile(r"""[^\s,;.:!?"'“”‘’()\[\]/+&|]+""")
_LONGEST_NAME = 8  # words


class CardNames:
    """Every accepted spelling of the cards of one deck."""

    def __init__(self, deck: Deck) -> None:
        self._exact = frozenset(deck.cards)
        self._spellings: dict[str, set[str]] = {}
        for card in deck.cards:
            for spelling in (card, *_other_names(deck, card)):
                self._spellings.setdefault(_folded(spelling), set()).add(card)

    def find(self, text: str) -> str | None:
        """The card that ``text`` names, if it names one."""
        if text in self._exact:
            return text
        cards = self._spellings.get(_folded(text), ())
        if len(cards) > 1:
            raise BadInput(f"{quote(text)} could be {' or '.join(map(quote, sorted(cards)))}")
        return next(iter(cards), None)

    def tidy(self, text: str) -> str:
        """The deck's spelling. A name that is no card stays, for the rules to refuse."""
        return self.find(text) or text

    def tidy_all(self, texts: Sequence[str]) -> tuple[str, ...]:
        return tuple(map(self.tidy, texts))

    def read(self, text: str) -> tuple[str, ...]:
        """The cards in a phrase. At each word the longest name wins."""
        words, cards, start = _WORD.findall(text), [], 0
        if self._exact.issuperset(words):
            return tuple(words)
        while start < len(words):
            for end in range(min(len(words), start + _LONGEST_NAME), start, -1):
                if card := self.find(" ".join(words[start:end])):
                    cards.append(card)
                    start = end
                    break
            else:
                if words[start].casefold() not in _FILLERS and words[start].strip("-–—"):
                    raise BadInput(self.unknown(words[start]))
                start += 1
        return tuple(cards)

    def unknown(self, text: str) -> str:
        """The message for a name that is no card."""
        return f"there is no card {quote(text)}{suggestion(text, sorted(self._exact))}"


def parse_cards(text: str, deck: Deck = KHFS) -> tuple[str, ...]:
    """The cards that ``text`` names, in any accepted spelling. Raises :class:`BadInput`."""
    names = CardNames(deck)
    whole = names.find(text)
    return (whole,) if whole else names.read(text)


def sentence(cards: Sequence[str], deck: Deck = KHFS) -> str:
    """A question or guess as it is spoken: "The Queen of Spades has three sons"."""
    ordered = deck.sorted(cards)
    if deck == KHFS:
        picture, number = ordered
        count = COUNTS[KHFS.kinds[1].index(number)]
        sons = "son" if count == "one" else "sons"
        return f"The {RANKS[picture[0]]} of {SUITS[picture[1]]} has {count} {sons}"
    if deck == CLUEDO:
        suspect, weapon, room = ordered
        room = _CLUEDO_NAMES.get(room, (room,))[0]
        return f"It was {suspect.title()} with the {weapon} in the {room}"
    return printable(", ".join(ordered))


def _other_names(deck: Deck, card: str) -> Iterator[str]:
    if deck == CLUEDO:
        yield from _CLUEDO_NAMES.get(card, ())
    if deck != KHFS:
        return
    rank, suit = card[:-1], card[-1]
    if rank in RANKS:
        ranks = [rank, RANKS[rank], *(["knave"] if rank == "J" else [])]
    else:
        count = KHFS.kinds[1].index(card) + 1
        ranks = [rank, str(count), COUNTS[count - 1], *{1: ["ace"], 10: ["T"]}.get(count, [])]
        yield from (f"{name}{tail}" for name in ranks for tail in ("", " son", " sons"))
    for name in ranks:
        yield from (f"{name}{gap}{mark}" for mark in suit + SYMBOLS[suit] for gap in ("", " "))
        yield from (f"{name} {of}{SUITS[suit]}" for of in ("", "of "))


def _folded(text: str) -> str:
    # Phones add a variation selector to a suit symbol to draw it as an emoji.
    text = unicodedata.normalize("NFKC", text).replace("\ufe0f", "").replace("\ufe0e", "")
    return " ".join(text.casefold().split())
