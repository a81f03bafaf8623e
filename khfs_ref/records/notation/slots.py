"""What may stand in the slots of a phrase: players and cards, however they are written.

Each public method of :class:`Slots` reads the slot of its name, or raises :class:`NoMatch` so that
the next phrase is tried. Any other :class:`BadInput` ends the reading.
"""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

from khfs_ref.core.engine import one_of_each_kind
from khfs_ref.core.events import Place
from khfs_ref.core.rules import Rules
from khfs_ref.errors import BadInput, listed, quote, suggestion
from khfs_ref.records.allowances import has_addressees
from khfs_ref.records.card_names import CardNames, Complaint, NoMatch
from khfs_ref.records.notation.words import (
    PLACES,
    VERBS,
    VERDICTS,
    Tokens,
    joined,
    letters,
    number,
    split,
    trimmed,
)

Cards = tuple[str, ...]

_NOBODY = ("nobody", "no one", "no-one", "noone", "none", "no player", "no")
_EVERYONE = (
    "everyone",
    "everybody",
    "all",
    "all others",
    "all the others",
    "the others",
    "the rest",
)
_UNSEEN = (
    *("", "?", "a card", "card", "one card", "something", "unseen", "unknown", "hidden"),
    *("him a card", "her a card", "them a card"),
)
_NO_CARD = ("nothing", "none", "no card", "no cards", "none of them", "none of these", "neither")
_ANY_CARD = ("", "a card", "anything", "any", "any card", "any of them", "it", "them")
_NO_PREFIXES = frozenset({*_NOBODY, *_EVERYONE, *PLACES, "someone", "both", "neither", "and", "or"})
_JOINERS = (",", "and", "&")
_MOST_JOINERS_IN_A_NAME = 4

DOUBT = "a doubt is no fact; write only what is certain, or put # before it to keep it as a comment"


class One(NamedTuple):
    """The word "one" or "1", which is some card or other, or else the ``ace`` of this deck."""

    ace: str | None


class Slots:
    """Reads the slots for one table, whose rules and players are known.

    With ``prefixes``, a player or a card may be named by a beginning that no other has.
    """

    def __init__(
        self, rules: Rules, players: int, names: Sequence[str], *, prefixes: bool = False
    ) -> None:
        self._prefixes = prefixes
        self._rules = rules
        self._players = players
        self._names = names
        self._cards = CardNames(rules.deck, prefixes=prefixes)
        self._by_name: dict[str, list[int]] = {}
        self._by_letters: dict[str, list[int]] = {}
        for seat, name in enumerate(names):
            self._by_name.setdefault(name.casefold(), []).append(seat)
            self._by_letters.setdefault(letters(name), []).append(seat)
        self.owner: int | None = None  # whom "I" and "me" mean, once the hands are read

    def is_declared(self, line: Tokens) -> bool:
        return joined(line).casefold() in self._by_name

    def seat(self, line: Tokens) -> int:
        """A number, or a name. Its quotes, apostrophes and full stops may be of any kind."""
        line = trimmed(line, ",", ":")
        text = joined(line)
        if not line:
            raise NoMatch
        seat = number(text) if len(line) == 1 and not line[0].quoted else None
        if seat is not None:
            return seat
        seats = self._by_name.get(text.casefold())
        if not seats and len(line) == 2 and line[0].word in ("seat", "player"):
            return self.seat(line[1:])
        seats = seats or self._by_letters.get(letters(text) or text)
        if seats and len(seats) > 1:
            raise BadInput(f"two players are called {quote(text)}; use the seat's number")
        if seats:
            return seats[0]
        if text.casefold() in ("i", "me") and self.owner is not None:
            return self.owner
        if text.casefold() in ("i", "me"):
            cause = f"who is {quote(text)}? Give your own hand"
            raise NoMatch(lambda: Complaint(cause, '; write "hand Ann: ..."', "hand"))
        seats = self._begun_by(line) if self._prefixes else []
        if len(seats) != 1:
            raise NoMatch(lambda: self._no_such_player(text, seats))
        return seats[0]

    def _begun_by(self, line: Tokens) -> list[int]:
        """The seats whose names begin so. "Cy and Di" may yet be two, so Cy is not short for it."""
        if any(token.quoted for token in line) or _said(line) in _NO_PREFIXES:
            return []
        start = " ".join(letters(token.text) for token in line)
        names = ([letters(word) for word in name.split()] for name in self._names)
        return [
            seat
            for seat, words in enumerate(names)
            if start and " ".join(words).startswith(start) and set(words).isdisjoint(_JOINERS)
        ]

    def _no_such_player(self, text: str, begun: list[int]) -> Complaint:
        if begun:
            choices = listed((quote(self._names[seat]) for seat in begun), "or")
            return Complaint(f"{quote(text)} could be {choices}", "; write more of the name")
        how = "; use a name from players: or a seat number"
        if text.casefold() in (*_UNSEEN, "somebody", "someone"):
            how = '; if it was not noted who showed, write "someone shows"'
        return Complaint(f"there is no player {quote(text)}", suggestion(text, self._names) or how)

    def first_named(self, line: Tokens) -> int:
        """A player whose name stands right before cards, as in "asks Cy QS 3H"."""
        is_card = len(line) == 1 and (line[0].quoted or line[0].text in self._rules.deck.cards)
        is_short = self._prefixes and not self.is_declared(line) and bool(self._begun_by(line))
        if joined(line) == "a" and is_short:
            raise NoMatch
        if (is_card or is_short) and not has_addressees(self._rules):
            raise NoMatch
        with suppress(NoMatch):
            return self.seat(line)
        raise NoMatch

    def seats(self, line: Tokens) -> tuple[int, ...]:
        """Players with commas or "and" between them."""
        cuts = [at for at, token in enumerate(line) if token.word in _JOINERS] + [len(line)]
        seats = []
        start = 0
        for index, cut in enumerate(cuts):
            if start <= cut and trimmed(line[start:cut], ":"):
                seat, cut = self._seat_up_to(line, start, cuts[index:][:_MOST_JOINERS_IN_A_NAME])
                seats.append(seat)
            start = max(start, cut + 1)
        return tuple(seats) or (self.seat(line),)

    def _seat_up_to(self, line: Tokens, start: int, ends: list[int]) -> tuple[int, int]:
        for end in ends:
            with suppress(NoMatch):
                return self.seat(line[start:end]), end
        return self.seat(line[start : ends[0]]), ends[0]

    def several(self, line: Tokens) -> tuple[int, ...]:
        seats = self.seats(line)
        if len(seats) < 2:
            raise NoMatch
        return seats

    def showers(self, line: Tokens) -> tuple[int, ...] | None:
        """Those of whom one showed, as in "Bo, Cy or Di"; none for "someone".

        It is None for a spreadsheet's "not noted".
        """
        if _said(line) in ("someone", "not noted"):
            return () if _said(line) == "someone" else None
        marks = [token.word for token in line if token.word in (",", "or")]
        parts = split(line, ",", "or")
        if marks[-1:] != ["or"] or len(parts) < 2 or line[0].word == "or":
            raise NoMatch
        return tuple(dict.fromkeys(map(self.seat, parts)))

    def neither(self, line: Tokens) -> tuple[Place, ...]:
        if not line or line[0].word != "neither":
            raise NoMatch
        return tuple(self.place(part) for part in split(line[1:], "nor", ","))

    def place(self, line: Tokens) -> Place:
        """A player, the centre, or the cards that lie face down."""
        try:
            return self.seat(line)
        except NoMatch:
            if _said(line) in PLACES:
                return PLACES[_said(line)]
            raise

    def places(self, line: Tokens) -> tuple[Place, ...]:
        with suppress(NoMatch):
            return self.seats(line)
        if _said(line) in ("everyone", "everybody", "all"):
            return tuple(range(self._players))
        if _said(line) in PLACES:
            return (PLACES[_said(line)],)
        return self.seats(trimmed(line, "both"))

    def nobody(self, line: Tokens) -> tuple[int, ...]:
        """The seats that "nobody" speaks of: all of them, or none for "nobody else"."""
        self._expect(_said(line).removesuffix(" else"), _NOBODY)
        if _said(line).endswith(" else"):
            return ()
        return tuple(range(self._players))

    def everyone(self, line: Tokens) -> None:
        self._expect(_said(line).removesuffix(" else"), _EVERYONE)

    def that_question(self, line: Tokens) -> None:
        if _said(line) not in ("", "it", "question", "the question"):
            raise NoMatch

    def no_card(self, line: Tokens) -> None:
        self._expect(_said(line), _NO_CARD)

    def any_card(self, line: Tokens) -> None:
        self._expect(_said(line), _ANY_CARD)

    def some_card(self, line: Tokens) -> None:
        self._expect(_said(line), ("one", "one of them", "it", "a card", "something"))

    def anything(self, line: Tokens) -> None:
        """Accept any words. This slot is for phrases that are matched only to be refused."""

    def _expect(self, said: str, choices: Collection[str]) -> None:
        if not self._is_among(said, choices):
            raise NoMatch

    def _is_among(self, said: str, choices: Collection[str]) -> bool:
        """Whether these are the keywords of a choice, and not also the name of a card."""
        if said not in choices or not said[:1].isalpha():
            return said in choices
        return not self._cards.find(said) and not all(map(self._cards.find, said.split()))

    def verdict(self, line: Tokens) -> bool:
        return VERDICTS[line[0].word]

    def cards(self, line: Tokens) -> Cards:
        """Any number of cards, which for none is the word "nothing"."""
        line = tuple(token for token in line if token.word != ":")
        if _said(line) == "nothing":
            return ()
        cards: list[str] = []
        for quoted, run in groupby(line, key=lambda token: token.quoted):
            if quoted:
                cards += (card for token in run for card in self._in_quotes(token.text))
            else:
                cards += self._cards.read(joined(list(run)))
        if not cards:
            raise NoMatch(lambda: Complaint("no card is named"))
        return tuple(cards)

    def _in_quotes(self, text: str) -> Cards:
        """Quotes hold an odd name, the spoken sentence, or a card that does not exist."""
        if self._cards.find(text) is None:
            with suppress(BadInput):
                is_spoken = " has " in text.casefold() or text.casefold().startswith("it was ")
                spoken = self._cards.read(text) if is_spoken else ()
                if len(spoken) > 1:
                    return spoken
        return (self._cards.tidy(text),)

    def question(self, line: Tokens) -> Cards:
        """One card of each kind."""
        if any(token.word == "or" for token in line) and not self._cards.find("or"):
            line = tuple(token for token in line if token.word != "or")
        cards = self.cards(line)
        if not one_of_each_kind(self._rules, cards):
            raise NoMatch
        return cards

    def spoken(self, line: Tokens) -> Cards:
        if line and line[0].word in VERBS:
            raise NoMatch
        return self.cards(line)

    def is_question(self, cards: Cards, asked: int | None) -> bool:
        """Whether the rules know a question of this shape."""
        return one_of_each_kind(self._rules, cards) and (
            asked is None or has_addressees(self._rules)
        )

    def guess(self, line: Tokens) -> Cards | None:
        """Cards, or None if they were not seen."""
        return None if self._is_among(_said(line), _UNSEEN) else self.cards(line)

    def seen(self, line: Tokens) -> Cards | None:
        return None if self.guess(line) is None else self.certain(line)

    def shown(self, line: Tokens) -> str | One | None:
        """One card, or None if it was not seen."""
        said = _said(line)
        if said in ("one", "1") and said not in map(str.casefold, self._rules.deck.cards):
            return One(self._cards.find(said))
        card_called_nothing = self._cards.find("nothing") if said == "nothing" else None
        if card_called_nothing:
            return card_called_nothing
        cards = self.seen(line)
        if cards is None:
            return None
        if len(cards) != 1:
            raise NoMatch(lambda: Complaint(f"one card is shown, not {len(cards)}"))
        return cards[0]

    def had(self, line: Tokens) -> str | One:
        """The one card of a fact that may be an answer."""
        card = self.shown(line) if len(self.held(line)) == 1 else None
        if card is None:
            raise NoMatch
        return card

    def certain(self, line: Tokens) -> Cards:
        """Cards with no mark of doubt or denial."""
        cards = self.cards(line)
        bare = [token.text for token in line if not token.quoted]
        if "?" in bare:
            raise BadInput(DOUBT)
        if any(re.match(r"!+\w", text) for text in bare):
            raise BadInput('"!" before a card is not read as "not"; write "lacks" for that')
        return cards

    def dealt(self, line: Tokens) -> Cards:
        """The cards after a header's colon, which may be none."""
        is_blank = not joined(line).strip("-") and not any(token.quoted for token in line)
        return () if is_blank or self._is_among(_said(line), ["none"]) else self.certain(line)

    def held(self, line: Tokens) -> Cards:
        """One card or more, for a fact."""
        cards = self.certain(line)
        if not cards:
            raise NoMatch
        if any(token.word == "has" for token in line) and not self._cards.find("has"):
            raise NoMatch(
                lambda: Complaint('expected a player before "has", and a semicolon before that')
            )
        return cards

    def slashed(self, line: Tokens) -> Cards:
        """Cards with a mark between them that some mean as "and", and some as "or"."""
        has_slash = any(re.search("[/|]", token.text) for token in line if not token.quoted)
        cards = self.held(line) if has_slash else ()
        if len(cards) < 2:
            raise NoMatch
        return cards

    def choices(self, line: Tokens) -> Cards:
        """Cards with "or" between them, or before the last."""
        return self._alternatives(trimmed(line, "either"), "or")

    def _alternatives(self, line: Tokens, *marks: str) -> Cards:
        if not any(token.word in marks for token in line):
            raise NoMatch
        parts = split(line, ",", *marks)
        choices = [self.held(part) for part in parts]
        if len(choices) < 2 or any(len(choice) > 1 for choice in choices):
            raise NoMatch(
                lambda: Complaint('put "or" between every two cards of which one is meant')
            )
        return tuple(card for (card,) in choices)

    def listed(self, line: Tokens) -> Cards:
        """Cards with or without "or" between them."""
        has_or = any(token.word in ("or", "nor") for token in line) and not self._cards.find("or")
        return self._alternatives(line, "or", "nor") if has_or else self.held(line)


def _said(line: Tokens) -> str:
    return " ".join([token.word for token in line if token.word not in ("", ",", ":")])
