"""The rules of dealing. Fairness (DEAL-5) cannot be seen in one game, so it has no fixed case."""

from collections.abc import Callable
from dataclasses import replace

from khfs_ref.core.deck import KHFS
from khfs_verify.conformance.scripts import Look, Script
from tools.suite.cases.conditions import (
    NUMBER,
    PICTURE,
    answered_by,
    by,
    held_by,
    hidden,
    right,
    wrong,
)
from tools.suite.cases.sketch import Cards, Redeal, Sketch, accuse, ask, case, show

_DEALT = {"leftovers": "dealt"}


def _centre(*solution: str) -> Redeal:
    """This centre, and all the other cards dealt round."""

    def redeal(script: Script) -> Script:
        pack, seats = [card for card in KHFS.cards if card not in solution], len(script.hands)
        hands = tuple(tuple(pack[seat::seats]) for seat in range(seats))
        return replace(script, solution=solution, hands=hands)

    return redeal


def _last_card(card: Callable[[Script], str]) -> Redeal:
    return lambda s: replace(s, hands=(*s.hands[:-1], (*s.hands[-1][:-1], card(s))))


def _every_hand(change: Callable[[Cards], Cards]) -> Redeal:
    return lambda script: replace(script, hands=tuple(map(change, script.hands)))


def _turned(seats: int) -> Redeal:
    return lambda script: replace(script, hands=script.hands[seats:] + script.hands[:seats])


def _one_card_moved(script: Script) -> Script:
    first, *between, last = script.hands
    return replace(script, hands=((*first, last[-1]), *between, last[:-1]))


_BAD_CENTRES = {
    "two-pictures": ("Two pictures", ("QS", "KH")),
    "two-numbers": ("Two numbers", ("AH", "5H")),
    "repeated-card": ("A picture and one number twice", ("KH", "5H", "5H")),
    "stray-card": ("A picture, a number and a joker", ("KH", "5H", "joker")),
}
_UNEVEN_CENTRES = {
    "one-card": ("A picture alone", ("KH",)),
    "three-cards": ("Two pictures and a number", ("QS", "KH", "5H")),
    "unknown-card": ("A picture and a number that is not in the deck", ("KH", "11H")),
}
_BAD_HANDS = {
    "card-in-two-hands": ("A card is in two hands", _last_card(lambda s: s.hands[0][0])),
    "card-twice-in-a-hand": ("A hand has a card twice", _last_card(lambda s: s.hands[-1][0])),
    "centre-card-in-a-hand": ("A hidden card is dealt too", _last_card(lambda s: s.solution[1])),
    "unknown-card": ("A joker stands in for a card", _last_card(lambda _: "joker")),
    "cards-missing": ("Every hand is a card short", _every_hand(lambda hand: hand[1:])),
    "cards-repeated": ("Every hand repeats a card", _every_hand(lambda hand: (*hand, hand[0]))),
    "cards-added": ("Every hand has a stray card", _every_hand(lambda h: (*h, f"{h[0]}x"))),
}

SKETCHES: list[Sketch] = [
    *case(
        "deal-1.any-order",
        "The centre may be given number first.",
        accuse(right),
        deal=lambda script: replace(script, solution=script.solution[::-1]),
    ),
    *(
        sketch
        for centres, rules in ((_BAD_CENTRES, {}), (_UNEVEN_CENTRES, _DEALT))
        for name, (what, cards) in centres.items()
        for sketch in case(
            f"deal-1.{name}",
            f"{what} cannot be the centre.",
            deal=_centre(*cards),
            rules=rules,
            breaks="DEAL-1",
        )
    ),
    *case(
        "deal-2.any-order",
        "A hand may be given in any order.",
        Look(0),
        deal=_every_hand(lambda hand: hand[::-1]),
    ),
    *(
        sketch
        for name, (what, deal) in _BAD_HANDS.items()
        for sketch in case(f"deal-2.{name}", f"{what}.", deal=deal, breaks="DEAL-2")
    ),
    *case("deal-3.even", "Even hands are dealt."),
    *case("deal-3.uneven", "One card is moved.", deal=_one_card_moved, breaks="DEAL-3"),
    *case("deal-3.leftovers", "Twenty cards do not divide.", breaks="DEAL-3", seats=(3, 6)),
    *case("deal-4.even", "Hands may still be even.", rules=_DEALT),
    *case(
        "deal-4.first-seats-larger",
        "The first seats hold the extra cards.",
        ask(answered_by(-1)),
        Look(-1),
        rules=_DEALT,
        seats=(3, 6),
    ),
    *case(
        "deal-4.any-seats-larger",
        "The first and the last seat hold the extra cards.",
        Look(-1),
        deal=_turned(1),
        rules=_DEALT,
        seats=(3, 6),
    ),
    *case(
        "deal-4.first-seat-smaller",
        "Seat 0 need not hold an extra card.",
        deal=_turned(2),
        rules=_DEALT,
        seats=(3, 6),
    ),
    *case(
        "deal-4.empty-hands",
        "With more seats than cards, a seat with no card passes and asks.",
        ask(by(3), answered_by(0)),
        Look(3),
        rules={"deck": {"a": ["a0", "a1"], "b": ["b0", "b1"]}, **_DEALT},
        seats=(4,),
    ),
    *case(
        "deal-4.two-apart",
        "Hands may not differ by two cards or more.",
        deal=lambda script: _one_card_moved(_turned(-1)(script)),
        rules=_DEALT,
        breaks="DEAL-4",
        seats=(4, 5, 6),
    ),
    *case(
        "deal-4.all-extras-in-one-hand",
        "One hand may not take both extra cards.",
        deal=lambda script: _one_card_moved(_turned(1)(script)),
        rules=_DEALT,
        breaks="DEAL-4",
        seats=(3, 6),
    ),
    *case("deal-6.after-a-show", "A shown card stays where it was.", show(), Look(0), Look(1)),
    *case(
        "deal-6.shown-again",
        "A card that was shown is still held, and is owed to the same asker a round later.",
        ask(held_by(-1, PICTURE), hidden(NUMBER)),
        ask(by(0), held_by(-1, PICTURE), hidden(NUMBER)),
        Look(None),
        show(),
    ),
    *case(
        "deal-6.after-a-wrong-guess",
        "A wrong guesser keeps its hand, and puts the centre back.",
        accuse(by(1), wrong),
        Look(1),
        accuse(right),
    ),
]
