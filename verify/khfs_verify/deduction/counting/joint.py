"""For every solution and every question at once, how many deals put the named cards where.

A path through the trellis picks up *marks*: for each kind, the card that it hides, and a named card
with its place. Paths are carried from the start with the first half of their named marks, and from
the end with the second half. They meet at the middle one, in a product of matrices.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import prod
from typing import NamedTuple

import numpy as np

from khfs_verify.deduction.answers import Array
from khfs_verify.deduction.counting.layered_dp import Budget, Layer, build
from khfs_verify.deduction.propagation import Puzzle

Kinds = frozenset[int]


class Joint(NamedTuple):
    """``deals`` has an axis for the hidden card of each kind, and then one for its named card.

    The first are indexed as ``hidden`` is; the others as ``named``, by card and place.
    """

    deals: Array
    hidden: list[list[int]]
    named: list[list[tuple[int, int]]]


class _Paths(NamedTuple):
    """A row for each node, and a column for each set of marks. ``cells`` has each one's index."""

    values: Array
    cells: Array


class _Edges(NamedTuple):
    """One place of a layer's card, from the nodes that have hidden the kinds ``before``.

    ``hides`` and ``names`` are its marks, as terms of an index; ``names`` is None if it has none.
    """

    kind: int
    before: Kinds
    after: Kinds
    sources: Array
    targets: Array
    widths: tuple[int, int]
    hides: int
    names: int | None


# By the kinds that a node has hidden, and the kinds that a path has named.
_Front = dict[tuple[Kinds, Kinds], _Paths]


def joint_counts(puzzle: Puzzle, hidden: set[int], named: set[int], budget: Budget) -> Joint:
    """Only the ``hidden`` cards are tried in the centre, and only the ``named`` ones followed."""
    layers, _, endings = build(puzzle, hidden | named, budget)
    settled = sorted(named.difference(puzzle.open_cards))
    only_way = np.zeros((1, 1), np.intp)
    places = ([min(puzzle.places[card], default=puzzle.centre)] for card in settled)
    layers = [
        Layer(card, at, only_way, 1) for card, at in zip(settled, places, strict=True)
    ] + layers
    placings = [
        (layer.card, place)
        for layer in layers
        for place, onward in zip(layer.places, layer.onward, strict=True)
        if layer.card in named and onward.max() >= 0
    ]
    hides = [[card for card in kind if card in hidden] for kind in puzzle.candidates]
    names = [[placing for placing in placings if placing[0] in kind] for kind in puzzle.kinds]
    axes: list[Sequence[object]] = [*hides, *names]
    shape = list(map(len, axes))
    budget.spend(prod(shape))
    marks = {
        mark: index * prod(shape[axis + 1 :])
        for axis, options in enumerate(axes)
        for index, mark in enumerate(options)
    }
    edges, rows = _split_by_centre(puzzle, layers, marks)
    all_hidden = frozenset(k for k, cards in enumerate(puzzle.candidates) if len(cards) > 1)
    end = _Paths(endings[rows[all_hidden], None].astype(float), np.zeros(1, np.intp))
    deals = np.zeros(prod(shape))
    for cells, found in _meetings(edges, {(all_hidden, Kinds()): end}, len(hides), budget):
        deals[cells] += found
    return Joint(deals.reshape(shape), hides, names)


def _split_by_centre(
    puzzle: Puzzle, layers: list[Layer], marks: dict[object, int]
) -> tuple[list[list[_Edges]], dict[Kinds, Array]]:
    """The edges of each layer, and the last nodes, sorted by the kinds that have been hidden."""
    split: list[list[_Edges]] = []
    rows = {Kinds(): np.zeros(1, np.intp)}
    for layer in layers:
        kind = next(k for k, cards in enumerate(puzzle.kinds) if layer.card in cards)
        steps, reached = [], defaultdict[Kinds, list[Array]](list)
        for before, nodes in rows.items():
            for place, onward in zip(layer.places, layer.onward[:, nodes], strict=True):
                is_hidden = place == puzzle.centre and len(layer.places) > 1
                sources = np.flatnonzero(onward >= 0)
                if len(sources) and (not is_hidden or layer.card in marks):
                    after = before | {kind} if is_hidden else before
                    reached[after].append(onward[sources])
                    found = marks[layer.card] if is_hidden else 0, marks.get((layer.card, place))
                    steps.append((before, after, sources, onward[sources], len(nodes), found))
        rows = {kinds: np.unique(np.concatenate(nodes)) for kinds, nodes in reached.items()}
        split.append([])
        for before, after, sources, nodes, width, found in steps:
            targets, widths = rows[after].searchsorted(nodes), (width, len(rows[after]))
            split[-1].append(_Edges(kind, before, after, sources, targets, widths, *found))
    return split, rows


def _meetings(
    layers: list[list[_Edges]], end: _Front, kinds: int, budget: Budget
) -> Iterator[tuple[Array, Array]]:
    """Indices into the joint counts, with the deals there."""
    first_half, every_kind = (kinds - 1) // 2, frozenset(range(kinds))
    behind = [end]
    for edges in reversed(layers[1:]):
        behind.append(_carried(behind[-1], edges, kinds - 1 - first_half, budget, forward=False))
    ahead: _Front = {(Kinds(), Kinds()): _Paths(np.ones((1, 1)), np.zeros(1, np.intp))}
    for edges in layers:
        rest = behind.pop()
        for edge in edges:
            for (hidden, named), early in ahead.items():
                if edge.names is None or hidden != edge.before or len(named) != first_half:
                    continue
                late = rest.get((edge.after, every_kind - named - {edge.kind}))
                if late and edge.kind not in named:
                    cells = np.add.outer(early.cells + edge.hides + edge.names, late.cells)
                    yield cells, early.values[edge.sources].T @ late.values[edge.targets]
        ahead = _carried(ahead, edges, first_half, budget, forward=True)


def _carried(
    front: _Front, edges: Sequence[_Edges], most_named: int, budget: Budget, *, forward: bool
) -> _Front:
    """The paths one layer further on. Those that differ only by an unmarked place are added up."""
    parts = defaultdict[tuple[Kinds, Kinds], dict[object, _Paths]](dict)
    for edge in edges:
        start, end = (edge.before, edge.after) if forward else (edge.after, edge.before)
        for (hidden, named), paths in front.items():
            if hidden != start:
                continue
            values, cells = _moved(paths.values, edge, forward), paths.cells + edge.hides
            if edge.names is not None and edge.kind not in named and len(named) < most_named:
                marked = _Paths(values.copy(), cells + edge.names)
                parts[end, named | {edge.kind}][start, edge.names] = marked
            if same := parts[end, named].get(start):
                np.add(same.values, values, out=same.values)
            else:
                parts[end, named][start] = _Paths(values, cells)
    budget.spend(sum(paths.values.size for part in parts.values() for paths in part.values()))
    return {
        key: _Paths(*map(np.hstack, zip(*part.values(), strict=True)))
        for key, part in parts.items()
    }


def _moved(values: Array, edges: _Edges, forward: bool) -> Array:
    moved = np.zeros((edges.widths[forward], values.shape[1]))
    if not forward:
        moved[edges.sources] = values[edges.targets]
        return moved
    cells = edges.targets[:, None] * values.shape[1] + np.arange(values.shape[1])
    np.add.at(moved.ravel(), cells.ravel(), values[edges.sources].ravel())
    return moved
