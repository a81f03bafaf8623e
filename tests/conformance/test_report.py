"""What a run says about a wrong implementation, and about a right one."""

import json
import shlex
from xml.etree import ElementTree

import pytest
from tools.suite.zoo.specimen import unchecked

from khfs_ref import BadInput, Server, parse_record, rule_book
from khfs_verify import check
from khfs_verify.conformance.reports.text import failure_text
from khfs_verify.conformance.runner import conform
from khfs_verify.conformance.transport.comparing import compare
from khfs_verify.conformance.transport.connection import Breakdown
from support import example_game, khfs

SKIPS = "players who are out are skipped"
ONLY_STANDARD = "only the standard rules"


def test_the_reference_passes_everything():
    report = conform(lambda: Server(seed=1).reply)
    assert report.ok
    assert list(report.counts) == ["pass"]


def test_one_fault_is_one_failure_with_its_rule_a_shortest_game_and_its_cause(edited, edits_of):
    report = conform(edited(edits_of(SKIPS)), cases=["*-*.4", "random.00?"])
    (failure,) = report.failures
    assert not report.ok
    assert len(failure.cases) == report.counts["fail"] > 5
    assert failure.rules == ("ANSWER-3",)
    assert [action["type"] for action in failure.actions] == ["ask", "accuse", "ask"]
    assert failure.hints == ["players who are out are skipped when answering"]
    assert (failure.expected, failure.actual) == ({"type": "pass", "player": 2}, None)
    assert check(parse_record(failure.game)).ok
    assert rule_book()["ANSWER-3"].statement in failure_text(failure)


def test_a_random_game_is_shrunk_as_far_as_a_fixed_case(edited, edits_of):
    (failure,) = conform(edited(edits_of(SKIPS)), cases=["random.00?"]).failures
    assert len(failure.actions) == 3
    assert failure.rules[0] == "ANSWER-3"


def test_two_faults_are_two_failures(edited):
    both = {**unchecked("not named"), 'event["cards"] = None': "pass"}
    failures = conform(edited(both), rules=["show-2", "VIEW-4"]).failures
    assert {failure.rules[0]: failure.hints for failure in failures} == {
        "SHOW-2": ["a card that was not named may be shown"],
        "VIEW-4": ['it plays as if wrong_guess were "announced"'],
    }


def test_a_cause_that_fits_one_game_but_not_the_others_is_not_offered(edited, edits_of):
    # No seat is to act in the shrunk game, just as with free turns.
    report = conform(edited(edits_of("the last player gets no second turn")), rules=["TURN-3"])
    assert [(failure.rules[0], failure.hints) for failure in report.failures] == [("TURN-3", [])]


def test_state_left_over_is_shown_with_the_game_that_left_it(edited, edits_of):
    implementation = edited(edits_of("players stay out in the next game"))
    (failure,) = conform(implementation, rules=["ACCUSE-7"]).failures
    assert "left over" in failure.hints[0]
    assert "# then, in the same process:" in failure.game
    assert not eval(failure.rerun).ok


@pytest.mark.parametrize(
    ("case", "edits", "outcome"),
    [
        (
            "protocol.unknown-keys",
            {"        try:\n": '§            need("comment" not in request, "")\n'},
            "fail",
        ),
        (
            "deal.keeps-the-game",
            {'if op == "deal":': '§\n            vars(self).pop("game", 0)'},
            "crash",
        ),
        ("random.deals", {"sorted(held) == sorted(pack)": "set(held) >= set(pack[1:])"}, "fail"),
    ],
)
def test_the_other_generated_cases_can_fail(edited, case, edits, outcome):
    assert conform(edited(edits), cases=[case]).outcomes == {case: outcome}


def test_nothing_unsupported_or_senseless_is_sent_even_while_shrinking(edited, edits_of):
    start = edited(edits_of(ONLY_STANDARD) | edits_of(SKIPS))
    improper = []

    def watched():
        reply, reference = start(), Server()

        def handler(request):
            verdict = reference.reply(request)
            is_new = request["op"] == "new"
            if is_new and not verdict["ok"]:
                reference._game = None
            rules = reference._game.rules.to_json() if is_new and verdict["ok"] else {}
            if "error" in verdict or request["op"] == "deal" or rules:
                improper.append(request)
            return reply(request)

        return handler

    report = conform(watched)
    assert set(report.counts) == {"pass", "fail", "unsupported"}
    assert improper == []


def test_sets_compare_as_sets_but_true_is_not_1():
    view = example_game().ask(0, "KH", "5H").accuse(1, "QS", "5H").accuse(2, "QS", "5H").view(1)
    expected = view.to_json()

    def differs(**changes):
        return getattr(compare(expected, expected | changes), "path", None)

    def with_event(index, **changes):
        return [e | changes if i == index else e for i, e in enumerate(expected["events"])]

    assert not differs(hand=expected["hand"][::-1], out=[2, 1], to_act=3.0, extra=1)
    assert not differs(events=with_event(0, cards=["5H", "KH"], extra=1))
    assert differs(out=[True, 2]) == differs(out=[1, 2, 2]) == ("out",)
    assert differs(winner=False) == ("winner",)
    assert differs(events=with_event(1, player=True)) == ("events", 1)
    assert differs(events=with_event(4, correct=0)) == ("events", 4, "correct")
    with pytest.raises(Breakdown, match="must be true or false"):
        compare({"ok": True}, {"ok": 1})


def test_the_command_reports_in_text_json_and_junit_and_its_rerun_works(
    program, edits_of, tmp_path
):
    command = program(edits_of(SKIPS) | edits_of(ONLY_STANDARD), name="my engine; it's.py")
    selection = ["--rule", "ANSWER-3", "--rule", "TURN-4", "--rule", "TURN-2"]
    result = khfs("conform", *selection, "--json", "--junit", tmp_path / "r.xml", "--", *command)
    report = json.loads(result.stdout)
    (failure,) = report["failures"]
    assert (result.returncode, result.stderr, report["ok"]) == (1, "", False)
    assert (failure["rules"], len(failure["actions"])) == (["ANSWER-3"], 3)

    suite = ElementTree.parse(tmp_path / "r.xml").getroot()
    assert len(suite) == int(suite.get("tests")) == sum(report["counts"].values())
    assert int(suite.get("failures")) == report["counts"]["fail"]
    assert int(suite.get("skipped")) == report["counts"]["unsupported"]
    assert "ANSWER-3" in suite.find(f"testcase[@name='{failure['case']}']/failure").text

    again = khfs(*shlex.split(failure["rerun"])[1:])
    assert again.returncode == 1
    assert again.stdout.startswith("FAIL: ANSWER-3 Players who are out still answer")
    assert "FAILED: 1 fail in" in again.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--rule", "TURN-9"], "there is no rule 'TURN-9'"),
        (["--case", "turn-3.wraps-rond.4"], "did you mean 'turn-3.wraps-round.4'"),
        (["--case", "turn-3.*", "--rule", "VIEW-1"], "no case is selected"),
        (["--rule", "TURN-4"], "nothing was tested"),
        (["--junit", "engine.py"], "not one of ours"),
    ],
)
def test_a_run_that_could_say_nothing_is_an_error(program, edits_of, tmp_path, arguments, message):
    result = khfs("conform", *arguments, "--", *program(edits_of(ONLY_STANDARD)), cwd=tmp_path)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.parametrize(
    ("command", "cases", "message"),
    [
        (["./no-such-engine"], [], "cannot run './no-such-engine'"),
        ("node engine.js", [], "list of words"),
        (["node"], "turn-3.*", "as lists"),
    ],
)
def test_a_mistaken_call_is_explained(command, cases, message):
    with pytest.raises(BadInput, match=message):
        conform(command, cases=cases)
