"""What a viewer learns of the deal from the house rules having been kept.

At each moment, partial evaluation (``games/house_rules.py``) leaves of a house rule a propositional
formula about the deal and the cards that were shown or guessed unseen. This module splits that
formula into its conjuncts. A clause about one place becomes an ordinary note, which propagation can
use. The rest stays a :class:`HouseFormula`. Nothing is dropped, so together they say the same.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from khfs_ref import Accusation, Record, Show
from khfs_ref.records.referee import Transcript
from khfs_verify.bridge import table_for
from khfs_verify.deduction.constraints import HouseFormula
from khfs_verify.formulas.moments import Moment, moments_of
from khfs_verify.formulas.syntax import (
    And,
    At,
    Formula,
    Not,
    Or,
    Picked,
    at_least,
    conjunction,
    disjunction,
    negation,
    subformulas,
)
from khfs_verify.games.house_rules import HouseRule, conditions, read_house
from khfs_verify.model.notepad import HidesOneOf, HoldsOneOf, Lacks, Note, SolutionIsNot


def house_notes(
    transcript: Transcript,
) -> Iterator[tuple[int | None, HouseRule, Note | HouseFormula]]:
    """Each note, after the position of its action (None for the deal) and its rule."""
    record = transcript.record
    recorded = list(moments_of(transcript))
    moments = [each.moment for each in recorded]
    house = {rule.name: rule for rule in read_house(record)} if recorded else {}
    known_at_the_deal: set[Note | HouseFormula] = set()
    for condition in conditions(transcript, recorded):
        notes = notes_of(condition.formula, record, moments)
        for note in notes:
            if note not in known_at_the_deal:
                yield condition.position, house[condition.name], note
        if condition.position is None:
            known_at_the_deal.update(notes)


def notes_of(
    condition: Formula, table: Record, moments: Sequence[Moment]
) -> list[Note | HouseFormula]:
    """The notes that say the same as a condition. ``moments`` are those so far, as seen."""
    split = _split(condition)
    notes: list[Note | HouseFormula] = list(split.notes)
    if split.rest:
        picks = [_legal_picks(table, moments[number]) for number in split.unseen_moments]
        notes.append(HouseFormula(conjunction([*split.rest, *picks])))
    return notes


class _Split(NamedTuple):
    """A formula's conjuncts: those that notes can say, and the rest.

    ``unseen_moments`` numbers the shows and guesses whose cards the rest speaks of.
    """

    notes: tuple[Note, ...]
    rest: tuple[Formula, ...]
    unseen_moments: tuple[int, ...]


@lru_cache(maxsize=4096)
def _split(formula: Formula) -> _Split:
    notes: list[Note] = []
    rest: list[Formula] = []
    lacking: dict[int, list[int]] = {}  # all that one seat lacks makes one note
    for conjunct in _flattened(formula, And):
        literals = _flattened(conjunct, Or)
        positive = [each for each in literals if isinstance(each, At)]
        negative = [each for each in map(negation, literals) if isinstance(each, At)]
        atoms = positive or negative
        if len(atoms) != len(literals) or len({atom.seat for atom in atoms}) != 1:
            rest.append(conjunct)
            continue
        seat = atoms[0].seat
        cards = tuple(sorted({atom.card for atom in atoms}))
        if seat is None:
            notes.append(HidesOneOf(cards) if positive else SolutionIsNot(cards))
        elif positive:
            notes.append(HoldsOneOf(seat, cards))
        elif len(cards) == 1:
            lacking.setdefault(seat, []).extend(cards)
        else:
            rest.append(conjunct)
    notes += [Lacks(seat, tuple(cards)) for seat, cards in lacking.items()]
    moments = {each.moment for each in subformulas(*rest) if isinstance(each, Picked)}
    return _Split(tuple(notes), tuple(rest), tuple(sorted(moments)))


def _flattened(formula: Formula, connective: type[And] | type[Or]) -> list[Formula]:
    """The formula's conjuncts or disjuncts, with negations moved inwards by De Morgan's laws."""
    parts = []
    queue = [formula]
    for each in queue:
        if isinstance(each, And | Or) and isinstance(each, connective):
            queue += each.parts
        elif (
            isinstance(each, Not)
            and isinstance(each.part, And | Or)
            and not isinstance(each.part, connective)
        ):
            queue += map(negation, each.part.parts)
        else:
            parts.append(each)
    return parts


def _legal_picks(record: Record, moment: Moment) -> Formula:
    """Which cards the rules of the game allow the show or the guess of this moment to have used."""
    action = moment.action
    if isinstance(action, Show):
        return _legal_show(moment.number, action.player, moment.named)
    assert isinstance(action, Accusation), "no other action has cards that go unseen"
    kinds = tuple(table_for(record.rules.deck, record.players).kinds)
    return _legal_guess(moment.number, kinds, action.correct)


@lru_cache(maxsize=4096)
def _legal_show(moment: int, seat: int, named: tuple[int, ...]) -> Formula:
    """If the seat holds a named card, it showed exactly one that it holds.

    That it does hold one is left to the show's own note, which an explanation can then cite.
    """
    holds_none = conjunction(Not(At(card, seat)) for card in named)
    held_if_shown = (Or((Not(Picked(moment, card)), At(card, seat))) for card in named)
    return Or((holds_none, conjunction([_exactly_one(moment, named), *held_if_shown])))


@lru_cache(maxsize=4096)
def _legal_guess(moment: int, kinds: tuple[range, ...], is_correct: bool) -> Formula:
    """One card of each kind was guessed, and all are in the centre exactly if it was correct."""
    all_hidden = conjunction(
        Or((Not(Picked(moment, card)), At(card, None))) for kind in kinds for card in kind
    )
    verdict = all_hidden if is_correct else Not(all_hidden)
    return conjunction([*(_exactly_one(moment, tuple(kind)) for kind in kinds), verdict])


def _exactly_one(moment: int, cards: tuple[int, ...]) -> Formula:
    picks = [Picked(moment, card) for card in cards]
    return conjunction([disjunction(picks), negation(at_least(2, picks))])
