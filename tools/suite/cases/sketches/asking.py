"""What a question may name, and when it may be asked."""

from collections.abc import Callable

from tools.suite.cases.conditions import (
    NUMBER,
    PICTURE,
    answered_by,
    as_last_asked,
    by,
    held_by,
    lapsing,
    while_owed_by,
)
from tools.suite.cases.sketch import Cards, Sketch, ask, case, show

# What is wrong with a picture and a number once they are changed so. Guesses use these too.
MALFORMED: dict[str, tuple[str, Callable[[Cards], Cards]]] = {
    "no-cards": ("no card", lambda _: ()),
    "one-card": ("a picture alone", lambda cards: cards[:1]),
    "two-pictures": ("two pictures", lambda cards: (cards[0], "KS")),
    "two-numbers": ("two numbers", lambda cards: ("9H", cards[1])),
    "same-card-twice": ("one card twice", lambda cards: (cards[0], cards[0])),
    "third-card": ("three cards", lambda cards: (*cards, "KS")),
    "repeated-card": ("a picture and one number twice", lambda cards: (*cards, cards[1])),
    "unknown-number": ("a number that is not in the deck", lambda cards: (cards[0], "11H")),
    "unknown-picture": ("a picture that is not in the deck", lambda cards: ("KX", cards[1])),
    "stray-card": ("a picture, a number and a joker", lambda cards: (*cards, "joker")),
}

SKETCHES: list[Sketch] = [
    *case(
        "ask-1.number-first",
        "The number may come before the picture.",
        ask(held_by(1, NUMBER)).with_cards(lambda cards: cards[::-1]),
        show(by(1)),
    ),
    # Seats have no bearing on these, so they take turns at the two tables.
    *(
        sketch
        for index, (name, (what, change)) in enumerate(MALFORMED.items())
        for sketch in case(
            f"ask-1.{name}",
            f"A question that names {what} is refused.",
            ask().with_cards(change).breaking("ASK-1"),
            seats=(4 + index % 2,),
        )
    ),
    *case(
        "ask-2.one-own-card",
        "The asker may name a card of its own.",
        ask(by(0), held_by(0, PICTURE), held_by(2, NUMBER)),
    ),
    *case("ask-2.only-own-cards", "The asker may hold both.", ask(held_by(0, PICTURE, NUMBER))),
    *case(
        "ask-2.same-question",
        "The next seat may repeat a question whose card was shown.",
        ask(held_by(2, PICTURE, NUMBER)),
        ask(as_last_asked),
    ),
    *case(
        "ask-2.own-question-again",
        "A seat may repeat its own question a round later.",
        ask(by(0), lapsing),
        ask(by(0), as_last_asked),
    ),
    *case(
        "ask-3.next-asker-waits",
        "The next asker waits until the card is shown.",
        ask(by(1), while_owed_by(2)).breaking("ASK-3"),
        show(),
        ask(by(1)),
    ),
    *case(
        "ask-3.shower-waits",
        "The seat that owes a card cannot ask instead, though its turn is next.",
        ask(by(1), while_owed_by(1)).breaking("ASK-3"),
    ),
    *case(
        "ask-3.free-turns",
        "With free turns too, neither the asker nor another seat asks while a card is owed.",
        ask(by(0), answered_by(2)),
        ask(by(0)).breaking("ASK-3"),
        ask(by(3)).breaking("ASK-3"),
        rules={"turns": "free"},
    ),
]
