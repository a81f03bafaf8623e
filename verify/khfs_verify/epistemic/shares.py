"""A formula in a seat's or a spectator's record: in what share of the deals that fit is it true?

Such a record stands for many worlds. For each way to complete its public history there is one
Kripke structure, and what only the viewer saw selects among its worlds. Facts select too, but are
no part of any view, so no seat's knowledge includes them. No deal fits two completions, so their
counts add up.
"""

from collections.abc import Iterator
from typing import NamedTuple

from khfs_ref import Record
from khfs_ref.records.referee import Transcript, transcribe
from khfs_verify.deduction.constraints import Quota
from khfs_verify.deduction.evidence import Evidence, gather
from khfs_verify.deduction.propagation import propagate
from khfs_verify.epistemic.history import PublicHistory
from khfs_verify.epistemic.semantics import Evaluator
from khfs_verify.epistemic.structure import KripkeStructure
from khfs_verify.formulas.moments import moments_of
from khfs_verify.formulas.syntax import Formula, Picked, conjunction
from khfs_verify.games.public_record import completions, public_record
from khfs_verify.solvers.bdd import Bdd, BddManager


class Shares(NamedTuple):
    """Of the ``deals`` that fit, the formula holds in ``certain`` whatever was secretly shown or
    guessed, and in ``possible`` for some such choice."""

    deals: int
    certain: int
    possible: int

    @property
    def value(self) -> bool | None:
        """None if the viewer cannot tell."""
        if self.certain == self.deals:
            return True
        return None if self.possible else False


def shares_of(formula: Formula, transcript: Transcript, diagrams: BddManager) -> Shares:
    """At the end of a transcript that is not full. Call this within ``diagrams.run``."""
    public_record(transcript)  # to refuse an omission

    def may_fit(record: Record) -> bool:
        diagrams.checkpoint()
        return propagate(gather(transcribe(record, hints=False), house=False)) is not None

    parts = [_shares_in(formula, each, diagrams) for each in completions(transcript, may_fit)]
    return Shares(*map(sum, zip((0, 0, 0), *parts, strict=True)))


def _shares_in(formula: Formula, complete: Transcript, diagrams: BddManager) -> Shares:
    diagrams.checkpoint()
    evidence = gather(complete, house=False)
    if propagate(evidence) is None:
        return Shares(0, 0, 0)
    history = PublicHistory(transcribe(public_record(complete), hints=False))
    last = history.last
    evaluator = Evaluator(history, diagrams)
    residual = evaluator.residual(formula, last)
    picks = conjunction(_picks_seen(complete, history))
    semantics = evaluator.semantics_for((residual, picks), last)
    structure = semantics.structure

    choices = structure.needs[residual] | structure.needs[picks] | structure.house_choices(last)
    seen = diagrams.all_of(
        [semantics.truth(picks, diagrams.true), *_cards_seen(evidence, structure)]
    )
    worlds = structure.worlds_in(seen, last, choices)
    true = semantics.truth(residual, worlds)
    deals = structure.count_deals(worlds)
    certain = deals - structure.count_deals(worlds & ~true)
    return Shares(deals, certain, structure.count_deals(worlds & true))


def _picks_seen(complete: Transcript, history: PublicHistory) -> Iterator[Formula]:
    """The cards that the viewer saw shown or guessed, and a spectator did not."""
    for recorded, public in zip(moments_of(complete), history.moments, strict=True):
        if public.picked is None:
            yield from (Picked(public.number, card) for card in recorded.moment.picked or ())


def _cards_seen(evidence: Evidence, structure: KripkeStructure) -> Iterator[Bdd]:
    """The viewer's hand, looks at the centre and facts. Answers are public, or in the picks."""
    at_least = structure.diagrams.at_least
    if evidence.owner is not None:
        for card, places in enumerate(structure.at):
            yield places[evidence.owner] if card in evidence.hand else ~places[evidence.owner]
    for clue in evidence.clues:
        quota = evidence.constraint(clue)
        if isinstance(quota, Quota) and clue.question is None:
            cells = [structure.at[card][quota.place] for card in quota.cards]
            yield at_least(quota.least, cells) & ~at_least(quota.most + 1, cells)
