from dataclasses import replace

import pytest
import z3

from khfs_ref import PRESETS, Rules, replay, rule_book
from khfs_verify import Undecided, check, prove
from khfs_verify.model.faults import FAULTS
from khfs_verify.proofs.obligation import Obligation
from khfs_verify.proofs.results import start_proofs
from khfs_verify.proofs.second_solver import cvc5_answers, rechecked
from khfs_verify.solving import Solver
from khfs_verify.theorems import THEOREMS
from khfs_verify.workers import Workers


def one(theorem, **arguments):
    (result,) = start_proofs(Workers(), players=4, only=[theorem], **arguments)()
    return result


def test_every_theorem_has_a_witness_that_replays_and_a_fault_that_refutes_it():
    for result in prove(players=4):
        theorem, witness = THEOREMS[result.id], result.witness
        assert result.status == "proved", result
        assert set(theorem.rules) <= set(rule_book())
        assert theorem.fault in FAULTS
        assert result.fault_game is not None
        assert check(witness.game).ok, result.id
        if witness.twin:
            assert check(witness.twin).ok, result.id
            starts = (replay(replace(game, events=())) for game in (witness.game, witness.twin))
            assert len({start.view(witness.viewer) for start in starts}) == 1


def test_without_the_lapse_a_game_gets_stuck_and_that_game_replays():
    result = one("there-is-always-a-move", without=["answer-4"])
    game = replay(result.counterexample.game)
    (question, *passes) = game.events
    assert result.status == "refuted"
    assert len(passes) == 3
    assert set(question.cards) <= {*game.solution, *game.hands[0]}


def test_a_refutation_shows_the_very_event_that_the_dropped_rule_forbids():
    result = one("a-shown-card-is-held-and-named", without=["SHOW-3"])
    assert check(result.counterexample.game).rule == "SHOW-3"


@pytest.mark.parametrize(
    ("rules", "players"),
    [(PRESETS["cluedo"], 6), (Rules({"a": ["a", "b"], "c": ["c", "d"]}), 2)],
    ids=["cluedo", "smallest deck"],
)
def test_the_theorems_hold_under_other_rules(rules, players):
    results = {result.id: result for result in prove(rules, players)}
    assert {result.status for result in results.values()} == {"proved"}
    is_idle = "says nothing" in results["a-secret-wrong-guess-teaches-nothing"].note
    assert is_idle == (rules.wrong_guess == "announced")


def test_a_solver_that_gives_up_proves_nothing(monkeypatch):
    def give_up(*_):
        raise Undecided("timeout")

    monkeypatch.setattr(Obligation, "holds", give_up)
    assert one("a-pass-is-truthful").status == "unknown"


def test_a_timeout_is_raised_and_not_taken_for_an_answer():
    pigeons = z3.Ints(" ".join(f"p{i}" for i in range(30)))
    apart = [a != b for i, a in enumerate(pigeons) for b in pigeons[:i]]
    with pytest.raises(Undecided):
        Solver(*apart, *(z3.And(p >= 0, p < 29) for p in pigeons), seconds=0.01).is_possible()


def test_the_second_solver_confirms_a_proof_and_withholds_a_false_one():
    pytest.importorskip("cvc5")
    proved = one("a-pass-is-truthful", export=True)
    false = one("a-pass-is-truthful", export=True, without=["ANSWER-2"])
    assert set(cvc5_answers(false.scripts).values()) == {"sat"}
    results = rechecked(Workers(), [proved, replace(proved, scripts=false.scripts)])
    assert [result.status for result in results] == ["proved", "unknown"]
