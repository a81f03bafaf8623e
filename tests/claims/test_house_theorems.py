from dataclasses import replace

import pytest

from khfs_ref import Accuse, Record, Refused, Rules, load_rules
from khfs_ref.records.excerpts import actions_of
from khfs_verify import TheoremResult, check
from khfs_verify.claims.house_theorems import (
    blind_rule,
    instances_for,
    rechecked_findings,
    under_house_rules,
)
from khfs_verify.claims.instance import Instance
from khfs_verify.cli.theorem_report import theorem_lines
from khfs_verify.games.position import replayed
from khfs_verify.runtime.workers import Workers
from khfs_verify.solvers.cvc5 import cvc5_answers
from khfs_verify.theorems import THEOREMS
from support import ROOT

DECK = {"picture": ["p0", "p1", "p2"], "number": ["n0", "n1"]}
MOVES = "there-is-always-a-move", "the-game-can-always-be-ended"


def example(name):
    rules = load_rules(str(ROOT / "examples" / "house" / f"{name}.json"))
    return replace(rules, deck=Rules(DECK).deck)


def decided(rules, ids, **how):
    proved = [TheoremResult(name, "", "proved", "", 0, checked=("invariant",)) for name in ids]
    return list(under_house_rules(proved, instances_for(rules, 3), 600, **how))


def failures(rules, ids):
    results = decided(rules, ids)
    assert all("invariant" in result.checked for result in results if result.status == "proved")
    return {result.id: result for result in results if result.status != "proved"}


def test_without_bluffs_only_two_theorems_fail():
    failed = failures(example("no-bluffs"), THEOREMS)
    assert failed.keys() == {"any-question-may-be-asked", "the-notepad-is-complete"}
    exhibit = failed["any-question-may-be-asked"].counterexample
    assert replayed(exhibit.game).refusal(exhibit.refused).name == "no bluffs"


def first_without(rules, is_wanted):
    """The fewest actions after which a game that goes on has no such legal action. Deals differ
    only in the names of the cards, and in who holds the one number."""
    dealt = [replayed(record) for record in _deals(rules)]
    for actions in range(4):
        moves = [[(a, p.attempt(a)) for a in p.game.legal_actions()] for p in dealt]
        moves = [[(a, later) for a, later in each if later] for each in moves]
        for played, legal in zip(dealt, moves, strict=True):
            if played.game.phase != "over" and not any(is_wanted(played.game, a) for a, _ in legal):
                return actions
        dealt = [later for each in moves for _, later in each]
    return None


def _deals(rules):
    hands = [("p1",), ("p2",)]
    for seat in range(3):
        yield Record(rules, 3, ("p0", "n0"), (*hands[:seat], ("n1",), *hands[seat:]))


@pytest.mark.parametrize(
    "formula",
    [
        "not asks(1)",
        "forall c in number: not shows(2, c)",
        "forall s in seats: asks(s) and previously(shows(2)) -> same(s, 2)",
    ],
)
def test_dead_ends_are_those_that_listing_the_games_finds(formula):
    rules = Rules(DECK, accusers="asker", house={"rule": formula})
    failed = failures(rules, MOVES[:1])
    for name, is_wanted in {
        "there-is-always-a-move": lambda game, action: True,
        "the-seat-to-act-has-a-move": lambda game, action: action.player == game.to_act,
        "a-guess-is-never-forced": lambda game, action: not isinstance(action, Accuse),
    }.items():
        game = name in failed and failed[name].counterexample.game
        assert not game or check(game).ok
        assert (len(actions_of(game.events)) if game else None) == first_without(rules, is_wanted)
    assert failed


def test_a_game_without_guesses_has_moves_and_no_end():
    rules = Rules(DECK, house={"rule": "not exists s in seats: accuses(s)"})
    assert failures(rules, MOVES).keys() == {"the-game-can-always-be-ended"}


@pytest.mark.parametrize(
    "name", ["no-bluffs", "name-your-own", "shower-asks-next", "never-repeat", "show-it-again"]
)
def test_the_examples_can_be_played(name):
    assert blind_rule(example(name), 3, seconds=600) is None
    assert not failures(example(name), MOVES).keys() & MOVES


@pytest.mark.parametrize(
    "formula", ["not lapsed", "not winner(1)", "asks(2) -> not once(shows(1, p0))"]
)
def test_a_rule_that_turns_on_the_unseen_is_named(formula):
    rules = Rules(DECK, house={"fair": "not guessed(p2)", "blind": formula})
    (result,) = failures(rules, ["a-refusal-tells-nothing"]).values()
    assert "'blind' depends on what the actor cannot see" in result.note
    exhibit = result.counterexample
    game, twin = replayed(exhibit.game), replayed(exhibit.twin)
    assert game.game.view(exhibit.refused.player) == twin.game.view(exhibit.refused.player)
    assert game.refusal(exhibit.refused)
    assert not twin.refusal(exhibit.refused)


@pytest.mark.parametrize(
    "formula", ["false", "forall s in seats: count(c in picture: holds(s, c)) >= 1"]
)
def test_house_rules_that_allow_no_deal_prove_nothing(formula):
    with pytest.raises(Refused, match="no deal at 3 seats"):
        instances_for(Rules(DECK, house={"too much": formula}), 3)


def test_a_theorem_has_a_witness_that_keeps_the_house_rules_or_says_nothing():
    rules = Rules(DECK, house={"no lapse": "not lapsed"})
    lapse, passing = decided(rules, ["a-lapse-means-own-or-hidden", "a-pass-is-truthful"])
    assert (lapse.status, lapse.witness, lapse.vacuous) == ("proved", None, True)
    assert lapse.note == "says nothing here: its premise cannot arise"
    assert (passing.note, passing.checked) == ("", ("replay", "invariant"))
    assert passing.witness.game.rules == rules
    assert check(passing.witness.game).ok


def test_a_rule_about_the_cards_that_lie_face_down_turns_on_the_unseen():
    house = {"blind": "named(p0) -> not face_down(p0)"}
    rules = Rules(DECK, "face_down", house=house, hand_size=1)
    assert blind_rule(rules, 2, seconds=600) == "blind"


def test_cvc5_accepts_what_is_found_under_house_rules():
    pytest.importorskip("cvc5")
    ids = [*MOVES, "a-pass-is-truthful", "a-refusal-tells-nothing"]
    for result in decided(example("name-your-own"), ids, export=True):
        if result.status == "proved":
            assert set(cvc5_answers(result.scripts).values()) == {"unsat"}, result.id


def test_a_complete_notepad_is_claimed_only_of_the_deals_that_keep_the_house_rules():
    rules = Rules(DECK, house={"not that card": "not holds(1, p0)"})
    (result,) = decided(rules, ["the-notepad-is-complete"])
    assert result.note == "said only of the deals that keep the house rules"


@pytest.mark.parametrize("has_quantifier", [False, True])
def test_a_proof_of_progress_stands_if_cvc5_cannot_finish_a_quantifier(has_quantifier, monkeypatch):
    pytest.importorskip("cvc5")
    if has_quantifier:
        monkeypatch.setattr("khfs_verify.claims.deadlock._likely_actions", lambda _: ())
    rules = Rules(DECK, house={"no lapse": "not lapsed"})
    plain = TheoremResult("there-is-always-a-move", "", "proved", "", 0, checked=("invariant",))
    found = next(under_house_rules([plain], instances_for(rules, 3), 600, export=True))
    with Workers(1) as workers:
        (result,) = rechecked_findings(workers, [found], seconds=0)
    assert result.status == "proved"
    assert result.checked == (("invariant",) if has_quantifier else ("invariant", "cvc5"))
    assert ("cvc5 could not check it" in "\n".join(theorem_lines(result))) == has_quantifier


@pytest.mark.parametrize("memory", ["never-repeat", "show-it-again"])
def test_progress_under_a_rule_with_a_long_memory_needs_no_bdd(memory, monkeypatch):
    monkeypatch.setattr("khfs_verify.claims.check.BackwardSearch", None)
    rules = Rules(DECK, house=example("no-bluffs").house + example(memory).house)
    instances = [Instance(rules, 3)]
    plain = TheoremResult(MOVES[1], "", "proved", "", 0, checked=("invariant",))
    (result,) = under_house_rules([plain], instances, 600)
    assert (result.status, result.checked) == ("proved", ("invariant",))


def test_a_legal_action_that_comes_no_nearer_to_the_end_proves_nothing():
    rules = Rules(DECK, house={"late": "(exists s in seats: accuses(s)) -> questions < 2"})
    assert failures(rules, MOVES).keys() == {"the-game-can-always-be-ended"}
