"""Illegal deals for negative tests, each a legal deal with one defect.

A defect need not apply to every deal, so the result may be legal after all. That does no harm: the
reference engine says whether a deal must be refused.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import permutations
from random import Random
from typing import NamedTuple

from khfs_ref import Game, Rules
from khfs_ref.core.rules import UNDEALT
from khfs_verify.conformance.generation.random_games import not_a_card
from khfs_verify.conformance.scripts import Script


@dataclass
class _Piles:
    """A deal to edit, each pile in a random order. ``one`` and ``other`` are two of the hands.

    The cards ``left_over`` lie as the rules say, and are dropped if the rules have none.
    """

    centre: list[str]
    hands: list[list[str]]
    left_over: list[str]
    one: list[str]
    other: list[str]
    unknown: str
    last_kind: frozenset[str]


class Defect(NamedTuple):
    """An edit of a deal, and the rule that it is meant to break."""

    rule: str
    name: str
    edit: Callable[[_Piles], object]

    @property
    def id(self) -> str:
        return f"{self.rule.lower()}.{self.name}"


def with_defect(game: Game, defect: Defect, random: Random) -> Script:
    centre, rest, *hands = (
        random.sample(pile, len(pile))
        for pile in (game.solution, game.face_up + game.face_down, *game.hands)
    )
    one, other = random.sample(hands, 2)
    deck = game.rules.deck
    piles = _Piles(centre, hands, rest, one, other, not_a_card(deck, random), deck.kind_sets[-1])
    with suppress(IndexError, StopIteration):  # the deal has no card for this defect
        defect.edit(piles)
    face_up, face_down = (tuple(rest) if game.rules.leftovers == way else () for way in UNDEALT)
    rules = game.rules.to_json()
    return Script(rules, tuple(centre), tuple(map(tuple, hands)), (), face_up, face_down)


def defects_for(rules: Rules) -> tuple[Defect, ...]:
    """Those of an option come only with it, so that a draw under other rules stays the same."""
    face_down = FACE_DOWN_DEFECTS if rules.leftovers == "face_down" else ()
    general = (each for each in DEFECTS if not (face_down and each.name.startswith("face-up")))
    return *general, *face_down, *(HAND_SIZE_DEFECTS if rules.hand_size else ())


def with_a_card_moved(game: Game) -> Iterator[Script]:
    """For each two hands, the deal with a card moved from the first to the second."""
    for giver, taker in permutations(range(game.players), 2):
        hands = list(game.hands)
        hands[taker] += hands[giver][:1]
        hands[giver] = hands[giver][1:]
        yield replace(Script.of(game), hands=tuple(hands))


def _two_of_a_kind(piles: _Piles) -> None:
    hand, card = next((h, c) for h in piles.hands for c in h if c in piles.last_kind)
    at = next(at for at, hidden in enumerate(piles.centre) if hidden not in piles.last_kind)
    hand[hand.index(card)] = piles.centre[at]
    piles.centre[at] = card


def _replace_one(pile: list[str], card: str) -> None:
    pile[0] = card


def _take_one_each(piles: _Piles) -> list[str]:
    return [hand.pop() for hand in piles.hands]


def _two_apart(piles: _Piles) -> None:
    smallest, *_, largest = sorted(piles.hands, key=len)
    largest.append(smallest.pop())


def _deal_leftovers(piles: _Piles) -> None:
    for hand in piles.hands[: len(piles.left_over)]:
        hand.append(piles.left_over.pop())


def _one_round_more(piles: _Piles) -> None:
    if len(piles.left_over) >= len(piles.hands):
        _deal_leftovers(piles)


def _one_round_less(piles: _Piles) -> None:
    piles.left_over.extend(_take_one_each(piles))


def _all_dealt(piles: _Piles) -> None:
    for _ in range(len(piles.left_over) // len(piles.hands)):
        _deal_leftovers(piles)


def _redeal(piles: _Piles, seats: int) -> None:
    pack = [card for hand in piles.hands for card in hand]
    piles.hands[:] = [pack[seat::seats] for seat in range(seats)]


DEFECTS = (
    Defect("TABLE-1", "too-few", lambda p: _redeal(p, 1)),
    Defect("TABLE-1", "one-too-many", lambda p: _redeal(p, 11)),
    Defect("DEAL-1", "two-of-a-kind", _two_of_a_kind),
    Defect("DEAL-1", "card-missing", lambda p: p.centre.pop()),
    Defect("DEAL-1", "card-dealt", lambda p: p.one.append(p.centre.pop())),
    Defect("DEAL-1", "card-too-many", lambda p: p.centre.append(p.one.pop())),
    Defect("DEAL-1", "repeated-card", lambda p: p.centre.append(p.centre[0])),
    Defect("DEAL-1", "unknown-card", lambda p: _replace_one(p.centre, p.unknown)),
    Defect("DEAL-2", "card-in-two-hands", lambda p: _replace_one(p.one, p.other[0])),
    Defect("DEAL-2", "card-twice-in-a-hand", lambda p: _replace_one(p.one, p.one[1])),
    Defect("DEAL-2", "centre-card-in-a-hand", lambda p: _replace_one(p.one, p.centre[0])),
    Defect("DEAL-2", "face-up-card-in-a-hand", lambda p: _replace_one(p.one, p.left_over[0])),
    Defect("DEAL-2", "face-up-card-missing", lambda p: p.left_over.pop()),
    Defect("DEAL-2", "unknown-card", lambda p: _replace_one(p.one, p.unknown)),
    Defect("DEAL-2", "card-missing", lambda p: p.one.pop()),
    Defect("DEAL-2", "card-repeated", lambda p: p.one.append(p.other[0])),
    Defect("DEAL-2", "cards-missing", _take_one_each),
    Defect("DEAL-3", "uneven", _two_apart),
    Defect("DEAL-3", "leftovers-dealt", _deal_leftovers),
    Defect("DEAL-4", "two-apart", _two_apart),
    Defect("DEAL-7", "too-many", _one_round_less),
)
FACE_DOWN_DEFECTS = (
    Defect("DEAL-2", "face-down-card-in-a-hand", lambda p: _replace_one(p.left_over, p.one[0])),
    Defect("DEAL-2", "face-down-card-missing", lambda p: p.left_over.pop()),
    Defect("DEAL-2", "face-down-twice", lambda p: _replace_one(p.left_over, p.left_over[1])),
    Defect("DEAL-2", "centre-card-face-down", lambda p: _replace_one(p.left_over, p.centre[0])),
    Defect("DEAL-2", "unknown-card-face-down", lambda p: _replace_one(p.left_over, p.unknown)),
    Defect("DEAL-8", "too-many", _one_round_less),
)
HAND_SIZE_DEFECTS = (
    Defect("DEAL-9", "hands-too-small", _one_round_less),
    Defect("DEAL-9", "hands-too-large", _one_round_more),
    Defect("DEAL-9", "as-many-as-go-round", _all_dealt),
)
