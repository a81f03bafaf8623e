import json

import pytest

from khfs_ref import parse_record, record_from_json
from khfs_verify import check
from support import FULL_HEADER, ROOT, SEAT_0_HEADER, khfs

LESSON = ROOT / "examples" / "games" / "lesson.txt"
NORTH = ROOT / "examples" / "games" / "north.txt"


def as_json(*arguments, status=0):
    result = khfs(*arguments, "--json")
    assert result.returncode == status
    return json.loads(result.stdout)


def test_a_seats_notes_give_the_same_notepad_as_the_full_record():
    found = as_json("deduce", NORTH, "--why", "kh", "--advice")
    assert found["counts"] == as_json("deduce", LESSON, "--seat", "north", "--after", 5)["counts"]
    assert found["counts"]["KH"] == [0, 0, 0, 0, found["deals"]]
    assert (len(found["why"]["events"]), len(found["advice"])) == (3, 120)


def test_a_contradiction_and_an_illegal_record_exit_with_1(tmp_path):
    (tmp_path / "odd").write_text(SEAT_0_HEADER + "1 holds QS; 2 holds QS")
    found = as_json("deduce", tmp_path / "odd", status=1)
    assert (found["deals"], found["conflict"], found["suspects"]) == (0, [0, 1], [0, 1])
    (tmp_path / "bad").write_text(FULL_HEADER + "1 asks KH 5H")
    for command in (("deduce", "--seat", 0), ("deduce", "--review"), ("query", "true")):
        assert as_json(command[0], tmp_path / "bad", *command[1:], status=1)["rule"] == "TURN-2"


def test_a_query_exits_by_its_value_and_prints_a_world_that_reads_back():
    assert as_json("query", LESSON, "solved(North)")["value"] is True
    result = khfs("query", LESSON, "solved(North)", "--after", 7)
    assert result.returncode == 1
    assert parse_record(result.stdout).solution != ("KH", "5H")
    assert as_json("query", LESSON, "C(true)", "--timeout", 1e-9, status=3)["status"] == "unknown"


def test_a_claim_exits_by_its_status_and_its_refutation_is_a_record():
    assert as_json("prove", "--claim", "out(0) -> asked(1)")["status"] == "proved"
    assert as_json("prove", "--claim", "not asked(4)", "--depth", 2, status=3)["depth"] == 2
    refuted = as_json("prove", "--claim", "not out(1)", status=1)
    assert check(record_from_json(refuted["counterexample"])).ok
    assert check(parse_record(khfs("prove", "--claim", "not out(1)").stdout)).ok


def test_a_file_of_claims_fails_on_its_worst_and_names_the_line_of_a_mistake(tmp_path):
    (tmp_path / "claims").write_text("good: true\nbad: not out(0)\n")
    found = as_json("prove", "--claims", tmp_path / "claims", status=1)
    assert [claim["status"] for claim in found["claims"]] == ["proved", "refuted"]
    (tmp_path / "claims").write_text("good: true\nbad: not ouf(0)\n")
    result = khfs("prove", "--claims", tmp_path / "claims")
    assert (result.returncode, result.stdout) == (2, "")
    assert "line 2, column 10" in result.stderr


def test_theorems_are_listed_and_exported(tmp_path):
    only = "--theorem", "a-pass-is-truthful", "--players", 4, "--jobs", 1
    (theorem,) = as_json("prove", *only, "--smtlib", tmp_path)["theorems"]
    assert (theorem["id"], theorem["status"]) == ("a-pass-is-truthful", "proved")
    assert "(check-sat)" in (tmp_path / "4-seats" / "a-pass-is-truthful.smt2").read_text()
    assert not as_json("prove", *only, "--without", "ANSWER-2", status=1)["ok"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("deduce", LESSON), "needs --seat"),
        (("deduce", LESSON, "--seat", "Nort"), "did you mean 'North'"),
        (("deduce", NORTH, "--why", "KX"), "no card 'KX'"),
        (("deduce", NORTH, "--review"), "full record"),
        (("prove", "--rules", "turn=free"), "did you mean 'turns'"),
        (("prove", "--rules", "standard", "--players", 3), "DEAL-3"),
        (("prove", "--claim", "hidden(QX)"), "did you mean 'QS'"),
        (("prove", "--depth", 3), "for claims only"),
        (("compare", "standard", "cludo"), "did you mean 'cluedo'"),
        (("simulate", "--players", 3), "leftovers=dealt"),
    ],
)
def test_bad_input_exits_with_2_and_says_why(arguments, message):
    result = khfs(*arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


def test_names_and_cards_cannot_steer_the_terminal(tmp_path):
    deck = 'kind "\\u001bk": "\\u001b[1m" b c\nkind y: x y z\nplayers: "\\u001b[2J", two\n'
    dealt = 'solution: c z\nhand 0: "\\u001b[1m" x\nhand 1: b y\n0 asks c z; 0 accuses b z'
    (tmp_path / "game").write_text(deck + dealt)
    for command in (
        ("deduce", "--seat", 1, "--advice"),
        ("deduce", "--seat", 0, "--why", "b"),
        ("deduce", "--seat", 1, "--why", "x"),
        ("deduce", "--review"),
        ("query", "K(1, holds(0, x))"),
    ):
        said = khfs(command[0], tmp_path / "game", *command[1:]).stdout
        assert said
        assert "\x1b" not in said
