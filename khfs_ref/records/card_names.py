"""Cards as people write and say them: ``QS``, ``q♠``, "the Queen of Spades has three sons"."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from khfs_ref.core.deck import CLUEDO, DECKS, KHFS, Deck
from khfs_ref.core.rules import PRESETS
from khfs_ref.errors import BadInput, listed, printable, quote, suggestion

RANKS = {"J": "Jack", "Q": "Queen", "K": "King"}
SUITS = {"C": "Clubs", "D": "Diamonds", "H": "Hearts", "S": "Spades"}
SYMBOLS = {"C": "♣♧", "D": "♦♢", "H": "♥♡❤", "S": "♠♤"}
COUNTS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")

# A room is spoken by the first of its long names.
_LONG_NAMES = {
    "scarlet": ("miss scarlet", "scarlett", "miss scarlett", "ms scarlet", "ms scarlett"),
    "mustard": ("colonel mustard", "col mustard"),
    "white": ("mrs white", "chef white"),
    "orchid": ("dr orchid", "doctor orchid"),
    "green": ("mr green", "reverend green", "rev green", "mayor green"),
    "peacock": ("mrs peacock", "solicitor peacock"),
    "plum": ("professor plum", "prof plum"),
    "rose": ("madame rose", "madam rose", "mme rose"),
    "gray": ("sergeant gray", "sgt gray", "grey", "sergeant grey", "sgt grey"),
    "brunette": ("monsieur brunette", "m brunette"),
    "peach": ("miss peach",),
    "knife": ("dagger",),
    "candlestick": ("candle stick",),
    "revolver": ("pistol", "gun"),
    "pipe": ("lead pipe", "lead piping"),
    "wrench": ("spanner",),
    "ballroom": ("ballroom", "ball room"),
    "dining": ("dining room",),
    "billiard": ("billiard room", "billiards room", "billiards"),
    "drawing": ("drawing room",),
    "carriage": ("carriage house",),
    "trophy": ("trophy room",),
}
_FILLERS = frozenset({"the", "has", "and", "with", "in", "about", "it", "was", "using"})
# These say something else in a phrase, so they never stand for a card that begins with them.
_NO_PREFIXES = frozenset({"not", "nor", "none", "nothing", "any", "all", "one", "card", "for"})
_SHORTEST_PREFIX = 3  # letters
_WORD = re.compile(r"""[^\s,;.:!?"'“”‘’()\[\]/+&|]+""")
_LONGEST_NAME = 8  # words

Spellings = dict[str, set[str]]


class Complaint(NamedTuple):
    """Why words cannot be read. ``remedy`` is the tail of the message, if it offers one.

    ``header`` names the one that would mend this and every complaint like it, if there is one.
    """

    cause: str
    remedy: str = ""
    header: str = ""

    def __str__(self) -> str:
        return self.cause + self.remedy


class NoMatch(BadInput):
    """Words that are not what was looked for, though they may be something else.

    Most are never shown, so ``explain`` is called only for one that is.
    """

    def __init__(self, explain: Callable[[], Complaint] | None = None) -> None:
        self.explain = explain

    def __str__(self) -> str:
        return str(self.explain()) if self.explain else "these words cannot be read"


class CardNames:
    """Every accepted spelling of the cards of one deck.

    With ``prefixes``, a phrase may also name a card by a beginning that no other card has.
    """

    def __init__(self, deck: Deck, *, prefixes: bool = False) -> None:
        self._deck = deck
        self._by_prefix = _prefixes(deck) if prefixes else {}
        self._exact = frozenset(deck.cards)
        self._declared, self._spoken = _spellings(deck)

    def find(self, text: str) -> str | None:
        """The card that ``text`` names, if it names one."""
        return self._among(self._spoken, text)

    def tidy(self, text: str) -> str:
        """The deck's spelling. A name that is no card stays, for the rules to refuse."""
        return self._among(self._declared, text) or text

    def tidy_all(self, texts: Sequence[str]) -> tuple[str, ...]:
        return tuple(map(self.tidy, texts))

    def _among(self, spellings: Spellings, text: str) -> str | None:
        if text in self._exact:
            return text
        cards = spellings.get(folded(text), ())
        if len(cards) > 1:
            raise BadInput(f"{quote(text)} could be {' or '.join(map(quote, sorted(cards)))}")
        return next(iter(cards), None)

    def read(self, text: str) -> tuple[str, ...]:
        """The cards in a phrase. Raises :class:`NoMatch` at a word that is no part of one."""
        cards = []
        for _, card in self.scan(text):
            if card is None:
                raise NoMatch(lambda: self._first_unknown(text))
            cards.append(card)
        return tuple(cards)

    def scan(self, text: str) -> Iterator[tuple[str, str | None]]:
        """Each name in a phrase with its card, the longest first, and each other word with None."""
        words = _WORD.findall(text)
        if self._exact.issuperset(words):
            yield from zip(words, words, strict=True)
            return
        start = 0
        while start < len(words):
            for end in range(min(len(words), start + _LONGEST_NAME), start, -1):
                name = " ".join(words[start:end])
                if card := self.find(name) or self._begun_by(name):
                    yield name, card
                    start = end
                    break
            else:
                if words[start].casefold() not in _FILLERS and words[start].strip("-–—"):
                    yield words[start], None
                start += 1

    def _begun_by(self, text: str) -> str | None:
        cards = self._by_prefix.get(folded(text), ()) if self._by_prefix else ()
        return next(iter(cards)) if len(cards) == 1 else None

    def _first_unknown(self, text: str) -> Complaint:
        ours = [word for word, card in self.scan(text) if card is None]
        if cards := self._by_prefix.get(folded(ours[0])):
            choices = listed(map(quote, sorted(cards)), "or")
            return Complaint(f"{quote(ours[0])} could be {choices}", "; write more of the name")
        decks = self._other_decks(text)
        theirs = [name for deck in decks for name, _ in CardNames(deck).scan(text)]
        return self._no_such_card(next((n for n in theirs if not self.find(n)), ours[0]), decks)

    def unknown(self, name: str) -> str:
        """The message for a name that is no card, with the decks that would have it."""
        return str(self._no_such_card(name, self._other_decks(name)))

    def _other_decks(self, text: str) -> list[Deck]:
        others = [deck for deck in DECKS.values() if deck != self._deck]
        found = {deck: [card for _, card in CardNames(deck).scan(text)] for deck in others}
        return [deck for deck in others if found[deck] and all(found[deck])]

    def _no_such_card(self, name: str, decks: list[Deck]) -> Complaint:
        edits = [f"deck={deck.name}" for deck in decks]
        edits += (f"the preset {preset}" for preset in PRESETS if PRESETS[preset].deck in decks)
        elsewhere = f"; {listed(edits, 'or')} has it" if edits else ""
        remedy = elsewhere + suggestion(name, sorted(self._exact))
        is_short = name.isalpha() and len(name) < _SHORTEST_PREFIX
        if not remedy and is_short and any(key.startswith(folded(name)) for key in self._by_prefix):
            remedy = f"; write at least {_SHORTEST_PREFIX} letters of a card"
        return Complaint(f"there is no card {quote(name)}", remedy, "rules" if edits else "")


def parse_cards(text: str, deck: Deck = KHFS) -> tuple[str, ...]:
    """The cards that ``text`` names, in any accepted spelling. Raises :class:`BadInput`."""
    names = CardNames(deck)
    whole = names.find(text)
    try:
        return (whole,) if whole else names.read(text)
    except NoMatch as failure:
        raise BadInput(str(failure)) from None


def full_name(card: str) -> str:
    """A card of Cluedo as it is printed: "Professor Plum", "Dining Room"."""
    return next((name for name in _LONG_NAMES.get(card, ()) if card in name.split()), card).title()


def sentence(cards: Sequence[str], deck: Deck = KHFS) -> str:
    """A question or guess as it is spoken: "The Queen of Spades has three sons"."""
    ordered = deck.sorted(cards)
    if deck == KHFS:
        picture, number = ordered
        count = COUNTS[KHFS.kinds[1].index(number)]
        sons = "son" if count == "one" else "sons"
        return f"The {RANKS[picture[0]]} of {SUITS[picture[1]]} has {count} {sons}"
    if deck.name in DECKS and deck.kind_names == CLUEDO.kind_names:
        suspect, weapon, room = ordered
        room = _LONG_NAMES.get(room, (room,))[0]
        return f"It was {suspect.title()} with the {weapon} in the {room}"
    return printable(", ".join(ordered))


@lru_cache(maxsize=16)
def _spellings(deck: Deck) -> tuple[Spellings, Spellings]:
    """The cards by each spelling that JSON accepts, and by each that the text notation does.

    The two differ for a custom deck, whose cards have their usual names only in the text notation.
    """
    declared: Spellings = {}
    usual: Spellings = {}
    for card in deck.cards:
        declared.setdefault(folded(card), set()).add(card)
        for name in _usual_names(folded(" ".join(_WORD.findall(card)))):
            usual.setdefault(folded(name), set()).add(card)
    if deck.name in DECKS:
        return usual, usual
    # "Lead Pipe" stays two cards in a deck that has a lead and a pipe.
    taken = _FILLERS.union(declared)
    free = {name: cards for name, cards in usual.items() if not taken.issuperset(name.split())}
    return declared, free | declared


@lru_cache(maxsize=16)
def _prefixes(deck: Deck) -> Spellings:
    """The cards by each beginning of their own names, and of their other names of one word.

    A longer name is left out, or "Miss White" would be two cards.
    """
    own = set(map(folded, deck.cards))
    by_prefix: Spellings = {}
    for name, cards in _spellings(deck)[1].items():
        if name in own or name.isalpha():
            for end in range(_SHORTEST_PREFIX, len(name)):
                by_prefix.setdefault(name[:end], set()).update(cards)
    return {key: cards for key, cards in by_prefix.items() if key not in _FILLERS | _NO_PREFIXES}


def _usual_names(name: str) -> Iterator[str]:
    yield name
    for short, long_names in _LONG_NAMES.items():
        if name == short or name in long_names:
            yield from (short, *long_names)
    card = re.fullmatch("([2-9AJQK]|10)([CDHS])", name.upper())
    if not card:
        return
    rank, suit = card.groups()
    if rank in RANKS:
        ranks = [rank, RANKS[rank], *(["knave"] if rank == "J" else [])]
    else:
        count = 1 if rank == "A" else int(rank)
        ranks = [rank, str(count), COUNTS[count - 1], *{1: ["ace"], 10: ["T"]}.get(count, [])]
        if suit == "H":
            yield from (f"{name}{tail}" for name in ranks for tail in ("", " son", " sons"))
    for name in ranks:
        yield from (f"{name}{gap}{mark}" for mark in suit + SYMBOLS[suit] for gap in ("", " "))
        yield from (f"{name} {of}{SUITS[suit]}" for of in ("", "of "))


def folded(text: str) -> str:
    # Phones add a variation selector to a suit symbol to draw it as an emoji.
    text = unicodedata.normalize("NFKC", text).replace("\ufe0f", "").replace("\ufe0e", "")
    return " ".join(text.casefold().split())
