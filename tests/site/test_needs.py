"""Dropping a rule finds the theorems that rest on it, with real games."""

import pytest

from khfs_ref import rule_book
from khfs_verify import Undecided, check
from khfs_verify.proofs.prover import Prover
from tools.site.needs import Need, droppable_rules, needs_of_rule, refutes


@pytest.mark.parametrize(
    ("rule", "theorem"),
    [
        ("SHOW-3", "a-shown-card-is-held-and-named"),
        ("ANSWER-2", "a-pass-is-truthful"),
        ("DEAL-1", "every-card-has-one-place"),
        ("DEAL-2", "every-card-has-one-place"),
        ("DEAL-3", "hands-stay-level"),
        ("DEAL-4", "hands-stay-level"),
        ("DEAL-7", "too-few-cards-lie-face-up-to-go-round"),
        ("DEAL-8", "too-few-cards-lie-face-down-to-go-round"),
        ("DEAL-9", "hands-have-the-set-size"),
    ],
)
def test_the_game_that_breaks_a_theorem_breaks_the_dropped_rule(rule, theorem):
    (need,) = needs_of_rule(rule, [theorem, "cards-never-move"])
    assert (need.theorem, need.rule) == (theorem, rule)
    assert check(need.counterexample.game).rule == rule
    assert refutes(theorem, rule, need.counterexample)
    assert not refutes(theorem, "TURN-1", need.counterexample)


def test_a_lost_proof_is_not_called_a_refutation():
    # A malformed question costs the proof a lemma, but a shown card is still held and named.
    theorem = "a-shown-card-is-held-and-named"
    assert needs_of_rule("ASK-1", [theorem]) == [Need(theorem, "ASK-1", None)]


def test_a_solver_that_gives_up_has_not_proved_the_theorem(monkeypatch):
    def give_up(*_):
        raise Undecided("timeout")

    monkeypatch.setattr(Prover, "_proves", give_up)
    assert needs_of_rule("SHOW-3", ["cards-never-move"]) == [
        Need("cards-never-move", "SHOW-3", None)
    ]


def test_every_rule_of_play_can_be_dropped():
    fixed = {"OPTION-1", "DECK-1", "DECK-2", "TABLE-1", "DEAL-5", "PLAY-3", "HOUSE-1"}
    of_play = [rule for rule in rule_book() if rule not in fixed and not rule.startswith("NOTE")]
    of_play.remove("TURN-6")  # which is of the protocol, and not in the model
    assert droppable_rules() == of_play
