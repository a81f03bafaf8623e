"""Why a cell is certain, or why no deal fits, in steps that a player can follow.

The clues of a reason come from a derivation by unit propagation or, where that fails or the reason
must be minimal, from an unsat core. They are then retold by propagating on those clues alone. If
that does not reach the cell, the opposite is supposed and propagated to a conflict (failed-literal
probing), which may be that some cards have too little room left. If that fails too, one
sentence says that every deal agrees, which the core has shown.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from khfs_ref import Record
from khfs_ref.records.allowances import has_face_down
from khfs_verify.bridge import deal_record
from khfs_verify.deduction.constraints import Quota
from khfs_verify.deduction.evidence import Clue, Evidence, cited
from khfs_verify.deduction.propagation import Inference, Literals, Propagator, TrailStep
from khfs_verify.deduction.unsat_cores import DealSolver, smallest_core
from khfs_verify.deduction.wording import Wording
from khfs_verify.runtime.solver_thread import on_solver_thread
from khfs_verify.solvers.terms import not_

_ROUNDS = 40  # a reason has to be minimal, but the very smallest is worth only a short search


@dataclass(frozen=True)
class Reason:
    """What is known of one card: its place, or just that it is not in the centre, or nothing.

    ``events`` force the ``conclusion``, and none of them can be left out; ``sentences`` tell how.
    While the place is open, ``deals`` has two that fit and disagree, as records with no events.
    """

    card: str
    conclusion: str
    events: tuple[int, ...]
    sentences: tuple[str, ...]
    deals: tuple[Record, ...]

    def to_json(self) -> dict[str, Any]:
        """The reason as ``khfs deduce --why --json`` prints it."""
        deals = [
            {"solution": deal.solution, "hands": deal.hands}
            | ({"face_down": deal.face_down} if has_face_down(deal.rules) else {})
            for deal in self.deals
        ]
        return {**vars(self), "deals": deals}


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

    def cell(self, card: int, place: int, is_there: bool, *, minimal: bool = False) -> Reason:
        """Why the card is certainly in that place, or certainly is not.

        No event can be left out of a ``minimal`` reason. That takes Z3, which is otherwise asked
        only if propagation finds no argument.
        """
        conclusion = self._words.cell(card, place, is_there)
        argued = None if minimal else self._argue(self._propagator, card, place, is_there)
        if argued:
            clues, sentences = argued
        else:
            clues = self._core(card, place, is_there, _ROUNDS if minimal else 0)
            retold = self._argue(_propagator_on(self._evidence, clues), card, place, is_there)
            by_cases = f"In every way to fill the hands that agrees with all this, {conclusion}."
            sentences = retold[1] if retold else [by_cases]
        name = self._evidence.deck.cards[card]
        return Reason(name, conclusion, cited(clues), _told(clues, sentences, self._words), ())

    def _argue(
        self, propagator: Propagator, card: int, place: int, is_there: bool
    ) -> tuple[Sequence[Clue], list[str]] | None:
        """The clues and the sentences of an argument by propagation, if there is one."""
        steps = argument(propagator, card, place, is_there)
        if not steps:
            return None
        sentences = self._words.steps(steps, propagator.evidence)
        if steps[-1].implies is None:
            cell = self._words.cell(card, place, is_there)
            sentences.append(f"The supposition was wrong: {cell}.")
        return _clues_used(steps, propagator.evidence), sentences

    @on_solver_thread
    def deal_with(self, card: int, place: int) -> Record:
        """A deal that fits and has the card in that place, as a record with no events."""
        deals = self._deals()
        return deal_record(self._words.record, deals.example(deals.at[card][place]) or [])

    @on_solver_thread
    def _core(self, card: int, place: int, is_there: bool, rounds: int) -> Sequence[Clue]:
        deals = self._deals()
        there = deals.at[card][place]
        return smallest_core(deals, not_(there) if is_there else there, rounds=rounds).clues

    def _deals(self) -> DealSolver:
        if self._deal_solver is None:
            self._deal_solver = DealSolver(self._evidence)
        return self._deal_solver


def argument(propagator: Propagator, card: int, place: int, is_there: bool) -> list[TrailStep]:
    """The steps that decide the cell, or that lead from its opposite to a conflict; or none."""
    goal = Literals(place, 1 << card, is_there)
    propagator.run(goal)
    if propagator.knows(goal):
        return propagator.derivation([goal])
    probe = Propagator(propagator.evidence, pigeonhole=True)
    probe.run()
    opposite = Quota.none_of(place, (card,)) if is_there else Quota.all_of(place, (card,))
    probe.assume(opposite, Inference.SUPPOSITION)
    probe.run()
    if not probe.conflict:
        probe.check_room()
    return probe.refutation()


def refutation(evidence: Evidence, clues: Sequence[Clue], words: Wording) -> tuple[str, ...]:
    """Sentences that lead from ``clues``, which cannot all be true, to something impossible."""
    propagator = _propagator_on(evidence, clues)
    propagator.run()
    sentences = words.steps(propagator.refutation(), propagator.evidence)
    return _told(clues, sentences or ["No way to fill the hands agrees with all this."], words)


def _propagator_on(evidence: Evidence, clues: Sequence[Clue]) -> Propagator:
    return Propagator(replace(evidence, clues=tuple(clues)), pigeonhole=True)


def _clues_used(steps: Iterable[TrailStep], evidence: Evidence) -> list[Clue]:
    return [evidence.clues[index] for index in sorted({i for step in steps for i in step.clues})]


def _told(clues: Iterable[Clue], sentences: Iterable[str], words: Wording) -> tuple[str, ...]:
    """The clues, and then the argument. A hand or a face-up card is many steps but one sentence."""
    return tuple(dict.fromkeys([*map(words.clue, clues), *sentences]))
