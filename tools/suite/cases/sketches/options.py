"""OPTION-1, the decks, and the table."""

from khfs_ref import PRESETS
from khfs_ref.core.rules import OPTIONS
from khfs_verify.conformance.scripts import Json, Look
from tools.suite.cases.conditions import answered_by, by, held_by, hidden, naming, right, wrong
from tools.suite.cases.sketch import Sketch, accuse, ask, case, show

_UNKNOWN_RULES: dict[str, tuple[str, Json]] = {
    "unknown-option": ("An option that does not exist", {"jokers": True}),
    "null-value": ("A value of null", {"turns": None}),
    "number-for-true": ("The number 1 in place of true", {"out_players_ask": 1}),
    "deck-as-list": ("A list in place of a deck", {"deck": ["khfs"]}),
    **{
        f"unknown-{option.replace('_', '-')}": (f"An unknown value of {option}", {option: "other"})
        for option in ("deck", *OPTIONS)
    },
}
_BAD_DECKS: dict[str, tuple[str, Json]] = {
    "one-kind": ("A deck of one kind", {"a": [*"abcde"]}),
    "kind-of-one-card": ("A kind with one card", {"a": [*"abcde"], "b": ["f"]}),
    "card-in-two-kinds": ("A card in two kinds", {"a": [*"abcd"], "b": [*"efa"]}),
    "card-twice-in-a-kind": ("A card listed twice", {"a": [*"abcc"], "b": [*"def"]}),
    "kind-as-text": ("A kind that is text, not a list", {"a": "abc", "b": "def"}),
    "cards-as-numbers": ("A deck of numbers, not names", {"a": [1, 2, 3], "b": [4, 5, 6]}),
}
_ODD_NAMES = {
    "x": ["cat", "Cat", "old owl", "constructor"],
    "y" * 40: ["1", "01", "caf\xe9", "\U0001f0be" * 40, 'a "b",c', "KH"],
}
_ROUND = ask(answered_by(2)), show(), accuse(wrong), accuse(right)


def _deck(*sizes: int) -> Json:
    kinds = zip("abcdefgh", sizes, strict=False)
    return {"deck": {kind: [f"{kind}{i}" for i in range(size)] for kind, size in kinds}}


SKETCHES: list[Sketch] = [
    *case(
        "option-1.standard-spelt-out",
        "Standard values may be spelt out, and give the standard game.",
        accuse(by(1), wrong),
        rules={"deck": "khfs", **{option: values[0] for option, values in OPTIONS.items()}},
    ),
    *(
        sketch
        for name, (what, rules) in _UNKNOWN_RULES.items()
        for sketch in case(
            f"option-1.{name}",
            f"{what} is refused.",
            rules=rules,
            breaks="OPTION-1",
            seats=(4, 5) if name == "unknown-option" else (4,),
        )
    ),
    *case(
        "option-1.all-options",
        "Every option has its other value at once.",
        ask(by(1), answered_by(0)),
        accuse(wrong),
        ask(by(1)),
        accuse(by(2), wrong),
        seats=(3,),
        rules={option: values[1] for option, values in OPTIONS.items()},
    ),
    *case("deck-1.king-of-hearts", "KH is a picture, and 10H a number.", ask(naming("KH", "10H"))),
    *case("deck-1.queen-of-hearts", "QH is a picture, and AH a number.", ask(naming("QH", "AH"))),
    *case(
        "deck-1.king-is-no-number",
        "KH is a heart, but cannot stand for the number.",
        ask().with_cards(lambda _: ("QS", "KH")).breaking("ASK-1"),
    ),
    *case(
        "deck-1.numbers-are-hearts",
        "The deck has no number of another suit.",
        ask().with_cards(lambda _: ("QS", "3S")).breaking("ASK-1"),
    ),
    *case("deck-2.cluedo", "Cluedo's deck.", *_ROUND, rules={"deck": "cluedo"}, seats=(3, 6)),
    *case(
        "deck-2.cluedo-preset",
        "Cluedo without the board. The third card of a question can be the one shown.",
        ask(by(1), held_by(2, 2)),
        accuse(hidden(0, 1)),
        accuse(right),
        rules=PRESETS["cluedo"].to_json(),
    ),
    *case(
        "deck-2.two-of-three-kinds",
        "With three kinds, two cards are no question.",
        ask().with_cards(lambda cards: cards[:2]).breaking("ASK-1"),
        rules={"deck": "cluedo"},
        seats=(3,),
    ),
    *case("deck-2.custom", "A custom deck of four kinds.", *_ROUND, rules=_deck(7, 6, 6, 5)),
    *case("deck-2.smallest", "Two kinds of two.", accuse(right), rules=_deck(2, 2), seats=(2,)),
    *case("deck-2.most-cards", "64 cards.", accuse(right), rules=_deck(30, 30, 2, 2), seats=(4,)),
    *case(
        "deck-2.most-kinds",
        "Eight kinds, with 50,000 possible solutions.",
        accuse(right),
        rules=_deck(5, 5, 5, 5, 5, 4, 2, 2),
        seats=(5,),
    ),
    *case(
        "deck-2.odd-names",
        "A name is any 1 to 40 code points, and is compared exactly.",
        *_ROUND,
        Look(1),
        rules={"deck": _ODD_NAMES},
        seats=(4,),
    ),
    *(
        sketch
        for name, (what, deck) in _BAD_DECKS.items()
        for sketch in case(
            f"deck-2.{name}",
            f"{what} is refused.",
            rules={"deck": deck},
            breaks="DECK-2",
            seats=(4,),
        )
    ),
    *case(
        "table-1.seats",
        "The seat after the last is seat 0.",
        ask(by(1), answered_by(0)),
        seats=(2, 4, 5, 10),
    ),
    *case(
        "table-1.seats-with-leftovers",
        "Tables that the cards do not divide among.",
        ask(answered_by(-1)),
        rules={"leftovers": "dealt"},
        seats=(7, 8, 9),
    ),
    *case("table-1.too-few", "One seat is no table.", breaks="TABLE-1", seats=(1,)),
    *case("table-1.too-many", "Twenty seats are too many.", breaks="TABLE-1", seats=(20,)),
    *case(
        "table-1.one-too-many",
        "Eleven seats are too many.",
        rules={"leftovers": "dealt"},
        breaks="TABLE-1",
        seats=(11,),
    ),
]
