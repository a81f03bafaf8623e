"""Asking Z3 which deals fit a viewer's evidence, and which events are to blame if none does."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import z3

from khfs_verify.formulas import syntax
from khfs_verify.knowledge.evidence import THE_DEAL, AnyNote, Clue, Evidence
from khfs_verify.knowledge.house_notes import Keeps
from khfs_verify.model.logic import Bool, all_of, and_, any_of, implies, ite, not_, term
from khfs_verify.model.notepad import fits
from khfs_verify.solving import Solver


class DealSolver:
    """The deals that fit the hand sizes and the owner's hand. Clues are switched on at will.

    ``at[card][place]`` says that the card is with that seat or, at the last place, in the centre.
    """

    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self.centre = evidence, evidence.centre
        cards, places = range(len(evidence.deck.cards)), range(self.centre + 1)
        self.at = [[_cell(card, place).is_there for place in places] for card in cards]
        self.solver = Solver(*(_cell(card, place).link for card in cards for place in places))
        for card in cards:
            copies = int(card not in evidence.face_up)
            self.solver.add(_quota(tuple((card, place) for place in places), copies, copies))
        for place, some, least, most in evidence.quotas:
            self.solver.add(_quota(tuple((card, place) for card in some), least, most))
        self.formula = cache(self._formula)
        self.solver.add(*map(self.formula, evidence.hand_notes))
        self._terms: dict[syntax.Formula, Bool] = {}
        self._switches: dict[frozenset[AnyNote], Bool] = {}
        self._meanings: dict[int, Bool] = {}

    def _formula(self, note: AnyNote) -> Bool:
        if not isinstance(note, Keeps):
            return fits(note, lambda seat, c: self.at[c][seat], lambda c: self.at[c][self.centre])
        for part in syntax.subformulas(note.formula):
            if part not in self._terms:
                self._terms[part] = self._term(part)
        return self._terms[note.formula]

    def _term(self, formula: syntax.Formula) -> Bool:
        parts = [self._terms[part] for part in syntax.parts_of(formula)]
        match formula:
            case syntax.At(card, seat):
                return self.at[card][self.centre if seat is None else seat]
            case syntax.Picked(moment, card):
                return z3.Bool(f"picked_{moment}_{card}")
            case syntax.Not():
                return not_(parts[0])
            case syntax.AtLeast(number):
                return z3.AtLeast(*map(term, parts), number)
        return all_of(parts) if isinstance(formula, syntax.And) else any_of(parts)

    def switch(self, clues: Iterable[Clue]) -> Bool:
        """An assumption that makes these clues count."""
        notes = dict.fromkeys(clue.note for clue in clues)
        if (key := frozenset(notes)) not in self._switches:
            switch = self._switches[key] = z3.Bool(f"clues_{len(self._switches)}")
            self._meanings[switch.get_id()] = all_of(map(self.formula, notes))
            self.solver.add(implies(switch, self.meaning(switch)))
        return self._switches[key]

    def switches(self, by_event: Mapping[int, Iterable[Clue]]) -> dict[int, Bool]:
        """One for each event that does not just say again what an earlier one said."""
        first: dict[int, tuple[int, Bool]] = {}
        for position in sorted(by_event):
            switch = self.switch(by_event[position])
            first.setdefault(switch.get_id(), (position, switch))
        return dict(first.values())

    def meaning(self, switch: Bool) -> Bool:
        return self._meanings[switch.get_id()]

    def fits(self, clues: Iterable[Clue], *also: Bool) -> bool:
        notes = dict.fromkeys(clue.note for clue in clues)
        return self.solver.is_possible(*map(self.formula, notes), *also)

    def example(self, *also: Bool) -> list[int] | None:
        """The place of each card in a deal that fits every clue; -1 for a card that is face up."""
        if not (value := self.solver.example(self.switch(self.evidence.clues), *also)):
            return None
        return [next((p for p, there in enumerate(at) if value(there)), -1) for at in self.at]

    def minimal(self, events: Mapping[int, Bool], *also: Bool) -> list[int]:
        """Of events that are impossible together with ``also``, some of which none can be left out.

        Each comes with its switch. Later events are dropped first, so the reason is the earliest.
        """
        kept = list(events)
        for position in reversed(list(events)):
            rest = [other for other in kept if other != position]
            if position in kept and not self.solver.is_possible(*map(events.get, rest), *also):
                core = {switch.get_id() for switch in self.solver.z3.unsat_core()}
                kept = [other for other in rest if events[other].get_id() in core]
        return kept


class _Cell(NamedTuple):
    """A card in a place, as a truth value and as a number from 0 to 1, and their ``link``."""

    is_there: Bool
    share: Any
    link: Bool


# Z3's terms are slow to make, and these are the same for every record at such a table.
@cache
def _cell(card: int, place: int) -> _Cell:
    is_there, share = z3.Bool(f"at_{card}_{place}"), z3.Real(f"share_{card}_{place}")
    return _Cell(is_there, share, and_(share >= 0, ite(is_there, share >= 1, share <= 0)))


@cache
def _quota(cells: tuple[tuple[int, int], ...], least: int, most: int) -> Bool:
    """How many of the cells are true is said as a count, and again as a linear sum.

    With counts alone, Z3 takes minutes to see that thirteen cards do not fit in twelve places.
    """
    marks, shares, _ = zip(*(_cell(*cell) for cell in cells), strict=True)
    total = z3.Sum(shares)
    if least == most:
        return and_(z3.PbEq([(mark, 1) for mark in marks], least), total == least)
    return and_(z3.AtLeast(*marks, least), z3.AtMost(*marks, most), total >= least, total <= most)


@dataclass(frozen=True)
class Conflict:
    """The first clue that no deal fits, and earlier events that it cannot be true with."""

    clue: Clue
    earlier: tuple[int, ...]


def first_conflict(deals: DealSolver) -> Conflict | None:
    first_with: dict[AnyNote, Clue] = {}
    for clue in deals.evidence.clues:
        first_with.setdefault(clue.note, clue)
    news = list(first_with.values())
    if deals.fits(news):
        return None
    last = bisect_left(range(len(news)), True, key=lambda n: not deals.fits(news[: n + 1]))
    blamed = news[last]
    # An event may imply passes as well; those before the note that fails are taken as given.
    by_event = {clue.entry.position: list[Clue]() for clue in news[: last + 1]}
    for clue in deals.evidence.clues[: deals.evidence.clues.index(blamed) + 1]:
        if clue.entry.position in by_event:
            by_event[clue.entry.position].append(clue)
    given = [*by_event.pop(blamed.entry.position), *by_event.pop(THE_DEAL.position, ())]
    return Conflict(blamed, tuple(deals.minimal(deals.switches(by_event), deals.switch(given))))
