"""Guesses: what they name, who makes them and when, and what follows."""

from khfs_verify.conformance.scripts import Look
from tools.suite.cases.conditions import (
    NUMBER,
    PICTURE,
    after_question_of,
    answered_by,
    at_the_start,
    by,
    held_by,
    hidden,
    lapsing,
    right,
    while_out,
    while_owed_by,
    wrong,
)
from tools.suite.cases.sketch import Sketch, accuse, ask, case, show
from tools.suite.cases.sketches.asking import MALFORMED

_ASKER = {"accusers": "asker"}

SKETCHES: list[Sketch] = [
    *case(
        "accuse-1.number-first",
        "The number may come before the picture.",
        accuse(wrong).with_cards(lambda cards: cards[::-1]),
        Look(0),
    ),
    *case(
        "accuse-1.own-cards", "A guess may name one's own cards.", accuse(held_by(0, 0, 1), by(0))
    ),
    *(
        sketch
        for index, (name, (what, change)) in enumerate(MALFORMED.items())
        for sketch in case(
            f"accuse-1.{name}",
            f"A guess that names {what} is refused.",
            accuse(right).with_cards(change).breaking("ACCUSE-1"),
            seats=(5 - index % 2,),
        )
    ),
    *case(
        "accuse-2.before-the-first-question",
        "No guess comes before the first question; one may come right after it.",
        accuse(by(0), at_the_start, right).breaking("ACCUSE-2"),
        accuse(by(-1), at_the_start, wrong).breaking("ACCUSE-2"),
        accuse(by(0), right),
    ),
    *case(
        "accuse-2.free-turns",
        "Free turns do not free a guess before the first question.",
        accuse(at_the_start, right).breaking("ACCUSE-2"),
        rules={"turns": "free"},
    ),
    *case(
        "accuse-3.while-a-card-is-owed",
        "The asker, the seat that owes and a bystander all wait for the show.",
        accuse(by(0), while_owed_by(1), right).breaking("ACCUSE-3"),
        accuse(by(1), right).breaking("ACCUSE-3"),
        accuse(by(2), wrong).breaking("ACCUSE-3"),
        show(),
        accuse(by(0), right),
    ),
    *case(
        "accuse-3.later-question",
        "A new question closes the time for guesses again.",
        accuse(after_question_of(1), while_owed_by(2), right).breaking("ACCUSE-3"),
    ),
    *case(
        "accuse-4.second-guess",
        "A seat that is out does not guess again, but another seat does.",
        accuse(by(1), while_out(1), right).breaking("ACCUSE-4"),
        accuse(by(1), wrong).breaking("ACCUSE-4"),
        accuse(by(2), right),
    ),
    *case(
        "accuse-4.after-the-next-question",
        "A new question does not bring a new guess.",
        accuse(by(0), wrong),
        accuse(by(0), after_question_of(1), right).breaking("ACCUSE-4"),
    ),
    *case(
        "accuse-4.out-players-ask",
        "A seat that is out may ask with the option, but still may not guess.",
        ask(by(1), while_out(1), lapsing),
        accuse(by(1), right).breaking("ACCUSE-4"),
        rules={"out_players_ask": True},
    ),
    *case("accuse-5.bystander", "A seat that had no part in the question guesses.", accuse(by(3))),
    *case("accuse-5.shower", "The seat that showed guesses.", show(by(2)), accuse(by(2), right)),
    *case(
        "accuse-5.several-in-any-order",
        "Three seats guess after one question, against the order of play.",
        accuse(by(-1), wrong),
        accuse(by(1), wrong),
        accuse(by(0), right),
    ),
    *case(
        "accuse-5.asker-only",
        "With the option, neither the next asker nor the shower guesses, but the asker does.",
        show(by(2)),
        accuse(by(1), right).breaking("ACCUSE-5"),
        accuse(by(2), wrong).breaking("ACCUSE-5"),
        accuse(by(0), right),
        rules=_ASKER,
    ),
    *case(
        "accuse-5.latest-asker-only",
        "With the option, an earlier asker has lost its chance.",
        accuse(by(0), after_question_of(1), right).breaking("ACCUSE-5"),
        accuse(by(1), right),
        rules=_ASKER,
    ),
    *case(
        "accuse-5.asker-only-after-a-wrong-guess",
        "With the option, the asker's wrong guess does not pass the chance on.",
        accuse(by(1), after_question_of(0), while_out(0), right).breaking("ACCUSE-5"),
        rules=_ASKER,
    ),
    *case("accuse-6.asker-wins", "Seat 0 guesses right and wins.", accuse(by(0), right)),
    *case("accuse-6.another-seat-wins", "The accuser wins, not the asker.", accuse(by(2), right)),
    *case(
        "accuse-6.number-first",
        "A right guess is right in any order.",
        accuse(right).with_cards(lambda cards: cards[::-1]),
    ),
    *case(
        "accuse-6.after-a-wrong-guess",
        "A win leaves those out who were out, and no others.",
        accuse(by(2), while_out(1), right),
    ),
    *case("accuse-7.both-wrong", "A wrong guess puts the accuser out.", accuse(by(2), hidden())),
    *case("accuse-7.picture-right", "The picture alone is wrong.", accuse(hidden(PICTURE))),
    *case("accuse-7.number-right", "The number alone is wrong.", accuse(hidden(NUMBER))),
    *case(
        "accuse-7.stays-out",
        "A seat stays out through a question, a show and another wrong guess.",
        ask(while_out(0), answered_by(2)),
        Look(None),
        accuse(by(-1), wrong),
    ),
]
