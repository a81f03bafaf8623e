"""The options of a game, and the presets."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from khfs_ref.core.deck import DECKS, KHFS, Deck
from khfs_ref.errors import Refused, quote, suggestion

# The first value of each option is the standard one.
OPTIONS: Mapping[str, tuple[str, str] | tuple[bool, bool]] = {
    "leftovers": ("none", "dealt"),
    "turns": ("in_order", "free"),
    "out_players_ask": (False, True),
    "accusers": ("anyone", "asker"),
    "wrong_guess": ("secret", "announced"),
    "last_player": ("plays_on", "wins"),
}


@dataclass(frozen=True, slots=True, repr=False)
class Rules:
    """The rules in force. ``Rules()`` is the standard game."""

    deck: Deck = field(default=KHFS, hash=False)  # a deck is slow to hash
    leftovers: Literal["none", "dealt"] = "none"
    turns: Literal["in_order", "free"] = "in_order"
    out_players_ask: bool = False
    accusers: Literal["anyone", "asker"] = "anyone"
    wrong_guess: Literal["secret", "announced"] = "secret"
    last_player: Literal["plays_on", "wins"] = "plays_on"

    def __post_init__(self) -> None:
        if not isinstance(self.deck, Deck):
            object.__setattr__(self, "deck", _deck_from_json(self.deck))
        for option, values in OPTIONS.items():
            value = getattr(self, option)
            # The type matters: 1 == True, but 1 is no value of out_players_ask.
            if type(value) is not type(values[0]) or value not in values:
                allowed = " or ".join(map(json.dumps, values))
                hint = suggestion(value, [v for v in values if isinstance(v, str)])
                raise Refused("OPTION-1", f"{option} is {allowed}, not {quote(value)}{hint}")

    @classmethod
    def from_json(cls, options: Mapping[str, Any]) -> "Rules":
        """Rules from the ``rules`` object of a record or request."""
        known = ["deck", *OPTIONS]
        for option in options:
            if option not in known:
                hint = suggestion(option, known) or f"; the options are {', '.join(known)}"
                raise Refused("OPTION-1", f"there is no option {quote(option)}{hint}")
        return cls(**options)

    def to_json(self) -> dict[str, Any]:
        """The options that differ from the standard game."""
        deck = {} if self.deck == KHFS else {"deck": self.deck.to_json()}
        chosen = {option: getattr(self, option) for option in OPTIONS}
        return deck | {name: value for name, value in chosen.items() if value != OPTIONS[name][0]}

    def __repr__(self) -> str:
        return f"Rules({', '.join(f'{key}={value!r}' for key, value in self.to_json().items())})"


def _deck_from_json(value: object) -> Deck:
    if isinstance(value, Mapping):
        return Deck.custom(value)
    if isinstance(value, str) and value in DECKS:
        return DECKS[value]
    raise Refused(
        "OPTION-1",
        f'deck is "khfs", "cluedo" or an object of kinds, not {quote(value)}'
        + suggestion(value, DECKS),
    )


STANDARD = Rules()
PRESETS: Mapping[str, Rules] = {
    "standard": STANDARD,
    "cluedo": Rules(
        deck=DECKS["cluedo"],
        leftovers="dealt",
        turns="free",
        accusers="asker",
        wrong_guess="announced",
    ),
}
