"""The ends of a game other than a right guess."""

from khfs_verify.conformance.scripts import Look
from tools.suite.cases.conditions import by, right, while_in, wrong
from tools.suite.cases.sketch import Sketch, accuse, ask, case

_WINS = {"last_player": "wins"}
_OUT_ASK = {"out_players_ask": True}

SKETCHES: list[Sketch] = [
    *case(
        "end-1.all-out",
        "All guess wrong in a row, and nobody wins.",
        accuse(while_in(-1), wrong),
        seats=(2, 4, 5),
    ),
    *case(
        "end-1.last-player-errs-later",
        "The last player asks on, then guesses wrong.",
        ask(while_in(0)),
        accuse(wrong),
    ),
    *case(
        "end-1.out-players-ask",
        "The game ends although players who are out could still ask.",
        accuse(while_in(1), wrong),
        rules=_OUT_ASK,
    ),
    *case(
        "end-2.plays-on",
        "The last player has not won until it guesses right.",
        accuse(by(1), while_in(1, 2), wrong),
        Look(None),
        accuse(by(2), right),
    ),
    *case(
        "end-2.wins",
        "With the option, two players play on, and the last one left wins at once.",
        accuse(by(-1), while_in(1, 2, -1), wrong),
        Look(None),
        accuse(by(1), wrong),
        Look(2),
        rules=_WINS,
    ),
    *case(
        "end-2.seat-0-wins",
        "With the option, seat 0 can be the last one left.",
        accuse(by(-1), while_in(0, -1), wrong),
        rules=_WINS,
        seats=(2, 4, 5),
    ),
    *case(
        "end-2.wins-while-out-players-ask",
        "Seats that are out do not count as left because they may ask.",
        accuse(by(1), while_in(1, -1), wrong),
        rules=_WINS | _OUT_ASK,
    ),
]
