"""Counting the deals of a residual problem by dynamic programming over a layered graph.

The open cards are placed one at a time, with a layer for each. A node is all that the later cards
need to know of the earlier ones: the room left in each hand, the kinds still missing from the
centre, the clauses that are begun and not yet satisfied, and the state of the house rules. An edge
puts the layer's card in one place, and exists only if that breaks no constraint. The graph is an
ordered multi-valued decision diagram, built from the top down.

A node has at most one edge for each place, so the placings that fit and the paths correspond one to
one. A backward pass counts the paths from each node to the end, and a forward pass those from the
start. The deals that put a card in a place are the sum, over those edges, of the two multiplied.

Two things keep the graph small. Of interchangeable cards only the first is counted, since the rest
have the same counts. Cards in no constraint need no layer, since a multinomial gives the ways to
deal them: each last node is weighted by it.

Counts are 64-bit integers if a pass in floating point shows that the total is under 2**62, and
Python's integers otherwise. Every node lies on a path, so no number on the way exceeds the total.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from math import comb, gcd
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from khfs_verify.deduction.residual import OpenCounts, Residual
from khfs_verify.runtime import preload
from khfs_verify.runtime.errors import Undecided

Array = NDArray[Any]  # of 64-bit numbers, or of Python's integers
NO_EDGE = -1  # as an index, it finds the 0 with which a layer's numbers are padded

_MOST_AT_ONCE = 100_000_000  # array entries, which keeps memory under a gigabyte
_WORK_PER_EDGE = 10  # of building it, beside that of adding a number along it
_COST_OF_PYTHON_INTEGERS = 10  # beside 64-bit ones


class WorkBudget:
    """A limit on the array entries that are computed.

    It is no deadline: work is counted and not timed, so one record always gets the same answer.
    """

    def __init__(self, entries: float) -> None:
        self._left = entries

    def spend(self, entries: float) -> None:
        self._left -= entries
        if self._left < 0 or entries > _MOST_AT_ONCE:
            raise Undecided("too many deals are open to work this out exactly within the budget")


@dataclass(frozen=True)
class Layer:
    """``successor[i, node]`` is the next node with the card at ``places[i]``, or ``NO_EDGE``."""

    card: int
    places: list[int]
    successor: NDArray[np.intp]
    next_width: int


class Graph(NamedTuple):
    """The layers, and two weights for each last node: the ways to deal the cards that have no
    layer, and those of the ways that put none of them in the centre."""

    layers: list[Layer]
    completions: Array
    completions_in_hands: Array


# Counting the paths


def count(residual: Residual, budget: WorkBudget) -> OpenCounts:
    """Raises :class:`Undecided` past the budget."""
    representative = {card: cards[0] for cards in residual.interchangeable for card in cards}
    counted = set(representative.values())
    layers, completions, in_hands = build_graph(residual, counted, budget)
    counts = np.zeros((len(residual.places), len(residual.all_places)), object)
    if not len(completions):
        return OpenCounts(counts, {})

    # Python's integers are slow, so a common factor is set aside to help the rest fit in 64 bits.
    factor = gcd(*{*completions, *in_hands})
    completions = completions // factor
    in_hands = in_hands // factor
    rough_total = _backward_pass(layers, completions.astype(float))[0][0]
    dtype: type = np.int64 if rough_total < 2.0**62 else object

    backward = _backward_pass(layers, completions.astype(dtype))
    forward: Array = np.ones(1, dtype)
    for layer, to_the_end in zip(layers, backward[1:], strict=True):
        counts[layer.card, layer.places] = _dot_each_row(to_the_end[layer.successor], forward)
        forward = _forward_step(layer, forward)
    by_cell = counts[[representative[card] for card in range(len(counts))]] * factor

    found = _by_solution(residual, layers, in_hands.astype(dtype), counted, budget)
    representatives = ([representative[card] for card in kind] for kind in residual.maybe_hidden)
    deals = (found[solution] * factor for solution in product(*representatives))
    return OpenCounts(by_cell, dict(zip(product(*residual.maybe_hidden), deals, strict=True)))


def _backward_pass(layers: Sequence[Layer], weights: Array) -> list[Array]:
    """Before each layer and after the last: the weight of all paths from each node, and then 0."""
    backward = [_padded(weights)]
    for layer in reversed(layers):
        paths = np.zeros(layer.successor.shape[1] + 1, weights.dtype)
        backward[-1][layer.successor].sum(axis=0, out=paths[:-1])
        backward.append(paths)
    return backward[::-1]


def _forward_step(layer: Layer, paths: Array) -> Array:
    """From the paths that reach each node of this layer, those that reach each of the next."""
    reached = np.zeros(layer.next_width + 1, paths.dtype)
    np.add.at(reached, layer.successor.ravel(), np.tile(paths, len(layer.places)))
    return reached[:-1]


def _dot_each_row(rows: Array, vector: Array) -> list[int]:
    if rows.dtype == object:  # one call could take a second, during which Ctrl-C would wait
        return [row @ vector for row in rows]
    return list((rows @ vector).tolist())


def _padded(by_node: Array) -> Array:
    return np.concatenate([by_node, np.zeros_like(by_node[:1])])


def _by_solution(
    residual: Residual,
    layers: Sequence[Layer],
    weights: Array,
    counted: set[int],
    budget: WorkBudget,
) -> dict[tuple[int, ...], int]:
    """The deals for each solution made of ``counted`` cards, by one more backward pass.

    ``paths`` has an axis for the node, and one for each kind that says which of its cards a path
    puts in the centre. A node that has already hidden a card of a kind uses only index 0 there.
    """
    labels = [cards if len(cards) == 1 else [] for cards in residual.maybe_hidden]
    paths = weights.reshape(-1, *[1] * len(labels))
    cost = _COST_OF_PYTHON_INTEGERS if weights.dtype == object else 1
    for layer in reversed(layers):
        budget.spend(layer.successor.size * paths[0].size * cost)
        later = _padded(paths)
        successors = dict(zip(layer.places, layer.successor, strict=True))
        into_the_centre = successors.pop(residual.centre, None)
        paths = later.take(successors.popitem()[1], axis=0)
        for successor in successors.values():
            paths += later.take(successor, axis=0)
        if into_the_centre is not None and layer.card in counted:
            kind = residual.kind_of(layer.card)
            hidden = later.take([0], axis=kind + 1)[into_the_centre]
            paths = np.concatenate([paths, hidden], kind + 1) if labels[kind] else paths + hidden
            labels[kind].append(layer.card)
    return dict(zip(product(*labels), paths.ravel().tolist(), strict=True))


# Building the graph


def build_graph(residual: Residual, with_layers: set[int], budget: WorkBudget) -> Graph:
    """The graph of the nodes that some deal passes. Each open card of ``with_layers`` has one."""
    rest = [card for card in residual.unconstrained_cards if card not in with_layers]
    order = [card for card in residual.card_order if card not in rest]
    house = _house_transitions(residual, order)
    encoding = _NodeEncoding(residual, order + rest, house or {})
    nodes = np.array([] if house is None else [encoding.start], encoding.dtype)
    cost = _WORK_PER_EDGE * (_COST_OF_PYTHON_INTEGERS if encoding.dtype is object else 1)
    layers = []
    for card in order:
        places = sorted(residual.places[card])
        budget.spend(len(nodes) * len(places) * cost)
        targets, is_edge = encoding.place(nodes, card, places)
        successor = np.full(targets.shape, NO_EDGE)
        nodes, successor[is_edge] = _unique(targets[is_edge])
        layers.append(Layer(card, places, successor, len(nodes)))
    completions, in_hands = _completions(residual, rest, encoding.rooms(nodes))
    is_live = completions != 0
    return Graph(_pruned(layers, is_live), completions[is_live], in_hands[is_live])


def _house_transitions(residual: Residual, order: list[int]) -> Mapping[int, Array] | None:
    """None if no deal keeps the house rules."""
    if not residual.conditions:
        return {}
    preload("khfs_verify.deduction.counting.automaton")
    from khfs_verify.deduction.counting.automaton import transitions  # it loads the BDD library

    return transitions(residual, order)


def _unique(codes: Array) -> tuple[Array, NDArray[np.intp]]:
    """As ``np.unique`` with its inverse, but by merge sort, since the codes come in sorted runs."""
    order = codes.argsort(kind="stable")
    ascending = codes[order]
    is_new = np.ones(len(codes), bool)
    is_new[1:] = ascending[1:] != ascending[:-1]
    inverse = np.empty_like(order)
    inverse[order] = is_new.cumsum() - 1
    return ascending[is_new], inverse


def _pruned(layers: Sequence[Layer], is_live: Array) -> list[Layer]:
    """The layers without the nodes from which no path leads to a live last node."""
    pruned = []
    for layer in reversed(layers):
        kept = np.flatnonzero(is_live)
        renumbered = np.full(len(is_live) + 1, NO_EDGE)
        renumbered[kept] = np.arange(len(kept))
        successor = renumbered[layer.successor]
        is_live = (successor != NO_EDGE).any(axis=0)
        pruned.append(Layer(layer.card, layer.places, successor[:, is_live], len(kept)))
    return pruned[::-1]


def _completions(residual: Residual, cards: list[int], rooms: Array) -> tuple[Array, Array]:
    """For each last node, the ways to deal these unconstrained cards; and those that hide none.

    ``rooms`` has a row for each node: the room left in each hand, and then for each kind.
    """
    seats = len(residual.hands)
    is_missing = rooms[:, seats:]
    choices = [len(set(kind).intersection(cards)) for kind in residual.maybe_hidden]
    ways_to_hide = np.where(is_missing, choices, 1).prod(axis=1)
    # The order of the hands does not matter, so each multiset of them is worked out once.
    hands = np.sort(2 * rooms[:, :seats] + [seat in residual.one_more for seat in residual.hands])
    cases = np.column_stack([len(cards) - is_missing.sum(axis=1), hands]).astype(np.int8)
    distinct, case_of = np.unique(cases.view(f"V{seats + 1}").ravel(), return_inverse=True)
    ways = [_ways_to_fill(*case) for case in distinct.view(np.int8).reshape(-1, seats + 1).tolist()]
    ways_to_fill = np.array(ways, object)[case_of]
    return ways_to_fill * ways_to_hide, np.where(is_missing.any(axis=1), 0, ways_to_fill)


@cache
def _ways_to_fill(cards: int, *hands: int) -> int:
    """The ways to deal so many cards into these hands: a multinomial, or a sum of them.

    A hand is given as twice its room, plus 1 if its last place may stay empty.
    """
    if not hands:
        return 1 if cards == 0 else 0
    room, spare = divmod(hands[0], 2)
    sizes = range(max(0, room - spare), min(room, cards) + 1)
    return sum(comb(cards, size) * _ways_to_fill(cards - size, *hands[1:]) for size in sizes)


class _NodeEncoding:
    """Packs a node into one integer, so that NumPy can take a whole layer at once.

    From the lowest bits up it has: a counter of the room left in each hand and for each kind in
    the centre; a flag for each clause that is begun and not yet satisfied; and the state of the
    house rules' automaton. ``order`` has every open card, with those that get no layer last.
    """

    def __init__(self, residual: Residual, order: Sequence[int], house: Mapping[int, Array]):
        self.start = 0
        self._bits = 0
        self._house = house
        self._counters: list[tuple[int, int]] = []  # the shift and the unshifted mask of each
        # By card and place, each shifted to the counter that the card would draw on:
        self._one: dict[tuple[int, int], int] = {}
        self._mask: dict[tuple[int, int], int] = {}
        self._fillable: dict[tuple[int, int], int] = {}  # the room that can do without this card
        # By card, the counters that no later card uses. They are cleared, so that nodes merge.
        self._finished = dict.fromkeys(order, 0)
        for seat, room in residual.hands.items():
            cards = [card for card in order if seat in residual.places[card]]
            self._add_counter(seat, cards, room, spare=1 if seat in residual.one_more else 0)
        for kind in residual.maybe_hidden:
            self._add_counter(residual.centre, [card for card in order if card in kind], 1, spare=0)

        # The flags that a card raises, that it must leave lowered, and that each place lowers.
        self._begins = dict.fromkeys(order, 0)
        self._ends = dict.fromkeys(order, 0)
        self._satisfies = dict.fromkeys(self._one, 0)
        self._add_clauses(residual, order)

        states = max((table.size for table in house.values()), default=0)
        self.dtype = np.int64 if self._bits + states.bit_length() < 63 else object

    def _add_counter(self, place: int, cards: list[int], least: int, spare: int) -> None:
        """The place takes ``least`` of these cards, and may take ``spare`` more."""
        room = least + spare if cards else 0
        shift = self._bits
        mask = (1 << room.bit_length()) - 1
        for cards_later, card in enumerate(reversed(cards)):
            self._one[card, place] = 1 << shift
            self._mask[card, place] = mask << shift
            self._fillable[card, place] = min(cards_later + spare, mask) << shift
        if cards:
            self._finished[cards[-1]] |= mask << shift
        self._counters.append((shift, mask))
        self.start |= room << shift
        self._bits += room.bit_length()

    def _add_clauses(self, residual: Residual, order: Sequence[int]) -> None:
        """A clause needs its flag only from its first card to its last, so flags are reused."""
        clauses = map(dict, residual.signed_clauses)
        spans = [(sorted(map(order.index, places)), places) for places in clauses]
        in_use_until: dict[int, int] = {}
        for span, places in sorted(spans, key=lambda each: each[0]):
            free = (slot for slot, end in in_use_until.items() if end < span[0])
            slot = next(free, len(in_use_until))
            in_use_until[slot] = span[-1]
            flag = 1 << (self._bits + slot)
            cards = [order[index] for index in span]
            self._begins[cards[0]] |= flag
            self._ends[cards[-1]] |= flag
            for card in cards:
                for place in places[card] & residual.places[card]:
                    self._satisfies[card, place] |= flag
        self._bits += len(in_use_until)

    def place(self, nodes: Array, card: int, places: list[int]) -> tuple[Array, Array]:
        """By place and node: the node that the card leads to, and whether that edge exists."""
        cells = [(card, place) for place in places]
        rows = [(self._one[c], self._mask[c], self._fillable[c], self._satisfies[c]) for c in cells]
        one, mask, fillable, satisfied = np.array(rows, self.dtype).T[:, :, None]
        room = nodes & mask
        targets = ((nodes | self._begins[card]) & ~satisfied) - one
        needs_the_card = room > fillable
        no_other_needs_it = needs_the_card.sum(axis=0) == needs_the_card
        breaks_no_clause = targets & self._ends[card] == 0
        is_edge = (room != 0) & no_other_needs_it & breaks_no_clause
        if card in self._house:
            state = self._house[card][:, (nodes >> self._bits).astype(np.intp)]
            below = targets & ((1 << self._bits) - 1)
            targets = below | state.astype(self.dtype) << self._bits
            is_edge &= state >= 0
        return targets & ~self._finished[card], is_edge

    def rooms(self, nodes: Array) -> NDArray[np.int64]:
        """For each node, the value of each counter."""
        shifts, masks = np.array(self._counters, self.dtype).T
        return np.asarray(nodes[:, None] >> shifts & masks, np.int64)
