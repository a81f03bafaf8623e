"""Why a card's place is known, or why it is not, in the steps by which a player would see it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from khfs_ref import Record
from khfs_verify.bridge import deal_record
from khfs_verify.deduction.evidence import Clue, Evidence, cited
from khfs_verify.deduction.sheet import Cell, Remark, Sheet
from khfs_verify.deduction.unsat_cores import DealSolver, smallest_core
from khfs_verify.deduction.wording import Wording
from khfs_verify.solvers.terms import not_

_ROUNDS = 40  # a reason has to be minimal; making it the very shortest is worth only a moment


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
        deals = [{"solution": deal.solution, "hands": deal.hands} for deal in self.deals]
        return {**vars(self), "deals": deals}


class Explainer:
    """The reasons in one viewer's evidence, which some deal must fit."""

    def __init__(self, evidence: Evidence, words: Wording) -> None:
        self._evidence, self._words = evidence, words

    def card(self, card: int, counts: Sequence[int]) -> Reason:
        """The reason for what the ``counts`` of a card, by place, say of the solution."""
        name, said = self._evidence.deck.cards[card], self._words.cards([card])
        places, centre = [place for place, count in enumerate(counts) if count], len(counts) - 1
        if not places:
            return Reason(name, f"{said} lies face up", (), (), ())
        if len(places) == 1:
            return self.cell(card, places[0], True, minimal=True)
        examples = self.deal_with(card, places[0]), self.deal_with(card, places[-1])
        if centre in places:
            return Reason(name, f"{said} may be in the centre or not", (), (), examples)
        found = self.cell(card, centre, False, minimal=True)
        return Reason(name, found.conclusion, found.events, found.sentences, examples)

    def cell(self, card: int, place: int, is_there: bool, *, minimal: bool = False) -> Reason:
        """Why the card is in that place, or is not; one of which must be certain.

        Plain deductions are quick. The solver is asked only for the rest, or for a ``minimal``
        reason, from which no event can be left out.
        """
        cell, conclusion = (card, place), self._statement((card, place), is_there)
        steps = None if minimal else self._steps(self._evidence.clues, cell, is_there, self._sheet)
        if steps:
            clues: Sequence[Clue] = [step.clue for step in steps if step.clue]
        else:
            there = self._deals.at[card][place]
            opposite = not_(there) if is_there else there
            clues = smallest_core(self._deals, opposite, rounds=_ROUNDS * minimal).clues
            sheet = Sheet(self._evidence, clues, self._words)
            steps = self._steps(clues, cell, is_there, sheet) or [
                Remark(f"In every way to fill the hands that agrees with all this, {conclusion}.")
            ]
        sentences = _sentences(clues, steps, self._words)
        return Reason(self._evidence.deck.cards[card], conclusion, cited(clues), sentences, ())

    def deal_with(self, card: int, place: int) -> Record:
        """A deal that fits and has the card in that place, as a record with no events."""
        deals = self._deals
        return deal_record(self._words.record, deals.example(deals.at[card][place]) or [])

    @cached_property
    def _deals(self) -> DealSolver:
        return DealSolver(self._evidence)

    @cached_property
    def _sheet(self) -> Sheet:
        return Sheet(self._evidence, self._evidence.clues, self._words)

    def _statement(self, cell: Cell, holds: bool) -> str:
        return self._words.is_at(*cell) if holds else self._words.is_not_at(*cell)

    def _steps(self, clues: Sequence[Clue], cell: Cell, holds: bool, sheet: Sheet) -> list[Remark]:
        """By plain deductions on the ``sheet`` of these clues, or by supposing the opposite."""
        if last := sheet.work_until(cell, holds):
            return sheet.leading_to(last)
        trial = Sheet(self._evidence, clues, self._words)
        trial.work_until(cell, holds)
        trial.mark([cell], not holds, Remark(f"Suppose that {self._statement(cell, not holds)}."))
        trial.work_until(cell, holds)
        if not trial.absurdity:
            return []
        wrong = Remark(f"The supposition was wrong: {self._statement(cell, holds)}.")
        return [*trial.leading_to(trial.absurdity), wrong]


def refutation(evidence: Evidence, clues: Sequence[Clue], words: Wording) -> tuple[str, ...]:
    """Sentences that lead from ``clues``, which cannot all be true, to something impossible."""
    sheet = Sheet(evidence, clues, words)
    sheet.work_until(None, True)
    no_way = Remark("No way to fill the hands agrees with all this.")
    return _sentences(
        clues, sheet.leading_to(sheet.absurdity) if sheet.absurdity else [no_way], words
    )


def _sentences(clues: Iterable[Clue], steps: Iterable[Remark], words: Wording) -> tuple[str, ...]:
    facts = dict.fromkeys(map(words.clue, clues))  # a revealed hand is many clues
    return *facts, *(step.sentence for step in steps if step.sentence)
