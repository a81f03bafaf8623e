"""What it tells of the deal that the house rules were kept, as notes."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from khfs_ref import Accusation, Ask, Show
from khfs_ref.records.referee import Transcript
from khfs_verify.bridge import card_numbers, table_for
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
from khfs_verify.model.notepad import HidesOneOf, HoldsOneOf, Lacks, Note, SolutionIsNot


@dataclass(frozen=True)
class Keeps:
    """The deal makes this formula true, for some choice of the shown and guessed cards that were
    not seen. All such notes share those choices."""

    formula: Formula

    @cached_property
    def cards(self) -> tuple[int, ...]:
        atoms = (part for part in subformulas(self.formula) if isinstance(part, At | Picked))
        return tuple(sorted({atom.card for atom in atoms}))


def house_notes(transcript: Transcript) -> Iterator[tuple[int | None, str, Note | Keeps]]:
    """Each note with the position of its action (None for the deal) and the name of its rule."""
    # The parser of formulas is slow to load, and most records have no house rules.
    from khfs_verify.games.house_rules import conditions

    from_the_start: set[Note | Keeps] = set()
    choices: dict[int, Formula] = {}
    for position, name, formula, _ in conditions(transcript):
        notes, rest, moments = _as_notes(formula)
        if rest:
            choices = choices or (dict(_choices(transcript)) if moments else {})
            notes += (Keeps(conjunction([*rest, *map(choices.__getitem__, moments)])),)
        yield from ((position, name, note) for note in notes if note not in from_the_start)
        if position is None:
            from_the_start.update(notes)


@lru_cache(maxsize=4096)
def _as_notes(formula: Formula) -> tuple[tuple[Note | Keeps, ...], tuple[Formula, ...], list[int]]:
    """The parts that plain notes can say, the rest, and the moments whose choices that mentions."""
    lacking: dict[int, list[int]] = {}
    notes: list[Note] = []
    rest = []
    for part in _parts(formula, And):
        literals = _parts(part, Or)
        there = [each for each in literals if isinstance(each, At)]
        absent = [each for each in map(negation, literals) if isinstance(each, At)]
        atoms = there or absent
        cards, places = tuple(sorted({at.card for at in atoms})), {at.seat for at in atoms}
        if len(atoms) != len(literals) or len(places) != 1:
            rest.append(part)
        elif (seat := places.pop()) is None:
            notes.append(HidesOneOf(cards) if there else SolutionIsNot(cards))
        elif there:
            notes.append(HoldsOneOf(seat, cards))
        elif len(cards) == 1:
            lacking.setdefault(seat, []).extend(cards)
        else:
            rest.append(part)
    notes += [Lacks(seat, tuple(cards)) for seat, cards in lacking.items()]
    moments = {each.moment for each in subformulas(*rest) if isinstance(each, Picked)}
    return tuple(notes), tuple(rest), sorted(moments)


def _parts(formula: Formula, joined_by: type[And] | type[Or]) -> list[Formula]:
    """The formula as a conjunction or a disjunction, with its negations moved inwards."""
    parts, waiting = [], [formula]
    for each in waiting:
        if isinstance(each, And | Or) and isinstance(each, joined_by):
            waiting += each.parts
        elif (
            isinstance(each, Not)
            and isinstance(each.part, And | Or)
            and type(each.part) is not joined_by
        ):
            waiting += map(negation, each.part.parts)
        else:
            parts.append(each)
    return parts


def _choices(transcript: Transcript) -> Iterator[tuple[int, Formula]]:
    """For each moment that follows a show or a wrong guess, the cards that it can have picked."""
    deck = transcript.record.rules.deck
    events = (entry.event for entry in transcript.entries)
    named: tuple[int, ...] = ()
    for moment, event in enumerate(
        (e for e in events if isinstance(e, Ask | Show | Accusation)), 1
    ):
        if isinstance(event, Ask):
            named = card_numbers(deck, event.cards)
        elif isinstance(event, Show):
            # That the seat holds a named card at all is the show's own note.
            holds_none = conjunction(Not(At(card, event.player)) for card in named)
            held = (Or((Not(Picked(moment, c)), At(c, event.player))) for c in named)
            yield moment, Or((holds_none, conjunction([_one_of(moment, named), *held])))
        else:
            kinds = table_for(deck, transcript.record.players).kinds
            all_hidden = conjunction(
                Or((Not(Picked(moment, card)), At(card, None))) for kind in kinds for card in kind
            )
            verdict = all_hidden if event.correct else Not(all_hidden)
            yield moment, conjunction([*(_one_of(moment, tuple(kind)) for kind in kinds), verdict])


def _one_of(moment: int, cards: tuple[int, ...]) -> Formula:
    picks = [Picked(moment, card) for card in cards]
    return conjunction([disjunction(picks), negation(at_least(2, picks))])
