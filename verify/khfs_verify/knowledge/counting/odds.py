"""Exact odds: how many deals fit a viewer's evidence, for every card and place."""

from contextlib import suppress
from dataclasses import dataclass

from khfs_ref import BadInput, Deck
from khfs_verify.errors import Undecided
from khfs_verify.knowledge.counting import sieve
from khfs_verify.knowledge.counting.paths import count_paths
from khfs_verify.knowledge.counting.puzzle import Puzzle, Tally, puzzle_of
from khfs_verify.knowledge.counting.trellis import Budget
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
        return count_paths(puzzle, Budget(MAX_WORK))
    if cards > _ALWAYS_SIEVED:
        with suppress(Undecided):
            return count_paths(puzzle, Budget(2**cards * 12))
    return sieve.sieve(puzzle)
