"""The exact number of deals that fit a viewer's evidence, for each cell and for each solution.

Unit propagation settles what it can, and keeps the same deals. One of two exact methods then counts
the open cards, and a settled card is in its place in every deal.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from khfs_ref import BadInput, Deck
from khfs_verify.deduction.constraints import Constraint, Quota
from khfs_verify.deduction.counting import inclusion_exclusion, layered_dp
from khfs_verify.deduction.counting.layered_dp import WorkBudget
from khfs_verify.deduction.counting.redundancy import without_redundant_conditions
from khfs_verify.deduction.evidence import Clue, Evidence
from khfs_verify.deduction.propagation import propagate
from khfs_verify.deduction.residual import OpenCounts, Residual
from khfs_verify.runtime.errors import Undecided

MAX_CARDS = 40
MAX_WORK = 2_000_000_000  # array entries in the layered graph, which is some ten seconds
_FEW_SUBSETS = 2**13  # up to which inclusion and exclusion is always the quicker
_WORK_PER_SUBSET = 12  # the work on the layered graph that is worth trying first


@dataclass(frozen=True)
class Odds:
    """``counts[card][place]``: the seats, the centre, and then face down if the rules have that.

    Only possible solutions are listed.
    """

    deals: int
    counts: tuple[tuple[int, ...], ...]
    solutions: dict[tuple[int, ...], int]

    @classmethod
    def of(cls, residual: Residual, counted: OpenCounts) -> "Odds":
        """Complete the counts of the open cards with those of the settled ones."""
        deals = sum(counted.by_solution.values())  # each deal has one solution
        counts = counted.by_cell.tolist()
        for card, places in enumerate(residual.places):
            if len(places) == 1:
                counts[card][min(places)] = deals
        solutions = {cards: count for cards, count in counted.by_solution.items() if count}
        return cls(deals, tuple(map(tuple, counts)), solutions)


def count_deals(evidence: Evidence) -> Odds:
    """Raises :class:`Undecided` past the budget: over 22 cards, many gaps or a house rule."""
    check_deck_size(evidence.deck)
    residual = propagate(evidence)
    if residual is None:
        zeros = (0,) * len(evidence.all_places)
        return Odds(0, (zeros,) * len(evidence.deck.cards), {})
    return count_residual(residual)


def check_deck_size(deck: Deck) -> None:
    if len(deck.cards) > MAX_CARDS:
        raise BadInput(f"deduction takes at most {MAX_CARDS} cards; the deck has {len(deck.cards)}")


def count_residual(residual: Residual) -> Odds:
    return Odds.of(residual, _by_the_quicker_method(without_redundant_conditions(residual)))


def _by_the_quicker_method(residual: Residual) -> OpenCounts:
    """The cost of inclusion and exclusion is known beforehand, and that of the layered graph is
    not. So the graph is tried first, with a budget in proportion to the known cost."""
    if not inclusion_exclusion.can_count(residual):
        return layered_dp.count(residual, WorkBudget(MAX_WORK))
    subsets = 2 ** len(residual.open_cards) * (1 + len(residual.one_more) ** 2)
    if residual.gaps:  # each term of their sum has a fixed cost too
        subsets = max(subsets, _FEW_SUBSETS) * 2 ** len(residual.gaps)
    if subsets > _FEW_SUBSETS:
        with suppress(Undecided):
            return layered_dp.count(residual, WorkBudget(min(_WORK_PER_SUBSET * subsets, MAX_WORK)))
    return inclusion_exclusion.count(residual)


def odds_so_far(evidence: Evidence, cuts: Iterable[int]) -> Iterator[Odds | None]:
    """The odds from the first n clues, for each n of the ascending ``cuts``.

    They are counted again only after a clue that the last odds do not already imply. None stands
    for odds that are past the budget.
    """
    known: dict[Constraint, Clue] = {}
    odds = None
    last_cut = None
    failures = 0
    retry_at = 0  # a number of constraints
    for cut in cuts:
        is_stale = last_cut is None
        for clue in evidence.clues[last_cut:cut]:
            constraint = evidence.constraint(clue)
            if constraint not in known and not (odds and _implies(odds, constraint)):
                known[constraint] = clue
                is_stale = True
        last_cut = cut
        if is_stale:
            odds = None
            if len(known) >= retry_at and len(evidence.deck.cards) <= MAX_CARDS:
                try:
                    odds = count_deals(replace(evidence, clues=tuple(known.values())))
                except Undecided:
                    failures += 1  # each takes seconds, so back off exponentially
                    retry_at = len(known) + 2**failures
        yield odds


def _implies(odds: Odds, constraint: Constraint) -> bool:
    """Whether the counts of single cells show that every deal meets the constraint."""
    if not isinstance(constraint, Quota):
        return False
    counts = [odds.counts[card][constraint.place] for card in constraint.cards]
    certain = counts.count(odds.deals)
    possible = len(counts) - counts.count(0)
    return constraint.least <= certain and possible <= constraint.most
