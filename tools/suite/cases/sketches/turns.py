"""Who asks next."""

from khfs_verify.conformance.scripts import Look
from tools.suite.cases.conditions import (
    after_question_of,
    answered_by,
    at_the_start,
    by,
    lapsing,
    while_in,
    while_out,
    wrong,
)
from tools.suite.cases.sketch import Sketch, accuse, ask, case, show

_FREE = {"turns": "free"}
_OUT_ASK = {"out_players_ask": True}

SKETCHES: list[Sketch] = [
    *case(
        "turn-1.out-seat-loses-its-turn",
        "The seat whose turn is next guesses wrong, and so does not ask.",
        ask(by(1), while_out(1)).breaking("TURN-1"),
        ask(by(2)),
    ),
    *case(
        "turn-1.free-turns",
        "With free turns too, a seat that is out does not ask.",
        ask(by(1), while_out(1)).breaking("TURN-1"),
        rules=_FREE,
    ),
    *case(
        "turn-1.out-players-ask",
        "With the option, a seat that is out keeps its turn, and cannot be skipped.",
        ask(by(2), after_question_of(0), while_out(1)).breaking("TURN-3"),
        Look(None),
        ask(by(1)),
        rules=_OUT_ASK,
    ),
    *case(
        "turn-1.out-players-ask-freely",
        "With the option and free turns, a seat that is out asks at any time.",
        ask(by(-1), while_out(-1)),
        rules=_FREE | _OUT_ASK,
    ),
    *case("turn-2.seat-0-begins", "Seat 0 is to act, and asks.", Look(0), ask(by(0))),
    *case(
        "turn-2.others-wait",
        "Neither neighbour of seat 0 begins.",
        ask(by(1), at_the_start).breaking("TURN-2"),
        ask(by(-1), at_the_start).breaking("TURN-2"),
    ),
    *case(
        "turn-3.after-a-show",
        "The turn goes left from the asker, not to the seat that showed or past it.",
        show(by(2)),
        Look(None),
        ask(by(2)).breaking("TURN-3"),
        ask(by(3)).breaking("TURN-3"),
        ask(by(1)),
    ),
    *case(
        "turn-3.after-a-lapse",
        "After a question lapses, the asker does not ask again.",
        ask(lapsing),
        ask(by(0)).breaking("TURN-3"),
        ask(by(1)),
    ),
    *case(
        "turn-3.wraps-round",
        "After the last seat, seat 0 asks again.",
        ask(by(-1), lapsing),
        Look(None),
        ask(by(0)),
    ),
    *case(
        "turn-3.guess-does-not-move-the-turn",
        "A wrong guess by another seat leaves the turn where it was.",
        accuse(by(2), wrong),
        Look(None),
        ask(by(3)).breaking("TURN-3"),
        ask(by(1)),
    ),
    *case(
        "turn-3.asker-goes-out",
        "The asker guesses wrong, and the turn still goes to its left.",
        ask(by(1), after_question_of(0), while_out(0)),
    ),
    *case(
        "turn-3.next-seat-goes-out",
        "The seat whose turn is next guesses wrong, and the turn moves on.",
        accuse(by(1), wrong),
    ),
    *case(
        "turn-3.skips-an-out-seat-after-a-show",
        "A seat that went out earlier is skipped when a card has been shown.",
        ask(by(1), while_out(2), answered_by(3)),
        show(),
    ),
    *case(
        "turn-3.skips-several-out-seats",
        "Two seats in a row are out, and both are skipped.",
        accuse(by(2), while_out(1), wrong),
        Look(None),
        ask(by(3)),
    ),
    *case(
        "turn-3.skips-round-the-corner",
        "The last seat and seat 0 are out, and the turn wraps round past both.",
        accuse(by(0), after_question_of(-2), while_out(-1), wrong),
        Look(None),
        ask(by(1)),
    ),
    *case(
        "turn-3.comes-back-to-the-asker",
        "All the others are out, so the asker asks again.",
        accuse(by(-1), after_question_of(0), while_in(0, -1), wrong),
        Look(None),
        ask(by(0)),
    ),
    *case(
        "turn-4.any-seat-begins",
        "With free turns no seat is to act, and the last seat may begin.",
        Look(None),
        ask(by(-1), at_the_start, answered_by(0)),
        rules=_FREE,
    ),
    *case(
        "turn-4.twice-running",
        "With free turns a seat may ask twice running, and then any other.",
        ask(by(0), answered_by(1)),
        show(),
        Look(None),
        ask(by(0), lapsing),
        Look(None),
        ask(by(2), after_question_of(0)),
        rules=_FREE,
    ),
    *case(
        "turn-4.after-a-wrong-guess",
        "With free turns no seat is to act after a wrong guess either.",
        accuse(by(1), wrong),
        Look(None),
        ask(by(-1)),
        rules=_FREE,
    ),
]
