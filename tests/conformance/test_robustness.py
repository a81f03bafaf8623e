"""Implementations that misbehave as processes."""

import json
import signal
import subprocess
import sys
import time
from xml.etree import ElementTree

import psutil
import pytest
from tools.suite.zoo.specimen import before

from khfs_verify.conformance.runner import conform
from khfs_verify.conformance.transport import program as program_module
from support import khfs

PRINT = "print(json.dumps(session.reply(json.loads(line))), flush=True)"
START = "session = Session()"
REFUSE = "raise Refusal(reason)"
SHOWING = 'need(seat == self.owing, "nothing owed")'
CASES = ["turn-2.*.4", "show-1.settles.*", "accuse-6.asker-wins.4"]


def at_start(*statements):
    return before(START, "import os, subprocess, time", *statements, depth=1)


def on_show(*statements):
    return before(SHOWING, "import os, time", *statements)


def leaving_children(pid_file):
    """One child stays in the process group and one leaves it. Both hold the pipes open."""
    sleeper = [sys.executable, "-S", "-c", "import time; time.sleep(60)"]
    return at_start(
        f"kids = [subprocess.Popen({sleeper!r}, start_new_session=new) for new in (0, 1)]",
        f"print(os.getpid(), *(k.pid for k in kids), file=open({str(pid_file)!r}, 'a'), "
        "flush=True)",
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
    ("edits", "outcome", "diagnosis"),
    [
        (at_start("print('Welcome!')"), "protocol error", "not JSON: 'Welcome!'"),
        (at_start("sys.exit('no config')"), "crash", "exited with status 1"),
        (at_start("os.close(1); time.sleep(60)"), "crash", "closed its standard output"),
        (at_start("while True: print('x' * 9999, end='')"), "protocol error", "a line runs past"),
        ({"line))), flush": "line)), indent=1), flush"}, "protocol error", "takes one line"),
        ({", **offer}": ', "players": [3]}'}, "protocol error", 'no number of "players" has'),
        ({'"protocol": 1': '"protocol": True'}, "protocol error", "must be a whole number"),
    ],
)
def test_a_bad_start_is_diagnosed(program, edits, outcome, diagnosis):
    report = conform(program(edits), cases=CASES)
    (failure,) = report.failures
    assert (failure.case, failure.outcome, report.ok) == ("hello", outcome, False)
    assert diagnosis in failure.summary


@pytest.mark.parametrize(
    ("edits", "diagnosis"),
    [({", flush=True": ""}, "does not flush"), ({"flush=True": "§, end=''"}, "with no line end")],
)
def test_a_reply_that_never_arrives_is_diagnosed(program, monkeypatch, edits, diagnosis):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    monkeypatch.setattr(program_module, "START_SECONDS", 0.5)
    (failure,) = conform(program(edits), cases=CASES, timeout=1).failures
    assert failure.outcome == "timeout"
    assert diagnosis in failure.summary


@pytest.mark.parametrize(
    ("edits", "outcome", "diagnosis"),
    [
        (on_show("time.sleep(60)"), "timeout", "no reply within 1 s"),
        (on_show("os.kill(os.getpid(), 9)"), "crash", "killed by a signal"),
        (on_show("sys.exit(0)"), "crash", "exited with status 0"),
        (on_show("print('[]', flush=True); time.sleep(60)"), "protocol error", "is an object"),
        (on_show("print('[' * 99999, flush=True)"), "protocol error", "not JSON"),
    ],
)
def test_a_breakdown_is_shrunk_and_the_other_results_are_kept(program, edits, outcome, diagnosis):
    report = conform(program(edits), cases=["turn-2.*.4", "show-1.settles.4"], timeout=1)
    (failure,) = report.failures
    assert report.counts == {"pass": 2, outcome: 1}
    assert diagnosis in failure.summary
    assert failure.actions[-1]["type"] == "show"


def test_a_run_stops_after_two_hangs(program):
    cases = ["show-1.settles.*", "random.001"]
    report = conform(program(on_show("time.sleep(60)")), cases=cases, timeout=0.5)
    assert report.counts == {"timeout": 2, "not run": 1}
    assert report.stopped == "2 cases timed out"


def test_a_crash_or_an_error_is_no_refusal(program, edited):
    dying = {REFUSE: "raise ValueError(reason)"}
    for implementation in (program(dying), edited(dying)):
        (failure,) = conform(implementation, cases=["turn-2.others-wait.4"]).failures
        assert (failure.outcome, failure.rules[0]) == ("crash", "TURN-2")
        assert "ValueError: out of turn" in failure.stderr
    erring = edited({'"ok": False, "reason"': '"error"'})
    assert conform(erring, cases=["turn-2.others-wait.4"]).counts == {"protocol error": 1}


@pytest.mark.parametrize(
    "edits",
    [
        {"flush=True": "§, end='\\r\\n'"},
        before(PRINT, "sys.stderr.write('noise ' * 200_000)"),
        {PRINT: "§\n    import time; time.sleep(60)"},
    ],
    ids=["CRLF", "floods stderr", "does not exit"],
)
def test_harmless_habits_pass(program, edits):
    assert conform(program(edits), cases=CASES).counts == {"pass": 5}


def test_no_process_is_left_even_after_a_crash(program, tmp_path):
    command = program(leaving_children(tmp_path / "pids") | on_show("os._exit(3)"))
    report = conform(command, cases=["turn-2.*.4", "show-1.settles.4"])
    assert report.counts == {"pass": 2, "crash": 1}
    assert still_running(tmp_path / "pids") == []


def test_an_interrupted_run_reports_its_results_and_leaves_no_process(program, tmp_path):
    stuck = tmp_path / "stuck"
    hang = on_show(f"open({str(stuck)!r}, 'w').close(); time.sleep(60)")
    command = program(leaving_children(tmp_path / "pids") | hang)
    words = [sys.executable, "-m", "khfs_verify", "conform", "--json", "--timeout", "50", "--"]
    with subprocess.Popen([*words, *command], stdout=subprocess.PIPE) as runner:
        while not stuck.exists() and runner.poll() is None:
            time.sleep(0.02)
        runner.send_signal(signal.SIGTERM)
        report = json.loads(runner.communicate()[0])
    assert (runner.returncode, report["ok"], report["stopped"]) == (130, False, "interrupted")
    assert set(report["counts"]) == {"pass", "not run"}
    assert still_running(tmp_path / "pids") == []


def test_its_text_stays_text_in_the_terminal_and_in_xml(program, tmp_path):
    text = ascii("\x1b[2J\x00\x9b\ud800\uffff]]></failure><b>&")
    edits = {'"plain"': text, '"phase": self.phase()': f'"phase": {text}'}
    command = program(edits | on_show(f"sys.exit({text})"))
    cases = ["--case", "deal-3.even.4", "--case", "show-1.settles.4"]
    result = khfs("conform", *cases, "--junit", tmp_path / "r.xml", "--", *command)
    assert all(line.isprintable() for line in result.stdout.split("\n"))
    assert "]]></failure><b>&" in result.stdout
    suite = ElementTree.parse(tmp_path / "r.xml").getroot()
    assert {element.tag for element in suite.iter()} <= {
        "testsuite",
        "testcase",
        "failure",
        "error",
    }
    assert suite.get("name").endswith("]]></failure><b>&")
