"""House rules that speak of past knowledge."""

from dataclasses import replace
from random import Random

import pytest

from khfs_ref import Ask, BadInput, Rules, load_record, load_rules, parse_record
from khfs_ref.records.referee import transcribe
from khfs_verify import (
    Undecided,
    check,
    compare,
    deduce,
    deducing_bot,
    prove_claim,
    query,
    timeline,
)
from khfs_verify.bots.table import play_out
from khfs_verify.epistemic import elimination
from khfs_verify.epistemic.structure import KripkeStructure
from khfs_verify.formulas.syntax import FALSE
from khfs_verify.games import house_knowledge, house_rules
from khfs_verify.games.position import dealt
from khfs_verify.selfcheck.other_minds import WHOEVER_KNOWS_ACCUSES, check_other_minds
from khfs_verify.selfcheck.samples import numbered_deck
from support import FULL_HEADER, ROOT

RULES = load_rules(ROOT / "examples" / "house" / "whoever-knows-accuses.json")
SILENCE = load_record(ROOT / "examples" / "games" / "nobody-accused.txt")


def test_the_examples_and_the_main_job_have_one_rule():
    assert (
        RULES.house == SILENCE.rules.house == (("whoever knows, accuses", WHOEVER_KNOWS_ACCUSES),)
    )


def test_the_rule_alone_solves_the_example():
    assert deduce(SILENCE).solution == ("KS", "10H")
    assert len(deduce(SILENCE, after=4).solutions) == 2  # West may yet accuse
    assert len(deduce(replace(SILENCE, rules=RULES.without_house())).solutions) == 4
    assert query(SILENCE, "solved(East)").value
    reason = " ".join(deduce(SILENCE).why("solution").sentences)
    assert "after all that had happened" in reason
    assert "so West holds KS or 8H" in reason


def test_a_question_is_illegal_once_somebody_knows():
    record = replace(parse_record(f"{FULL_HEADER}0 asks KH 5H; 1 asks JC 3H"), rules=RULES)
    verdict = check(record)
    assert (verdict.rule, verdict.event, verdict.house) == ("HOUSE-1", 1, "whoever knows, accuses")
    assert check(replace(record, events=record.events[:1])).ok


def test_advice_is_given_only_if_the_rule_treats_all_questions_alike():
    assert deduce(SILENCE, after=4).advice()[0].cards == ("KS", "8H")
    fussy = Rules(house={"h": "asks(1) and named(2H) -> not previously(solved(0))"})
    with pytest.raises(BadInput, match="depends on what the players know"):
        deduce(replace(SILENCE, rules=fussy), after=1).advice()


def test_no_question_is_advised_when_the_rule_allows_none():
    rules = Rules(house={"h": "asks(East) -> previously(K(East, hidden(KS)))"})
    with pytest.raises(BadInput, match="'h', East may ask nothing now"):
        deduce(replace(SILENCE, rules=rules), after=1).advice()


def test_an_open_question_bars_no_advice():
    notes = """house h: asks(East) -> previously(K(North, hidden(KS)))
        players: North, East, South, West
        hand East: AH 2H 3H 4H 5H
        North asks KS 6H; East passes"""
    assert deduce(parse_record(notes)).advice()
    assert check(parse_record(f"{notes}; South passes; West passes; East asks QS 7H")).ok


def test_a_query_keeps_to_its_budget_while_the_record_is_judged():
    record = replace(
        parse_record(f"{FULL_HEADER}0 asks QS 3H; 1 shows 3H; 1 asks JC 4H"), rules=RULES
    )
    for ask in query, lambda record, formula, **budget: timeline(record, [formula], **budget):
        with pytest.raises(Undecided, match="memory budget of 1 MB"):
            ask(replace(record, names=("a", "b", "c", "d")), "true", megabytes=1)


def test_a_revealed_hand_tells_who_had_the_larger_hands():
    record = parse_record(
        """rules: leftovers=dealt, out_hand=revealed
        kind a: a0 a1 a2
        kind b: b0 b1 b2
        house h: asks(2) -> not previously(K(1, once(shows(2, a1))))
        players: 3
        0 asks a0 b1; 1 shows
        0 accuses: wrong, reveals a2 b2
        1 asks a1 b0; 2 shows
        2 asks a0 b1"""
    )
    assert deduce(record).counts["b0"][2] == deduce(record).deals > 0


@pytest.mark.parametrize("seed", range(4))
def test_a_bot_knows_just_when_its_notepad_does_and_nobody_asks_on(seed):
    def spy(turn):
        action = deducing_bot(turn)
        if turn.accusations:
            assert (action is not None and not isinstance(action, Ask)) == bool(
                turn.notepad.solution
            )
        return action

    start = dealt(replace(RULES, deck=numbered_deck((4, 4))), 3, Random(seed))
    *_, last = play_out(start, [spy] * 3, seed)
    assert last.game.winner is not None
    assert check(last.record()).ok


def test_the_provers_refuse_such_a_rule_by_name():
    for ask in (lambda: prove_claim("true", RULES), lambda: compare(RULES.without_house(), RULES)):
        with pytest.raises(BadInput, match="'whoever knows, accuses' speaks of knowledge"):
            ask()


FAULTS = {
    "nobody ever knew": (elimination._Reader, "knowledge", lambda *_: FALSE),
    "what was known rules out no world": (
        KripkeStructure,
        "_condition",
        lambda self, _: self.diagrams.true,
    ),
    "a viewer's own cards are left open": (house_rules, "with_what_was_seen", lambda f, *_: f),
    "a game is not followed": (house_knowledge.KnowingHouse, "broken", None),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_brute_force_catches_a_seeded_fault(fault, monkeypatch):
    monkeypatch.setattr(*FAULTS[fault])
    monkeypatch.setattr(elimination, "eliminate", elimination.eliminate.__wrapped__)
    with pytest.raises(AssertionError):
        check_other_minds()


def test_a_conflict_draws_no_conclusion_from_a_rule_that_is_plainly_broken():
    record = parse_record(
        "rules: cluedo-duel\nplayers: Ann, Bo\n"
        "house new: asks(Ann) and named(plum) -> not previously(K(Ann, holds(Bo, plum)))\n"
        "hand Ann: white green rope knife hall study lounge\n"
        "Ann asks plum rope hall; Bo shows plum\n"
        "Ann asks plum knife hall; Bo shows plum\n"
    )
    assert [each.formula for each in house_rules.conditions(transcribe(record))] == [FALSE]
