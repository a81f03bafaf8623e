"""Counting the deals of a residual problem by inclusion and exclusion over the sets of open cards.

Each place has a family of sets that it may get: for a seat, the hands that meet its clauses; for
the centre, the solutions that meet its constraints. A deal takes one set from each family so that
together they cover the open cards. Their sizes add up to the number of those cards, so sets that
cover them are disjoint, and each deal is one such choice.

This is set partitioning by inclusion and exclusion (Björklund, Husfeldt and Koivisto, 2009). The
zeta transform gives, for every set X, how many of a family's sets lie within X. The product over
the families counts the choices that lie within X, and its Möbius transform counts those that cover
X exactly. Leaving one place out of the product gives the deals for each set that it may get.

The clause of a gap spans several places, so no family can meet it alone. The deals that meet it are
all deals less those that break it, and those just keep some cards out of some places. So gaps add a
second alternating sum, over the sets of their clauses, and each clause doubles the cost.

The arithmetic is modulo 2**64, and sums on the way may wrap. That is exact as long as each result
is less than 2**64. With 22 open cards and 10 seats, the largest count for one solution or one cell
is 0.95 * 2**64; a test computes that bound. The cost is about n * 2**n for n open cards.
"""

from collections.abc import Sequence
from itertools import chain, combinations, product

import numpy as np
from numpy.typing import NDArray

from khfs_verify.deduction.residual import OpenCounts, Residual

MAX_OPEN_CARDS = 22
MAX_GAP_CLAUSES = 6
Family = NDArray[np.int64]  # sets of open cards, with one bit for each card
Table = NDArray[np.unsignedinteger]  # a number for each set of open cards


def can_count(residual: Residual) -> bool:
    is_small = len(residual.open_cards) <= MAX_OPEN_CARDS and len(residual.gaps) <= MAX_GAP_CLAUSES
    return is_small and not residual.conditions


def count(residual: Residual) -> OpenCounts:
    """For a residual problem that :func:`can_count` accepts."""
    by_cell, by_solution = _count_without(residual, set())
    for size in range(1, len(residual.gaps) + 1):
        for broken in combinations(residual.gaps, size):
            barred = {(card, place) for card, places in chain(*broken) for place in places}
            term = _count_without(residual, barred)
            by_cell += (-1) ** size * term.by_cell
            for solution, deals in term.by_solution.items():
                by_solution[solution] += (-1) ** size * deals
    return OpenCounts(by_cell, by_solution)


def _count_without(residual: Residual, barred: set[tuple[int, int]]) -> OpenCounts:
    """The deals in which none of these cells is true, whether or not they meet the gaps."""
    cards = residual.open_cards
    counts = np.zeros((len(residual.places), len(residual.all_places)), object)
    # The cards that are left over say how many seats of ``one_more`` get a larger hand.
    to_hide = len([kind for kind in residual.maybe_hidden if len(kind) > 1])
    larger_hands = len(cards) - sum(residual.hands.values()) - to_hide
    if not 0 <= larger_hands <= len(residual.one_more):
        return OpenCounts(counts, {})

    bit = {card: 1 << index for index, card in enumerate(cards)}
    not_hidden = {card for card, place in barred if place == residual.centre}
    solutions = list(filter(not_hidden.isdisjoint, _solutions(residual)))
    families = _families(residual, solutions, bit)
    for card, place in barred:
        families[place] = [sets[sets & bit[card] == 0] for sets in families[place]]
    tables = iter(_zeta_transforms([*chain(*families.values())], len(cards)))
    within = {place: [next(tables) for _ in by_size] for place, by_size in families.items()}

    everything = (1 << len(cards)) - 1
    bits = np.array(list(bit.values()), np.int64)
    by_solution = {}
    for place, by_size in families.items():
        others = [within[other] for other in within if other != place]
        products = _products(others, larger_hands, len(cards))
        # If this place takes a larger hand, the others take one fewer.
        for sets, table in zip(by_size, reversed(products), strict=False):
            _subset_transform(table, np.subtract)
            deals = table[everything ^ sets]  # for each set, the ways to deal the other cards
            has_card = sets[:, None] & bits != 0
            counts[cards, place] += (deals @ has_card.astype(np.uint64)).astype(object)
            if place == residual.centre:
                by_solution = dict(zip(solutions, deals.tolist(), strict=True))
    return OpenCounts(counts, by_solution)


def _solutions(residual: Residual) -> list[tuple[int, ...]]:
    """The solutions that meet the constraints on the centre."""
    solutions = list(product(*residual.maybe_hidden))
    for cards in residual.not_hidden:
        solutions = [solution for solution in solutions if not cards.issubset(solution)]
    for place, cards in residual.clauses:
        if place == residual.centre:
            solutions = [solution for solution in solutions if not cards.isdisjoint(solution)]
    return solutions


def _families(
    residual: Residual, solutions: Sequence[tuple[int, ...]], bit: dict[int, int]
) -> dict[int, list[Family]]:
    """For each place that is not full, the sets of its least size, and then any larger ones."""
    families = {}
    for seat, room in residual.hands.items():
        if seat in residual.one_more:
            families[seat] = [_hands(residual, seat, size, bit) for size in (room, room + 1)]
        elif room:
            families[seat] = [_hands(residual, seat, room, bit)]
    hidden = [sum(bit.get(card, 0) for card in solution) for solution in solutions]
    families[residual.centre] = [np.array(hidden, np.int64)]
    return families


def _hands(residual: Residual, seat: int, size: int, bit: dict[int, int]) -> Family:
    allowed = [bit[card] for card in bit if seat in residual.places[card]]
    hands = np.fromiter(map(sum, combinations(allowed, size)), np.int64)
    for place, cards in residual.clauses:
        if place == seat:
            hands = hands[hands & sum(bit[card] for card in cards) != 0]
    return hands


def _zeta_transforms(families: Sequence[Family], cards: int) -> Table:
    """A row for each family: for each set of cards, how many of the family's sets lie within it."""
    table = np.zeros((len(families), 1 << cards), np.min_scalar_type(max(map(len, families))))
    for row, sets in zip(table, families, strict=True):
        row[sets] = 1
    _subset_transform(table, np.add)
    return table


def _products(places: Sequence[list[Table]], larger_hands: int, cards: int) -> NDArray[np.uint64]:
    """Row k has, for each set, the choices within it for these places, with k larger hands."""
    products = np.zeros((larger_hands + 1, 1 << cards), np.uint64)
    products[0] = 1
    for smaller, *larger in places:
        with_larger = [products[:-1] * table for table in larger]
        products *= smaller
        for each in with_larger:
            products[1:] += each
    return products


def _subset_transform(table: Table, operation: np.ufunc) -> None:
    """In place: the zeta transform with ``np.add``, and the Möbius with ``np.subtract``."""
    for index in range(table.shape[-1].bit_length() - 1):
        pairs = table.reshape(-1, 2, 1 << index)  # the sets without this card, and with it
        # NumPy is slow on very short rows, so those are taken a column at a time.
        by_column = index < 3 and table.size > 4096
        for part in np.moveaxis(pairs, 2, 0) if by_column else [pairs]:
            operation(part[:, 1], part[:, 0], out=part[:, 1])
