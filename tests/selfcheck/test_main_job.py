"""A seeded fault reaches the exit status of the commands. Each runs only the jobs that it needs."""

from functools import partial

import pytest

from khfs_verify import TheoremResult
from khfs_verify.cli.main import main
from khfs_verify.model.play import PlayModel
from khfs_verify.proofs import run
from khfs_verify.proofs.equivalence import bisimulation
from khfs_verify.proofs.equivalence.deals import SAME_DEALS
from khfs_verify.selfcheck import main_job
from khfs_verify.solvers.obligations import Obligation
from khfs_verify.solvers.terms import lt, or_
from khfs_verify.theorems import THEOREMS

THEOREM = "a-pass-is-truthful"


@pytest.fixture(autouse=True)
def few_jobs(monkeypatch):
    equal = TheoremResult("engine-equals-model", "", "proved", "3 seats", 0.0)
    monkeypatch.setattr(run, "THEOREMS", {THEOREM: THEOREMS[THEOREM]})
    monkeypatch.setattr(bisimulation, "_prove", lambda *_: equal)
    monkeypatch.setattr(main_job, "_CHECKS", {})
    for name in ("start_proofs", "start_equivalence"):
        monkeypatch.setattr(main_job, name, partial(getattr(main_job, name), players=3))


def statuses(capsys):
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    return {words[1]: words[0] for words in lines if words[1:2] in ([THEOREM], [SAME_DEALS])}


def test_with_no_fault_the_main_job_passes(capsys):
    assert main(["verify", "--jobs", "1"]) == 0
    assert statuses(capsys) == {THEOREM: "proved", SAME_DEALS: "proved"}


def test_a_prover_that_proves_anything_fails_the_main_job(monkeypatch, capsys):
    monkeypatch.setattr(Obligation, "holds", lambda *_: True)
    assert main(["verify", "--jobs", "1"]) == 3
    assert statuses(capsys)[THEOREM] == "UNKNOWN"


@pytest.mark.parametrize("words", [["verify"], ["prove", "--rules", "cluedo", "--players", "4"]])
def test_a_model_that_refuses_some_uneven_deals_fails(monkeypatch, capsys, words):
    size_breaks = PlayModel.size_breaks

    def no_larger_hand_last(model, deal):
        broken = size_breaks(model, deal)
        first, last = (model.hand_size(deal, seat) for seat in (0, model.table.seats - 1))
        return broken | {"DEAL-4": or_(broken["DEAL-4"], lt(first, last))}

    monkeypatch.setattr(PlayModel, "size_breaks", no_larger_hand_last)
    assert main([*words, "--jobs", "1"]) == 1
    assert statuses(capsys) == {THEOREM: "proved", SAME_DEALS: "REFUTED"}
