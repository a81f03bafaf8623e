"""How much each question is expected to tell about the solution, exactly."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from itertools import chain, product
from typing import Any

import numpy as np

from khfs_ref import Rules
from khfs_ref.core.moves import addressees
from khfs_verify.deduction.answers import Array, answer_chances, x_log_x
from khfs_verify.deduction.counting.joint import Joint, joint_counts
from khfs_verify.deduction.counting.layered_dp import Budget
from khfs_verify.deduction.propagation import Puzzle
from khfs_verify.runtime.errors import Undecided

ASSUMPTION = (
    "every deal that fits is equally likely, and a player who holds several of the named cards "
    "shows one of them at random"
)
MAX_CELLS = 150_000_000  # about half are kept, which is under a gigabyte
_MOST_IN_ALL = 3_000_000_000  # cells of all the parts together
_MOST_FIXED = 2  # kinds


@dataclass(frozen=True)
class Advice:
    """A question, the ``bits`` that it is expected to tell about the solution, and the chance
    that its answer ``solves`` the game outright. ``to`` is the seat to ask, if one is chosen."""

    cards: tuple[str, ...]
    bits: float
    solves: float
    to: int | None = None

    def to_json(self) -> dict[str, Any]:
        """The question as ``khfs deduce --advice --json`` prints it."""
        return {key: value for key, value in vars(self).items() if value is not None}


def ranked_questions(puzzle: Puzzle, rules: Rules, seat: int) -> list[Advice]:
    """If all questions at once are too much, take those with the same first cards at a time."""
    firsts = [[cards[0] for cards in puzzle.twins if cards[0] in kind] for kind in puzzle.kinds]
    for fixed in range(_MOST_FIXED):
        with suppress(Undecided):
            return _ranked(puzzle, rules, seat, firsts, fixed)
    return _ranked(puzzle, rules, seat, firsts, _MOST_FIXED)


def _ranked(
    puzzle: Puzzle, rules: Rules, seat: int, firsts: list[list[int]], fixed: int
) -> list[Advice]:
    # Of twins, the first stands for any that is named, and the second for those that are not.
    twins = {cards[0]: cards for cards in puzzle.twins}
    stands_for = dict.fromkeys(twins, 1) | {c[1]: len(c) - 1 for c in twins.values() if c[1:]}
    parts = [{*part, *chain(*firsts[fixed:])} for part in product(*firsts[:fixed])]
    players, names, advice = puzzle.centre, rules.deck.cards, []
    for named in parts:
        budget = Budget(min(MAX_CELLS, _MOST_IN_ALL / len(parts)))
        joint = joint_counts(puzzle, set(stands_for), named, budget)
        by_kind = ([stands_for[card] for card in cards] for cards in joint.hidden)
        solutions = reduce(np.multiply.outer, map(np.array, by_kind)).ravel()
        places = tuple(tuple(sorted({place for _, place in each})) for each in joint.named)
        for to in addressees(rules, players, seat):
            chances = answer_chances(rules, players, seat, to, places)
            for question, deals in _by_answer(joint, chances):
                worth, alike = _worth(deals, solutions), map(twins.__getitem__, question)
                advice += [(cards, *worth, to) for cards in product(*alike)]
    advice.sort(key=lambda each: (-each[1], -each[2], each[0]))
    return [Advice(tuple(names[card] for card in each[0]), *each[1:]) for each in advice]


def _by_answer(joint: Joint, chances: Array) -> Iterator[tuple[tuple[int, ...], Array]]:
    """For each question, the deals by solution and answer, weighed by that answer's chance."""
    kinds = [
        [
            (card, slice(cards.index(card), cards.index(card) + cards.count(card)))
            for card in dict.fromkeys(cards)
        ]
        for cards in ([card for card, _ in placings] for placings in joint.named)
    ]
    deals = joint.deals.reshape(-1, *map(len, joint.named))
    places = [np.unique([at for _, at in each], return_inverse=True)[1] for each in joint.named]
    by_placing = np.moveaxis(chances, 0, -1).copy()
    for named in product(*kinds):
        question, spans = zip(*named, strict=True)
        where = np.ix_(*(each[span] for each, span in zip(places, spans, strict=True)))
        answers = by_placing[where].reshape(-1, len(chances))
        yield question, deals[:, *spans].reshape(len(deals), -1) @ answers[:, answers.any(axis=0)]


def _worth(deals: Array, solutions: Array) -> tuple[float, float]:
    """The bits and the chance to solve. Each row of ``deals`` stands for so many ``solutions``."""
    chances = deals / (solutions @ deals).sum()
    by_answer = solutions @ chances
    bits = solutions @ (x_log_x(chances).sum(axis=1) - x_log_x(chances.sum(axis=1)))
    bits -= x_log_x(by_answer).sum()
    solves = by_answer[solutions @ (chances > 0) == 1].sum()
    return max(0.0, round(float(bits), 9)), round(float(solves), 9)
