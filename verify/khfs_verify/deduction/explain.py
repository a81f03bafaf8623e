"""Why a cell is certain, or why no deal fits, in steps that a player can follow.

The clues of a reason come from a derivation by unit propagation or, where that fails or the reason
must be minimal, from an unsat core. They are then retold by a derivation from those clues alone
(``derivation.py``), and each sentence cites the earlier ones that it follows from. If that would
take too many cases, or the formula of a house rule, one sentence says that every deal agrees, which
the core has shown.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from khfs_ref import Record
from khfs_ref.records.allowances import has_face_down
from khfs_verify.bridge import deal_record
from khfs_verify.deduction.derivation import (
    MOST_CASES,
    argued,
    derivation,
    premises,
    refutation,
    refuted,
)
from khfs_verify.deduction.evidence import Clue, Evidence, cited
from khfs_verify.deduction.propagation import Inference, Literals, Propagator, TrailStep, members
from khfs_verify.deduction.unsat_cores import DealSolver, smallest_core
from khfs_verify.deduction.wording import Wording
from khfs_verify.runtime.solver_thread import on_solver_thread
from khfs_verify.solvers.terms import any_of, not_

SOLUTION = "solution"
_ROUNDS = 40  # a reason has to be minimal, but the very smallest is worth only a short search
_IN_SIGHT = Inference.FACE_UP, Inference.OWN_HAND
Cites = tuple[tuple[int, ...], ...]


@dataclass(frozen=True)
class Reason:
    """What is known of one ``card``, or of the ``"solution"``.

    Of a card, that is its place, or just that it is not in the centre, or nothing. ``events`` force
    the ``conclusion``, and none of them can be left out; ``sentences`` tell how, and ``cites`` has
    for each the indices of the earlier ones that it follows from. While the place or the solution
    is open, ``deals`` has two that fit and disagree, as records with no events.
    """

    card: str
    conclusion: str
    events: tuple[int, ...]
    sentences: tuple[str, ...]
    deals: tuple[Record, ...]
    cites: Cites = ()

    def to_json(self) -> dict[str, Any]:
        """The reason as ``khfs deduce --why --json`` prints it."""
        deals = [
            {"solution": deal.solution, "hands": deal.hands}
            | ({"face_down": deal.face_down} if has_face_down(deal.rules) else {})
            for deal in self.deals
        ]
        return {key: value for key, value in vars(self).items() if key != "cites"} | {
            "deals": deals
        }


class Telling(NamedTuple):
    """The sentences of an argument, and for each the indices of those that it follows from."""

    sentences: tuple[str, ...]
    cites: Cites


class Explainer:
    """Gives reasons from one viewer's evidence, which some deal must fit."""

    def __init__(self, evidence: Evidence, words: Wording) -> None:
        self._evidence = evidence
        self._words = words
        self._propagator = Propagator(evidence, pigeonhole=True)
        self._deal_solver: DealSolver | None = None

    def card(self, card: int, counts: Sequence[int]) -> Reason:
        """The reason for what is known of a card, given its ``counts`` of deals by place."""
        name = self._evidence.deck.cards[card]
        said = self._words.cards([card])
        places = [place for place, count in enumerate(counts) if count]
        if not places:
            return Reason(name, f"{said} lies face up", (), (), ())
        if len(places) == 1:
            return self.cell(card, places[0], True, minimal=True)
        examples = self.deal_with(card, places[0]), self.deal_with(card, places[-1])
        if self._evidence.centre in places:
            return Reason(name, f"{said} may be in the centre or not", (), (), examples)
        return replace(self.cell(card, self._evidence.centre, False, minimal=True), deals=examples)

    def solution(self, solutions: Collection[tuple[int, ...]]) -> Reason:
        """The reason for all that is known of the centre, given the ``solutions`` that fit.

        For each kind it shows which card is there or, if that is open, which cards are not.
        """
        centre = self._evidence.centre
        by_kind = [sorted(set(cards)) for cards in zip(*solutions, strict=True)]
        goals = []
        for kind, possible in zip(self._evidence.kinds, by_kind, strict=True):
            is_known = len(possible) == 1
            cards = possible if is_known else [card for card in kind if card not in possible]
            goals += [Literals(centre, 1 << card, is_known) for card in cards]
        reason = self._reason(SOLUTION, self._words.solution(by_kind), goals, _ROUNDS)
        still_open = next((cards[:2] for cards in by_kind if len(cards) > 1), [])
        return replace(reason, deals=tuple(self.deal_with(card, centre) for card in still_open))

    def cell(self, card: int, place: int, is_there: bool, *, minimal: bool = False) -> Reason:
        """Why the card is certainly in that place, or certainly is not.

        No event can be left out of a ``minimal`` reason. That takes Z3, which is otherwise asked
        only if there is no argument without cases.
        """
        name = self._evidence.deck.cards[card]
        conclusion = self._words.cell(card, place, is_there)
        goal = Literals(place, 1 << card, is_there)
        if minimal or not (found := argued(self._propagator, goal)):
            return self._reason(name, conclusion, [goal], _ROUNDS if minimal else 0)
        steps = derivation(found.trail, [goal])
        used = sorted({index for step in steps for index in step.clues})
        sentences, cites = _told(steps, used, self._evidence, self._words)
        events = cited(self._evidence.clues[index] for index in used)
        return Reason(name, conclusion, events, sentences, (), cites)

    def _reason(self, name: str, conclusion: str, goals: list[Literals], rounds: int) -> Reason:
        """An argument for all the ``goals``, from one unsat core."""
        clues = self._core(goals, rounds)
        propagator = _propagator_on(self._evidence, clues)
        for goal in goals:
            propagator = argued(propagator, goal, MOST_CASES) or _by_all_deals(propagator, goal)
        steps = derivation(propagator.trail, goals)
        sentences, cites = _told(steps, range(len(clues)), propagator.evidence, self._words)
        return Reason(name, conclusion, cited(clues), sentences, (), cites)

    @on_solver_thread
    def deal_with(self, card: int, place: int) -> Record:
        """A deal that fits and has the card in that place, as a record with no events."""
        deals = self._deals()
        return deal_record(self._words.record, deals.example(deals.at[card][place]) or [])

    @on_solver_thread
    def _core(self, goals: Sequence[Literals], rounds: int) -> Sequence[Clue]:
        deals = self._deals()
        denials = [
            not_(deals.at[card][place]) if are_there else deals.at[card][place]
            for place, cards, are_there in goals
            for card in members(cards)
        ]
        return smallest_core(deals, any_of(denials), rounds=rounds).clues if denials else ()

    def _deals(self) -> DealSolver:
        if self._deal_solver is None:
            self._deal_solver = DealSolver(self._evidence)
        return self._deal_solver


def argument(propagator: Propagator, card: int, place: int, is_there: bool) -> list[TrailStep]:
    """The steps that decide the cell, or that lead from its opposite to a conflict; or none."""
    goal = Literals(place, 1 << card, is_there)
    found = argued(propagator, goal)
    steps = derivation(found.trail, [goal]) if found else []
    return [step for step in steps if step.rule is not Inference.REFUTED]


def why_none_fits(evidence: Evidence, clues: Sequence[Clue], words: Wording) -> Telling:
    """Sentences that lead from ``clues``, which cannot all be true, to something impossible."""
    start = _propagator_on(evidence, clues)
    failed = refuted(start.branch(), MOST_CASES) or _by_all_deals(start, None)
    return _told(refutation(failed), range(len(clues)), start.evidence, words)


def _propagator_on(evidence: Evidence, clues: Sequence[Clue]) -> Propagator:
    return Propagator(replace(evidence, clues=tuple(clues)), pigeonhole=True)


def _by_all_deals(propagator: Propagator, goal: Literals | None) -> Propagator:
    """Take the solver's word, in a step that rests on every clue and on every card in sight."""
    in_sight = [step.implies for step in propagator.trail if step.rule in _IN_SIGHT]
    clues = tuple(range(len(propagator.evidence.clues)))
    propagator.take(TrailStep(Inference.ALL_DEALS, goal, tuple(filter(None, in_sight)), clues))
    return propagator


def _told(
    steps: Sequence[TrailStep], clues: Iterable[int], evidence: Evidence, words: Wording
) -> Telling:
    """The clues with these indices, and then the steps.

    A hand, a card that is face up and the card of a gap can each be several steps in a row, which
    make one sentence.
    """
    of_clue = {index: words.clue(evidence.clues[index]) for index in clues}
    sentences = list(dict.fromkeys(of_clue.values()))
    cites: list[set[int]] = [set() for _ in sentences]
    told_in: list[int] = []  # for each step, the index of its sentence
    for index, step in enumerate(steps):
        notes = {sentences.index(of_clue[clue]) for clue in step.clues}
        if step.rule is Inference.CLUE:
            told_in += notes
            continue
        said = words.step(step, evidence)
        if sentences[-1:] != [said]:
            sentences.append(said)
            cites.append(set())
        cites[-1] |= notes.union(told_in[premise] for premise in premises(steps, index))
        told_in.append(len(sentences) - 1)
    return Telling(tuple(sentences), tuple(tuple(sorted(each)) for each in cites))
