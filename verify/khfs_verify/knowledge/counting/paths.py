"""Counting deals as the paths through a trellis. The cost grows with the notes that overlap."""

from itertools import product
from math import gcd
from typing import Any

import numpy as np
from numpy.typing import NDArray

from khfs_verify.knowledge.counting.puzzle import Puzzle, Tally
from khfs_verify.knowledge.counting.trellis import Budget, Layer, build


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
