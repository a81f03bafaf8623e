"""The checks themselves run in khfs verify. Here each must notice a fault."""

import pytest

from khfs_verify.epistemic.history import PublicHistory
from khfs_verify.model import notepad
from khfs_verify.selfcheck import main_job
from khfs_verify.selfcheck.small_decks import check_small_decks


def test_brute_force_notices_a_notepad_that_forgets_unseen_shows(monkeypatch):
    monkeypatch.setattr(notepad, "on_owing", lambda *_: [])
    with pytest.raises(AssertionError, match="the notepad of"):
        check_small_decks()


def test_brute_force_notices_a_wrong_accuser_who_learns_nothing(monkeypatch):
    monkeypatch.setattr(PublicHistory, "looks", lambda *_: [])
    with pytest.raises(AssertionError, match=r"K\(|Kw\(|solved|[CDE]\("):
        check_small_decks()


def test_a_check_that_crashes_fails_the_whole_verification(monkeypatch):
    monkeypatch.setattr(main_job, "_CHECKS", {"broken": lambda: 1 / 0})
    monkeypatch.setattr(main_job, "start_proofs", lambda *_, **__: list)
    monkeypatch.setattr(main_job, "start_equivalence", lambda *_, **__: list)
    found = main_job.verify()
    assert (found.ok, found.checks[0].status) == (False, "failed")
