"""Which kind of reasoning a notepad leaves out, so that one omission gets one name.

A cell that is missed may need many steps, and any of them could be the one that is lacking. So each
rule of propagation is tried once on the program's own notepad. A rule that still rules out a cell
has all its premises there, and so is the one that the program does not apply. If none does, the
notepad is at a fixed point, and lacks one of the two kinds that take several notes together.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from khfs_verify.conformance.notepads.needs import (
    CLUES_FOR,
    Cells,
    cells_needing,
    without_old_shows,
)
from khfs_verify.conformance.notepads.reference import REASONING
from khfs_verify.deduction.constraints import Quota
from khfs_verify.deduction.evidence import Evidence
from khfs_verify.deduction.explain import argument
from khfs_verify.deduction.propagation import Inference, Propagator, TrailStep

_BUILDS_ON = {"own-look": ["centre"], "old-shows": ["unseen-shows"]}
# A notepad that lacks one of these kinds is never at a fixed point for want of it.
_MARKS = ("start", "seen-cards", "passes", "own-look", "revealed-hands")


class Omission(NamedTuple):
    """A kind of reasoning, and the cells that are kept for want of it."""

    reasoning: str
    cells: Cells


def omission_in(evidence: Evidence, kept: Cells, wrong: Cells) -> Omission:
    """The plainest omission of a notepad that has ``kept`` these cells, some of them ``wrong``."""
    missed: dict[str, Cells] = {}
    for reasoning, quota in _quotas(evidence):
        missed.setdefault(reasoning, set()).update(_ruled_out(quota, kept) & wrong)
    for reasoning in REASONING:
        if missed.get(reasoning):
            return Omission(reasoning, missed[reasoning])
    by_counting = cells_needing("hands-together", evidence) & wrong
    return (
        Omission("hands-together", by_counting)
        if by_counting
        else Omission("shows-together", wrong)
    )


def easiest_cell(evidence: Evidence, cells: Cells) -> tuple[tuple[int, int], list[TrailStep]]:
    """The cell with the shortest argument against it, and that argument, if any has one."""
    propagator = Propagator(evidence, pigeonhole=True)
    argued = [(cell, argument(propagator, *cell, False)) for cell in sorted(cells)]
    return min(argued, key=lambda each: len(each[1]) or math.inf)


def plainer_kinds(omission: Omission, evidence: Evidence) -> list[str]:
    """The kinds that this one builds on. A program that lacks one of those is told just that."""
    if not omission.reasoning.endswith("-together"):
        return _BUILDS_ON.get(omission.reasoning, [])
    _, steps = easiest_cell(evidence, omission.cells)
    counts = not steps or any(s.rule in (Inference.HALL, Inference.PIGEONHOLE) for s in steps)
    used = {kind for kind, quota in _quotas(evidence) if quota in (step.quota for step in steps)}
    used |= {"centre", "hand-sizes"} if counts else set()
    used |= {"unseen-shows", "old-shows"} if omission.reasoning == "shows-together" else set()
    return [kind for kind in REASONING if kind in used and kind not in _MARKS]


def _quotas(evidence: Evidence) -> Iterator[tuple[str, Quota]]:
    """Every constraint on the deal, with the kind of reasoning that applies it."""
    cards = range(len(evidence.deck.cards))
    if evidence.owner is not None:
        yield "start", Quota.all_of(evidence.owner, evidence.hand)
        yield "start", Quota.none_of(evidence.owner, tuple(set(cards) - set(evidence.hand)))
    yield from (("start", Quota.none_of(at, evidence.face_up)) for at in evidence.all_places)
    yield from (("centre", quota) for quota in evidence.centre_quotas)
    yield from (("hand-sizes", quota) for quota in evidence.hand_quotas)
    new_shows = without_old_shows(evidence).clues
    for clue in evidence.clues:
        reasoning = next((kind for kind, is_its in CLUES_FOR.items() if is_its(clue)), "own-look")
        quota = evidence.constraint(clue)
        assert isinstance(quota, Quota), "the protocol has no house rules"
        yield reasoning if clue in new_shows else "old-shows", quota


def _ruled_out(quota: Quota, kept: Cells) -> Cells:
    """The kept cells that one step of propagation on this quota rules out."""
    here = {(card, quota.place) for card in quota.cards} & kept
    elsewhere = {cell for cell in kept - here if (cell[0], quota.place) in here}
    open_cards = {card for card, _ in elsewhere}
    if len(here) <= quota.least:
        return elsewhere
    is_full = len(here) - len(open_cards) >= quota.most
    return {cell for cell in here if cell[0] in open_cards or not quota.most} if is_full else set()
