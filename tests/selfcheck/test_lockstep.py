"""The lockstep test itself runs in khfs verify. Here it must notice faults."""

from dataclasses import replace
from itertools import combinations
from math import comb, prod

import pytest

from khfs_ref import Game, Rules
from khfs_ref.core import engine
from khfs_ref.core.rules import OPTIONS
from khfs_verify.selfcheck.lockstep import Lockstep, run_lockstep
from khfs_verify.selfcheck.samples import Coverage, covering_options


def test_a_fault_outside_the_traced_code_is_noticed(monkeypatch):
    view = Game.view
    monkeypatch.setattr(Game, "view", lambda game, seat=None: replace(view(game, seat), winner=0))
    with pytest.raises(AssertionError, match="the view of"):
        run_lockstep()


def test_a_wrong_count_of_face_down_cards_under_a_hand_size_is_noticed(monkeypatch):
    view = Game.view
    play = Lockstep.play_to_the_end

    def play_if_sized(table, ends_in_a_win):
        if table.game.rules.hand_size and table.game.face_down:
            play(table, ends_in_a_win)

    monkeypatch.setattr(Game, "view", lambda *given: replace(view(*given), face_down_count=0))
    monkeypatch.setattr(Lockstep, "play_to_the_end", play_if_sized)
    with pytest.raises(AssertionError, match=r"the view of.*hand_size"):
        run_lockstep()


def test_a_fault_in_an_ending_at_seven_seats_only_is_noticed(monkeypatch):
    right = engine.last_seat_to_win
    play = Lockstep.play_to_the_end

    def wrong(deal, out):
        return engine.NOBODY if len(deal.hands) == 7 else right(deal, out)

    def play_if_seven(table, ends_in_a_win):  # the other tables cannot show this fault
        if table.game.players == 7:
            play(table, ends_in_a_win)

    monkeypatch.setattr(engine, "last_seat_to_win", wrong)
    monkeypatch.setattr(Lockstep, "play_to_the_end", play_if_seven)
    with pytest.raises(AssertionError, match="last_player='wins'"):
        run_lockstep()


def test_a_few_rule_sets_have_every_pair_of_values_and_coverage_counts_what_it_met():
    pairs = sum(prod(map(len, two)) for two in combinations(OPTIONS.values(), 2))
    coverage = Coverage()
    coverage.add(Rules(), 4)
    assert str(coverage) == f"4 seats, {comb(len(OPTIONS), 2)} of {pairs} pairs of option values"
    for seats, options in enumerate(covering_options()):
        coverage.add(Rules(**options), 2 + seats % 9)
    assert str(coverage) == f"2 to 10 seats, {pairs} of {pairs} pairs of option values"
    assert len(covering_options()) < 20
