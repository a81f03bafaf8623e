"""The deals of a puzzle as paths through a layered graph, with one layer for each open card.

A node is what the later cards need to know of the earlier ones: the room left in each hand, the
kinds still missing from the centre, the notes that are not yet satisfied, and what house rules
still ask. Cards that nothing is known of need no layers: a formula gives the ways to deal them.

Counting deals as the paths through a trellis. The cost grows with the notes that overlap.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from math import comb, gcd
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from khfs_verify.deduction.propagation import Puzzle, Tally
from khfs_verify.runtime.errors import Undecided

_MOST_AT_ONCE = 100_000_000  # cells, which keeps memory under a gigabyte


@dataclass(frozen=True)
class Layer:
    """``onward[i, node]`` is the next node with the card at ``places[i]``; -1 is a dead end."""

    card: int
    places: list[int]
    onward: NDArray[np.intp]
    next_width: int


class Trellis(NamedTuple):
    """For each last node, ``endings`` counts the ways to place the cards that have no layer, and
    ``in_hands`` those of them that put none in the centre."""

    layers: list[Layer]
    endings: NDArray[Any]
    in_hands: NDArray[Any]


class Budget:
    """Work is counted, not timed, so that the same question always gets the same answer."""

    def __init__(self, cells: float) -> None:
        self._left = cells

    def spend(self, cells: float) -> None:
        self._left -= cells
        if self._left < 0 or cells > _MOST_AT_ONCE:
            raise Undecided("too many deals are open to work this out exactly within the budget")


def build(puzzle: Puzzle, wanted: set[int], budget: Budget) -> Trellis:
    """Only the nodes that some deal passes. Each open card in ``wanted`` is sure of a layer."""
    rest = [card for card in puzzle.free_cards if card not in wanted]
    order = [card for card in puzzle.card_order if card not in rest]
    house = _house_transitions(puzzle, order)
    coding, layers = _Coding(puzzle, order + rest, house or {}), []
    nodes = np.array([] if house is None else [coding.start], coding.dtype)
    for card in order:
        places = sorted(puzzle.places[card])
        budget.spend(len(nodes) * len(places) * (10 if coding.dtype is np.int64 else 100))
        moved, allowed = coding.move(nodes, card, places)
        onward = np.full(moved.shape, -1)
        nodes, onward[allowed] = _numbered(moved[allowed])
        layers.append(Layer(card, places, onward, len(nodes)))
    endings, in_hands = _endings(puzzle, rest, coding.rooms(nodes))
    alive = endings != 0
    return Trellis(list(_without_dead_ends(layers, alive))[::-1], endings[alive], in_hands[alive])


def _numbered(codes: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """As ``np.unique``, but by merging, for the codes come in long rising runs."""
    order = codes.argsort(kind="stable")
    rising, is_new = codes[order], np.ones(len(codes), bool)
    is_new[1:] = rising[1:] != rising[:-1]
    numbers = np.empty_like(order)
    numbers[order] = is_new.cumsum() - 1
    return rising[is_new], numbers


def _house_transitions(puzzle: Puzzle, order: list[int]) -> dict[int, NDArray[np.int64]] | None:
    if not puzzle.conditions:
        return {}
    from khfs_verify.deduction.counting.automaton import transitions  # it loads the BDD library

    return transitions(puzzle, order)


def _without_dead_ends(layers: list[Layer], alive: Any) -> Iterator[Layer]:
    for layer in reversed(layers):
        kept = np.flatnonzero(alive)
        renumbered = np.full(len(alive) + 1, -1)
        renumbered[kept] = np.arange(len(kept))
        onward = renumbered[layer.onward]
        alive = (onward >= 0).any(axis=0)
        yield Layer(layer.card, layer.places, onward[:, alive], len(kept))


def _endings(puzzle: Puzzle, cards: list[int], rooms: NDArray[np.int64]) -> tuple[Any, Any]:
    """``rooms`` has a row for each node: the room left in each hand, and then for each kind."""
    seats = puzzle.centre
    missing = rooms[:, seats:]
    to_hide = np.where(missing, [len(set(kind) & set(cards)) for kind in puzzle.candidates], 1)
    # Hands that differ only in their order are filled in as many ways, so each sort is done once.
    hands = np.sort(2 * rooms[:, :seats] + [seat in puzzle.one_more for seat in range(seats)])
    sorts = np.column_stack([len(cards) - missing.sum(axis=1), hands]).astype(np.int8)
    distinct, sort_of = np.unique(sorts.view(f"V{seats + 1}").ravel(), return_inverse=True)
    ways = [_fillings(*sort) for sort in distinct.view(np.int8).reshape(-1, seats + 1).tolist()]
    filled = np.array(ways, object)[sort_of]
    return filled * to_hide.prod(axis=1), filled * ~missing.any(axis=1)


@cache
def _fillings(cards: int, *hands: int) -> int:
    """A hand is twice its room, and one more if its last place may stay empty."""
    if not hands:
        return int(cards == 0)
    room, spare = divmod(hands[0], 2)
    takes = range(max(0, room - spare), min(room, cards) + 1)
    return sum(comb(cards, taken) * _fillings(cards - taken, *hands[1:]) for taken in takes)


class _Coding:
    """A node as one integer, with a field of bits for the room left in each quota, a bit for
    each note that is waiting, and above those the state of the house rules."""

    def __init__(self, puzzle: Puzzle, order: Sequence[int], house: Mapping[int, NDArray[Any]]):
        self._house = house
        self._unit: dict[tuple[int, int], int] = {}
        self._field: dict[tuple[int, int], int] = {}
        self._leeway: dict[tuple[int, int], int] = {}  # the most room that may be left after it
        self._retires = dict.fromkeys(order, 0)  # the fields that no later card looks at
        self._quotas: list[tuple[int, int]] = []
        self.start = self._bits = 0
        for seat, room in enumerate(puzzle.room):
            cards = [card for card in order if seat in puzzle.places[card]]
            self._add_quota(seat, cards, room, spare=seat in puzzle.one_more)
        for kind in puzzle.candidates:
            self._add_quota(puzzle.centre, [card for card in order if card in kind], 1, spare=False)
        self._add_notes(puzzle, order)
        states = max((table.size for table in house.values()), default=0)
        self.dtype = np.int64 if self._bits + states.bit_length() < 63 else object

    def _add_quota(self, place: int, cards: list[int], least: int, *, spare: bool) -> None:
        room, shift = least + spare if cards else 0, self._bits
        field = (1 << room.bit_length()) - 1
        for later, card in enumerate(reversed(cards)):
            self._unit[card, place], self._field[card, place] = 1 << shift, field << shift
            self._leeway[card, place] = min(later + spare, field) << shift
        for card in cards[-1:]:
            self._retires[card] |= field << shift
        self._quotas.append((shift, field))
        self.start |= room << shift
        self._bits += room.bit_length()

    def _add_notes(self, puzzle: Puzzle, order: Sequence[int]) -> None:
        self._opens, self._closes = dict.fromkeys(order, 0), dict.fromkeys(order, 0)
        self._settles = dict.fromkeys(self._unit, 0)
        notes = [({place}, cards) for place, cards in puzzle.clauses]
        notes += [(set(range(puzzle.centre)), cards) for cards in puzzle.not_hidden]
        spans = [(sorted(map(order.index, cards)), places) for places, cards in notes]
        busy_until: list[int] = []  # a note needs its bit only from its first card to its last
        for span, places in sorted(spans, key=lambda item: item[0]):
            slot = next((i for i, end in enumerate(busy_until) if end < span[0]), len(busy_until))
            busy_until[slot : slot + 1] = [span[-1]]
            flag = 1 << (self._bits + slot)
            self._opens[order[span[0]]] |= flag
            self._closes[order[span[-1]]] |= flag
            for card in map(order.__getitem__, span):
                for place in places & puzzle.places[card]:
                    self._settles[card, place] |= flag
        self._bits += len(busy_until)

    def move(self, nodes: NDArray[Any], card: int, places: list[int]) -> tuple[Any, Any]:
        """For each place and node, the next node and whether the card may go there."""
        keys = [(card, place) for place in places]
        rows = [(self._unit[k], self._field[k], ~self._settles[k], self._leeway[k]) for k in keys]
        unit, field, unsettled, leeway = np.array(rows, self.dtype).T[:, :, None]
        room = nodes & field
        moved = ((nodes | self._opens[card]) & unsettled) - unit
        needs_it = room > leeway
        is_spared = needs_it.sum(axis=0) == needs_it  # no other place needs the card
        allowed = (room != 0) & is_spared & (moved & self._closes[card] == 0)
        if card in self._house:
            state = self._house[card][:, (nodes >> self._bits).astype(np.intp)]
            moved = moved & ((1 << self._bits) - 1) | state.astype(self.dtype) << self._bits
            allowed &= state >= 0
        return moved & ~self._retires[card], allowed

    def rooms(self, nodes: NDArray[Any]) -> NDArray[np.int64]:
        shifts, fields = np.array(self._quotas, self.dtype).T
        return np.asarray(nodes[:, None] >> shifts & fields, np.int64)


def count_paths(puzzle: Puzzle, budget: Budget) -> Tally:
    first_twin = {card: twins[0] for twins in puzzle.twins for card in twins}
    counted = set(first_twin.values())
    layers, endings, in_hands = build(puzzle, counted, budget)
    counts = np.zeros((len(puzzle.places), puzzle.centre + 1), object)
    if not len(endings):
        return Tally(counts, {})
    # Python's integers are slow, so they are kept for what cannot be made to fit in 64 bits.
    scale = gcd(*{*endings, *in_hands})
    endings, in_hands = endings // scale, in_hands // scale
    dtype: type = np.int64 if _to_the_end(layers, endings.astype(float))[0][0] < 2.0**62 else object

    ahead: NDArray[Any] = np.ones(1, dtype)
    for layer, behind in zip(layers, _to_the_end(layers, endings.astype(dtype))[1:], strict=True):
        counts[layer.card, layer.places] = (behind[layer.onward] @ ahead).tolist()
        reached: NDArray[Any] = np.zeros(layer.next_width + 1, dtype)
        np.add.at(reached, layer.onward.ravel(), np.tile(ahead, len(layer.places)))
        ahead = reached[:-1]
    found = _by_solution(puzzle, layers, in_hands.astype(dtype), counted, budget)
    stand_ins = ([first_twin[card] for card in kind] for kind in puzzle.candidates)
    deals = (found[solution] * scale for solution in product(*stand_ins))
    counts = counts[[first_twin[card] for card in range(len(counts))]] * scale
    return Tally(counts, dict(zip(product(*puzzle.candidates), deals, strict=True)))


def _to_the_end(layers: list[Layer], endings: NDArray[Any]) -> list[NDArray[Any]]:
    """Before each layer and after the last, the paths from each node; then 0, for a dead end."""
    behind = [np.concatenate([endings, np.zeros_like(endings[:1])])]
    for layer in reversed(layers):
        behind.append(np.zeros(layer.onward.shape[1] + 1, endings.dtype))
        behind[-2][layer.onward].sum(axis=0, out=behind[-1][:-1])
    return behind[::-1]


def _by_solution(
    puzzle: Puzzle, layers: list[Layer], endings: NDArray[Any], counted: set[int], budget: Budget
) -> dict[tuple[int, ...], int]:
    """Paths to the end, with an axis for each kind that says which card went to the centre.

    A node tells whether that card is still to come. If not, the first index stands for "none".
    """
    axes: list[list[int]] = [cards if len(cards) == 1 else [] for cards in puzzle.candidates]
    paths: Any = endings.reshape(-1, *[1] * len(axes))
    for layer in reversed(layers):
        budget.spend(layer.onward.size * paths[0].size * (10 if paths.dtype == object else 1))
        padded = np.concatenate([paths, np.zeros_like(paths[:1])])
        has_centre = layer.places[-1] == puzzle.centre
        paths = padded.take(layer.onward[0], axis=0)
        for onward in layer.onward[1 : len(layer.places) - has_centre]:
            paths += padded.take(onward, axis=0)
        if has_centre and layer.card in counted:
            kind = next(k for k, cards in enumerate(puzzle.kinds) if layer.card in cards)
            hidden = padded.take([0], axis=kind + 1)[layer.onward[-1]]
            paths = np.concatenate([paths, hidden], kind + 1) if axes[kind] else paths + hidden
            axes[kind].append(layer.card)
    return dict(zip(product(*axes), paths.ravel().tolist(), strict=True))
