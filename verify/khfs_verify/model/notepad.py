"""The notepad: all that a viewer knows of the deal, beyond what it sees at the start.

A note is a constraint on the deal, and each ``on_`` function gives the notes of one kind of event.
The theorems prove these functions sound and complete on unknown observations: a deal fits the notes
exactly if it could have given the same view. Checking and deduction run the very same functions on
the events of a record.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from khfs_verify.model.play import NOTHING, ModelDeal
from khfs_verify.solvers.terms import Bool, Int, all_of, and_, any_of, implies, ne, not_


@dataclass(frozen=True)
class Lacks:
    """The seat holds none of these cards."""

    seat: Int
    cards: tuple[Int, ...]


@dataclass(frozen=True)
class HoldsOneOf:
    """The seat holds at least one of these cards; with one card, it holds that card."""

    seat: Int
    cards: tuple[Int, ...]


@dataclass(frozen=True)
class SolutionIs:
    cards: tuple[Int, ...]


@dataclass(frozen=True)
class SolutionIsNot:
    """Not this combination. It says nothing against any one of its cards."""

    cards: tuple[Int, ...]


@dataclass(frozen=True)
class HidesOneOf:
    """The centre has at least one of these cards. No rule releases this; a record may state it."""

    cards: tuple[Int, ...]


Note: TypeAlias = Lacks | HoldsOneOf | SolutionIs | SolutionIsNot | HidesOneOf
GuardedNotes: TypeAlias = list[tuple[Bool, Note]]  # each note, after the condition for taking it


def on_pass(seat: Int, question: tuple[Int, ...]) -> GuardedNotes:
    return [(True, Lacks(seat, question))]


def on_owing(seat: Int, question: tuple[Int, ...]) -> GuardedNotes:
    return [(True, HoldsOneOf(seat, question))]


def on_show(seat: Int, card: Int) -> GuardedNotes:
    return [(ne(card, NOTHING), HoldsOneOf(seat, (card,)))]


def on_accusation(guess: tuple[Int, ...], correct: Bool, centre: tuple[Int, ...]) -> GuardedNotes:
    heard = ne(guess[0], NOTHING)
    return [
        (and_(heard, correct), SolutionIs(guess)),
        (and_(heard, not_(correct)), SolutionIsNot(guess)),
        (ne(centre[0], NOTHING), SolutionIs(centre)),
    ]


def on_hand_seen(seat: Int, card: Int, held: Bool) -> GuardedNotes:
    """Of a hand that is revealed, for each card of the deck."""
    return [(held, HoldsOneOf(seat, (card,))), (not_(held), Lacks(seat, (card,)))]


def fits(note: Note, holds: Callable[[Int, Int], Bool], hidden: Callable[[Int], Bool]) -> Bool:
    """Whether ``note`` is true of the deal that ``holds(seat, card)`` and ``hidden(card)`` give."""
    if isinstance(note, Lacks | HoldsOneOf):
        holds_one = any_of(holds(note.seat, card) for card in note.cards)
        return holds_one if isinstance(note, HoldsOneOf) else not_(holds_one)
    if isinstance(note, HidesOneOf):
        return any_of(map(hidden, note.cards))
    is_solution = all_of(map(hidden, note.cards))
    return is_solution if isinstance(note, SolutionIs) else not_(is_solution)


def fits_all(deal: ModelDeal, notes: GuardedNotes) -> Bool:
    return all_of(implies(taken, fits(note, deal.holds, deal.hidden)) for taken, note in notes)
