"""The constraints on the deal, over one Boolean variable for each card and place.

Cards are numbers, in the deck's order. The places are the seats, then the centre and, if the rules
have it, the pile that lies face down. A *cell* is a card with a place, and is true if the card lies
there. To the notes and the counts, the face-down pile is a hand that answers no question.

The rules of the deal and all five kinds of note in the proved ``model/notepad.py`` are cardinality
constraints on the cells of one place. Propagation, counting, Z3 and the wording read a note only
through :func:`constraint_of`. That step is not proved: a test compares it with the model's ``fits``
on every placing of a note's cards, and ``selfcheck/full_decks.py`` counts from the notes directly.

Two kinds of constraint span several places: the clause of a gap, and the formula of a house rule.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby
from typing import NamedTuple, cast

from khfs_verify.formulas.syntax import At, Formula, Picked, subformulas
from khfs_verify.model.notepad import HidesOneOf, HoldsOneOf, Lacks, Note, SolutionIs, SolutionIsNot


class Quota(NamedTuple):
    """A cardinality constraint: from ``least`` to ``most`` of these cards lie in this place."""

    place: int
    cards: tuple[int, ...]
    least: int
    most: int

    @classmethod
    def all_of(cls, place: int, cards: tuple[int, ...]) -> "Quota":
        return cls(place, cards, len(cards), len(cards))

    @classmethod
    def none_of(cls, place: int, cards: tuple[int, ...]) -> "Quota":
        return cls(place, cards, 0, 0)

    @classmethod
    def some_of(cls, place: int, cards: tuple[int, ...]) -> "Quota":
        return cls(place, cards, 1, len(cards))

    @classmethod
    def not_all_of(cls, place: int, cards: tuple[int, ...]) -> "Quota":
        return cls(place, cards, 0, len(cards) - 1)


@dataclass(frozen=True)
class HouseFormula:
    """What a house rule demands of the deal, where no quota can say it.

    The formula is propositional. ``At`` is a cell, and ``Picked`` says which card was shown or
    guessed out of the viewer's sight. A deal fits if one choice of the ``Picked`` atoms makes all
    such formulas true at once.
    """

    formula: Formula

    @cached_property
    def cards(self) -> tuple[int, ...]:
        atoms = (part for part in subformulas(self.formula) if isinstance(part, At | Picked))
        return tuple(sorted({atom.card for atom in atoms}))


@dataclass(frozen=True)
class GapClause:
    """One of ``seats`` holds one of the ``cards``. If any seats are ``skipped``, that need be so
    only if one of those holds one: it would otherwise have been the first to show."""

    seats: tuple[int, ...]
    cards: tuple[int, ...]
    skipped: tuple[int, ...] = ()


AnyNote = Note | GapClause | HouseFormula
Constraint = Quota | GapClause | HouseFormula


def notes_of_a_gap(
    showed: Collection[int], waiting: Sequence[int], cards: tuple[int, ...]
) -> list[Note | GapClause]:
    """That the first of the ``waiting`` seats to hold one of the cards is among those that
    ``showed``. The first that is waiting must be among them."""
    seats: tuple[int, ...] = ()
    notes: list[Note | GapClause] = []
    for may_have_shown, run in groupby(waiting, showed.__contains__):
        if may_have_shown:
            seats += tuple(run)
        elif not set(showed).issubset(seats):
            notes.append(GapClause(seats, cards, skipped=tuple(run)))
    return [GapClause(seats, cards) if len(seats) > 1 else HoldsOneOf(seats[0], cards), *notes]


@lru_cache(maxsize=4096)
def constraint_of(note: AnyNote, centre: int) -> Constraint:
    """The constraint that a note from a record stands for. Its seat and cards are plain numbers."""
    cards = cast("tuple[int, ...]", note.cards)
    match note:
        case Lacks():
            return Quota.none_of(cast("int", note.seat), cards)
        case HoldsOneOf():
            return Quota.some_of(cast("int", note.seat), cards)
        case SolutionIs():
            return Quota.all_of(centre, cards)
        case SolutionIsNot():
            return Quota.not_all_of(centre, cards)
        case HidesOneOf():
            return Quota.some_of(centre, cards)
    return note
