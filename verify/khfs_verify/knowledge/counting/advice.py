"""How much each question is expected to tell about the solution, exactly.

The chance of an answer, in a given deal, is a product with one factor for the place of each named
card. So one sweep of the trellis, kind by kind, weighs an answer for every solution and question.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from khfs_verify.knowledge.counting import trellis
from khfs_verify.knowledge.counting.odds import MAX_WORK
from khfs_verify.knowledge.counting.puzzle import Puzzle

ASSUMPTION = (
    "every deal that fits is equally likely, and a player who holds several of the named cards "
    "shows one of them at random"
)
Array = NDArray[Any]
Term = tuple[float, Array]  # a coefficient, and a factor for each kind and place


@dataclass(frozen=True)
class Advice:
    """A question, the ``bits`` that it is expected to tell about the solution, and the chance
    that its answer ``solves`` the game outright."""

    cards: tuple[str, ...]
    bits: float
    solves: float


def ranked_questions(puzzle: Puzzle, seat: int, names: Sequence[str]) -> list[Advice]:
    sweeps, questions = _Sweeps(puzzle), list(product(*puzzle.kinds))
    by_solution: Any = 0.0
    doubt_left = solving = np.zeros(len(questions))
    for terms in answers(len(puzzle.kinds), puzzle.centre, seat):
        weights: Any = sum(coefficient * sweeps.weigh(factors) for coefficient, factors in terms)
        by_solution += weights[:, 0]
        doubt_left = doubt_left + x_log_x(weights.sum(axis=0)) - x_log_x(weights).sum(axis=0)
        solving = solving + weights.sum(axis=0) * (np.count_nonzero(weights, axis=0) == 1)
    deals = by_solution.sum()
    bits = np.maximum(0, (x_log_x(deals) - x_log_x(by_solution).sum() - doubt_left) / deals)
    advice = [
        Advice(tuple(names[card] for card in cards), round(told, 9), round(chance, 9))
        for cards, told, chance in zip(
            questions, bits.tolist(), (solving / deals).tolist(), strict=True
        )
    ]
    return sorted(advice, key=lambda each: (-each.bits, -each.solves))


def x_log_x(values: Array) -> Array:
    logarithms: Array = np.log2(np.where(values > 0, values, 1))
    return values * logarithms


def answers(kinds: int, seats: int, asker: int) -> Iterator[list[Term]]:
    """Each answer that the asker can tell from the others: who shows which card, or a lapse."""
    # A holder of m named cards shows each with chance 1/m, the integral of t**(m-1) from 0 to 1,
    # which Gauss's rule gives exactly from a few values of t.
    points, weights = np.polynomial.legendre.leggauss((kinds + 1) // 2)
    not_passed = np.ones(seats + 1)
    for distance in range(1, seats):
        shower = (asker + distance) % seats
        for shown in range(kinds):
            terms: list[Term] = []
            for point, weight in zip(points, weights, strict=True):
                factors = np.tile(not_passed, (kinds, 1))
                factors[:, shower] = (point + 1) / 2
                factors[shown] = np.arange(seats + 1) == shower
                terms.append((weight / 2, factors))
            yield terms
        not_passed[shower] = 0
    yield [(1.0, np.tile(not_passed, (kinds, 1)))]


class _Sweeps:
    def __init__(self, puzzle: Puzzle) -> None:
        self._puzzle, self._budget = puzzle, trellis.Budget(4 * MAX_WORK)
        order = puzzle.card_order
        by_kind = [[card for card in order if card in kind] for kind in puzzle.kinds]
        # The sweep from the end crosses all kinds but one, so that one had best be the largest.
        self._kinds = sorted(range(len(by_kind)), key=lambda kind: -len(by_kind[kind]))
        layers = trellis.build(puzzle, [c for k in self._kinds for c in by_kind[k]], self._budget)
        self._layers = [[one for one in layers if one.card in kind] for kind in puzzle.kinds]

    def weigh(self, factors: Array) -> Array:
        """The weighted number of deals, by solution and question."""
        first, *others = self._kinds
        ahead = self._cross(np.ones((1, 1)), first, factors[first], is_forward=True)
        behind = np.ones((1, 1))
        for kind in others[::-1]:
            behind = self._cross(behind, kind, factors[kind], is_forward=False)
        self._budget.spend(ahead.shape[1] * behind.shape[1] * 10)
        axes, puzzle = [first, *others[::-1]], self._puzzle
        sizes = [n for k in axes for n in (len(puzzle.candidates[k]), len(puzzle.kinds[k]))]
        hidden = [2 * axes.index(kind) for kind in range(len(axes))]
        joint: Array = (ahead.T @ behind).reshape(sizes)
        joint = joint.transpose(*hidden, *(axis + 1 for axis in hidden))
        return joint.reshape(prod(sizes[::2]), -1)

    def _cross(self, values: Array, kind: int, factor: Array, *, is_forward: bool) -> Array:
        """Carry values over one kind, adding axes for its hidden card and its named card."""
        puzzle, layers = self._puzzle, self._layers[kind][:: 1 if is_forward else -1]
        hidden, named = [-1], [-1]  # the first index of each axis stands for "not yet"
        values = values[:, :, None, None]
        for layer in layers:
            width = layer.next_width if is_forward else layer.onward.shape[1]
            carry = layer.forward if is_forward else layer.backward
            hidden += [layer.card] * (puzzle.centre in layer.places)
            named.append(layer.card)
            self._budget.spend(width * values[0].size * len(layer.places))
            grown = np.zeros((width, values.shape[1], len(hidden), len(named)))
            for index, place in enumerate(layer.places):
                is_centre = place == puzzle.centre
                moved = carry(index, values[:, :, :1] if is_centre else values)
                target = grown[:, :, -1:] if is_centre else grown[:, :, : values.shape[2]]
                target[..., :-1] += moved
                target[..., -1] += factor[place] * moved[..., 0]
            values = grown
        # A card that is not open has no layer: its one place gives its factor.
        cards = puzzle.kinds[kind]
        rows = [hidden.index(c) if c in hidden else 0 for c in puzzle.candidates[kind]]
        columns = [named.index(c) if c in named else 0 for c in cards]
        scale = [1 if c in named else factor[min(puzzle.places[c])] for c in cards]
        self._budget.spend(values[:, :, 0, 0].size * len(rows) * len(columns))
        return (values[:, :, rows][..., columns] * scale).reshape(len(values), -1)
