"""Who sees what."""

from khfs_verify.conformance.scripts import Look
from tools.suite.cases.conditions import (
    NUMBER,
    PICTURE,
    answered_by,
    by,
    held_by,
    right,
    while_in,
    while_out,
    wrong,
)
from tools.suite.cases.sketch import Sketch, accuse, ask, case, show

_ANNOUNCED = {"wrong_guess": "announced"}
_SPECTATOR = Look(None)

SKETCHES: list[Sketch] = [
    *case(
        "view-1.own-hand",
        "Each seat sees its own hand, and a spectator none.",
        *map(Look, (0, 1, 2, -2, -1, None)),
        seats=(5,),
    ),
    *case("view-1.own-hand", "Each seat sees its own hand.", *map(Look, range(4)), seats=(4,)),
    *case(
        "view-2.open-question",
        "The asker, a passer, the seat that owes and a bystander see the same question.",
        ask(answered_by(2)),
        *map(Look, range(4)),
    ),
    *case(
        "view-2.whole-game",
        "A seat sees all that happened, oldest first.",
        show(by(2)),
        accuse(by(1), wrong),
        show(by(0)),
        accuse(by(2), right),
        Look(3),
    ),
    *case(
        "view-3.asker-and-shower",
        "The asker and the shower see the card; a passer, a bystander and a spectator do not.",
        show(by(2)),
        *map(Look, (0, 2, 1, 3, None)),
    ),
    *case(
        "view-3.earlier-show",
        "A card stays with the asker of its own question when another seat has asked since.",
        show(by(2)),
        ask(answered_by(3)),
        show(),
        Look(0),
        Look(1),
    ),
    *case(
        "view-3.out-asker",
        "An asker who is out sees the card like any other.",
        ask(by(1), while_out(1), answered_by(2)),
        show(),
        Look(1),
        rules={"out_players_ask": True},
    ),
    *case(
        "view-3.not-announced",
        "Announced guesses do not make shown cards public.",
        show(by(1)),
        Look(2),
        rules=_ANNOUNCED,
    ),
    *case(
        "view-4.secret",
        "Only the accuser sees a wrong guess: not the asker, another seat or a spectator.",
        accuse(by(2), wrong),
        *map(Look, (2, 0, 1, None)),
    ),
    *case(
        "view-4.announced",
        "With the option, everyone hears a wrong guess.",
        accuse(by(2), wrong),
        *map(Look, (2, 1, None)),
        rules=_ANNOUNCED,
    ),
    *case(
        "view-5.each-own-look",
        "Each of two wrong guessers sees the centre at its own guess, and not at the other's.",
        accuse(by(1), while_out(0), wrong),
        Look(0),
        Look(1),
    ),
    *case(
        "view-5.not-announced",
        "An announced guess does not show the centre to the asker.",
        accuse(by(1), wrong),
        Look(0),
        rules=_ANNOUNCED,
    ),
    *case(
        "view-6.everyone",
        "The winner, another seat and a spectator see a right guess and the centre.",
        accuse(by(1), right),
        *map(Look, (1, 2, None)),
    ),
    *case(
        "view-7.after-the-end",
        "A win reveals no earlier show or wrong guess, not even to the winner.",
        show(by(1)),
        accuse(by(3), wrong),
        accuse(by(2), right),
        Look(2),
        _SPECTATOR,
    ),
    *case(
        "view-7.after-all-are-out",
        "A game that nobody wins reveals nothing to a spectator.",
        show(by(1)),
        accuse(while_in(-1), wrong),
    ),
    *case(
        "view-7.out-seat",
        "A seat that is out sees no more of others' shows than before.",
        ask(while_out(0), answered_by(2)),
        show(),
        Look(0),
    ),
    *case(
        "view-7.holder-of-the-other-card",
        "A seat that could work out which card was shown is still not told.",
        ask(held_by(1, PICTURE), held_by(2, NUMBER)),
        show(),
        Look(2),
    ),
]
