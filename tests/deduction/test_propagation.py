from dataclasses import replace
from itertools import product
from random import Random

import pytest

from khfs_ref import deal, parse_record
from khfs_ref.records.referee import transcribe
from khfs_verify.deduction.constraints import constraint_of
from khfs_verify.deduction.derivation import derivation
from khfs_verify.deduction.evidence import gather
from khfs_verify.deduction.propagation import Literals, Propagator, members, propagate
from khfs_verify.model.notepad import HidesOneOf, HoldsOneOf, Lacks, SolutionIs, SolutionIsNot, fits
from khfs_verify.selfcheck.samples import random_play
from support import SEAT_0_HEADER

CENTRE = 2


def evidence_of(text):
    return gather(transcribe(parse_record(SEAT_0_HEADER + text)))


@pytest.mark.parametrize("size", range(1, 5))
def test_each_quota_means_what_its_proved_note_means(size):
    cards = tuple(range(size))
    notes = [kind(seat, cards) for kind in (Lacks, HoldsOneOf) for seat in range(CENTRE)]
    notes += [kind(cards) for kind in (SolutionIs, SolutionIsNot, HidesOneOf)]
    for note, at in product(notes, product(range(CENTRE + 1), repeat=size)):
        quota = constraint_of(note, CENTRE)
        is_met = quota.least <= [at[c] for c in quota.cards].count(quota.place) <= quota.most
        assert is_met == fits(
            note, lambda s, c, at=at: at[c] == s, lambda c, at=at: at[c] == CENTRE
        )


def test_the_residual_keeps_only_the_open_part_of_the_strongest_clauses():
    evidence = evidence_of(
        "1 holds QS or 3H or 4H; 1 holds QS or 3H or JC; 2 holds KH or 5H; 2 holds KH"
    )
    cards = frozenset(map(evidence.deck.cards.index, ("QS", "3H")))
    residual = propagate(evidence)
    assert residual.clauses == ((1, cards),)
    assert residual.room == (0, 5, 4, 5)


def test_propagation_finds_a_plain_conflict_but_not_one_that_needs_cases():
    assert propagate(evidence_of("1 holds QS or 3H; 2 holds QS; 3 holds 3H")) is None
    assert propagate(evidence_of("1 holds QS or 3H; 2 holds QS or 3H; 3 holds QS or 3H"))


@pytest.mark.parametrize("seed", range(4))
def test_each_step_follows_again_from_only_the_clues_of_its_derivation(seed):
    start = deal(4, seed=seed)
    *_, game = random_play(start, 70, Random(seed), boldness=0)
    evidence = gather(transcribe(game.record_for(0)))
    propagator = Propagator(evidence, pigeonhole=True)
    propagator.run()
    inferences = [step.implies for step in propagator.trail if step.antecedents]
    assert len(inferences) > 3
    real = (*game.hands, game.solution)
    for place, cards, are_there in inferences:
        assert {evidence.deck.cards[card] in real[place] for card in members(cards)} == {are_there}
        goal = Literals(place, cards, are_there)
        used = {index for step in derivation(propagator.trail, [goal]) for index in step.clues}
        clues = tuple(evidence.clues[index] for index in sorted(used))
        again = Propagator(replace(evidence, clues=clues), pigeonhole=True)
        again.run()
        assert again.knows(goal)
