"""Counting deals by inclusion and exclusion over the sets of open cards.

Hands of the right sizes that cover all the cards are a deal. Choosing every hand from within a set
of cards is a mere product, and an alternating sum over the subsets keeps the choices that cover it.
The cost doubles with each open card, but does not depend on the notes at all.
"""

from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray

from khfs_verify.knowledge.counting.puzzle import Puzzle, Tally

MAX_OPEN_CARDS = 22  # no count can then reach 2**64, so sums may wrap on the way


def sieve(puzzle: Puzzle) -> Tally:
    cards = puzzle.open_cards
    bit = {card: 1 << index for index, card in enumerate(cards)}
    everything = (1 << len(cards)) - 1
    solutions = [
        solution
        for solution in product(*puzzle.candidates)
        if not any(guess.issubset(solution) for guess in puzzle.not_hidden)
    ]
    centres = np.array([sum(bit.get(c, 0) for c in solution) for solution in solutions], np.int64)
    choices = {seat: _hands(puzzle, seat, bit) for seat, room in enumerate(puzzle.room) if room}
    choices[puzzle.centre] = centres
    within = {place: _within_each_set(sets, len(cards)) for place, sets in choices.items()}

    counts = np.zeros((len(puzzle.places), puzzle.centre + 1), object)
    bits = np.array(list(bit.values()), np.int64)
    for place, sets in choices.items():
        others = np.ones(everything + 1, np.uint64)
        for other in within.keys() - {place}:
            others *= within[other]
        _fold_subsets(others, np.subtract)
        deals = others[everything ^ sets]  # for each set that this place may have
        counts[cards, place] = (deals @ (sets[:, None] & bits != 0).astype(np.uint64)).tolist()
    return Tally(counts, dict(zip(solutions, deals.tolist(), strict=True)))


def _hands(puzzle: Puzzle, seat: int, bit: dict[int, int]) -> NDArray[np.int64]:
    allowed = [bit[card] for card in bit if seat in puzzle.places[card]]
    hands = np.fromiter(map(sum, combinations(allowed, puzzle.room[seat])), np.int64)
    for holder, cards in puzzle.clauses:
        if holder == seat:
            hands = hands[hands & sum(bit[card] for card in cards) != 0]
    return hands


def _within_each_set(sets: NDArray[np.int64], cards: int) -> NDArray[np.unsignedinteger]:
    table = np.zeros(1 << cards, np.min_scalar_type(len(sets)))
    table[sets] = 1
    _fold_subsets(table, np.add)
    return table


def _fold_subsets(table: NDArray[np.unsignedinteger], fold: np.ufunc) -> None:
    """Add to each set's entry those of all its subsets, or undo that by subtracting."""
    for index in range(len(table).bit_length() - 1):
        halves = table.reshape(-1, 2, 1 << index)
        # NumPy is slow on very short rows, so those are taken a column at a time.
        for part in np.moveaxis(halves, 2, 0) if index < 3 and len(table) > 4096 else [halves]:
            fold(part[:, 1], part[:, 0], out=part[:, 1])
