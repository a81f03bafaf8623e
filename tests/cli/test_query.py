import json

import pytest

from khfs_ref import Ask, parse_record, record_from_json, record_to_json
from khfs_verify import check
from khfs_verify.cli.main import main
from support import FULL_HEADER, ROOT

LESSON = str(ROOT / "examples" / "games" / "lesson.txt")
NO_BLUFFS = (
    "no bluffs=forall s in seats: forall c in cards: asks(s) and named(c) -> not holds(s, c)"
)


@pytest.fixture
def said(capsys):
    def run(*words, status=0):
        assert main(["query", *map(str, words)]) == status
        out, err = capsys.readouterr()
        return json.loads(out) if "--json" in words else out + err

    return run


def test_a_query_exits_by_its_value_and_prints_a_world_that_reads_back(said):
    assert said(LESSON, "solved(North)", "--json") == {"value": True, "world": None, "seats": []}
    world = parse_record(said(LESSON, "solved(North)", "--after", 7, status=1))
    assert world.solution != ("KH", "5H")
    hard = "C(not solved(0))", "--after", 1, "--timeout", 1e-9, "--json"
    assert said(LESSON, *hard, status=3)["status"] == "unknown"


def test_a_doubt_of_the_past_comes_with_the_game_up_to_then(said):
    text = said(LESSON, "previously(K(spectator, hidden(KH)))", "--after", 1, status=1)
    assert "# a spectator cannot rule out this world after event 0 (line 9):" in text
    assert parse_record(text).events == (Ask(0, ("QS", "3H")),)


def test_the_worlds_of_an_explanation_are_legal_records(said):
    why = said(LESSON, "K(East, solved(North))", "--after", 8, "--why", "--json", status=1)["why"]
    assert why["parts"][0]["formula"] == "solved(North)"
    assert [check(record_from_json(world["record"])).ok for world in why["worlds"]] == [True, True]


def test_a_timeline_as_json(said):
    found = said(LESSON, "--timeline", "asks(0)", "shows(1, 3H)", "--after", 1, "--json")
    assert [row["values"] for row in found["moments"]] == [
        [False] * 2,
        [True, False],
        [False, True],
    ]
    assert found["moments"][2]["action"]["card"] == "3H"


def test_a_house_rule_from_the_command_line_is_common_knowledge(said):
    formula = LESSON, "C(not holds(North, QS))", "--after", 1
    assert said(*formula, status=1).startswith("false")
    assert said(*formula, "--house", NO_BLUFFS) == "true\n"
    broken = said(LESSON, "true", "--house", NO_BLUFFS, "--json", status=1)
    assert (broken["rule"], broken["house"]) == ("HOUSE-1", "no bluffs")


def test_the_house_rules_of_a_file_are_added_to_a_record(said, tmp_path):
    no_bluffs = ROOT / "examples" / "house" / "no-bluffs.json"
    assert said(LESSON, "C(not holds(North, QS))", "--after", 1, "--house", no_bluffs) == "true\n"
    (tmp_path / "odd").write_text("house rule(1): true")
    assert said(LESSON, "true", "--house", tmp_path / "odd") == "true\n"
    (tmp_path / "plain").write_text("rules: cluedo")
    assert "no house rule" in said(LESSON, "true", "--house", tmp_path / "plain", status=2)


def test_bad_input_is_named(said, tmp_path):
    assert "--timeline" in said(LESSON, "true", "and", "true", status=2)
    assert "full record" in said(LESSON, "true", "--seat", 0, "--why", status=2)
    assert "knowledge" in said(LESSON, "true", "--house", "x=solved(0)", status=2)
    (tmp_path / "bad").write_text(FULL_HEADER + "1 asks KH 5H")
    assert said(tmp_path / "bad", "true", "--json", status=1)["rule"] == "TURN-2"


@pytest.mark.parametrize("how", [(), ("--why",), ("--timeline", "--seat", 1)])
def test_names_cannot_act_on_the_terminal(said, tmp_path, how):
    game = record_to_json(parse_record(FULL_HEADER + "0 asks JD 3H; 1 shows JD"))
    (tmp_path / "game").write_text(json.dumps({**game, "names": [f"\x1b[{n}m" for n in range(4)]}))
    formula = "forall s in seats: E(K(s, shows(1, JD)))"
    text = said(tmp_path / "game", formula, *how, status=0 if "--timeline" in how else 1)
    assert "[1m" in text
    assert "\x1b" not in text


@pytest.mark.parametrize(
    ("formula", "status", "part", "there"),
    [
        ("not K(1, hidden(KH)) and true", 0, "K(1, hidden(KH))", "hidden(KH) is false"),
        ("forall s in seats: Kw(s, hidden(3H))", 1, "Kw(South, hidden(3H))", "hidden(3H) is true"),
        ("not solved(East)", 0, "solved(East)", "the solution is another"),
        ("not sure(spectator)", 0, "sure(spectator)", "hidden(KH) is false"),
        ("unsure(East)", 0, "sure(East)", "hidden(KH) is false"),
    ],
)
def test_a_world_says_which_part_it_is_about(said, formula, status, part, there):
    define = "--define", "sure(s)=K(s, hidden(KH))", "--define", "unsure(s)=not sure(s)"
    words = LESSON, formula, "--after", 3, *define
    text = said(*words, status=status)
    comment = " ".join(line[2:] for line in text.splitlines() if line.startswith("#"))
    assert comment.startswith(f"The part {part}")
    assert f" is false: in the world below, {there}. " in comment
    assert check(parse_record(text)).ok
    assert said(*words, "--json", status=status)["part"] == part


def test_the_addressee_is_explained(said, tmp_path):
    (tmp_path / "game").write_text(f"rules: answers=chosen\n{FULL_HEADER}0 asks seat 2 JD 3H")
    assert "put to seat 2" in said(tmp_path / "game", "addressee(1)", "--why", status=1)
    assert "answers=chosen" in said(LESSON, "addressee(1)", "--why", status=1)
