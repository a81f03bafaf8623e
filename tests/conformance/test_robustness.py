"""Implementations that misbehave as processes."""

import json
import signal
import subprocess
import sys
import time
from xml.etree import ElementTree

import psutil
import pytest

from khfs_verify import conform
from khfs_verify.cli.main import main
from khfs_verify.conformance import runner
from khfs_verify.conformance.protocol import connection
from khfs_verify.conformance.protocol import program as program_module
from khfs_verify.conformance.rendering import failure_text
from support import ROOT
from tests.fakes import in_process
from tests.fakes.overriding import always, in_view
from tests.fakes.plain import Plain

CASES = ["turn-2.others-wait.4", "turn-2.seat-0-begins.4", "show-1.settles.4"]
PROGRAM = """
import json, os, subprocess, sys, time
sys.path.append({folder!r})
from plain import Plain
game = Plain()
{start}
for line in sys.stdin:
    request = json.loads(line)
    if request.get("action", dict()).get("type") == "show":
        {on_show}
    reply = game.reply(request)
    {change}
    {say}
{end}
"""


@pytest.fixture
def program(tmp_path):
    """The command that runs a correct implementation with these statements in its loop."""

    def written(**statements):
        usual = dict.fromkeys(("start", "on_show", "change", "end"), "pass")
        usual |= {"say": "print(json.dumps(reply), flush=True)"}
        folder = str(ROOT / "tests" / "fakes")
        path = tmp_path / "engine.py"
        path.write_text(PROGRAM.format(folder=folder, **usual | statements), encoding="utf-8")
        return [sys.executable, "-S", str(path)]

    return written


@pytest.fixture
def impatient(monkeypatch):
    """Wait less for a program that is known to hang."""
    monkeypatch.setattr(connection, "_GRACE_SECONDS", 0.01)


def leaving_children(pid_file):
    """One child stays in the process group and one leaves it. Both hold the pipes open."""
    sleeper = [sys.executable, "-S", "-c", "import time; time.sleep(60)"]
    return (
        f"kids = [subprocess.Popen({sleeper!r}, start_new_session=new) for new in (0, 1)]\n"
        f"print(os.getpid(), *(k.pid for k in kids), file=open({str(pid_file)!r}, 'a'), flush=True)"
    )


def still_running(pid_file):
    def is_running(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    pids = [int(word) for word in pid_file.read_text().split()]
    assert pids
    for _ in range(100):  # a killed process takes a moment to go
        if not (pids := list(filter(is_running, pids))):
            break
        time.sleep(0.05)
    return pids


@pytest.mark.parametrize(
    ("statements", "outcome", "diagnosis"),
    [
        ({"start": "print('Welcome!')"}, "protocol error", "not JSON: 'Welcome!'"),
        ({"start": "os.write(1, bytes([255, 10]))"}, "protocol error", "not in UTF-8"),
        ({"start": "sys.exit('no config')"}, "crash", "exited with status 1"),
        ({"start": "os.close(1); time.sleep(60)"}, "crash", "closed its standard output"),
        ({"start": "while True: print('x' * 9999, end='')"}, "protocol error", "a line runs past"),
        ({"say": "print(json.dumps(reply, indent=1), flush=True)"}, "protocol error", "one line"),
    ],
)
def test_a_bad_start_is_diagnosed(program, statements, outcome, diagnosis):
    report = conform(program(**statements), cases=CASES)
    (failure,) = report.failures
    assert (failure.case, failure.outcome, report.ok) == ("hello", outcome, False)
    assert report.counts == {outcome: 1, "not run": 3}
    assert diagnosis in failure.summary


@pytest.mark.parametrize(
    ("say", "diagnosis"),
    [("print(reply)", "does not flush"), ("print(reply, end='', flush=True)", "with no line end")],
)
def test_a_reply_that_never_arrives_is_diagnosed(program, monkeypatch, say, diagnosis):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    monkeypatch.setattr(program_module, "START_SECONDS", 0)
    (failure,) = conform(program(say=say), cases=CASES, timeout=0.5).failures
    assert failure.outcome == "timeout"
    assert diagnosis in failure.summary


@pytest.mark.parametrize(
    ("on_show", "outcome", "diagnosis"),
    [
        ("time.sleep(60)", "timeout", "no reply within 0.3 s"),
        ("while True: pass", "timeout", "no reply within 0.3 s"),
        ("os.kill(os.getpid(), 9)", "crash", "killed by a signal"),
        ("sys.exit(0)", "crash", "exited with status 0"),
        ("print('[]', flush=True); time.sleep(60)", "protocol error", "is an object"),
        ("print('[' * 99999, flush=True); time.sleep(60)", "protocol error", "not JSON"),
    ],
)
def test_a_crash_or_a_hang_is_shrunk_and_the_other_results_are_kept(
    program, request, on_show, outcome, diagnosis
):
    if outcome != "crash":
        request.getfixturevalue("impatient")
    report = conform(program(on_show=on_show), cases=CASES, timeout=0.3)
    (failure,) = report.failures
    assert report.counts == {"pass": 2, outcome: 1}
    assert diagnosis in failure.summary
    assert [action["type"] for action in failure.actions] == ["show"]


def test_a_hang_once_all_are_out_is_blamed_on_the_end(program, impatient):
    hanging = program(change="if len(vars(game).get('out', ())) == 2: time.sleep(60)")
    (failure,) = conform(hanging, cases=["end-1.all-out.2"], timeout=0.3).failures
    assert (failure.outcome, failure.rules[0], len(failure.actions)) == ("timeout", "END-1", 3)


def test_a_hang_is_waited_for_once_and_every_other_rule_is_still_judged(program, tmp_path):
    all_out = "len(vars(game).get('out', ())) == vars(game).get('seats') and request['op'] == 'act'"
    hang = f"print(file=open({str(tmp_path / 'hangs')!r}, 'a'), flush=True); time.sleep(60)"
    hanging = program(start="Plain.is_named = lambda _: True", change=f"if {all_out}: {hang}")
    cases = ["*-*.[24]", "random.0[0-4]?"]
    report = conform(hanging, cases=cases, timeout=1)
    found = {(failure.outcome, failure.rules[0]): failure for failure in report.failures}
    assert found.keys() == {("timeout", "END-1"), ("fail", "SHOW-2")}
    assert (report.stopped, report.counts.keys()) == ("", {"pass", "fail", "timeout"})

    # The cases that count under it are just those that reach it, and most were not made to.
    def dies_there(g, reply, request):
        return 1 / 0 if request["op"] == "act" and len(g.out) == g.seats else reply

    def reaches_it(case):
        return conform(in_process({Plain.reply: dies_there}), cases=[case], fail_fast=True).failures

    cut_short = found["timeout", "END-1"].cases
    assert all(map(reaches_it, cut_short[-4:]))
    assert len((tmp_path / "hangs").read_text()) < len(cut_short)


def test_a_slow_reply_is_not_taken_for_the_hang(program):
    slow = "if request.get('action', dict()).get('type') == 'accuse': time.sleep(0.2)"
    both = program(on_show="time.sleep(60)", change=slow)
    report = conform(both, cases=["show-1.settles.4", "accuse-2.*.4"], timeout=0.8)
    assert [failure.actions[-1]["type"] for failure in report.failures] == ["show"]
    assert "pass" in report.counts


def test_hangs_with_no_pattern_stop_the_run(program, impatient, monkeypatch):
    monkeypatch.setattr(runner, "MAX_TIMEOUTS", 1)
    cases = ["show-1.settles.4", "long.0"]
    report = conform(program(on_show="time.sleep(60)"), cases=cases, timeout=0.3)
    assert report.counts == {"timeout": 1, "not run": 1}


def test_a_crash_on_every_refusal_is_one_failure_and_hides_no_leak():
    telling = in_view("extra", lambda g: g.solution)
    report = conform(in_process({Plain.refuse: lambda *_: 1 / 0}, telling), skip=["deal.*"])
    kinds = [(failure.outcome, failure.rules[0]) for failure in report.failures]
    assert ("fail", "VIEW-7") in kinds
    assert sum("every action that it must refuse" in f.summary for f in report.failures) == 1
    assert not report.stopped


@pytest.mark.parametrize(
    ("method", "words"), [(Plain.read_seat, "every action"), (Plain.start, "every legal deal")]
)
def test_a_program_that_always_dies_is_told_so_and_no_rule_is_blamed(method, words):
    report = conform(in_process({method: lambda *_: 1 / 0}), skip=["deal.*"], known_failures=["*"])
    (failure,) = report.failures
    assert (failure.outcome, failure.rules, report.stopped) == ("crash", (), "")
    assert failure.summary.startswith(f"on {words}")


@pytest.mark.parametrize(
    ("method", "words"),
    [
        (Plain.go_round, "every legal question"),
        (Plain.settle, "every legal show"),
        (Plain.is_right, "every legal guess"),
        (Plain.lose, "the last action"),
        (Plain.win, "the last action"),
    ],
)
def test_a_crash_is_said_to_take_a_whole_kind_only_if_it_does(method, words):
    report = conform(in_process({method: lambda *_: 1 / 0}), cases=["*-*.4"], fail_fast=True)
    assert report.failures[0].summary.startswith(f"on {words}")


def test_a_crash_on_an_action_after_a_win_is_not_blamed_on_the_win():
    (failure,) = conform(
        in_process({Plain.goes_on: lambda g, ok: ok or 1 / 0}), cases=["play-2.*.4"]
    ).failures[:1]
    assert failure.rules[0] == "PLAY-2"


FRAMES = 300
TRACES = {
    "TypeError: x is undefined": "a.js:1\n  ^\n\n{}\n"
    + "    at f (a.js:1:1)\n" * FRAMES
    + "\nNode.js",
    "Caused by: java.lang.Error: no": "Exception in thread\n\tat A\n{}\n"
    + "\tat A.b(A:1)\n" * FRAMES,
    "panic: index out of range": "{}\n\ngoroutine 1:\n" + "main.f()\n\t/a.go:1 +0x1\n" * FRAMES,
    "cluedo.Cheat: again": "Traceback:\n" + '  File "a.py", line 1\n    f()\n' * FRAMES + "{}",
}


@pytest.mark.parametrize("line", TRACES)
def test_a_crash_shows_its_exception_however_many_frames_there_are(program, line):
    dying = program(on_show=f"sys.exit({TRACES[line].format(line)!r})")
    (failure,) = conform(dying, cases=["show-1.settles.4"]).failures
    assert failure.summary.endswith(line)
    assert f"    | {line}\n" in failure_text(failure)
    assert failure_text(failure).count("    | ") < 12


def test_no_verdict_depends_on_the_clock(monkeypatch):
    def report():
        wrong = in_process({Plain.is_held: always, Plain.is_time_to_guess: always})
        return conform(wrong, cases=["random.00?"]).to_json() | {"seconds": 0}

    quick, ticks = report(), iter(range(0, 10**9, 1000))
    monkeypatch.setattr(runner, "monotonic", lambda: next(ticks))
    assert len(quick["failures"]) == 2
    assert report() == quick


def test_a_crash_or_an_error_is_no_refusal(program):
    dying = program(change="if reply.get('ok') is False: raise ValueError('out of turn')")
    (failure,) = conform(dying, cases=["turn-2.others-wait.4"]).failures
    assert (failure.outcome, failure.rules[0]) == ("crash", "TURN-2")
    assert "ValueError: out of turn" in failure.stderr
    erring = program(change="reply = reply if reply.get('ok', True) else dict(error='no')")
    assert conform(erring, cases=["turn-2.others-wait.4"]).counts == {"protocol error": 1}


@pytest.mark.parametrize(
    "statements",
    [
        {"say": "print(json.dumps(reply), flush=True, end='\\r\\n')"},
        {"change": "sys.stderr.write('noise ' * 200_000)"},
        {"end": "time.sleep(60)"},
    ],
    ids=["CRLF", "floods stderr", "does not exit"],
)
def test_harmless_habits_pass(program, statements):
    assert conform(program(**statements), cases=CASES).counts == {"pass": 3}


def test_no_process_is_left_even_after_a_crash(program, tmp_path):
    command = program(start=leaving_children(tmp_path / "pids"), on_show="os._exit(3)")
    assert conform(command, cases=CASES).counts == {"pass": 2, "crash": 1}
    assert still_running(tmp_path / "pids") == []


def test_an_interrupted_run_is_no_pass_and_leaves_no_process(program, tmp_path):
    stuck, junit = tmp_path / "stuck", tmp_path / "report.xml"
    hang = f"open({str(stuck)!r}, 'w').close(); time.sleep(60)"
    command = program(start=leaving_children(tmp_path / "pids"), on_show=hang)
    words = [sys.executable, "-m", "khfs_verify", "conform", "--json", "--timeout", "50"]
    with subprocess.Popen(
        [*words, "--junit", junit, "--", *command], stdout=subprocess.PIPE
    ) as run:
        while not stuck.exists() and run.poll() is None:
            time.sleep(0.02)
        run.send_signal(signal.SIGTERM)
        report = json.loads(run.communicate()[0])
    assert (run.returncode, report["ok"], report["stopped"]) == (130, False, "interrupted")
    assert int(ElementTree.parse(junit).getroot().get("errors")) == report["counts"]["not run"]
    assert report["untested"]["DEAL-5"] == "the run stopped early"
    assert still_running(tmp_path / "pids") == []


def test_ctrl_c_in_the_library_ends_a_hang_with_no_solver_loaded(program, tmp_path):
    hang = "os.kill(os.getppid(), 2); time.sleep(600)"
    command = program(start=leaving_children(tmp_path / "pids"), on_show=hang)
    caller = (
        "import signal, sys, khfs_verify\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"try: khfs_verify.conform({command!r}, cases={CASES!r}, timeout=600)\n"
        "except KeyboardInterrupt: print('interrupted', *{'numpy', 'z3'} & set(sys.modules))\n"
    )
    assert subprocess.check_output([sys.executable, "-c", caller], timeout=120) == b"interrupted\n"
    assert still_running(tmp_path / "pids") == []


def test_its_text_stays_text_in_the_terminal_and_in_xml(program, capsys, tmp_path):
    text = ascii("\x1b[2J\x00\x9b\ud800\uffff]]></failure><b>&")
    change = f"reply |= dict.fromkeys(reply.keys() & ('name', 'phase'), {text})"
    command = program(change=change, on_show=f"sys.exit({text})")
    cases = ["--case", "deal-3.even.4", "--case", "show-1.settles.4"]
    main(["conform", *cases, "--junit", str(tmp_path / "r.xml"), "--", *command])
    printed = capsys.readouterr().out
    assert all(line.isprintable() for line in printed.split("\n"))
    assert "]]></failure><b>&" in printed
    suite = ElementTree.parse(tmp_path / "r.xml").getroot()
    assert {part.tag for part in suite.iter()} <= {"testsuite", "testcase", "failure", "error"}
    assert suite.get("name").endswith("]]></failure><b>&")
