"""Every question that a seat could ask, ranked by its expected information gain.

The gain is the mutual information between the solution and the answer, in bits. Their joint
distribution comes from two tables: the deals by solution and by the places of the named cards
(``counting/joint.py``), and the chance of each answer given those places (``answers.py``). It is
computed and not sampled, under the ``ASSUMPTION`` below, and rounded to nine decimals. It looks one
question ahead.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from itertools import chain, product
from typing import Any, NamedTuple

import numpy as np

from khfs_ref import BadInput, Deck, Rules
from khfs_ref.core.moves import addressees
from khfs_ref.errors import listed, printable, quote
from khfs_ref.records.card_names import parse_cards
from khfs_verify.bridge import card_numbers
from khfs_verify.deduction.answers import Array, answer_chances, x_log_x
from khfs_verify.deduction.counting.joint import Cell, Joint, joint_counts
from khfs_verify.deduction.counting.layered_dp import WorkBudget
from khfs_verify.deduction.residual import Residual
from khfs_verify.runtime.errors import Undecided

ASSUMPTION = (
    "every deal that fits is equally likely, and a player who holds several of the named cards "
    "shows one of them at random"
)
_WORK_PER_BATCH = 150_000_000  # array entries; about half are kept, which is under a gigabyte
_WORK_IN_ALL = 3_000_000_000
_MOST_KINDS_FIXED = 2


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


class _Scored(NamedTuple):
    """As :class:`Advice`, with the cards as numbers."""

    cards: tuple[int, ...]
    bits: float
    solves: float
    to: int | None


def cards_to_name(deck: Deck, phrases: Iterable[str]) -> tuple[str, ...]:
    """The cards in these phrases. Raises :class:`BadInput` unless one question can name all."""
    named: set[str] = set()
    for phrase in phrases:
        if not (cards := parse_cards(phrase, deck)):
            raise BadInput(f"{quote(phrase)} names no card")
        named.update(cards)
    for name, kind in zip(deck.kind_names, deck.kinds, strict=True):
        if len(alike := [quote(card) for card in kind if card in named]) > 1:
            raise BadInput(f"a question names one {printable(name)}, not {listed(alike)}")
    return deck.sorted(frozenset(named))


def ranked_questions(
    residual: Residual, rules: Rules, seat: int, naming: tuple[str, ...] = ()
) -> list[Advice]:
    """Those that name the cards in ``naming``, the best first. Raises :class:`Undecided` past the
    budget."""
    required = set(card_numbers(rules.deck, naming))
    choices = [required.intersection(kind) or set(kind) for kind in residual.kinds]
    scored = _scored_within_budget(residual, rules, seat, set().union(*choices))
    scored.sort(key=lambda each: (-each.bits, -each.solves, each.cards))
    names = rules.deck.cards
    return [
        Advice(tuple(names[card] for card in cards), bits, solves, to)
        for cards, bits, solves, to in scored
    ]


def _scored_within_budget(
    residual: Residual, rules: Rules, seat: int, nameable: set[int]
) -> list[_Scored]:
    """All questions at once or, if that takes too much memory, in ever smaller batches."""
    for kinds_fixed in range(_MOST_KINDS_FIXED):
        with suppress(Undecided):
            return list(_scored(residual, rules, seat, nameable, kinds_fixed))
    return list(_scored(residual, rules, seat, nameable, _MOST_KINDS_FIXED))


def _scored(
    residual: Residual, rules: Rules, seat: int, nameable: set[int], kinds_fixed: int
) -> Iterator[_Scored]:
    """Score the questions in batches, each of which has the same cards of the first few kinds.

    Of interchangeable cards, only the first is named. As the hidden card the first stands for
    itself, and the second for all the others.
    """
    classes = {cards[0]: cards for cards in residual.interchangeable}
    stands_for = dict.fromkeys(classes, 1)
    stands_for |= {cards[1]: len(cards) - 1 for cards in classes.values() if len(cards) > 1}
    alike = {first: sorted(nameable.intersection(cards)) for first, cards in classes.items()}
    by_kind = [[card for card in kind if alike.get(card)] for kind in residual.kinds]
    batches = [
        {*fixed, *chain(*by_kind[kinds_fixed:])} for fixed in product(*by_kind[:kinds_fixed])
    ]
    players = residual.centre
    for named in batches:
        budget = WorkBudget(min(_WORK_PER_BATCH, _WORK_IN_ALL / len(batches)))
        joint = joint_counts(residual, set(stands_for), named, budget)
        by_axis = (np.array([stands_for[card] for card in cards]) for cards in joint.hidden)
        multiplicities = reduce(np.multiply.outer, by_axis).ravel()
        places = tuple(tuple(sorted({place for _, place in cells})) for cells in joint.named)
        for to in addressees(rules, players, seat):
            chances = answer_chances(rules, players, seat, to, places)
            for question, deals in _by_solution_and_answer(joint, chances):
                bits, solves = _information_gain(deals, multiplicities)
                for cards in product(*(alike[card] for card in question)):
                    yield _Scored(cards, bits, solves, to)


def _by_solution_and_answer(
    joint: Joint, chances: Array
) -> Iterator[tuple[tuple[int, ...], Array]]:
    """For each question, the deals by solution and answer, weighted by that answer's chance."""
    deals = joint.deals.reshape(-1, *map(len, joint.named))
    # For each kind, the index in ``chances`` of the place of each named cell.
    places = [np.unique([at for _, at in cells], return_inverse=True)[1] for cells in joint.named]
    by_places = np.moveaxis(chances, 0, -1).copy()
    for named in product(*map(_spans, joint.named)):
        question, spans = zip(*named, strict=True)
        where = np.ix_(*(each[span] for each, span in zip(places, spans, strict=True)))
        answers = by_places[where].reshape(-1, len(chances))
        possible_answers = answers[:, answers.any(axis=0)]
        yield question, deals[:, *spans].reshape(len(deals), -1) @ possible_answers


def _spans(cells: Sequence[Cell]) -> list[tuple[int, slice]]:
    """Each card, with the slice of ``cells`` that is about it."""
    cards = [card for card, _ in cells]
    starts = {card: cards.index(card) for card in cards}
    return [(card, slice(start, start + cards.count(card))) for card, start in starts.items()]


def _information_gain(deals: Array, multiplicities: Array) -> tuple[float, float]:
    """The mutual information, and the chance of an answer that leaves one solution.

    ``deals`` is by solution and answer, and row i stands for ``multiplicities[i]`` solutions.
    """
    joint = deals / (multiplicities @ deals).sum()
    by_answer = multiplicities @ joint
    # I(S; A) = H(A) - H(A | S)
    bits = multiplicities @ (x_log_x(joint).sum(axis=1) - x_log_x(joint.sum(axis=1)))
    bits -= x_log_x(by_answer).sum()
    solves = by_answer[multiplicities @ (joint > 0) == 1].sum()
    return max(0.0, round(float(bits), 9)), round(float(solves), 9)
