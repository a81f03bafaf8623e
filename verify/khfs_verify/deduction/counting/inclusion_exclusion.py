"""Counting deals by inclusion and exclusion over the sets of open cards.

Hands of the right sizes that cover all the cards are a deal. Choosing every hand from within a set
of cards is a mere product, and an alternating sum over the subsets keeps the choices that cover it.
The cost doubles with each open card, but does not depend on the notes at all.
If hand sizes are unknown, the products are kept apart by how many of the hands are larger ones.
"""

from itertools import chain, combinations, product

import numpy as np
from numpy.typing import NDArray

from khfs_verify.deduction.propagation import Puzzle, Tally

MAX_OPEN_CARDS = 22  # no count of a card or a solution can then reach 2**64, so sums may wrap
Table = NDArray[np.unsignedinteger]  # a number for each set of open cards


def sieve(puzzle: Puzzle) -> Tally:
    cards, centre = puzzle.open_cards, puzzle.centre
    bit = {card: 1 << index for index, card in enumerate(cards)}
    everything = (1 << len(cards)) - 1
    solutions = list(product(*puzzle.candidates))
    for guess in puzzle.not_hidden:
        solutions = [solution for solution in solutions if not guess.issubset(solution)]
    for some in (some for place, some in puzzle.clauses if place == centre):
        solutions = [solution for solution in solutions if not some.isdisjoint(solution)]
    # For each place, the sets of the least size that it may have, and then any larger ones.
    choices = {
        seat: [_hands(puzzle, seat, room + more, bit) for more in range(1 + is_unsure)]
        for seat, room in enumerate(puzzle.room)
        if (is_unsure := seat in puzzle.one_more) or room
    }
    choices[centre] = [np.array([sum(bit.get(c, 0) for c in s) for s in solutions], np.int64)]
    tables = iter(_within_each_set([*chain(*choices.values())], len(cards)))
    within = {place: [next(tables) for _ in by_size] for place, by_size in choices.items()}
    larger = len(cards) - sum(puzzle.room) - sum(len(kind) > 1 for kind in puzzle.candidates)

    counts = np.zeros((len(puzzle.places), centre + 1), object)
    if not 0 <= larger <= len(puzzle.one_more):
        return Tally(counts, {})
    bits = np.array(list(bit.values()), np.int64)
    for place, by_size in choices.items():
        others = _products([within[other] for other in within if other != place], larger, len(bits))
        for sets, table in zip(by_size, reversed(others), strict=False):
            _fold_subsets(table, np.subtract)
            deals = table[everything ^ sets]  # for each set that this place may have
            held = deals @ (sets[:, None] & bits != 0).astype(np.uint64)
            counts[cards, place] += held.astype(object)
    return Tally(counts, dict(zip(solutions, deals.tolist(), strict=True)))


def _hands(puzzle: Puzzle, seat: int, size: int, bit: dict[int, int]) -> NDArray[np.int64]:
    allowed = [bit[card] for card in bit if seat in puzzle.places[card]]
    hands = np.fromiter(map(sum, combinations(allowed, size)), np.int64)
    for holder, cards in puzzle.clauses:
        if holder == seat:
            hands = hands[hands & sum(bit[card] for card in cards) != 0]
    return hands


def _products(places: list[list[Table]], larger: int, cards: int) -> NDArray[np.uint64]:
    """The choices within each set for all these places, with 0, 1, ... ``larger`` larger hands."""
    products = np.zeros((larger + 1, 1 << cards), np.uint64)
    products[0] = 1
    for least, *more in places:
        grown = [products[:-1] * table for table in more]
        products *= least
        for each in grown:
            products[1:] += each
    return products


def _within_each_set(families: list[NDArray[np.int64]], cards: int) -> Table:
    """A row for each family of sets."""
    table = np.zeros((len(families), 1 << cards), np.min_scalar_type(max(map(len, families))))
    for row, sets in zip(table, families, strict=True):
        row[sets] = 1
    _fold_subsets(table, np.add)
    return table


def _fold_subsets(table: Table, fold: np.ufunc) -> None:
    """Add to each set's entry those of all its subsets, or undo that by subtracting."""
    for index in range(table.shape[-1].bit_length() - 1):
        halves = table.reshape(-1, 2, 1 << index)
        # NumPy is slow on very short rows, so those are taken a column at a time.
        for part in np.moveaxis(halves, 2, 0) if index < 3 and table.size > 4096 else [halves]:
            fold(part[:, 1], part[:, 0], out=part[:, 1])
