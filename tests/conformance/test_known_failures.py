"""The file of known failures, and the pytest helper."""

import subprocess
import sys

import pytest

from khfs_ref import BadInput
from khfs_verify import conform
from khfs_verify.cli.main import main
from khfs_verify.conformance.known_failures import read_known_failures
from support import ROOT
from tests.fakes import command, in_process
from tests.fakes.plain import Plain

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
    assert run("--write-known-failures", known, "--skip", FIVE) == 0
    assert read_known_failures(str(known)) == [FOUR, FIVE]
    assert run("--known-failures", known) == 0


def test_a_list_that_was_written_by_hand_is_not_replaced(tmp_path):
    (known := tmp_path / "known.txt").write_text(f"{FOUR}  # ask Ann")
    assert run("--write-known-failures", known) == 2
    assert known.read_text() == f"{FOUR}  # ask Ann"


def test_a_crash_is_never_a_known_failure():
    crashing = in_process({Plain.refuse: lambda *_: 1 / 0})
    report = conform(crashing, cases=[FOUR], known_failures=[FOUR])
    assert (report.ok, report.known_failures, report.failures[0].outcome) == (False, [], "crash")


@pytest.mark.parametrize(
    "data",
    [
        f"\ufeff{FOUR}\r\n\r\n{FIVE}\r\n".encode(),
        f"{FOUR}\n{FIVE}".encode("utf-16"),
        f"Known failures, v1.2\n====\n{FOUR.upper()}  # see the changelog\n\t{FIVE}".encode(),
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
        ("SHOW-3", "line 1: there is no case 'show-3'"),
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
