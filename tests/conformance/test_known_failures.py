"""The file of known failures, and the pytest helper."""

import re
import subprocess
import sys
from random import Random

import pytest

from khfs_ref import BadInput
from khfs_verify import conform
from khfs_verify.cli.main import main
from khfs_verify.conformance.known_failures import HEADING, read_known_failures
from support import ROOT
from tests.fakes import command, in_process
from tests.fakes.overriding import always, in_view
from tests.fakes.plain import Plain
from tests.fakes.wrong_shapes import PICKS

FOUR, FIVE = "show-3.hidden-card.4", "show-3.hidden-card.5"
PASSING = "show-1.settles.4"
ANY_CARD = "any named card may be shown"


def run(*options):
    cases = ["--case", "show-3.hidden-card.*", "--case", PASSING]
    return main(["conform", *cases, *map(str, options), "--", *command(ANY_CARD)])


@pytest.mark.parametrize(
    ("listed", "status", "said"),
    [
        ([FOUR, FIVE], 0, "(2 known to fail)"),
        (["show-*"], 0, "(2 known to fail)"),
        (["show-3.*", "show-1.*"], 1, f"{PASSING} is a known failure, but passes"),
        ([FOUR], 1, f"(case {FIVE})"),
        ([FOUR, FIVE, PASSING], 1, f"{PASSING} is a known failure, but passes"),
    ],
)
def test_exactly_the_listed_cases_must_fail(capsys, tmp_path, listed, status, said):
    (tmp_path / "known.txt").write_text("\n".join(listed))
    assert run("--known-failures", tmp_path / "known.txt") == status
    assert said in capsys.readouterr().out


def test_the_file_that_is_written_makes_the_next_run_pass(tmp_path):
    known = tmp_path / "known.txt"
    assert run("--write-known-failures", known) == 0
    assert read_known_failures(known) == ["rule SHOW-3"]
    assert run("--known-failures", known) == 0


def test_a_rewritten_file_has_causes_and_keeps_the_lines_that_were_not_judged(tmp_path):
    (known := tmp_path / "known.txt").write_text(f"{HEADING}\n{FOUR}\nleak.*\ncrash ASK-1\n")
    assert run("--write-known-failures", known) == 0
    assert read_known_failures(known) == ["crash ASK-1", "rule SHOW-3", "leak.*"]


CRASHES = {Plain.is_question: lambda g, ok: ok or 1 / 0}
CHOSEN = ["ask-1.*.4", "ask-1.*.5", "show-[23].*", "view-1.*"]


@pytest.mark.parametrize(
    ("faults", "listed", "unexcused", "stale"),
    [
        ([ANY_CARD], ["rule SHOW-3"], [], []),
        ([ANY_CARD, CRASHES], ["Rule: show-3", "crash ASK-1"], [], []),
        ([ANY_CARD, CRASHES], ["rule SHOW-3", "timeout ASK-1"], ["ASK-1"], ["timeout ASK-1"]),
        ([ANY_CARD], ["crash SHOW-3"], ["SHOW-3"], ["crash SHOW-3"]),
        ([ANY_CARD, "any card in the hand may be shown"], ["rule SHOW-3"], ["SHOW-2"], []),
        ([], ["rule SHOW-3", "rule TURN-3"], [], ["rule SHOW-3"]),
    ],
)
def test_a_cause_excuses_just_its_own_failures(faults, listed, unexcused, stale):
    report = conform(in_process(*faults), cases=CHOSEN, known_failures=listed)
    assert [failure.rules[0] for failure in report.failures] == unexcused
    assert (report.unexpected_passes, report.ok) == (stale, not (unexcused or stale))


@pytest.mark.parametrize(
    ("known", "line", "second", "rule"),
    [
        (in_view("hand_sizes", lambda g: []), "rule VIEW-1", {Plain.sees_card: always}, "VIEW-3"),
        (ANY_CARD, "rule SHOW-3", {Plain.sees_card: always}, "VIEW-3"),
    ],
)
def test_a_second_fault_in_the_same_case_is_not_excused(known, line, second, rule):
    cases = ["show-3.card-of-another-seat.4"]
    assert conform(in_process(known), cases=cases, known_failures=[line]).ok
    report = conform(in_process(known, second), cases=cases, known_failures=[line])
    assert ([failure.rules[0] for failure in report.failures], report.known_failures) == (
        [rule],
        [],
    )


def test_a_known_wrong_state_does_not_hide_a_secret_that_is_shown():
    faults = ["a shown card leaves the hand", {Plain.sees_card: always}]
    report = conform(in_process(*faults), rules=["VIEW-3"], known_failures=["rule DEAL-6"])
    assert [failure.rules[0] for failure in report.failures] == ["VIEW-3"]


def test_a_known_crash_on_refusals_does_not_hide_one_that_is_missed():
    crashing = {Plain.refuse: lambda g, reason, _: 1 / (g.request["op"] != "act") and reason}
    cases = ["ask-1.*.4", "show-2.*.4"]
    assert conform(in_process(crashing), cases=cases, known_failures=["crash ASK-1"]).ok
    both = in_process(crashing, "any card in the hand may be shown")
    report = conform(both, cases=cases, known_failures=["crash ASK-1"])
    assert [failure.rules[0] for failure in report.failures] == ["SHOW-2"]


@pytest.mark.parametrize(
    ("fault", "rule", "lines"),
    [
        ("a wrong guess rules out each of its cards", "ACCUSE-1", ["rule ACCUSE-1"]),
        (ANY_CARD, "SHOW-3", ["rule SHOW-3", "show-3.*"]),
    ],
    ids=["it shows only in other cases", "its cases are listed too"],
)
def test_a_cause_that_is_still_there_is_not_stale(fault, rule, lines):
    report = conform(in_process(fault), rules=[rule], known_failures=lines)
    assert (report.ok, report.known_causes) == (True, lines[:1])
    assert report.outcomes.keys() == conform(in_process(), rules=[rule]).outcomes.keys()


def test_the_causes_hold_whichever_card_a_program_picks():
    def picking(seed):
        random = Random(seed)
        pick = {Plain.card_to_show: lambda g, _: random.choice([*g.named, *g.matches(g.seat) * 9])}
        return in_process(PICKS, pick)

    cases = ["show-3.*", "random.0[0-3]?", "protocol.*"]
    reports = [conform(picking(n), cases=cases, known_failures=["rule SHOW-3"]) for n in range(8)]
    assert all(report.ok for report in reports)
    assert reports[0].known_failures != reports[1].known_failures
    for seed in range(3):
        (failure,) = conform(picking(seed), cases=cases).failures
        assert (len(failure.actions), "left over" in str(failure.hints)) == (1, False)


def test_a_list_that_was_written_by_hand_is_not_replaced(tmp_path):
    (known := tmp_path / "known.txt").write_text(f"{FOUR}  # ask Ann")
    assert run("--write-known-failures", known) == 2
    assert known.read_text() == f"{FOUR}  # ask Ann"


def test_a_line_of_cases_never_excuses_a_crash():
    crashing = in_process({Plain.refuse: lambda *_: 1 / 0})
    report = conform(crashing, cases=[FOUR], known_failures=[FOUR])
    assert (report.ok, report.known_failures, report.failures[0].outcome) == (False, [], "crash")


@pytest.mark.parametrize(
    "data",
    [
        f"\ufeff{FOUR}\r\n\r\n{FIVE}\r\n".encode(),
        f"{FOUR}\n{FIVE}".encode("utf-16"),
        f"Known failures, v1.2\n====\n{FOUR.upper()}  # see the changelog\n\t{FIVE}".encode(),
        f"Ticket ENG-42\n{FOUR}\n{FIVE}".encode(),
        f'"{FOUR}"; "{FIVE}",\n'.encode(),
        f"- `{FOUR}`\n2. {FIVE}\n".encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, data):
    (tmp_path / "known.txt").write_bytes(data)
    assert read_known_failures(str(tmp_path / "known.txt")) == [FOUR, FIVE]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{FOUR}\nshow-3.hiden-card.5", f"line 2: there is no case .*did you mean '{FIVE}'"),
        (f"show-3.hiden-card.4\n{FIVE}", "line 1: there is no case"),
        (f"{FOUR}\nthe rest is prose", "line 2: there is no case 'the'"),
        (f"{FOUR}\nshow-9.*", "line 2: there is no case"),
        ("SHOW-3", 'line 1: there is no case .show-3.; for the rule, write "rule SHOW-3"'),
        ("Known\nrule SHOW-9", "line 2: there is no rule 'SHOW-9'"),
        ("rule SHOW-2\nhang END-1", "line 2: a cause begins with rule, crash or timeout"),
    ],
)
def test_a_line_that_is_no_case_is_named(tmp_path, text, message):
    (tmp_path / "known.txt").write_text(text)
    with pytest.raises(BadInput, match=f"known.txt: {message}"):
        read_known_failures(str(tmp_path / "known.txt"))


def test_the_pytest_helper_gives_each_case_its_own_result(tmp_path):
    (tmp_path / "test_engine.py").write_text(
        f"import sys; sys.path.append({str(ROOT)!r})\n"
        "from tests.fakes import in_process\n"
        "from khfs_verify.testing import conformance_tests\n"
        "test_rules = conformance_tests(\n"
        f"    in_process({ANY_CARD!r}, 'only the standard rules'),\n"
        "    cases=['show-3.hidden-card.*', 'show-1.settles.*', 'turn-4.twice-running.4'],\n"
        f"    known_failures=[{FIVE!r}, {PASSING!r}],\n"
        ")\n"
    )
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, capture_output=True, text=True
    )
    assert "2 failed, 1 passed, 1 skipped, 1 xfailed" in result.stdout
    assert "FAIL: SHOW-3 The card is held" in result.stdout
    assert "is a known failure, but passes" in result.stdout


@pytest.mark.parametrize("given", ["'known.txt'", "Path('known.txt')"])
def test_the_pytest_helper_takes_the_file(tmp_path, given):
    (tmp_path / "known.txt").write_text("rule SHOW-3\nrule SHOW-2\n")
    (tmp_path / "test_engine.py").write_text(
        f"import sys; sys.path.append({str(ROOT)!r})\n"
        "from pathlib import Path\n"
        "from tests.fakes import in_process\n"
        "from khfs_verify.testing import conformance_tests\n"
        f"test_rules = conformance_tests(in_process({ANY_CARD!r}), known_failures={given},\n"
        f"    cases=[{FOUR!r}, 'show-2.*'])\n"
    )
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, capture_output=True, text=True
    )
    assert re.search(r"1 failed, \d+ passed, 2 xfailed", result.stdout)
    assert "rule SHOW-2 is a known failure, but passes" in result.stdout
