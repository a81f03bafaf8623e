"""What the names in a formula stand for at one table: seats, cards, and sets of them."""

import json
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

from khfs_ref import BadInput, Record
from khfs_ref.errors import InputWarning, quote
from khfs_verify.bridge import card_numbers, typed_card
from khfs_verify.formulas.parsing import refuse

_MOST_DIGITS = 9


class Value(NamedTuple):
    sort: str  # seat, card, spectator, phase or number
    value: Any


Bindings = dict[str, Value]  # by the variable's name in lower case


def whole_number(text: str) -> int:
    if not (text.isascii() and text.isdigit()) or len(text) > _MOST_DIGITS:
        raise BadInput(f"expected a number of questions, not {quote(text)}")
    return int(text)


class Names:
    def __init__(self, text: str, table: Record) -> None:
        self._text, self._table, self._deck = text, table, table.rules.deck
        self._card = cache(lambda name: typed_card(self._deck, name))
        self._seat = cache(self._find_seat)
        self.named_cards: set[int] = set()

    def value(self, tree: Any, sort: str, bound: Bindings) -> Value:
        """A variable hides a player, and a player hides the spectator."""
        with self._spelling(tree) as name:
            if variable := bound.get(name.casefold()):
                if variable.sort not in sort:
                    wanted = sort.removesuffix(" or spectator")
                    raise BadInput(f"{quote(name)} is a {variable.sort}, where a {wanted} belongs")
                return variable
            if sort == "phase":
                if name.casefold() not in ("ask", "show", "over"):
                    raise BadInput(f"a phase is ask, show or over, not {quote(name)}")
                return Value(sort, name.casefold())
            if sort == "number":
                return Value(sort, whole_number(name))
            is_player = name.casefold() in map(str.casefold, self._table.names or ())
            if name.casefold() == "spectator" and not is_player and "card" not in sort:
                if "spectator" not in sort:
                    raise BadInput("the spectator stands only in K, Kw and solved")
                return Value("spectator", None)
            is_seat = is_player or (name.isascii() and name.isdigit())
            if "card" not in sort or (sort != "card" and is_seat):
                return Value("seat", self._seat(name))
            self.named_cards.add(card := self._card(name))
            return Value("card", card)

    def _find_seat(self, name: str) -> int:
        seat = self._table.seat_of(name, prefer_number=True)
        try:
            self._table.seat_of(name)
        except BadInput:
            warnings.warn(
                f"in a formula {name} is the seat of {quote(self._table.name_of(seat))}; "
                f'for the player called {name}, write "name:{name}" with its quotes',
                InputWarning,
                stacklevel=1,
            )
        return seat

    def domain(self, tree: Any) -> list[Value]:
        deck = self._deck
        domains = {"cards": deck.cards, **dict(zip(deck.kind_names, deck.kinds, strict=True))}
        with self._spelling(tree) as name:
            if name.casefold() in ("seats", "players") and name not in domains:
                return [Value("seat", seat) for seat in range(self._table.players)]
            spelt = [d for d in domains if name.casefold() in (d.casefold(), d.casefold() + "s")]
            if not spelt:
                known = ", ".join(["seats", *domains])
                raise BadInput(f"expected one of {known}, not {quote(name)}")
            cards = domains.get(name) or domains[spelt[0]]
            return [Value("card", card) for card in card_numbers(deck, cards)]

    @contextmanager
    def _spelling(self, tree: Any) -> Iterator[str]:
        """The text of a name. A complaint about it gets its column."""
        first = tree.children[0]
        try:
            yield json.loads(first) if first.type == "STRING" else " ".join(tree.children)
        except json.JSONDecodeError:
            refuse(self._text, first.start_pos, "a quoted name has a bad escape")
        except BadInput as error:
            refuse(self._text, first.start_pos, str(error))
