"""The checks themselves run in khfs verify. Here each must notice a fault."""

import pytest

from khfs_ref import Refused
from khfs_verify.knowledge.counting.puzzle import _Pencil
from khfs_verify.knowledge.nested.worlds import Worlds
from khfs_verify.model import notepad
from khfs_verify.selfcheck import main_job
from khfs_verify.selfcheck.full_decks import check_full_decks
from khfs_verify.selfcheck.small_decks import check_small_decks


def test_brute_force_notices_a_notepad_that_forgets_unseen_shows(monkeypatch):
    monkeypatch.setattr(notepad, "on_owing", lambda *_: [])
    with pytest.raises(AssertionError, match="the notepad of"):
        check_small_decks()


def test_brute_force_notices_a_wrong_accuser_who_learns_nothing(monkeypatch):
    build = Worlds.__init__
    monkeypatch.setattr(Worlds, "__init__", lambda self, a, b, _: build(self, a, b, ()))
    with pytest.raises(AssertionError, match=r"K\(|solved|C\("):
        check_small_decks()


def test_the_engine_refuses_a_world_whose_shows_are_not_tied_to_the_hands(monkeypatch):
    monkeypatch.setattr(Worlds, "_choices", lambda self, _: self.space.everything)
    with pytest.raises(Refused, match="SHOW-3"):
        check_small_decks()


def test_the_solvers_notice_a_count_that_drops_wrong_guesses(monkeypatch):
    monkeypatch.setattr(_Pencil, "_use_guesses", lambda self: not self.not_hidden.clear())
    with pytest.raises(AssertionError, match="the BDD's count"):
        check_full_decks()


def test_a_check_that_crashes_fails_the_whole_verification(monkeypatch):
    monkeypatch.setattr(main_job, "_CHECKS", {"broken": lambda: 1 / 0})
    monkeypatch.setattr(main_job, "start_proofs", lambda *_, **__: list)
    monkeypatch.setattr(main_job, "start_equivalence", lambda *_, **__: list)
    found = main_job.verify()
    assert (found.ok, found.checks[0].status) == (False, "failed")
