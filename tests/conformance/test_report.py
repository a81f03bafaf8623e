"""What a run says about a wrong implementation, and about a right one."""

import json
import shlex
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import pytest

from khfs_ref import BadInput, Server, parse_record, record_from_json, rule_book
from khfs_ref.records.wire import action_from_json
from khfs_verify import check, conform
from khfs_verify.cli.main import main
from khfs_verify.conformance.notepads.reference import places
from khfs_verify.conformance.protocol.connection import InProcess, ReplyError
from khfs_verify.conformance.protocol.oracle import compare
from khfs_verify.conformance.protocol.program import Program
from khfs_verify.conformance.rendering import failure_text
from khfs_verify.conformance.scripts import Script
from support import example_game, validate
from tests.fakes import WRONG, command, in_process
from tests.fakes.plain import Plain

SKIPS = "players who are out are skipped"
UNNAMED = "any card in the hand may be shown"
ONLY_STANDARD = "only the standard rules"


def test_the_reference_passes_with_every_rule_of_play_tried():
    """The main job holds the reference to the whole suite, so the long cases are left to that."""
    long_cases = ["random.0*", "leak.[1-5]?", "leak.long.*", "long.*", "sweep.*", "deal.fair.s*"]
    report = conform(lambda: Server(seed=1).reply, skip=long_cases)
    assert report.ok
    assert list(report.counts) == ["pass"]
    of_notes = dict.fromkeys(("NOTE-1", "NOTE-2"), "it does not deduce")
    assert report.untested == {"TURN-6": "it has no end_turn", **of_notes}


def test_one_fault_is_one_failure_with_its_rule_a_shortest_game_and_its_cause():
    report = conform(in_process(SKIPS), cases=["*-*.4", "random.00?"])
    (failure,) = report.failures
    assert (report.ok, report.plays_as) == (False, None)
    assert len(failure.cases) == report.counts["fail"] > 5
    assert failure.rules == ("ANSWER-3",)
    assert [action["type"] for action in failure.actions] == ["ask", "accuse", "ask"]
    assert failure.hints == ["players who are out are skipped when answering"]
    assert (failure.expected, failure.actual) == ({"type": "pass", "player": 2}, None)
    assert parse_record(failure.game) == record_from_json(failure.record)
    assert check(parse_record(failure.game)).ok
    assert rule_book()["ANSWER-3"].statement in failure_text(failure)


@pytest.mark.parametrize(
    ("fault", "cases"),
    [
        (SKIPS, "random.0[01]?"),
        ("only one seat that is out is skipped", "random.0*"),
        ("the game ends after ten lapses running", "long.streaks"),
        ("a third asking of one question is refused", "long.0"),
    ],
)
def test_a_failure_is_shrunk_until_no_run_of_actions_can_go(fault, cases):
    failure = conform(in_process(fault), cases=[cases], fail_fast=True).failures[0]
    assert failure.rules[0] == WRONG[fault]
    deal, rules = failure.deal, record_from_json(failure.record).rules
    game = Script(deal["rules"], deal["solution"], deal["hands"], face_up=deal.get("face_up", ()))
    actions = [action_from_json(action, rules) for action in failure.actions]
    program = Program(lambda: InProcess(in_process(fault)), 1)

    def fails(kept):
        return program.play(game.with_steps([*kept, *game.all_looks])) is not None

    assert fails(actions)
    runs = [(start, end) for end in range(len(actions) + 1) for start in range(end)]
    assert not any(fails(actions[:start] + actions[end:]) for start, end in runs)


def test_two_faults_are_two_failures():
    both = in_process(UNNAMED, "everyone hears a wrong guess")
    failures = conform(both, rules=["show-2", "VIEW-4"]).failures
    assert {failure.rules[0]: failure.hints for failure in failures} == {
        "SHOW-2": ["a card that was not named may be shown"],
        "VIEW-4": ['it plays as if wrong_guess were "announced"'],
    }


def test_a_wrong_view_does_not_hide_a_missed_refusal():
    both = in_process("play goes on after the end", "the winner is put out too")
    failures = conform(both, rules=["ACCUSE-6", "PLAY-2"]).failures
    assert {failure.rules[0] for failure in failures} == {"ACCUSE-6", "PLAY-2"}
    both = in_process("seats may ask out of turn", "a spectator sees the hand of seat 0")
    failures = conform(both, cases=["turn-3.after-a-show.4"]).failures  # which looks first
    assert [failure.rules[0] for failure in failures] == ["VIEW-1", "TURN-3"]


def test_two_wrong_refusals_of_one_kind_of_action_are_two_failures():
    both = in_process("a guess may not name own cards", "only the asker may guess")
    failures = conform(both, rules=["ACCUSE-1", "ACCUSE-5"]).failures
    assert {failure.rules[0] for failure in failures} == {"ACCUSE-1", "ACCUSE-5"}


def test_a_cause_that_fits_one_game_but_not_the_others_is_not_offered():
    # No seat is to act in the shrunk game, just as with free turns.
    report = conform(in_process("the last player gets no second turn"), rules=["TURN-3"])
    assert [(failure.rules[0], failure.hints) for failure in report.failures] == [("TURN-3", [])]


def test_state_left_over_is_shown_with_the_game_that_left_it():
    implementation = in_process("players stay out in the next game")
    (failure,) = conform(implementation, rules=["ACCUSE-7"]).failures
    assert "left over" in failure.hints[0]
    assert "# then, in the same process:" in failure.game
    assert not eval(failure.rerun).ok


def test_state_left_over_is_one_failure_hides_no_other_and_takes_few_new_processes():
    start, started = (
        in_process("players stay out in the next game", "everyone hears a wrong guess"),
        [],
    )

    def counted():
        started.append(None)
        return start()

    report = conform(counted, skip=["deal.*"])
    assert sorted("left over" in "".join(failure.hints) for failure in report.failures) == [0, 1]
    assert len(started) < 200 < report.counts["fail"]


@pytest.mark.parametrize(
    ("case", "fault"),
    [
        ("random.deals", "the last hand is not checked"),
        ("sweep.hand-sizes", "uneven hands are compared only with the first"),
        ("sweep.like-names", "cards are matched by substring"),
        ("sweep.like-names", "names in two normal forms are taken as one"),
        ("sweep.like-names", "a guess is compared by joining its names"),
        ("deal.keeps-the-game", "a deal overwrites the running game's solution"),
        ("deal.legal", "its own deal lays a whole round face up"),
        ("deal.fair.face-up", "the cards that lie face up are always numbers"),
    ],
)
def test_a_generated_case_finds_its_kind_of_fault(case, fault):
    (failure,) = conform(in_process(fault), cases=[case]).failures
    assert failure.rules[0] == WRONG[fault]


def test_an_unknown_key_must_be_ignored():
    fussy = in_process({Plain.is_seat: lambda g, ok: ok and "comment" not in g.request})
    assert conform(fussy, cases=["protocol.*"]).counts == {"fail": 1}


def test_nothing_unsupported_or_senseless_is_sent_even_while_shrinking():
    start, sent = in_process(ONLY_STANDARD, SKIPS), []

    def watched():
        reply, reference = start(), Server()

        def handler(request):
            verdict = reference.reply(request)
            assert "error" not in verdict
            if request["op"] == "new":
                assert not {"answers", "shown_to", "out_hand"} & request["rules"].keys()
                assert not verdict["ok"] or reference._game.rules.to_json() == {}
                reference._game = reference._game if verdict["ok"] else None
            sent.append(request)
            return reply(request)

        return handler

    report = conform(watched, skip=["leak.[1-4]?", "random.0[2-9]?", "long.0"])
    assert set(report.counts) == {"pass", "fail", "unsupported"}
    assert {request["op"] for request in sent} == {"hello", "new", "act", "view"}
    for request in sent[::50]:
        validate(request, "protocol.schema.json#/$defs/request")


def test_threads_get_the_same_failures_and_leave_z3_to_the_solver_thread():
    def misses_the_centre():
        thread = threading.current_thread()
        exact = Server(deduce=places)

        def handler(request):
            assert threading.current_thread() is thread
            reply = exact.reply(request)
            if "places" in reply and request["record"]["events"]:
                reply["places"] = {c: [*filter(None, p)] for c, p in reply["places"].items()}
            return reply

        return handler

    def failures():
        referee = conform(in_process(UNNAMED), rules=["SHOW-2"], fail_fast=True)
        notepad = conform(misses_the_centre, cases=["notepad.passes.0"])
        return referee.failures + notepad.failures

    def watched():
        modules = set()
        sys.setprofile(lambda frame, *_: modules.add(frame.f_globals.get("__name__")))
        try:
            return failures(), modules
        finally:
            sys.setprofile(None)

    alone = failures()
    assert [(f.rules[0], len(f.hints)) for f in alone] == [("SHOW-2", 1), ("NOTE-1", 2)]
    with ThreadPoolExecutor() as pool:
        first = pool.submit(watched)
        second = pool.submit(failures)
    found, modules = first.result()
    assert found == second.result() == alone
    assert "khfs_verify.bridge" in modules
    assert "khfs_verify.solvers.smt" not in modules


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
    with pytest.raises(ReplyError, match="must be true or false"):
        compare({"ok": True}, {"ok": 1})


def test_the_command_reports_in_json_junit_and_a_trace_and_its_rerun_works(capsys, tmp_path):
    junit, trace = tmp_path / "r.xml", tmp_path / "trace.txt"
    words = "--rule ANSWER-3 --rule TURN-4 --rule TURN-2 --skip turn-2 --seed 7 --json"
    files = ["--junit", str(junit), "--trace", str(trace)]
    assert main(["conform", *words.split(), *files, "--", *command(SKIPS, ONLY_STANDARD)]) == 1
    report = json.loads(capsys.readouterr().out)
    (failure,) = report["failures"]
    assert (failure["rules"], len(failure["actions"])) == (["ANSWER-3"], 3)
    assert (report["seed"], report["hello"]["name"], report["rules"]) == (7, "fake", None)
    assert report["version"][0].isdigit()
    assert report["by_rule"]["ANSWER-3"]["fail"] == len(failure["cases"])
    assert list(report["untested"]) == ["TURN-2", "TURN-4"]
    assert report["untested"]["TURN-2"] == "its cases were skipped"

    suite = ElementTree.parse(junit).getroot()
    assert len(suite) == int(suite.get("tests")) == sum(report["counts"].values())
    assert int(suite.get("failures")) == report["counts"]["fail"]
    assert int(suite.get("skipped")) == report["counts"]["unsupported"]
    assert "ANSWER-3" in suite.find(f"testcase[@name='{failure['case']}']/failure").text

    lines = [line for line in trace.read_text().splitlines() if not line.startswith("#")]
    assert lines[0] == '> {"op":"hello","protocol":1}'
    assert [line[0] for line in lines] == [*"><"] * (len(lines) // 2)

    assert main(shlex.split(failure["rerun"])[1:]) == 1
    assert "FAILED: 1 fail in" in capsys.readouterr().out


def test_the_text_leads_with_one_line_for_each_broken_rule(capsys):
    main(["conform", "--rule", "ANSWER-3", "--rule", "SHOW-2", "--", *command(SKIPS, UNNAMED)])
    assert sorted(capsys.readouterr().out.split("\n\n")[0].split("\n")) == [
        "FAIL: ANSWER-3 Players who are out still answer",
        "FAIL: SHOW-2 The card was named",
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--rule", "TURN-9"], "there is no rule 'TURN-9'"),
        (["--case", "turn-3.wraps-rond.4"], "did you mean 'turn-3.wraps-round.4'"),
        (["--skip", "lek.*"], "no case matches 'lek.*'"),
        (["--case", "turn-3.*", "--rule", "VIEW-1"], "no case is selected"),
        (["--skip", "*"], "no case is selected"),
        (["--rule", "TURN-4"], "nothing was tested"),
        (["--rules", "cluedo"], "in its reply to hello"),
        *(
            ([option, "engine.py"], "not one of ours")
            for option in ("--junit", "--trace", "--export")
        ),
    ],
)
def test_a_run_that_could_say_nothing_is_an_error(
    capsys, monkeypatch, tmp_path, arguments, message
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "engine.py").write_text("import sys")
    assert main(["conform", *arguments, "--", *command(ONLY_STANDARD)]) == 2
    printed = capsys.readouterr()
    assert printed.out == ""
    assert message in printed.err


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
