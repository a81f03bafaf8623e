"""Four ways to the deals that fit, on the real decks: the trellis, the sieve, Z3 and a BDD."""

from dataclasses import replace
from itertools import cycle
from random import Random

from khfs_ref import Game, Record, record_to_text
from khfs_ref.core.deck import DECKS
from khfs_ref.records.referee import transcribe
from khfs_verify.deduction.counting.inclusion_exclusion import sieve
from khfs_verify.deduction.counting.layered_dp import Budget, count_paths
from khfs_verify.deduction.counting.model_counting import MAX_WORK, count_deals, odds_of
from khfs_verify.deduction.evidence import AnyNote, Evidence, gather
from khfs_verify.deduction.propagation import puzzle_of, tight_order
from khfs_verify.deduction.unsat_cores import DealSolver
from khfs_verify.model.notepad import HidesOneOf, HoldsOneOf, Lacks, SolutionIs
from khfs_verify.selfcheck.samples import (
    Coverage,
    covering_options,
    expect,
    first_deal,
    random_play,
)
from khfs_verify.solvers.bdd import Diagrams, Set
from khfs_verify.solvers.terms import any_of, not_

_MOST_SIEVED = 16  # open cards; more are right too, but slow


def check_full_decks(seed: int = 1) -> str:
    """Raises AssertionError at the first difference, and otherwise says what was compared."""
    random, coverage, notepads, unsure = Random(seed), Coverage(), 0, 0
    for options, deck in zip(covering_options(), cycle(DECKS.values())):
        # Leftovers make hands uneven or lie face up, so tables that have some come first.
        dealt = len(deck.cards) - len(deck.kinds)
        by_leftovers = sorted(random.sample(range(3, 7), 4), key=lambda seats: not dealt % seats)
        tables = [(deck, seats) for seats in by_leftovers]
        record = _notes_of_a_game(first_deal(options, tables, random), random)
        evidence = gather(transcribe(record))
        check_evidence(evidence, f"after\n{record_to_text(record)}")
        coverage.add(record.rules, record.players)
        notepads, unsure = notepads + 1, unsure + bool(evidence.one_more)
    return f"{notepads} notepads, {unsure} with hand sizes unknown; {coverage}"


def _notes_of_a_game(start: Game, random: Random) -> Record:
    *_, game = random_play(start, random.randint(20, 40), random, boldness=0.1)
    record = game.record_for(random.choice((*range(game.players), None)))
    return replace(record, hand_sizes=None) if random.randrange(4) else record


def check_evidence(evidence: Evidence, place: str) -> None:
    """The evidence is of a record without house rules."""
    odds, puzzle = count_deals(evidence), puzzle_of(evidence)
    if puzzle:
        expect(odds_of(puzzle, count_paths(puzzle, Budget(MAX_WORK))), odds, f"the trellis {place}")
        if len(puzzle.open_cards) <= _MOST_SIEVED:
            expect(odds_of(puzzle, sieve(puzzle)), odds, f"the sieve {place}")
    expect(_count_by_bdd(evidence), odds.deals, f"the BDD's count {place}")
    deals = DealSolver(evidence)
    expect(deals.fits(evidence.clues), odds.deals > 0, f"whether Z3 finds a deal {place}")
    # The BDD shows that no deal is lost or made up; this, that no cell is wrongly ruled out.
    cells = [
        each
        for at, row in zip(deals.at, odds.counts, strict=True)
        for each in zip(at, row, strict=True)
    ]
    against = any_of(not_(there) if n else there for there, n in cells if n in (0, odds.deals))
    expect(deals.fits(evidence.clues, against), False, f"a deal against a certain cell {place}")


def _count_by_bdd(evidence: Evidence) -> int:
    diagrams, notes, centre = Diagrams(megabytes=200), evidence.notes, evidence.centre
    groups = {frozenset(note.cards) for note in notes if not isinstance(note, Lacks)}
    order = tight_order(range(len(evidence.deck.cards)), groups)
    at = {card: diagrams.variables(centre + 1) for card in order}

    def fitting(note: AnyNote) -> Set:
        place = note.seat if isinstance(note, Lacks | HoldsOneOf) else centre
        there = [at[card][place] for card in note.cards]
        is_any = isinstance(note, Lacks | HoldsOneOf | HidesOneOf)
        said = diagrams.any_of(there) if is_any else diagrams.all_of(there)
        return said if isinstance(note, HoldsOneOf | HidesOneOf | SolutionIs) else ~said

    rules = [diagrams.exactly(int(c not in evidence.face_up), at[c]) for c in reversed(order)]
    rules += map(fitting, notes)
    for place, cards, least, most in evidence.quotas:
        there = [at[card][place] for card in cards]
        rules.append(diagrams.any_of(diagrams.exactly(n, there) for n in range(least, most + 1)))
    return diagrams.all_of(rules).sat_count(len(order) * (centre + 1))
