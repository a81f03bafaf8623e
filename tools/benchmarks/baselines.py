"""The two usual ways to a notepad. Each is timed for a while, and its full time is projected."""

from time import perf_counter

import numpy as np

from khfs_verify.deduction.evidence import Evidence
from khfs_verify.deduction.unsat_cores import DealSolver
from khfs_verify.model.notepad import HoldsOneOf, Lacks
from khfs_verify.solvers.terms import any_of, not_

SECONDS = 1.0
SAMPLES_FOR_ONE_POINT = 9_604  # (1.96 * 0.5 / 0.01) ** 2
_BATCH = 10_000


def enumeration_seconds(evidence: Evidence, deals: int) -> float:
    """Z3 lists the deals one by one. It only slows as it goes, so this is a lower bound."""
    solver, listed, began = DealSolver(evidence), 0, perf_counter()
    while perf_counter() - began < SECONDS and (deal := solver.example()):
        solver.solver.add(any_of(not_(solver.at[card][at]) for card, at in enumerate(deal)))
        listed += 1
    return (perf_counter() - began) * deals / listed


def sampling_seconds(evidence: Evidence) -> float:
    """NumPy deals the unseen cards at random, and keeps the deals that fit the notes."""
    deck, random = evidence.deck, np.random.default_rng(1)
    kinds = [[c for c in map(deck.cards.index, k) if c not in evidence.hand] for k in deck.kinds]
    seats = [s for s, n in enumerate(evidence.hand_sizes) if s != evidence.owner for _ in range(n)]
    places = [len(evidence.hand_sizes)] * len(kinds) + seats + [evidence.owner] * len(evidence.hand)
    kept, began, rows = 0, perf_counter(), np.arange(_BATCH)
    while kept < SAMPLES_FOR_ONE_POINT and (perf_counter() - began < SECONDS or kept < 10):
        keys = random.random((_BATCH, len(deck.cards)))
        keys[:, evidence.hand] = 2
        for cards in kinds:
            keys[rows, random.choice(cards, _BATCH)] = -1
        deals = np.empty(keys.shape, int)
        deals[rows[:, None], keys.argsort()] = places
        for clue in evidence.clues:
            if isinstance(note := clue.note, Lacks | HoldsOneOf):
                holds = (deals[:, note.cards] == note.seat).any(axis=1)
                deals = deals[holds == isinstance(note, HoldsOneOf)]
        kept += len(deals)
    return (perf_counter() - began) * SAMPLES_FOR_ONE_POINT / kept
