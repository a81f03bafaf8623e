"""The deals of a puzzle as paths through a layered graph, with one layer for each open card.

A node is what the later cards need to know of the earlier ones: the room left in each hand, the
kinds still missing from the centre, and the notes that are not yet satisfied.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from khfs_verify.errors import Undecided
from khfs_verify.knowledge.counting.puzzle import Puzzle, Tally

_MOST_AT_ONCE = 100_000_000  # cells, which keeps memory under a gigabyte


@dataclass(frozen=True)
class Layer:
    """``onward[i, node]`` is the next node with the card at ``places[i]``; -1 is a dead end."""

    card: int
    places: list[int]
    onward: NDArray[np.intp]
    next_width: int

    def backward(self, index: int, values: NDArray[Any]) -> NDArray[Any]:
        """Carry a row for each next node back over the edges of one place."""
        moved: NDArray[Any] = values[self.onward[index]]
        moved[self.onward[index] < 0] = 0
        return moved

    def forward(self, index: int, values: NDArray[Any]) -> NDArray[Any]:
        alive, size = self.onward[index] >= 0, prod(values.shape[1:])
        moved = np.zeros(self.next_width * size, values.dtype)
        targets = self.onward[index][alive, None] * size + np.arange(size)
        np.add.at(moved, targets.ravel(), values[alive].ravel())
        return moved.reshape(self.next_width, *values.shape[1:])


class Budget:
    """Work is counted, not timed, so that the same question always gets the same answer."""

    def __init__(self, cells: float) -> None:
        self._left = cells

    def spend(self, cells: float) -> None:
        self._left -= cells
        if self._left < 0 or cells > _MOST_AT_ONCE:
            raise Undecided("too many deals are open to work this out exactly within the budget")


def build(puzzle: Puzzle, order: Sequence[int], budget: Budget) -> list[Layer]:
    """The layers for the open cards in this order, with only the nodes that some deal passes."""
    coding, layers = _Coding(puzzle, order), []
    nodes = np.array([coding.start], coding.dtype)
    for card in order:
        places = sorted(puzzle.places[card])
        budget.spend(len(nodes) * len(places) * (10 if coding.dtype is np.int64 else 100))
        moved, allowed = coding.move(nodes, card, places)
        onward = np.full(moved.shape, -1)
        nodes, onward[allowed] = np.unique(moved[allowed], return_inverse=True)
        layers.append(Layer(card, places, onward, len(nodes)))
    return list(_without_dead_ends(layers, nodes == 0))[::-1]


def _without_dead_ends(layers: list[Layer], alive: Any) -> Iterator[Layer]:
    for layer in reversed(layers):
        kept = np.flatnonzero(alive)
        renumbered = np.full(len(alive) + 1, -1)
        renumbered[kept] = np.arange(len(kept))
        onward = renumbered[layer.onward]
        alive = (onward >= 0).any(axis=0)
        yield Layer(layer.card, layer.places, onward[:, alive], len(kept))


class _Coding:
    """A node as one integer, which is zero once everything is dealt and satisfied."""

    def __init__(self, puzzle: Puzzle, order: Sequence[int]) -> None:
        self._centre = centre = puzzle.centre
        # A quota is a place and cards for it, with a field of bits for the room left.
        quotas = [(seat, order, room) for seat, room in enumerate(puzzle.room)]
        quotas += [(centre, cards, 1) for cards in puzzle.candidates if len(cards) > 1]
        self._unit: dict[tuple[int, int], int] = {}
        self._field: dict[tuple[int, int], int] = {}
        self._later: dict[tuple[int, int], int] = {}  # how many cards could still fill that room
        self.start = shift = 0
        for place, cards, room in quotas:
            possible = [c for c in order if c in cards and place in puzzle.places[c]]
            for later, card in enumerate(reversed(possible)):
                self._unit[card, place], self._later[card, place] = 1 << shift, later
                self._field[card, place] = ((1 << room.bit_length()) - 1) << shift
            self.start |= room << shift
            shift += room.bit_length()
        self._opens, self._closes = dict.fromkeys(order, 0), dict.fromkeys(order, 0)
        self._settles = dict.fromkeys(self._unit, 0)
        notes = [({seat}, cards) for seat, cards in puzzle.clauses]
        notes += [(set(range(centre)), cards) for cards in puzzle.not_hidden]
        spans = [(sorted(map(order.index, cards)), places) for places, cards in notes]
        busy_until: list[int] = []  # a note needs its bit only from its first card to its last
        for span, places in sorted(spans, key=lambda item: item[0]):
            slot = next((i for i, end in enumerate(busy_until) if end < span[0]), len(busy_until))
            busy_until[slot : slot + 1] = [span[-1]]
            flag = 1 << (shift + slot)
            self._opens[order[span[0]]] |= flag
            self._closes[order[span[-1]]] |= flag
            for card in map(order.__getitem__, span):
                for place in places & puzzle.places[card]:
                    self._settles[card, place] |= flag
        self.dtype = np.int64 if shift + len(busy_until) < 63 else object

    def move(self, nodes: NDArray[Any], card: int, places: list[int]) -> tuple[Any, Any]:
        """For each place and node, the next node and whether the card may go there."""
        keys = [(card, place) for place in places]
        rows = [(self._unit[k], self._field[k], self._settles[k], self._later[k]) for k in keys]
        unit, field, settles, later = np.array(rows, self.dtype).T[:, :, None]
        room = nodes & field
        moved = ((nodes | self._opens[card]) & ~settles) - unit
        needs_it = room > np.minimum(later, field // unit) * unit
        is_spared = needs_it.sum(axis=0) == needs_it  # no other place needs the card
        return moved, (room != 0) & is_spared & (moved & self._closes[card] == 0)


def tally(puzzle: Puzzle, layers: list[Layer], budget: Budget, dtype: type) -> Tally:
    """``dtype`` must hold the number of all deals."""
    counts = np.zeros((len(puzzle.places), puzzle.centre + 1), object)
    behind: list[NDArray[Any]] = [
        np.ones(1, dtype)
    ]  # the paths from each node to the end; a dead end has none
    for layer in reversed(layers):
        behind.append(np.append(behind[-1], 0)[layer.onward].sum(axis=0))
    ahead: NDArray[Any] = np.ones(1, dtype)
    for layer, paths in zip(layers, reversed(behind[:-1]), strict=True):
        counts[layer.card, layer.places] = (np.append(paths, 0)[layer.onward] @ ahead).tolist()
        reached: NDArray[Any] = np.zeros(layer.next_width + 1, dtype)
        np.add.at(reached, layer.onward.ravel(), np.tile(ahead, len(layer.places)))
        ahead = reached[:-1]
    return Tally(counts, _by_solution(puzzle, layers, budget, dtype))


def _by_solution(
    puzzle: Puzzle, layers: list[Layer], budget: Budget, dtype: type
) -> dict[tuple[int, ...], int]:
    """Paths to the end, with an axis for each kind that says which card went to the centre.

    A node tells whether that card is still to come. If not, the first index stands for "none".
    """
    axes: list[list[int]] = [cards if len(cards) == 1 else [] for cards in puzzle.candidates]
    paths: Any = np.ones((1,) * (len(axes) + 1), dtype)
    for layer in reversed(layers):
        budget.spend(layer.onward.size * paths[0].size * (10 if dtype is object else 1))
        padded = np.concatenate([paths, np.zeros_like(paths[:1])])
        has_centre = layer.places[-1] == puzzle.centre
        paths = sum(padded[onward] for onward in layer.onward[: len(layer.places) - has_centre])
        if has_centre:
            kind = next(k for k, cards in enumerate(puzzle.kinds) if layer.card in cards)
            hidden = padded.take([0], axis=kind + 1)[layer.onward[-1]]
            paths = np.concatenate([paths, hidden], kind + 1) if axes[kind] else paths + hidden
            axes[kind].append(layer.card)
    return dict(zip(product(*axes), paths.ravel().tolist(), strict=True))
