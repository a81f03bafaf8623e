"""The options of a game, and the presets.

A field of :class:`Rules` is the one declaration of an option. Parsing, help, the protocol's
``hello``, the schema and the sampled combinations all follow from ``OPTIONS``. Only the deck and
``hand_size`` have too many values to be listed there.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, get_args, get_origin

from khfs_ref.core.deck import DECKS, KHFS, Deck
from khfs_ref.core.definitions import definitions_from_json
from khfs_ref.errors import Refused, listed, quote, suggestion


@dataclass(frozen=True, slots=True, repr=False)
class Rules:
    """The rules in force. ``Rules()`` is the standard game.

    ``house`` is given as ``{"name": "formula"}`` and kept as pairs, in that order. So is
    ``define``, as in ``{"silent(s)": "not once(asks(s))"}``, which only formulas make use of, and
    ``wording``, which has a house rule in its author's words, by its name. Two sets of rules are
    the same however they are worded. With no ``hand_size``, as many cards are dealt as go round.
    """

    deck: Deck = KHFS
    leftovers: Literal["none", "dealt", "face_up", "face_down"] = "none"
    turns: Literal["in_order", "free", "after_shower"] = "in_order"
    out_players_ask: bool = False
    accusers: Literal["anyone", "asker", "turn"] = "anyone"
    wrong_guess: Literal["secret", "announced"] = "secret"
    last_player: Literal["plays_on", "wins"] = "plays_on"
    answers: Literal["first", "all", "chosen"] = "first"
    shown_to: Literal["asker", "everyone"] = "asker"
    out_hand: Literal["kept", "revealed"] = "kept"
    house: tuple[tuple[str, str], ...] = ()
    define: tuple[tuple[str, str], ...] = ()
    wording: tuple[tuple[str, str], ...] = field(default=(), compare=False)
    hand_size: int | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        if not isinstance(self.deck, Deck):
            object.__setattr__(self, "deck", _deck_from_json(self.deck))
        object.__setattr__(self, "house", _texts_from_json(self.house, "house", "formulas"))
        object.__setattr__(self, "wording", _wording_from_json(self.wording, self.house))
        object.__setattr__(self, "define", definitions_from_json(self.define))
        for option, values in OPTIONS.items():
            value = getattr(self, option)
            # The type matters: 1 == True, but 1 is no value of out_players_ask.
            if type(value) is not type(values[0]) or value not in values:
                allowed = listed(map(json.dumps, values), "or")
                hint = suggestion(value, [v for v in values if isinstance(v, str)])
                raise Refused("OPTION-1", f"{option} is {allowed}, not {quote(value)}{hint}")
        if self.hand_size is not None:
            _check_hand_size(self.hand_size, self.leftovers)

    @classmethod
    def from_json(cls, options: Mapping[str, Any]) -> "Rules":
        """Rules from the ``rules`` object of a record or request."""
        known = [each.name for each in fields(cls)]
        for option in options:
            if option not in known:
                hint = suggestion(option, known) or f"; the options are {', '.join(known)}"
                raise Refused("OPTION-1", f"there is no option {quote(option)}{hint}")
        return cls(**options)

    def to_json(self) -> dict[str, Any]:
        """The options that differ from the standard game."""
        deck = {} if self.deck == KHFS else {"deck": self.deck.to_json()}
        chosen = {option: getattr(self, option) for option in OPTIONS}
        others = {name: value for name, value in chosen.items() if value != OPTIONS[name][0]}
        size = {} if self.hand_size is None else {"hand_size": self.hand_size}
        texts = {"house": self.house, "define": self.define, "wording": self.wording}
        return deck | others | size | {key: dict(pairs) for key, pairs in texts.items() if pairs}

    def __hash__(self) -> int:
        # Each step of a playout hashes its rules, so only what tells most of them apart is taken.
        return hash((self.turns, self.accusers, self.answers))

    def without_house(self) -> "Rules":
        """The deck and the options, with no house rules or definitions: what the engine uses."""
        return replace(self, house=(), define=(), wording=()) if self.house or self.define else self

    def __repr__(self) -> str:
        return f"Rules({', '.join(f'{key}={value!r}' for key, value in self.to_json().items())})"


# The values of each option. The first is the standard one.
OPTIONS: Mapping[str, tuple[Any, ...]] = {
    each.name: get_args(each.type) or (False, True)
    for each in fields(Rules)
    if each.type is bool or get_origin(each.type) is Literal
}


# The values of ``leftovers`` under which some cards are not dealt, so that ``hand_size`` applies.
UNDEALT = ("face_up", "face_down")


def changed(rules: Rules, option: str, value: Any) -> Rules:
    """``rules`` with another value of one option, and without a hand size that it rules out."""
    if option == "leftovers" and value not in UNDEALT:
        rules = replace(rules, hand_size=None)
    return replace(rules, **{option: value})


def setting(option: str, value: object) -> str:
    """An option with a value as the rule book and the model write it, such as ``turns=free``."""
    return f"{option}={str(value).lower()}"


def _check_hand_size(size: object, leftovers: str) -> None:
    if type(size) is not int or size < 1:
        raise Refused("OPTION-1", f"hand_size is a whole number from 1, not {quote(size)}")
    if leftovers not in UNDEALT:
        choices = listed((setting("leftovers", value) for value in UNDEALT), "or")
        raise Refused("OPTION-1", f"hand_size needs {choices}, for the cards that are not dealt")


def _deck_from_json(value: object) -> Deck:
    if isinstance(value, Mapping):
        return Deck.custom(value)
    if isinstance(value, str) and value in DECKS:
        return DECKS[value]
    allowed = listed([*map(json.dumps, DECKS), "an object of kinds"], "or")
    raise Refused("OPTION-1", f"deck is {allowed}, not {quote(value)}{suggestion(value, DECKS)}")


def _texts_from_json(value: object, key: str, what: str) -> tuple[tuple[str, str], ...]:
    pairs = tuple(value.items()) if isinstance(value, Mapping) else value
    if not isinstance(pairs, tuple) or not all(map(_is_named_text, pairs)):
        raise Refused("OPTION-1", f"{key} is an object of names and {what}, not {quote(value)}")
    return pairs


def _wording_from_json(
    value: object, house: tuple[tuple[str, str], ...]
) -> tuple[tuple[str, str], ...]:
    wording = _texts_from_json(value, "wording", "sentences")
    names = dict(house)
    for name, _ in wording:
        if name not in names:
            hint = suggestion(name, names)
            raise Refused("OPTION-1", f"there is no house rule {quote(name)} to word{hint}")
    return wording


def _is_named_text(pair: object) -> bool:
    return isinstance(pair, tuple) and [type(text) for text in pair] == [str, str] and all(pair)


STANDARD = Rules()
_CLUEDO = Rules(DECKS["cluedo"], "dealt", "free", accusers="asker", wrong_guess="announced")
_BOXED = replace(_CLUEDO, accusers="turn")
PRESETS: Mapping[str, Rules] = {
    "standard": STANDARD,
    "cluedo": _CLUEDO,
    "cluedo-box": _BOXED,
    "cluedo-duel": replace(_BOXED, leftovers="face_down", hand_size=7),
    "master-detective": replace(_BOXED, deck=DECKS["master"], answers="all"),
}
