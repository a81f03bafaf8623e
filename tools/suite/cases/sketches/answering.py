"""Passing and showing."""

from khfs_verify.conformance.scripts import Look
from tools.suite.cases.conditions import (
    NUMBER,
    PICTURE,
    answered_by,
    at_the_start,
    by,
    held_by,
    hidden,
    lapsing,
    naming,
    the_card,
    the_named,
    while_in,
    while_out,
    while_owed_by,
    with_other_cards,
)
from tools.suite.cases.sketch import Sketch, ask, case, show

_BOTH = PICTURE, NUMBER

SKETCHES: list[Sketch] = [
    *case("answer-1.one-pass", "Seat 1 passes to its left.", ask(held_by(2, *_BOTH))),
    *case("answer-1.as-far-as-it-goes", "All but the last seat pass.", ask(held_by(-1, *_BOTH))),
    *case(
        "answer-1.left-before-right",
        "Both neighbours hold a named card, and the left one owes it.",
        ask(held_by(1, NUMBER), held_by(-1, PICTURE)),
    ),
    *case(
        "answer-1.round-the-corner",
        "The question goes past the last seat and seat 0 to seat 1.",
        ask(by(2), answered_by(1)),
    ),
    *case(
        "answer-1.left-before-lowest",
        "The holder on the asker's left comes before the holder with the lower number.",
        ask(by(1), held_by(0, PICTURE), held_by(-1, NUMBER)),
    ),
    *case("answer-2.picture", "The picture is enough.", ask(held_by(1, PICTURE), hidden(NUMBER))),
    *case("answer-2.number", "The number is enough.", ask(held_by(1, NUMBER), hidden(PICTURE))),
    *case(
        "answer-2.first-of-two-holders",
        "The question stops at the first holder, and nobody passes after its show.",
        ask(held_by(1, PICTURE), held_by(3, NUMBER)),
        Look(None),
        show(by(1)),
    ),
    *case(
        "answer-3.out-seat-shows",
        "A seat that is out owes a card, and shows it.",
        ask(while_out(2), answered_by(2)),
        Look(None),
        show(by(2)),
        Look(1),
    ),
    *case("answer-3.out-seat-passes", "An out seat passes.", ask(while_out(2), answered_by(3))),
    *case(
        "answer-3.all-others-out",
        "The last player left is still answered.",
        ask(while_in(0), answered_by(-1)),
        show(),
    ),
    *case(
        "answer-3.second-seat-out",
        "Of two seats that are out, the first passes and the second owes a card.",
        ask(while_out(2, 3), answered_by(3)),
    ),
    *case("answer-4.hidden-cards", "Both cards are hidden, and all pass.", ask(hidden(*_BOTH))),
    *case(
        "answer-4.asker-holds-one",
        "The question lapses although the asker holds a card, which it may not show.",
        ask(held_by(0, NUMBER), lapsing),
        Look(0),
        show(by(0)).breaking("SHOW-1"),
    ),
    *case(
        "answer-4.round-the-corner",
        "A later seat's question lapses after the seats before it have passed too.",
        ask(by(2), held_by(2, *_BOTH)),
    ),
    *case("show-1.settles", "The seat that owes a card shows it, and play goes on.", show(by(1))),
    *case(
        "show-1.later-holder",
        "A holder further round shows neither before the first holder nor after it.",
        ask(held_by(1, PICTURE), held_by(2, NUMBER)),
        show(by(2)).breaking("SHOW-1"),
        show(by(1)),
        show(by(2)).breaking("SHOW-1"),
    ),
    *case(
        "show-1.asker",
        "The asker does not answer with a named card of its own.",
        ask(held_by(0, PICTURE), held_by(2, NUMBER)),
        show(by(0)).breaking("SHOW-1"),
    ),
    *case(
        "show-1.second-card",
        "A seat that has shown one card shows neither the other nor the same again.",
        ask(held_by(1, *_BOTH)),
        show(the_named(PICTURE)),
        show(the_named(NUMBER)).breaking("SHOW-1"),
        show(the_named(PICTURE)).breaking("SHOW-1"),
    ),
    *case(
        "show-1.seat-0-shows-once",
        "Seat 0 owes nothing once it has shown.",
        show(by(0)),
        show(by(0), the_named(PICTURE)).breaking("SHOW-1"),
    ),
    *case(
        "show-1.out-seat",
        "A seat that is out has no more right to show than any other.",
        show(by(3), while_out(3), while_owed_by(2)).breaking("SHOW-1"),
    ),
    *case("show-1.no-question", "Nobody shows unasked.", show(at_the_start).breaking("SHOW-1")),
    *case(
        "show-2.unnamed-card",
        "A card that is held but not named is refused, and the named one is not.",
        ask(held_by(1, NUMBER)),
        show(by(1)).breaking("SHOW-2"),
        show(by(1)),
    ),
    *case(
        "show-2.earlier-question",
        "A card that only an earlier question named is refused.",
        ask(naming("JH")),
        ask(with_other_cards, answered_by(2)),
        show(the_card("JH")).breaking("SHOW-2"),
        seats=(4,),
    ),
    *case(
        "show-3.card-of-another-seat",
        "A named card in another hand is refused, and the one that is held is not.",
        ask(held_by(1, PICTURE), held_by(2, NUMBER)),
        show(the_named(NUMBER)).breaking("SHOW-3"),
        show(the_named(PICTURE)),
    ),
    *case(
        "show-3.hidden-card",
        "A named card in the centre cannot be shown.",
        ask(held_by(1, NUMBER), hidden(PICTURE)),
        show(the_named(PICTURE)).breaking("SHOW-3"),
    ),
    *(
        sketch
        for name, kind in (("picture", PICTURE), ("number", NUMBER))
        for sketch in case(
            f"show-4.chooses-the-{name}",
            f"A seat that holds both cards shows the {name}.",
            ask(held_by(1, *_BOTH)),
            show(the_named(kind)),
            Look(0),
        )
    ),
    *case(
        "show-4.waits-for-a-lone-card",
        "Play waits for a seat that holds just one named card.",
        ask(held_by(2, PICTURE)),
        Look(0),
    ),
    *case(
        "show-4.chooses-anew",
        "A seat that showed one card may show the other when the same asker asks again.",
        ask(held_by(-1, *_BOTH)),
        show(the_named(PICTURE)),
        ask(by(0), held_by(-1, *_BOTH)),
        show(the_named(NUMBER)),
    ),
]
