"""Asking Z3 which deals fit a viewer's evidence, and which events are to blame if none does.

The fewest events that cannot all be true, and the single events that may be the mistake.
"""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from random import Random
from typing import Any, NamedTuple

import z3

from khfs_ref import Ask, Show
from khfs_verify.deduction.evidence import THE_DEAL, AnyNote, Clue, Evidence, cited
from khfs_verify.deduction.house_evidence import Keeps
from khfs_verify.formulas import syntax
from khfs_verify.model.notepad import fits
from khfs_verify.runtime.errors import Undecided
from khfs_verify.solvers.smt import Solver
from khfs_verify.solvers.terms import Bool, all_of, and_, any_of, implies, ite, not_, term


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


MAX_ROUNDS = 300
_STEPS_PER_ROUND = 5_000  # of Z3's own, which unlike seconds are the same on every run


@dataclass(frozen=True)
class Core:
    """The clues that matter, of events that are impossible together.

    None can be left out. ``is_smallest`` says that no other such set has fewer events.
    """

    clues: tuple[Clue, ...]
    is_smallest: bool


def smallest_core(deals: DealSolver, *also: Bool, rounds: int = MAX_ROUNDS) -> Core:
    """Of events that are impossible together with ``also``, as few as can be found.

    Every deal breaks some event of a core. So try sets that meet the broken events of all deals
    found so far, until one is a core or none is smaller than the best.
    """
    by_event: dict[int, list[Clue]] = {}
    for clue in deals.evidence.clues:
        by_event.setdefault(clue.entry.cited, []).append(clue)
    switches = deals.switches(by_event)
    events, random = list(switches), Random(0)
    best = deals.minimal(switches, *also)
    chosen, sets = {position: z3.Bool(f"chosen_{position}") for position in events}, Solver()
    sets.z3.set("rlimit", rounds * _STEPS_PER_ROUND)
    is_smallest, bound = False, None
    with suppress(Undecided):  # the best so far is minimal all the same
        for _ in range(rounds):
            if bound != len(best):
                bound = len(best)
                sets.add(bound > 0 and z3.AtMost(*chosen.values(), bound - 1))
            if not (value := sets.example()):
                is_smallest = True
                break
            tried = {position: switches[position] for position in events if value(chosen[position])}
            shuffled = random.sample(list(switches.items()), len(events))
            if broken := _few_broken(deals, [*tried.values(), *also], shuffled):
                sets.add(any_of(chosen[position] for position in broken))
            else:
                best = deals.minimal(tried, *also)
    clues = [clue for position in sorted(best) for clue in by_event[position]]
    return Core(_that_matter(deals, clues, also), is_smallest)


def _few_broken(deals: DealSolver, kept: list[Bool], events: list[tuple[int, Bool]]) -> list[int]:
    """The events broken by a deal that fits ``kept`` and all it can besides; none if none fits."""
    broken: list[int] = []
    if (deal := deals.solver.example(*kept)) is None:
        return broken
    for position, switch in events:
        if not deal(deals.meaning(switch)):
            if (better := deals.solver.example(*kept, switch)) is None:
                broken.append(position)
                continue
            deal = better
        kept.append(switch)
    return broken


def _that_matter(deals: DealSolver, clues: list[Clue], also: Sequence[Bool]) -> tuple[Clue, ...]:
    """An event may imply several passes, of which the argument needs only some."""
    for clue in list(clues):
        rest = [other for other in clues if other is not clue]
        if not deals.fits(rest, *also):
            clues = rest
    return tuple(clues)


def single_mistakes(deals: DealSolver, core: Core) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The events without which some deal fits, and the questions that may have been misheard."""
    clues = deals.evidence.clues
    questions = sorted({q for clue in core.clues if (q := _rests_on(clue)) is not None})
    return (
        tuple(e for e in cited(core.clues) if deals.fits(c for c in clues if c.entry.cited != e)),
        tuple(q for q in questions if deals.fits(c for c in clues if _rests_on(c) != q)),
    )


def _rests_on(clue: Clue) -> int | None:
    """The question whose cards a note is about. A card that was seen needs none."""
    if isinstance(clue.entry.event, Ask):  # what a house rule makes of the question itself
        return clue.entry.position
    is_seen = isinstance(clue.entry.event, Show) and clue.entry.event.card is not None
    return None if is_seen or clue.question is None else clue.question.position
