"""Why a card's place is known, or why it is not."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from khfs_ref import Record
from khfs_verify.bridge import deal_record
from khfs_verify.knowledge.deal_solver import DealSolver
from khfs_verify.knowledge.evidence import Evidence
from khfs_verify.knowledge.explaining.argument import argue
from khfs_verify.knowledge.explaining.conflicts import smallest_core
from khfs_verify.knowledge.explaining.wording import Wording
from khfs_verify.model.logic import not_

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


def reason(record: Record, evidence: Evidence, card: int, counts: Sequence[int]) -> Reason:
    deals, words = DealSolver(evidence), Wording(record)
    places = [place for place, count in enumerate(counts) if count]
    is_placed, name = len(places) == 1, evidence.deck.cards[card]
    examples = tuple(
        deal_record(record, deals.example(deals.news(), deals.at[card][place]) or [])
        for place in ([] if is_placed else [places[0], places[-1]])
    )
    if not is_placed and deals.centre in places:
        return Reason(name, f"{words.cards([card])} may be in the centre or not", (), (), examples)
    cell = card, places[0] if is_placed else deals.centre
    is_there = deals.at[card][cell[1]]
    core = smallest_core(deals, not_(is_there) if is_placed else is_there, rounds=_ROUNDS)
    sentences = argue(evidence, core.clues, words, cell, is_placed)
    conclusion = words.is_at(*cell) if is_placed else words.is_not_at(*cell)
    return Reason(name, conclusion, core.events, tuple(sentences), examples)
