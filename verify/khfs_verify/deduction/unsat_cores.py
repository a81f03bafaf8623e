"""Which events are to blame when no deal fits: unsat cores, found with Z3.

In goes a viewer's evidence, perhaps with the negation of a cell that is to be explained. Each
event's constraints are guarded by a selector literal, so that one incremental solver can test any
set of events under assumptions. Out come:

- the shortest prefix of the clues that is unsatisfiable, by bisection (:func:`first_conflict`);
- a minimal unsatisfiable subset (MUS) of the events, by deletion (:meth:`DealSolver.minimal`);
- a smallest MUS, by implicit hitting sets (:func:`smallest_core`);
- the correction sets of size one (:func:`diagnose`).

Z3 has refuted each core, and has found a deal without each one of its events. Nothing here counts
deals. All of it runs on the solver thread.
"""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from random import Random
from typing import NamedTuple

import z3

from khfs_ref import Ask, Show
from khfs_verify.deduction.constraints import Constraint, GapClause, HouseFormula, Quota
from khfs_verify.deduction.evidence import THE_DEAL, Clue, Evidence, cited
from khfs_verify.formulas import syntax
from khfs_verify.games.shrink import minimise
from khfs_verify.runtime.errors import Undecided
from khfs_verify.runtime.solver_thread import on_solver_thread
from khfs_verify.solvers.smt import Solver
from khfs_verify.solvers.terms import Bool, all_of, and_, any_of, implies, ite, not_, term

MAX_ROUNDS = 300  # of the search for a smallest core
_STEPS_PER_ROUND = 5_000  # Z3's resource limit, which unlike seconds is the same on every run


class DealSolver:
    """A solver for the deals that fit the hand sizes and the owner's hand. Clues are assumptions.

    ``at[card][place]`` is the variable of a cell. Make it and use it only on the solver thread.
    """

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        cards = range(len(evidence.deck.cards))
        places = evidence.all_places
        self.at = [[_cell(card, place).is_there for place in places] for card in cards]
        self.solver = Solver(*(_cell(card, place).link for card in cards for place in places))
        for card in cards:
            copies = 0 if card in evidence.face_up else 1
            self.solver.add(_cardinality(tuple((card, place) for place in places), copies, copies))
        for place, some, least, most in evidence.deal_quotas:
            self.solver.add(_cardinality(tuple((card, place) for card in some), least, most))
        if evidence.owner is not None:
            self.solver.add(*(self.at[card][evidence.owner] for card in evidence.hand))
        self._encoded: dict[Constraint, Bool] = {}
        self._subformulas: dict[syntax.Formula, Bool] = {}
        self._selectors: dict[frozenset[Constraint], z3.BoolRef] = {}
        self._guarded: dict[int, Bool] = {}  # by the ID of the selector

    def fits(self, clues: Iterable[Clue], *also: Bool) -> bool:
        """Whether some deal fits these clues and ``also``."""
        return self.solver.is_possible(*map(self._encode, self._constraints(clues)), *also)

    def example(self, *also: Bool) -> list[int] | None:
        """The place of each card in a deal that fits every clue; -1 for a card that is face up."""
        value = self.solver.example(self.selector(self.evidence.clues), *also)
        if value is None:
            return None
        return [next((p for p, there in enumerate(at) if value(there)), -1) for at in self.at]

    def selector(self, clues: Iterable[Clue]) -> z3.BoolRef:
        """A literal that, when assumed, makes these clues hold."""
        constraints = self._constraints(clues)
        key = frozenset(constraints)
        if key not in self._selectors:
            selector = z3.Bool(f"clues_{len(self._selectors)}")
            self._selectors[key] = selector
            self._guarded[selector.get_id()] = all_of(map(self._encode, constraints))
            self.solver.add(implies(selector, self.guarded_by(selector)))
        return self._selectors[key]

    def selectors(self, by_event: Mapping[int, Iterable[Clue]]) -> dict[int, z3.BoolRef]:
        """A selector for each event, except one that only repeats an earlier event."""
        first: dict[int, tuple[int, z3.BoolRef]] = {}
        for event in sorted(by_event):
            selector = self.selector(by_event[event])
            first.setdefault(selector.get_id(), (event, selector))
        return dict(first.values())

    def guarded_by(self, selector: z3.BoolRef) -> Bool:
        return self._guarded[selector.get_id()]

    def minimal(self, selectors: Mapping[int, z3.BoolRef], *also: Bool) -> list[int]:
        """A MUS of these events, which must be unsatisfiable together with ``also``.

        Each event is tried once, the latest first, so that the earliest reason is kept. When one
        can go, so can all that are outside the solver's core (clause-set refinement).
        """

        def without(events: list[int], dropped: int) -> list[int] | None:
            rest = [event for event in events if event != dropped]
            if self.solver.is_possible(*(selectors[event] for event in rest), *also):
                return None
            core = {selector.get_id() for selector in self.solver.z3.unsat_core()}
            return [event for event in rest if selectors[event].get_id() in core]

        return minimise(list(selectors), lambda events: events[::-1], without, key=int)

    def _constraints(self, clues: Iterable[Clue]) -> list[Constraint]:
        return list(dict.fromkeys(map(self.evidence.constraint, clues)))

    def _encode(self, constraint: Constraint) -> Bool:
        if constraint not in self._encoded:
            if isinstance(constraint, HouseFormula):
                self._encoded[constraint] = self._encode_formula(constraint.formula)
            elif isinstance(constraint, GapClause):
                self._encoded[constraint] = self._encode_gap(constraint)
            else:
                self._encoded[constraint] = self._encode_quota(constraint)
        return self._encoded[constraint]

    def _encode_quota(self, quota: Quota) -> Bool:
        """A clue's quota has one of four shapes, and each is a clause or a cube."""
        place, cards, least, most = quota
        cells = [self.at[card][place] for card in cards]
        if most == 0:
            return not_(any_of(cells))
        if least == len(cards):
            return all_of(cells)
        if quota == Quota.some_of(place, cards):
            return any_of(cells)
        assert quota == Quota.not_all_of(place, cards)
        return not_(all_of(cells))

    def _encode_gap(self, gap: GapClause) -> Bool:
        held, held_by_skipped = (
            any_of(self.at[card][seat] for seat in seats for card in gap.cards)
            for seats in (gap.seats, gap.skipped)
        )
        return implies(held_by_skipped, held) if gap.skipped else held

    def _encode_formula(self, formula: syntax.Formula) -> Bool:
        for part in syntax.subformulas(formula):  # each comes after its own parts
            if part not in self._subformulas:
                self._subformulas[part] = self._encode_node(part)
        return self._subformulas[formula]

    def _encode_node(self, formula: syntax.Formula) -> Bool:
        parts = [self._subformulas[part] for part in syntax.parts_of(formula)]
        match formula:
            case syntax.At(card, seat):
                return self.at[card][self.evidence.centre if seat is None else seat]
            case syntax.Picked(moment, card):
                return z3.Bool(f"picked_{moment}_{card}")
            case syntax.Not():
                return not_(parts[0])
            case syntax.AtLeast(number):
                return z3.AtLeast(*(term(part) for part in parts), number)
        return all_of(parts) if isinstance(formula, syntax.And) else any_of(parts)


class _Cell(NamedTuple):
    """A cell as a Boolean and as a real, and the ``link`` that makes the real 0 or 1 with it."""

    is_there: z3.BoolRef
    share: z3.ArithRef
    link: Bool


# Z3's terms are slow to make, and these are the same for every record at such a table.
@cache
def _cell(card: int, place: int) -> _Cell:
    is_there = z3.Bool(f"at_{card}_{place}")
    share = z3.Real(f"share_{card}_{place}")
    return _Cell(is_there, share, and_(share >= 0, ite(is_there, share >= 1, share <= 0)))


@cache
def _cardinality(cells: tuple[tuple[int, int], ...], least: int, most: int) -> Bool:
    """From ``least`` to ``most`` of the cells are true: a pseudo-Boolean constraint and a sum.

    The sum is redundant, but simplex refutes a pigeonhole problem at once. Without it, Z3 takes
    minutes to see that thirteen cards do not fit in twelve places.
    """
    variables = [_cell(*cell).is_there for cell in cells]
    total = z3.Sum([_cell(*cell).share for cell in cells])
    if least == most:
        return and_(z3.PbEq([(each, 1) for each in variables], least), total == least)
    return and_(
        z3.AtLeast(*variables, least), z3.AtMost(*variables, most), total >= least, total <= most
    )


class Conflict(NamedTuple):
    """The first clue after which no deal fits, and earlier events that it cannot be true with."""

    clue: Clue
    earlier: tuple[int, ...]


@on_solver_thread
def first_conflict(evidence: Evidence) -> Conflict | None:
    """None if some deal fits. Some deal must fit the evidence without its clues."""
    return _first_conflict(DealSolver(evidence))


def _first_conflict(deals: DealSolver) -> Conflict | None:
    clues = deals.evidence.clues
    first_with: dict[Constraint, Clue] = {}
    for clue in clues:
        first_with.setdefault(deals.evidence.constraint(clue), clue)
    distinct = list(first_with.values())
    if deals.fits(distinct):
        return None
    last = bisect_left(range(len(distinct)), True, key=lambda n: not deals.fits(distinct[: n + 1]))
    blamed = distinct[last]
    by_event: dict[int, list[Clue]] = {clue.entry.position: [] for clue in distinct[: last + 1]}
    for clue in clues[: clues.index(blamed) + 1]:
        if clue.entry.position in by_event:
            by_event[clue.entry.position].append(clue)
    # The passes that the blamed event implies before this clue are taken as given.
    given = [*by_event.pop(blamed.entry.position), *by_event.pop(THE_DEAL.position, ())]
    return Conflict(blamed, tuple(deals.minimal(deals.selectors(by_event), deals.selector(given))))


class Core(NamedTuple):
    """Clues that cannot all be true, of which none can be left out.

    ``is_smallest`` says that no other core comes from fewer events.
    """

    clues: tuple[Clue, ...]
    is_smallest: bool


def smallest_core(deals: DealSolver, *also: Bool, rounds: int = MAX_ROUNDS) -> Core:
    """A core of the clues, which must be unsatisfiable with ``also``, from as few events as found.

    A correction set is a set of events without which some deal fits, so every core meets every
    correction set. Each round takes a set of events that is smaller than the best core and meets
    all the correction sets found so far. Either it holds a core, or it gives a new correction set.
    Once there is no such set, the best core is a smallest one.
    """
    by_event: dict[int, list[Clue]] = {}
    for clue in deals.evidence.clues:
        by_event.setdefault(clue.entry.cited, []).append(clue)
    selectors = deals.selectors(by_event)
    best = deals.minimal(selectors, *also)

    chosen = {event: z3.Bool(f"chosen_{event}") for event in selectors}
    hitting_sets = Solver()
    hitting_sets.z3.set("rlimit", rounds * _STEPS_PER_ROUND)
    random = Random(0)
    bound = None
    is_smallest = False
    with suppress(Undecided):  # the best so far is minimal all the same
        for _ in range(rounds):
            if bound != len(best):
                bound = len(best)
                hitting_sets.add(z3.AtMost(*chosen.values(), bound - 1) if bound else False)
            value = hitting_sets.example()
            if value is None:
                is_smallest = True
                break
            tried = {event: each for event, each in selectors.items() if value(chosen[event])}
            shuffled = random.sample(list(selectors.items()), len(selectors))
            correction = _correction_set(deals, [*tried.values(), *also], shuffled)
            if correction:
                hitting_sets.add(any_of(chosen[event] for event in correction))
            else:
                best = deals.minimal(tried, *also)
    clues = [clue for event in sorted(best) for clue in by_event[event]]
    return Core(_needed_clues(deals, clues, also), is_smallest)


def _correction_set(
    deals: DealSolver, assumed: Sequence[Bool], events: Iterable[tuple[int, z3.BoolRef]]
) -> list[int]:
    """Grow ``assumed`` to a maximal satisfiable set, and return the events that are left out.

    The result is empty if ``assumed`` is itself unsatisfiable.
    """
    kept = list(assumed)
    deal = deals.solver.example(*kept)
    if deal is None:
        return []
    left_out = []
    for event, selector in events:
        if not deal(deals.guarded_by(selector)):
            better = deals.solver.example(*kept, selector)
            if better is None:
                left_out.append(event)
                continue
            deal = better
        kept.append(selector)
    return left_out


def _needed_clues(deals: DealSolver, clues: list[Clue], also: Sequence[Bool]) -> tuple[Clue, ...]:
    """Deletion again, by clue: an event may imply several passes, of which a core needs some."""

    def without(kept: list[Clue], dropped: Clue) -> list[Clue] | None:
        rest = [clue for clue in kept if clue is not dropped]
        return None if deals.fits(rest, *also) else rest

    return tuple(minimise(clues, lambda kept: kept, without, key=id))


class Diagnosis(NamedTuple):
    """Why no deal fits. One would without any one of the events in ``suspects``, and so would one
    without all that rests on any one of the ``misheard`` questions."""

    first_conflict: Conflict | None  # None if there is no clue to blame
    core: Core
    suspects: tuple[int, ...]
    misheard: tuple[int, ...]


@on_solver_thread
def diagnose(evidence: Evidence) -> Diagnosis:
    """Only the events of one core need be tried as suspects, since a suspect is in every core."""
    deals = DealSolver(evidence)
    conflict = _first_conflict(deals) if evidence.clues else None
    core = smallest_core(deals)
    suspects = [
        event
        for event in cited(core.clues)
        if deals.fits(clue for clue in evidence.clues if clue.entry.cited != event)
    ]
    questions = {_question_behind(clue) for clue in core.clues}
    misheard = [
        question
        for question in sorted(each for each in questions if each is not None)
        if deals.fits(clue for clue in evidence.clues if _question_behind(clue) != question)
    ]
    return Diagnosis(conflict, core, tuple(suspects), tuple(misheard))


def _question_behind(clue: Clue) -> int | None:
    """The position of the question whose cards a clue is about. A card that was seen needs none."""
    event = clue.entry.event
    if isinstance(event, Ask):  # what a house rule makes of the question itself
        return clue.entry.position
    if clue.question is None or (isinstance(event, Show) and event.card is not None):
        return None
    return clue.question.position
