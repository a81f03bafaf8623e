"""How the theorems' scripts reach cvc5."""

import pytest

from khfs_verify.runtime.workers import Workers
from khfs_verify.solvers.cvc5 import cvc5_answers_for_all

cvc5 = pytest.importorskip("cvc5")


def script(formula):
    declared = "(declare-const x Int)(declare-fun p (Int) Bool)"
    return f"(set-logic ALL){declared}(assert {formula})(check-sat)"


def test_each_proof_gets_its_own_answers_and_a_shared_script_is_run_once():
    shared = script("(< x x)")
    quantified = script("(and (p x) (forall ((y Int)) (not (p y))))")
    proofs = [{"lemma": shared, "own": script("(p x)")}, {"lemma": shared, "own": quantified}]
    started = []
    assert cvc5_answers_for_all(proofs, Workers(1, started.append)) == [
        {"lemma": "unsat", "own": "sat"},
        {"lemma": "unsat", "own": "unsat"},
    ]
    assert len(started) == 3


def test_a_script_outside_the_narrow_logic_is_not_taken_for_proved():
    (answers,) = cvc5_answers_for_all([{"nonlinear": script("(= (* x x) 4)")}], Workers())
    assert answers["nonlinear"] != "unsat"


def test_even_with_one_job_cvc5_runs_in_a_process_that_can_be_killed(monkeypatch):
    monkeypatch.setattr(cvc5, "Solver", None)
    assert cvc5_answers_for_all([{"a": script("(< x x)")}], Workers(1)) == [{"a": "unsat"}]
