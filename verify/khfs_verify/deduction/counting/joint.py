"""Joint counts for advice: the deals by solution and by the places of a question's cards.

One pass gives them for every question at once. A path through the graph of ``layered_dp`` is
labelled, for each kind, with the card that it hides, and with one named card and its place. A table
over all those labels at every node would be too large, so the passes meet in the middle. Take a
question's cards in the order of the layers. The forward pass carries the labels of those before the
middle one, and the backward pass those after it. At each edge of the middle card, a product of two
matrices joins them. A question has one middle card, so it counts each deal once.

The counts are floats, since only their ratios are used. Nothing is subtracted, so the relative
error stays near the machine's precision, and a count is 0 exactly if no deal fits.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import prod
from typing import NamedTuple

import numpy as np

from khfs_verify.deduction.counting.layered_dp import NO_EDGE, Array, Layer, WorkBudget, build_graph
from khfs_verify.deduction.residual import Residual

Kinds = frozenset[int]
Cell = tuple[int, int]  # a card and a place


class Joint(NamedTuple):
    """``deals`` has an axis for the hidden card of each kind, and then one for its named card.

    ``hidden`` and ``named`` have the labels along those axes.
    """

    deals: Array
    hidden: list[list[int]]
    named: list[list[Cell]]


class _Edges(NamedTuple):
    """The edges of one layer that put its card in one place, from the nodes that have hidden the
    kinds ``before``. Nodes are numbered among those that have hidden the same kinds.

    A label is kept as its offset in the flattened ``Joint.deals``, so that labels combine by
    addition. ``named_offset`` is None if no question names the card.
    """

    kind: int
    before: Kinds
    after: Kinds
    sources: Array
    targets: Array
    source_width: int
    target_width: int
    hidden_offset: int
    named_offset: int | None


class _Paths(NamedTuple):
    """Counts of paths, with a row for each node and a column for each of the ``offsets``."""

    counts: Array
    offsets: Array


# The paths at one layer, by the kinds that the node has hidden and those that the path has named.
_Frontier = dict[tuple[Kinds, Kinds], _Paths]


def joint_counts(
    residual: Residual, hidden: set[int], named: set[int], budget: WorkBudget
) -> Joint:
    """The counts for the solutions made of ``hidden`` cards and the questions of ``named`` ones."""
    graph = build_graph(residual, hidden | named, budget)
    settled = sorted(named.difference(residual.open_cards))
    layers = [_layer_of_a_settled_card(residual, card) for card in settled] + graph.layers
    cells = [
        (layer.card, place)
        for layer in layers
        for place, successor in zip(layer.places, layer.successor, strict=True)
        if layer.card in named and successor.max() != NO_EDGE
    ]
    hidden_axes = [[card for card in kind if card in hidden] for kind in residual.maybe_hidden]
    named_axes = [[cell for cell in cells if cell[0] in kind] for kind in residual.kinds]
    axes: list[Sequence[int | Cell]] = [*hidden_axes, *named_axes]
    shape = list(map(len, axes))
    budget.spend(prod(shape))
    offsets = {
        label: index * prod(shape[axis + 1 :])
        for axis, labels in enumerate(axes)
        for index, label in enumerate(labels)
    }

    edges, last_nodes = _edges_by_kinds_hidden(residual, layers, offsets)
    all_hidden = Kinds(kind for kind, cards in enumerate(residual.maybe_hidden) if len(cards) > 1)
    weights = graph.completions_in_hands[last_nodes[all_hidden], None].astype(float)
    end = {(all_hidden, Kinds()): _Paths(weights, np.zeros(1, np.intp))}
    deals = np.zeros(prod(shape))
    for where, counts in _meet_in_the_middle(edges, end, len(residual.kinds), budget):
        deals[where] += counts
    return Joint(deals.reshape(shape), hidden_axes, named_axes)


def _layer_of_a_settled_card(residual: Residual, card: int) -> Layer:
    """A single edge. A card that lies face up is in no hand, so it answers as a hidden one does."""
    place = min(residual.places[card], default=residual.centre)
    return Layer(card, [place], np.zeros((1, 1), np.intp), 1)


def _edges_by_kinds_hidden(
    residual: Residual, layers: Sequence[Layer], offsets: dict[int | Cell, int]
) -> tuple[list[list[_Edges]], dict[Kinds, Array]]:
    """The edges of each layer, and the last nodes, grouped by the kinds that have been hidden."""
    by_layer = []
    groups = {Kinds(): np.zeros(1, np.intp)}
    for layer in layers:
        kind = residual.kind_of(layer.card)
        found = []  # their targets are still numbered as in the graph
        reached = defaultdict[Kinds, list[Array]](list)
        for before, nodes in groups.items():
            for place, successor in zip(layer.places, layer.successor[:, nodes], strict=True):
                hides = place == residual.centre and len(layer.places) > 1
                sources = np.flatnonzero(successor != NO_EDGE)
                if not len(sources) or (hides and layer.card not in offsets):
                    continue
                edges = _Edges(
                    kind,
                    before,
                    after=before | {kind} if hides else before,
                    sources=sources,
                    targets=successor[sources],
                    source_width=len(nodes),
                    target_width=0,
                    hidden_offset=offsets[layer.card] if hides else 0,
                    named_offset=offsets.get((layer.card, place)),
                )
                found.append(edges)
                reached[edges.after].append(edges.targets)
        groups = {kinds: np.unique(np.concatenate(nodes)) for kinds, nodes in reached.items()}
        by_layer.append([_renumbered(edges, groups[edges.after]) for edges in found])
    return by_layer, groups


def _renumbered(edges: _Edges, group: Array) -> _Edges:
    return edges._replace(targets=group.searchsorted(edges.targets), target_width=len(group))


def _meet_in_the_middle(
    layers: Sequence[Sequence[_Edges]], end: _Frontier, kinds: int, budget: WorkBudget
) -> Iterator[tuple[Array, Array]]:
    """Offsets in the joint counts, and the deals to add there."""
    every_kind = Kinds(range(kinds))
    named_before = (kinds - 1) // 2
    named_after = kinds - 1 - named_before
    backward = [end]
    for layer in reversed(layers[1:]):
        backward.append(_advance(backward[-1], layer, named_after, budget, forwards=False))
    forward: _Frontier = {(Kinds(), Kinds()): _Paths(np.ones((1, 1)), np.zeros(1, np.intp))}
    for layer in layers:
        rest = backward.pop()
        for edges in layer:
            if edges.named_offset is None:
                continue
            for (hidden, named), early in forward.items():
                if hidden != edges.before or len(named) != named_before or edges.kind in named:
                    continue
                if late := rest.get((edges.after, every_kind - named - {edges.kind})):
                    so_far = early.offsets + edges.hidden_offset + edges.named_offset
                    counts = early.counts[edges.sources].T @ late.counts[edges.targets]
                    yield np.add.outer(so_far, late.offsets), counts
        forward = _advance(forward, layer, named_before, budget, forwards=True)


def _advance(
    frontier: _Frontier,
    layer: Sequence[_Edges],
    most_named: int,
    budget: WorkBudget,
    *,
    forwards: bool,
) -> _Frontier:
    """The paths one layer on. Each goes on both without the layer's card as a label and with it."""
    blocks = defaultdict[tuple[Kinds, Kinds], dict[object, _Paths]](dict)  # of columns
    for edges in layer:
        start, end = (edges.before, edges.after) if forwards else (edges.after, edges.before)
        for (hidden, named), paths in frontier.items():
            if hidden != start:
                continue
            counts = _along(edges, paths.counts, forwards)
            offsets = paths.offsets + edges.hidden_offset
            may_name = edges.kind not in named and len(named) < most_named
            if may_name and edges.named_offset is not None:
                labelled = _Paths(counts.copy(), offsets + edges.named_offset)
                blocks[end, named | {edges.kind}][start, edges.named_offset] = labelled
            # Paths that differ only in the seat of an unlabelled card share their columns.
            if same := blocks[end, named].get(start):
                np.add(same.counts, counts, out=same.counts)
            else:
                blocks[end, named][start] = _Paths(counts, offsets)
    budget.spend(sum(paths.counts.size for each in blocks.values() for paths in each.values()))
    return {key: _side_by_side(list(each.values())) for key, each in blocks.items()}


def _along(edges: _Edges, counts: Array, forwards: bool) -> Array:
    """Carry each node's row along the edges. Several may share a target, but none a source."""
    columns = counts.shape[1]
    if not forwards:
        carried = np.zeros((edges.source_width, columns))
        carried[edges.sources] = counts[edges.targets]
        return carried
    carried = np.zeros((edges.target_width, columns))
    entries = edges.targets[:, None] * columns + np.arange(columns)
    np.add.at(carried.ravel(), entries.ravel(), counts[edges.sources].ravel())
    return carried


def _side_by_side(blocks: Sequence[_Paths]) -> _Paths:
    counts = np.hstack([paths.counts for paths in blocks])
    return _Paths(counts, np.hstack([paths.offsets for paths in blocks]))
