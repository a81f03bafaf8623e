"""What an implementation says, in its reply to ``hello``, that it supports."""

from dataclasses import dataclass
from typing import Any

from khfs_ref import BadInput, Rules
from khfs_ref.core.dealing import MAX_PLAYERS, MIN_PLAYERS
from khfs_ref.core.rules import OPTIONS
from khfs_ref.errors import quote, suggestion
from khfs_ref.protocol import PROTOCOL
from khfs_ref.records.jsontext import field, optional_field, typed
from khfs_verify.conformance.scripts import JsonObject
from khfs_verify.conformance.transport.connection import Breakdown

HELLO = {"op": "hello", "protocol": PROTOCOL}
_VALUES: dict[str, tuple[Any, ...]] = {"deck": ("khfs", "cluedo", "custom"), **OPTIONS}


@dataclass(frozen=True)
class Offer:
    """``values`` lists every supported value of each option, the standard one first."""

    name: str
    values: dict[str, tuple[Any, ...]]
    players: tuple[int, ...]
    deals: bool

    @classmethod
    def from_hello(cls, reply: JsonObject) -> "Offer":
        try:
            if field(reply, "protocol", int) != PROTOCOL:
                raise BadInput(f'"protocol" must be {PROTOCOL}')
            offered = optional_field(reply, "options", dict) or {}
            players = optional_field(reply, "players", list)
            seats = {4, 5} if players is None else {typed(n, int, "a table") for n in players}
            offer = cls(
                field(reply, "name", str),
                {option: _values(option, offered) for option in _VALUES},
                tuple(sorted(n for n in seats if MIN_PLAYERS <= n <= MAX_PLAYERS)),
                optional_field(reply, "deals", bool) or False,
            )
            if not offer._has_a_game():  # or it would pass by refusing everything
                raise BadInput('no number of "players" has a deal under the options offered')
        except BadInput as error:
            raise Breakdown("protocol error", f"in the reply to hello, {error}") from None
        return offer

    def _has_a_game(self) -> bool:
        leftovers = self.values["leftovers"][-1]
        return any(
            self.players if deck == "custom" else self.tables(Rules(deck, leftovers))
            for deck in self.values["deck"]
        )

    def has_options(self, rules: JsonObject) -> bool:
        """Unknown options and values count as supported, for everyone must refuse them."""
        chosen = rules | ({"deck": "custom"} if isinstance(rules.get("deck"), dict) else {})
        return all(
            value in self.values[option]
            for option, value in chosen.items()
            if value in _VALUES.get(option, ())
        )

    def tables(self, rules: Rules) -> list[int]:
        """The supported tables at which these rules deal every seat a card."""
        dealt = len(rules.deck.cards) - len(rules.deck.kinds)
        may_be_uneven = rules.leftovers == "dealt"
        return [n for n in self.players if n <= dealt and (may_be_uneven or dealt % n == 0)]


def _values(option: str, offered: JsonObject) -> tuple[Any, ...]:
    known = _VALUES[option]
    listed = optional_field(offered, option, list) or []
    for value in listed:
        if not any(type(value) is type(other) and value == other for other in known):
            hint = suggestion(value, map(str, known)) if isinstance(known[0], str) else ""
            raise BadInput(f"{quote(value)} is no value of {option}{hint}")
    return tuple(value for value in known if value == known[0] or value in listed)
