"""Exact odds: how many deals fit a viewer's evidence, for every card and place."""

from contextlib import suppress
from dataclasses import dataclass
from math import factorial, prod

import numpy as np

from khfs_ref import BadInput, Deck
from khfs_verify.errors import Undecided
from khfs_verify.knowledge.counting import sieve, trellis
from khfs_verify.knowledge.counting.puzzle import Puzzle, Tally, puzzle_of
from khfs_verify.knowledge.evidence import Evidence

MAX_CARDS = 40
MAX_WORK = 2_000_000_000  # cells of the trellis, which is some ten seconds
_ALWAYS_SIEVED = 13  # open cards, up to which the sieve is the quicker


@dataclass(frozen=True)
class Odds:
    """``counts[card][place]``, with the centre last. Only possible solutions are listed."""

    deals: int
    counts: tuple[tuple[int, ...], ...]
    solutions: dict[tuple[int, ...], int]


def check_deck_size(deck: Deck) -> None:
    if len(deck.cards) > MAX_CARDS:
        raise BadInput(f"deduction takes at most {MAX_CARDS} cards; the deck has {len(deck.cards)}")


def count_deals(evidence: Evidence) -> Odds:
    """Raises :class:`Undecided` past the budget, which a deck of up to 22 cards never reaches."""
    check_deck_size(evidence.deck)
    puzzle = puzzle_of(evidence)
    if puzzle is None:
        return Odds(0, ((0,) * (evidence.centre + 1),) * len(evidence.deck.cards), {})
    return solve(puzzle)


def solve(puzzle: Puzzle) -> Odds:
    return odds_of(puzzle, _quickest_tally(puzzle))


def odds_of(puzzle: Puzzle, tally: Tally) -> Odds:
    deals, counts = sum(tally.solutions.values()), tally.counts.tolist()
    for card, places in enumerate(puzzle.places):
        if len(places) == 1:
            counts[card][min(places)] = deals
    solutions = {cards: count for cards, count in tally.solutions.items() if count}
    return Odds(deals, tuple(map(tuple, counts)), solutions)


def _quickest_tally(puzzle: Puzzle) -> Tally:
    """The trellis is quick with few notes, and the sieve with few open cards."""
    cards = len(puzzle.open_cards)
    if cards > sieve.MAX_OPEN_CARDS:
        return trellis_tally(puzzle, MAX_WORK)
    if cards > _ALWAYS_SIEVED:
        with suppress(Undecided):
            return trellis_tally(puzzle, 2**cards * 12)
    return sieve.sieve(puzzle)


def trellis_tally(puzzle: Puzzle, work: int) -> Tally:
    budget = trellis.Budget(work)
    layers = trellis.build(puzzle, puzzle.card_order, budget)
    if layers and not layers[0].onward.size:
        return Tally(np.zeros((len(puzzle.places), puzzle.centre + 1), object), {})
    hands = factorial(sum(puzzle.room)) // prod(map(factorial, puzzle.room))
    is_small = hands * prod(map(len, puzzle.candidates)) < 2**63
    return trellis.tally(puzzle, layers, budget, np.int64 if is_small else object)
