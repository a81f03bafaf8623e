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


DUEL = """rules: cluedo-duel
players: Ann, Bo
hand Ann: white green rope knife hall study lounge
Ann asks plum pipe kitchen; nobody shows
"""


def test_cards_face_down_have_a_column_and_a_key_of_their_own(deduce):
    lines = deduce(DUEL).out.splitlines()
    assert lines[2].split() == ["Ann", "Bo", "centre", "face", "down"]
    assert ["plum", "-", "-", "53.6%", "46.4%"] in map(str.split, lines)
    found = deduce(DUEL, "--why", "plum", "--json").json
    assert found["counts"]["plum"] == [0, 0, found["deals"] - found["face_down"]["plum"]]
    assert ["plum" in each["face_down"] for each in found["why"]["deals"]] == [False, True]
    assert "face_down" not in deduce(NORTH, "--json").json


def test_a_look_at_the_cards_face_down_settles_a_lapse(deduce):
    said = deduce(DUEL + "plum is not face down", "--why", "plum").out
    assert "Conclusion: plum is in the centre." in said
    assert "plum was found not to be face down" in said


def test_a_review_knows_that_a_lapse_may_be_a_card_face_down(deduce):
    game = deal(2, PRESETS["cluedo-duel"], seed=1)
    game = game.ask(0, *game.solution).accuse(0, *game.solution)
    (guess,) = deduce(record_to_text(game.record()), "--review", "--json").json["guesses"]
    assert (guess["correct"], guess["knew"]) == (True, False)


def test_a_gap_that_cannot_be_is_named_with_what_it_conflicts_with(deduce):
    found = deduce(SEAT_0_HEADER + "0 asks QS AH; 1 or 2 shows\n3 holds QS", "--json")
    assert (found.status, found.json["conflict"], found.json["misheard"]) == (1, [1, 2], [0])
    assert "seat 1 or seat 2 showed seat 0 a card" in found.json["sentences"][0]


def test_a_reason_of_several_steps_is_numbered_and_cites(deduce):
    said = deduce(NORTH, "--why", "solution").out
    assert "the picture is KH; the number is 4H, 5H, 6H, 7H, 8H or 10H" in said
    assert (
        "  8. Every other place is ruled out for KH, so KH is in the centre. [2, 4, 5, 6]" in said
    )
    assert "disagree on the solution" in said


def test_advice_names_the_cards_that_it_must(deduce):
    advice = deduce(DUEL, "--advice", "--naming", "Dining Room", "--json").json["advice"]
    assert len(advice) == 36
    assert {each["cards"][2] for each in advice} == {"dining"}
    both = deduce(DUEL, "--naming", "hall", "--naming", "rope")
    assert both == deduce(DUEL, "--advice", "--naming", "rope, hall")
    assert "naming rope and hall" in both.out
    assert "No question naming" in deduce(DUEL, "--naming", "white rope hall").out


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (("--naming", "hall", "--naming", "study"), "one room, not 'hall' and 'study'"),
        (("--naming", "attic"), "there is no card 'attic'"),
        (("--naming", ""), "names no card"),
        (("--naming", "hall", "--house", NO_BLUFFS), "may ask nothing that names 'hall'"),
        (("--naming", "hall", "--review"), "leave out"),
        (("--understood", "--advice"), "leave out"),
    ],
)
def test_what_advice_cannot_name_and_flags_that_do_not_go_together(deduce, arguments, error):
    said = deduce(DUEL, *arguments)
    assert (said.status, said.out) == (2, "")
    assert error in said.err


def test_the_record_as_understood_is_printed_even_if_no_deal_fits(deduce):
    notes = SEAT_0_HEADER + "0 asks QS 3H; 2 shows QS\n1 holds QS"
    said = deduce(notes, "--understood")
    assert (said.status, deduce(notes).status) == (0, 1)
    assert "0 asks QS 3H\n1 passes  # implied\n2 shows QS\n" in said.out
    assert deduce(notes, "--understood", "--json").json["understood"] == said.out
    assert deduce(SEAT_0_HEADER + "1 asks QS 3H", "--understood").status == 1
    as_east = deduce(LESSON, "--understood", "--seat", "East", "--after", 3).out
    assert deduce(as_east).out == deduce(LESSON, "--seat", "East", "--after", 3).out
