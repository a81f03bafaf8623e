"""Four ways to the deals that fit, on the real decks: the trellis, the sieve, Z3 and a BDD."""

from random import Random

import z3

from khfs_ref import Rules, deal, record_to_text
from khfs_ref.core.deck import CLUEDO, KHFS
from khfs_ref.records.referee import transcribe
from khfs_verify.knowledge.counting.odds import MAX_WORK, count_deals, odds_of
from khfs_verify.knowledge.counting.ordering import tight_order
from khfs_verify.knowledge.counting.paths import count_paths
from khfs_verify.knowledge.counting.puzzle import puzzle_of
from khfs_verify.knowledge.counting.sieve import sieve
from khfs_verify.knowledge.counting.trellis import Budget
from khfs_verify.knowledge.deal_solver import DealSolver
from khfs_verify.knowledge.evidence import Evidence, gather
from khfs_verify.knowledge.nested.space import DEFAULT_SECONDS, Space
from khfs_verify.knowledge.nested.worlds import fitting, legal_deals
from khfs_verify.model.notepad import Lacks
from khfs_verify.selfcheck.samples import every_option, expect, random_play

_MOST_SIEVED = 18  # open cards; more are right too, but slow


def check_full_decks(seed: int = 1) -> str:
    """Raises AssertionError at the first difference, and otherwise says what was compared."""
    random, games = Random(seed), 0
    for options in every_option():
        rules = Rules(random.choice((KHFS, KHFS, CLUEDO)), **options)
        tables = (3, 6) if rules.deck == CLUEDO else (4, 5)
        players = random.randint(3, 6) if rules.leftovers == "dealt" else random.choice(tables)
        start = deal(players, rules, seed=random)
        *_, game = random_play(start, random.randint(4, 40), random, boldness=0.1)
        record = game.record_for(random.choice((*range(players), None)))
        check_evidence(gather(transcribe(record)), f"after\n{record_to_text(record)}")
        games += 1
    return f"{games} notepads, every option"


def check_evidence(evidence: Evidence, place: str) -> None:
    odds, puzzle = count_deals(evidence), puzzle_of(evidence)
    if puzzle:
        expect(odds_of(puzzle, count_paths(puzzle, Budget(MAX_WORK))), odds, f"the trellis {place}")
        if len(puzzle.open_cards) <= _MOST_SIEVED:
            expect(odds_of(puzzle, sieve(puzzle)), odds, f"the sieve {place}")
    expect(_count_by_bdd(evidence), odds.deals, f"the BDD's count {place}")
    certain = [
        [count > 0 if count in (0, odds.deals) else None for count in row] for row in odds.counts
    ]
    expect(_certain_cells(evidence), certain if odds.deals else None, f"Z3's cells {place}")


def _count_by_bdd(evidence: Evidence) -> int:
    cards, seats = range(len(evidence.deck.cards)), len(evidence.hand_sizes)
    notes = evidence.notes
    groups = {frozenset(note.cards) for note in notes if not isinstance(note, Lacks)}
    space = Space(tight_order(cards, groups), seats, DEFAULT_SECONDS, 150)
    noted = space.all_of(fitting(space, note) for note in notes)
    deals = legal_deals(space, evidence.deck, evidence.hand_sizes, noted)
    unused = space.variables - len(cards) * (seats + 1)
    return deals.sat_count(space.variables) >> unused


def _certain_cells(evidence: Evidence) -> list[list[bool | None]] | None:
    deals = DealSolver(evidence)
    deals.solver.add(*map(deals.switch, deals.news()))
    if not deals.solver.is_possible():
        return None
    answer, found = deals.solver.z3.consequences([], [cell for row in deals.at for cell in row])
    expect(answer, z3.sat, "Z3's answer")
    literals = [each.arg(1) for each in found]
    values = {(x.arg(0) if z3.is_not(x) else x).get_id(): not z3.is_not(x) for x in literals}
    return [[values.get(cell.get_id()) for cell in row] for row in deals.at]
