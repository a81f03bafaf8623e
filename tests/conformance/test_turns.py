"""Programs that end turns (TURN-6)."""

import json
from itertools import product

import pytest

from khfs_ref import parse_record, record_from_json
from khfs_verify import conform, detect
from khfs_verify.conformance.checks.catalogue import possible_ids
from khfs_verify.viewer.report import load_run, report_page
from support import validate
from tests.fakes import in_process
from tests.fakes.overriding import always, in_view
from tests.fakes.plain import Plain
from tests.fakes.shapes import BOXED, CLUEDO, ending_turns, shape

QUICK = ["deal.*", "leak.[1-4]?", "leak.long.*", "random.0[2-9]?", "long.?", "sweep.[26]"]
RULE_SETS = [
    CLUEDO | {"turns": turns, "accusers": accusers}
    for turns, accusers in product(("free", "in_order"), ("turn", "asker"))
]
OTHERS = [{}, {"answers": "chosen", "last_player": "wins"}, {"answers": "all"}, {"deck": "khfs"}]


@pytest.mark.parametrize(("rules", "other"), [*zip(RULE_SETS, OTHERS, strict=True)])
def test_a_correct_program_passes_and_is_sent_only_what_the_schema_allows(rules, other):
    sent = []
    watching = {Plain.act: lambda g, reply: sent.append(g.request) or reply}
    report = conform(in_process(ending_turns(rules | other), watching), skip=QUICK)
    assert (report.ok, set(report.by_rule["TURN-6"])) == (True, {"pass"})
    assert set(report.outcomes) <= set(possible_ids())
    ends = [request for request in sent if request["action"]["type"] == "end_turn"]
    validate(ends[0], "protocol.schema.json#/$defs/request")
    validate(report.hello, "protocol.schema.json#/$defs/hello")


@pytest.mark.parametrize("rules", RULE_SETS)
@pytest.mark.parametrize(
    ("check", "rule"), [(Plain.is_question, "ASK-1"), (Plain.is_guess, "ACCUSE-1")]
)
def test_an_actor_has_the_turn_so_that_its_own_rule_is_tested(rules, check, rule):
    report = conform(in_process(ending_turns(rules), {check: always}), rules=[rule])
    assert {failure.rules[0] for failure in report.failures} == {rule}
    without_turns = conform(in_process(shape(rules), {check: always}), rules=[rule])
    assert report.outcomes == without_turns.outcomes


@pytest.mark.parametrize("turns", ["free", "in_order"])
def test_a_seat_that_has_the_turn_but_has_not_asked_is_tried(turns):
    rules = CLUEDO | {"turns": turns, "accusers": "asker"}
    report = conform(
        in_process(ending_turns(rules), {Plain.may_accuse: always}), rules=["ACCUSE-5"]
    )
    assert [failure.rules[0] for failure in report.failures] == ["ACCUSE-5"]


def test_a_winner_who_may_end_the_turn_breaks_turn_6_and_the_report_shows_the_game(tmp_path):
    fault = "Cluedo that ends turns: the winner may end the turn"
    report = conform(in_process(fault), rules=["TURN-6"])
    (failure,) = report.failures
    assert [action["type"] for action in failure.actions] == ["accuse", "end_turn"]
    assert failure.summary.endswith("is accepted, but it is illegal: the game is over")
    assert parse_record(failure.game) == record_from_json(failure.record)
    (tmp_path / "run.json").write_text(json.dumps(report.to_json()))
    assert "0 ends the turn" in report_page([load_run(tmp_path / "run.json")])


def test_each_part_of_the_rule_that_is_broken_is_a_failure_of_its_own():
    faults = {Plain.is_time_to_end: always, Plain.is_first_question: always}
    report = conform(in_process(ending_turns(BOXED), faults), rules=["TURN-6"])
    reasons = {failure.summary.partition(": ")[2] for failure in report.failures}
    assert reasons == {"a card is owed", "that seat has asked in this turn"}


@pytest.mark.parametrize("rules", RULE_SETS)
def test_a_card_written_in_every_notebook_is_a_leak(rules):
    notebook = in_view("notebook", lambda g: [show["card"] for show in g.logged("show")])
    report = conform(in_process(ending_turns(rules), notebook), cases=["leak.[0-2]?"])
    assert [failure.rules for failure in report.failures] == [("VIEW-7",)]


@pytest.mark.parametrize("declared", RULE_SETS[:2])
@pytest.mark.parametrize("played", RULE_SETS)
def test_detection_finds_its_rules(declared, played):
    def end_turn_needs_a_question(g, ok):
        return ok and (g.has_asked or played["turns"] == "free")

    playing = {
        Plain.read_rules: lambda g, asked: asked | played,
        Plain.is_time_to_end: end_turn_needs_a_question,
    }
    lenient = {m: o for m, o in ending_turns(declared).items() if m is not Plain.read_seat}
    found = detect(in_process(lenient, playing))
    assert found.rules == {key: value for key, value in played.items() if value != "in_order"}
    assert found.hello["ends_turns"] is True
