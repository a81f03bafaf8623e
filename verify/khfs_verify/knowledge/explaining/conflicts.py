"""The fewest events that cannot all be true, and the single events that may be the mistake."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from random import Random

import z3

from khfs_ref import Show
from khfs_verify.errors import Undecided
from khfs_verify.knowledge.deal_solver import DealSolver
from khfs_verify.knowledge.evidence import Clue
from khfs_verify.model.logic import Bool, any_of
from khfs_verify.model.notepad import fits
from khfs_verify.solving import Solver

MAX_ROUNDS = 300
_STEPS_PER_ROUND = 5_000  # of Z3's own, which unlike seconds are the same on every run


@dataclass(frozen=True)
class Core:
    """Events, by position, that are impossible together, and the clues of theirs that matter.

    None can be left out. ``is_smallest`` says that no other such set has fewer.
    """

    events: tuple[int, ...]
    clues: tuple[Clue, ...]
    is_smallest: bool


def smallest_core(deals: DealSolver, *also: Bool, rounds: int = MAX_ROUNDS) -> Core:
    """Of events that are impossible together with ``also``, as few as can be found.

    Every deal breaks some event of a core. So try sets that meet the broken events of all deals
    found so far, until one is a core or none is smaller than the best.
    """
    events = list({deals.switch(p).get_id(): p for p in reversed(deals.clues_at)}.values())[::-1]
    best, random = deals.minimal(events, *also), Random(0)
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
            tried = [position for position in events if value(chosen[position])]
            if broken := _few_broken(deals, tried, random.sample(events, len(events)), also):
                sets.add(any_of(chosen[position] for position in broken))
            else:
                best = deals.minimal(tried, *also)
    return Core(tuple(sorted(best)), _clues_that_matter(deals, best, also), is_smallest)


def _few_broken(
    deals: DealSolver, kept: list[int], events: list[int], also: Sequence[Bool]
) -> list[int]:
    """The events broken by a deal that fits ``kept`` and all it can besides; none if none fits."""
    broken: list[int] = []
    if (deal := deals.example(kept, *also)) is None:
        return broken
    kept = list(kept)
    for position in events:
        if not _fit(deals.clues_at[position], deal, deals.centre):
            if (better := deals.example([*kept, position], *also)) is None:
                broken.append(position)
                continue
            deal = better
        kept.append(position)
    return broken


def _fit(clues: list[Clue], deal: list[int], centre: int) -> bool:
    return all(
        fits(clue.note, lambda seat, card: deal[card] == seat, lambda card: deal[card] == centre)
        for clue in clues
    )


def _clues_that_matter(
    deals: DealSolver, events: list[int], also: Sequence[Bool]
) -> tuple[Clue, ...]:
    """An event may imply several passes, of which the argument needs only some."""
    clues = [clue for position in sorted(events) for clue in deals.clues_at[position]]
    for clue in list(clues):
        rest = [other for other in clues if other is not clue]
        if not deals.is_possible((), *also, *(deals.formula(other.note) for other in rest)):
            clues = rest
    return tuple(clues)


def single_mistakes(deals: DealSolver, core: Core) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The events without which some deal fits, and the questions that may have been misheard."""

    def fits_without(positions: set[int], question: int | None = None) -> bool:
        notes = {
            clue.note: None
            for clue in deals.evidence.clues
            if clue.entry.position not in positions
            and (question is None or _rests_on(clue) != question)
        }
        return deals.is_possible((), *map(deals.formula, notes))

    questions = sorted({q for clue in core.clues if (q := _rests_on(clue)) is not None})
    return (
        tuple(position for position in core.events if fits_without({position})),
        tuple(question for question in questions if fits_without(set(), question)),
    )


def _rests_on(clue: Clue) -> int | None:
    """The question whose cards a note is about. A card that was seen needs none."""
    is_seen = isinstance(clue.entry.event, Show) and clue.entry.event.card is not None
    return None if is_seen or clue.question is None else clue.question.position
