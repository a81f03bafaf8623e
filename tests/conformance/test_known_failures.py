"""The file of known failures, and the pytest helper."""

import subprocess
import sys

import pytest

from khfs_ref import BadInput
from khfs_verify.conformance.selection import read_known_failures
from support import khfs
from tools.suite.zoo.specimen import unchecked

FOUR, FIVE = "show-3.hidden-card.4", "show-3.hidden-card.5"
PASSING = "show-1.settles.4"
ANY_CARD = unchecked("not held")


@pytest.mark.parametrize(
    ("listed", "status", "said"),
    [
        ([FOUR, FIVE], 0, "(2 known to fail)"),
        ([FOUR], 1, f"(case {FIVE})"),
        ([FOUR, FIVE, PASSING], 1, f"{PASSING} is a known failure, but passes"),
    ],
)
def test_exactly_the_listed_cases_must_fail(program, tmp_path, listed, status, said):
    (tmp_path / "known.txt").write_text("\n".join(listed))
    cases = ["--case", "show-3.hidden-card.*", "--case", PASSING]
    result = khfs(
        "conform", *cases, "--known-failures", tmp_path / "known.txt", "--", *program(ANY_CARD)
    )
    assert result.returncode == status
    assert said in result.stdout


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
        ("SHOW-3", "line 1: there is no case 'show-3'"),
    ],
)
def test_a_line_that_is_no_case_is_named(tmp_path, text, message):
    (tmp_path / "known.txt").write_text(text)
    with pytest.raises(BadInput, match=f"known.txt: {message}"):
        read_known_failures(str(tmp_path / "known.txt"))


def test_the_pytest_helper_gives_each_case_its_own_result(program, edits_of, tmp_path):
    program(ANY_CARD | edits_of("only the standard rules"))
    (tmp_path / "test_engine.py").write_text(
        "from engine import Session\n"
        "from khfs_verify.testing import conformance_tests\n"
        "test_rules = conformance_tests(\n"
        "    lambda: Session().reply,\n"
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
