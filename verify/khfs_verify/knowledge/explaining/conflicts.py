"""The fewest events that cannot all be true, and the single events that may be the mistake."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from random import Random

import z3

from khfs_ref import Ask, Show
from khfs_verify.errors import Undecided
from khfs_verify.knowledge.deal_solver import DealSolver
from khfs_verify.knowledge.evidence import Clue, cited
from khfs_verify.model.logic import Bool, any_of
from khfs_verify.solving import Solver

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
