"""A cross-check of the notepad's counts on the real decks, which are too large for brute force.

On seeded games that cover every pair of option values, four methods must agree. The layered graph
and inclusion-exclusion give every count. Z3 confirms each cell that the counts call certain. A BDD
gives the total: it is built straight from the proved notes and the hand sizes, and shares no code
with the quotas, the propagation or the counting that it checks.
"""

from collections import Counter
from dataclasses import replace
from itertools import cycle
from random import Random

from khfs_ref import Game, Record, record_to_text
from khfs_ref.core.deck import DECKS
from khfs_ref.core.events import Gap
from khfs_ref.records.allowances import allows_gaps
from khfs_ref.records.referee import transcribe
from khfs_verify.deduction.constraints import GapClause
from khfs_verify.deduction.counting import inclusion_exclusion, layered_dp
from khfs_verify.deduction.counting.model_counting import MAX_WORK, Odds, count_deals
from khfs_verify.deduction.evidence import Evidence, gather
from khfs_verify.deduction.propagation import propagate
from khfs_verify.deduction.unsat_cores import DealSolver
from khfs_verify.model.notepad import HidesOneOf, HoldsOneOf, Lacks, SolutionIs, SolutionIsNot
from khfs_verify.runtime.solver_thread import on_solver_thread
from khfs_verify.selfcheck.gaps import with_gaps
from khfs_verify.selfcheck.samples import (
    Coverage,
    covering_options,
    expect,
    first_deal,
    random_play,
)
from khfs_verify.solvers.bdd import Bdd, BddManager
from khfs_verify.solvers.terms import Bool, any_of, not_

_MOST_OPEN_CARDS = 16  # for inclusion and exclusion, which is right with more too, but slow


def check_full_decks(seed: int = 1) -> str:
    """Raises AssertionError at the first difference, and otherwise says what was compared."""
    random = Random(seed)
    coverage = Coverage()
    notepads = 0
    with_sizes_unknown = 0
    gapped = 0
    for options, deck in zip(covering_options(), cycle(DECKS.values())):
        # Leftovers make hands uneven or lie face up, so tables that have some come first.
        dealt = len(deck.cards) - len(deck.kinds)
        by_leftovers = sorted(random.sample(range(3, 7), 4), key=lambda seats: dealt % seats == 0)
        tables = [(deck, seats) for seats in by_leftovers]
        record = _a_viewers_record(first_deal(options, tables, random), random)
        evidence = gather(transcribe(record))
        check_evidence(evidence, f"after\n{record_to_text(record)}")
        coverage.add(record.rules, record.players)
        notepads += 1
        if evidence.one_more:
            with_sizes_unknown += 1
        gapped += any(isinstance(event, Gap) for event in record.events)
    special = f"{with_sizes_unknown} with hand sizes unknown, {gapped} with gaps"
    return f"{notepads} notepads, {special}; {coverage}"


def _a_viewers_record(start: Game, random: Random) -> Record:
    *_, game = random_play(start, random.randint(20, 40), random, boldness=0.1)
    record = game.record_for(random.choice((*range(game.players), None)))
    if allows_gaps(game.rules) and random.randrange(2):
        record = with_gaps(record, 3, random)
    return replace(record, hand_sizes=None) if random.randrange(4) else record


def check_evidence(evidence: Evidence, where: str) -> None:
    """Compare the methods on evidence without house rules. ``where`` ends a failure's message."""
    odds = count_deals(evidence)
    if residual := propagate(evidence):
        by_paths = layered_dp.count(residual, layered_dp.WorkBudget(MAX_WORK))
        expect(Odds.of(residual, by_paths), odds, f"the layered graph {where}")
        if len(residual.open_cards) <= _MOST_OPEN_CARDS and inclusion_exclusion.can_count(residual):
            by_subsets = inclusion_exclusion.count(residual)
            expect(Odds.of(residual, by_subsets), odds, f"inclusion and exclusion {where}")
    expect(_count_by_bdd(evidence), odds.deals, f"the BDD's count {where}")
    _check_by_z3(evidence, odds, where)


@on_solver_thread
def _check_by_z3(evidence: Evidence, odds: Odds, where: str) -> None:
    """The BDD shows that the total is right. This shows that no cell is wrongly certain."""
    deals = DealSolver(evidence)
    expect(deals.fits(evidence.clues), odds.deals > 0, f"whether Z3 finds a deal {where}")
    denials: list[Bool] = []
    for variables, counts in zip(deals.at, odds.counts, strict=True):
        for is_there, count in zip(variables, counts, strict=True):
            if count == 0:
                denials.append(is_there)
            elif count == odds.deals:
                denials.append(not_(is_there))
    is_deniable = deals.fits(evidence.clues, any_of(denials))
    expect(is_deniable, False, f"a deal against a certain cell {where}")


def _count_by_bdd(evidence: Evidence) -> int:
    """The models of one BDD, with a variable for each card and place."""
    diagrams = BddManager(megabytes=200)
    deck = evidence.deck
    centre = len(evidence.hand_sizes)
    places = centre + (1 if evidence.face_down is None else 2)
    notes = [clue.note for clue in evidence.clues]
    # The cards that most notes link come first, which keeps the diagram small.
    linking = (note for note in dict.fromkeys(notes) if not isinstance(note, Lacks))
    links = Counter(card for note in linking for card in note.cards)
    order = sorted(range(len(deck.cards)), key=lambda card: -links[card])
    at: dict[object, list[Bdd]] = {card: diagrams.variables(places) for card in order}

    def all_pass(seats: tuple[int, ...], cards: tuple[int, ...]) -> Bdd:
        return ~diagrams.any_of(at[card][seat] for card in cards for seat in seats)

    def meaning(note: object) -> Bdd:
        match note:
            case Lacks(int(seat), cards):
                return ~diagrams.any_of(at[card][seat] for card in cards)
            case HoldsOneOf(int(seat), cards):
                return diagrams.any_of(at[card][seat] for card in cards)
            case GapClause(seats, cards, skipped):
                held = ~all_pass(seats, cards)
                return held | all_pass(skipped, cards) if skipped else held
            case HidesOneOf(cards):
                return diagrams.any_of(at[card][centre] for card in cards)
            case SolutionIs(cards):
                return diagrams.all_of(at[card][centre] for card in cards)
            case SolutionIsNot(cards):
                return ~diagrams.all_of(at[card][centre] for card in cards)
        raise ValueError("the BDD's count does not read house rules")

    parts = [diagrams.exactly(0 if c in evidence.face_up else 1, at[c]) for c in reversed(order)]
    if evidence.owner is not None:
        parts += [at[card][evidence.owner] for card in evidence.hand]
    parts += map(meaning, notes)
    for seat, size in enumerate(evidence.hand_sizes):
        sizes = (size, size + 1) if seat in evidence.one_more else (size,)
        held = [at[card][seat] for card in order]
        parts.append(diagrams.any_of(diagrams.exactly(each, held) for each in sizes))
    if evidence.face_down is not None:
        parts.append(diagrams.exactly(evidence.face_down, [at[card][centre + 1] for card in order]))
    for kind in deck.kinds:
        parts.append(diagrams.exactly(1, [at[deck.cards.index(name)][centre] for name in kind]))
    return diagrams.all_of(parts).sat_count(len(order) * places)
