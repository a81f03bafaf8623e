"""Deals with something changed, which most often makes them illegal."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import permutations
from random import Random

from khfs_ref import Game
from khfs_verify.conformance.generation.random_games import not_a_card
from khfs_verify.conformance.scripts import Script


@dataclass
class _Piles:
    """``one`` and ``other`` are two of the hands, and every pile is in a random order."""

    centre: list[str]
    hands: list[list[str]]
    face_up: list[str]
    one: list[str]
    other: list[str]
    stranger: str
    of_last_kind: frozenset[str]


def _two_of_a_kind(piles: _Piles) -> None:
    hand, card = next((h, c) for h in piles.hands for c in h if c in piles.of_last_kind)
    at = next(at for at, card in enumerate(piles.centre) if card not in piles.of_last_kind)
    hand[hand.index(card)], piles.centre[at] = piles.centre[at], card


def _in_place_of_one(pile: list[str], card: str) -> None:
    pile[0] = card


def _round_taken(piles: _Piles) -> list[str]:
    return [hand.pop() for hand in piles.hands]


def _two_apart(piles: _Piles) -> None:
    smallest, *_, largest = sorted(piles.hands, key=len)
    largest.append(smallest.pop())


def _dealt_out(piles: _Piles) -> None:
    for hand in piles.hands[: len(piles.face_up)]:
        hand.append(piles.face_up.pop())


def _seated(piles: _Piles, seats: int) -> None:
    pack = [card for hand in piles.hands for card in hand]
    piles.hands[:] = [pack[seat::seats] for seat in range(seats)]


# Each is named after the rule that it is meant to break.
SPOILERS: dict[str, Callable[[_Piles], object]] = {
    "table-1.too-few": lambda piles: _seated(piles, 1),
    "table-1.one-too-many": lambda piles: _seated(piles, 11),
    "deal-1.two-of-a-kind": _two_of_a_kind,
    "deal-1.card-missing": lambda piles: piles.centre.pop(),
    "deal-1.card-dealt": lambda piles: piles.one.append(piles.centre.pop()),
    "deal-1.card-too-many": lambda piles: piles.centre.append(piles.one.pop()),
    "deal-1.repeated-card": lambda piles: piles.centre.append(piles.centre[0]),
    "deal-1.unknown-card": lambda piles: _in_place_of_one(piles.centre, piles.stranger),
    "deal-2.card-in-two-hands": lambda piles: _in_place_of_one(piles.one, piles.other[0]),
    "deal-2.card-twice-in-a-hand": lambda piles: _in_place_of_one(piles.one, piles.one[1]),
    "deal-2.centre-card-in-a-hand": lambda piles: _in_place_of_one(piles.one, piles.centre[0]),
    "deal-2.face-up-card-in-a-hand": lambda piles: _in_place_of_one(piles.one, piles.face_up[0]),
    "deal-2.face-up-card-missing": lambda piles: piles.face_up.pop(),
    "deal-2.unknown-card": lambda piles: _in_place_of_one(piles.one, piles.stranger),
    "deal-2.card-missing": lambda piles: piles.one.pop(),
    "deal-2.card-repeated": lambda piles: piles.one.append(piles.other[0]),
    "deal-2.cards-missing": _round_taken,
    "deal-3.uneven": _two_apart,
    "deal-3.leftovers-dealt": _dealt_out,
    "deal-4.two-apart": _two_apart,
    "deal-7.too-many": lambda piles: piles.face_up.extend(_round_taken(piles)),
}


def spoilt_deal(game: Game, spoiler: str, random: Random) -> Script:
    """It stays legal if it has nothing that can be spoilt in this way."""
    centre, face_up, *hands = (
        random.sample(pile, len(pile)) for pile in (game.solution, game.face_up, *game.hands)
    )
    deck, (one, other) = game.rules.deck, random.sample(hands, 2)
    piles = _Piles(centre, hands, face_up, one, other, not_a_card(deck, random), deck.kind_sets[-1])
    with suppress(IndexError, StopIteration):
        SPOILERS[spoiler](piles)
    script = Script(game.rules.to_json(), tuple(centre), tuple(map(tuple, hands)))
    return replace(script, face_up=tuple(face_up)) if game.view().face_up is not None else script


def every_card_moved(game: Game) -> Iterator[Script]:
    """The deal with one card moved from each hand to each other one, which may leave it legal."""
    script = Script.of(game)
    for giver, taker in permutations(range(game.players), 2):
        hands = list(script.hands)
        hands[giver], hands[taker] = hands[giver][1:], hands[taker] + hands[giver][:1]
        yield replace(script, hands=tuple(hands))
