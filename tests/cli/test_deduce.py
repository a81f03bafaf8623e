import json
from dataclasses import replace
from typing import NamedTuple

import pytest

from khfs_ref import PRESETS, deal, record_to_text
from khfs_verify.cli.main import main
from support import FULL_HEADER, ROOT, SEAT_0_HEADER

LESSON = ROOT / "examples" / "games" / "lesson.txt"
NORTH = ROOT / "examples" / "games" / "north.txt"
NO_BLUFFS = (
    "no bluffs=forall s in seats: forall c in cards: asks(s) and named(c) -> not holds(s, c)"
)


class Said(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def deduce(capsys, tmp_path):
    """Runs the command on a path, or on the text of a record."""

    def run(record, *arguments):
        if isinstance(record, str):
            (tmp_path / "game").write_text(record, encoding="utf-8")
            record = tmp_path / "game"
        return Said(main(["deduce", str(record), *map(str, arguments)]), *capsys.readouterr())

    return run


def test_a_seats_notes_give_the_same_notepad_as_the_full_record(deduce):
    found = deduce(NORTH, "--why", "kh", "--advice", "--json").json
    assert (
        found["counts"] == deduce(LESSON, "--seat", "north", "--after", 5, "--json").json["counts"]
    )
    assert found["counts"]["KH"] == [0, 0, 0, 0, found["deals"]]
    assert (len(found["why"]["events"]), len(found["advice"])) == (3, 120)
    assert set(found["advice"][0]) == {"cards", "bits", "solves"}


def test_a_contradiction_and_an_illegal_record_exit_with_1(deduce):
    said = deduce(SEAT_0_HEADER + "1 holds QS; 2 holds QS", "--json")
    assert (said.status, said.json["deals"]) == (1, 0)
    assert said.json["conflict"] == said.json["suspects"] == [0, 1]
    for arguments in (("--seat", 0), ("--review",)):
        said = deduce(FULL_HEADER + "1 asks KH 5H", *arguments, "--json")
        assert (said.status, said.json["rule"]) == (1, "TURN-2")


def test_a_house_rule_may_come_from_the_command_line(deduce):
    played = SEAT_0_HEADER + "0 asks QS 3H; 1 shows 3H; 1 asks KH 9H; 2 shows"
    assert deduce(played, "--json").json["counts"]["KH"][1] > 0
    assert deduce(played, "--house", NO_BLUFFS, "--json").json["counts"]["KH"][1] == 0
    for arguments in (("--seat", 1), ("--review",)):
        said = deduce(FULL_HEADER + "0 asks JC 5H", "--house", NO_BLUFFS, *arguments, "--json")
        assert (said.status, said.json["event"], said.json["house"]) == (1, 0, "no bluffs")


def test_questions_that_are_alike_share_a_line_of_advice(deduce):
    start = deal(4, PRESETS["master-detective"], seed=1).record_for(0)
    out = deduce(record_to_text(replace(start, hand_sizes=None)), "--advice").out
    worths = [line.split("  ")[-3:-1] for line in out.splitlines() if " bits" in line]
    assert len({tuple(worth) for worth in worths}) == len(worths) > 1
    assert "as good" in out
    assert "The hand sizes are not given" in out


def test_advice_says_whom_to_ask_if_there_is_a_choice(deduce):
    played = "rules: answers=chosen\n" + SEAT_0_HEADER + "1 lacks 3H; 3 lacks 3H"
    best = deduce(played, "--advice", "--json").json["advice"][0]
    assert (best["cards"], best["to"]) == (["JC", "3H"], 2)
    assert 'Ask seat 2: "The Jack of Clubs has three sons."' in deduce(played, "--advice").out


def test_it_says_whose_view_it_shows_and_refuses_a_seat_that_could_be_two(deduce):
    numbered = FULL_HEADER.replace("players: 4", 'players: "1", "2", "3", "4"')
    for seat in range(4, 0, -1):
        numbered = numbered.replace(f"hand {seat - 1}:", f'hand "{seat}":')
    assert deduce(numbered, "--seat", 1).status == 2
    assert deduce(numbered, "--seat", "name:1").out.startswith("The notepad of 1 (seat 0):")
    assert deduce(LESSON, "--seat", "East", "--why", "KH").out.startswith("As East sees it:")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((LESSON,), "needs --seat"),
        ((LESSON, "--seat", "Nort"), "did you mean 'North'"),
        ((NORTH, "--why", "KX"), "no card 'KX'"),
        ((NORTH, "--review"), "full record"),
        ((NORTH, "--house", "wise=solved(0)"), "house rule 'wise'"),
        ((NORTH, "--house", "lucky=not lapsed or asked(1)", "--advice"), "house rule 'lucky'"),
    ],
)
def test_bad_input_exits_with_2_and_says_why(deduce, arguments, message):
    said = deduce(*arguments)
    assert (said.status, said.out) == (2, "")
    assert message in said.err


def test_names_and_cards_cannot_steer_the_terminal(deduce):
    deck = 'kind "\\u001bk": "\\u001b[1m" b c\nkind y: x y z\nplayers: "\\u001b[2J", two\n'
    dealt = 'solution: c z\nhand 0: "\\u001b[1m" x\nhand 1: b y\n0 asks c z; 0 accuses b z'
    for arguments in (
        ("--seat", 1, "--advice"),
        ("--seat", 0, "--why", "b"),
        ("--seat", 1, "--why", "x"),
        ("--review",),
    ):
        said = deduce(deck + dealt, "--house", "\x1b[2J=true", *arguments).out
        assert said
        assert "\x1b" not in said
