"""Queries in a seat's or a spectator's record."""

import json
from dataclasses import replace

import pytest

from khfs_ref import BadInput, load_record, parse_record
from khfs_verify import IllegalRecord, deduce, query, timeline
from khfs_verify.epistemic import shares
from khfs_verify.games import public_record
from khfs_verify.selfcheck.other_minds import check_other_minds
from support import FULL_HEADER, ROOT, SEAT_0_HEADER, khfs

OPENING = "0 asks QS 3H; 1 shows 3H; 1 asks KH 9H; 2 passes; 3 shows\n"


def counts(record, formula, **keywords):
    answer = query(record, formula, **keywords)
    return answer.value, answer.deals, answer.certain, answer.possible


@pytest.mark.parametrize(
    "ending", ["", "2 asks JD 5H", "2 asks JD 5H; answer not noted", "2 asks JD 5H; 3 or 1 shows"]
)
def test_the_share_of_a_cell_is_the_notepads(ending):
    record = parse_record(SEAT_0_HEADER + OPENING + ending)
    notepad = deduce(record)
    held = notepad.counts["JD"][3]
    assert counts(record, "holds(3, JD)") == (None, notepad.deals, held, held)


def test_a_secret_choice_can_leave_a_deal_open():
    record = parse_record(SEAT_0_HEADER + OPENING)
    _, deals, both, _ = counts(record, "holds(3, KH) and holds(3, 9H)")
    _, _, king, _ = counts(record, "holds(3, KH)")
    _, _, certain, possible = counts(record, "K(1, holds(3, KH))")
    assert 0 < both < king < deals
    assert (certain, possible) == (king - both, king)


def test_a_fact_selects_worlds_but_nobody_knows_it():
    record = parse_record(SEAT_0_HEADER + "2 holds KH")
    assert query(record, "holds(2, KH)").value is True
    assert query(record, "K(2, holds(2, KH))").value is True
    answer = query(record, "K(0, holds(2, KH))")
    assert answer.value is False
    assert "facts" in answer.about
    assert not query(record, "holds(2, KH)").about


def test_a_seat_of_a_full_record_is_told_what_its_own_record_tells():
    lesson, north = (
        load_record(ROOT / "examples" / "games" / "lesson.txt"),
        load_record(ROOT / "examples" / "games" / "north.txt"),
    )
    formula = "K(East, not hidden(JC))"
    for after in 1, 5:
        assert counts(lesson, formula, seat=0, after=after) == counts(north, formula, after=after)


def test_the_timeline_of_a_seats_record_is_that_seats_in_the_full_one():
    full = parse_record(FULL_HEADER + "0 asks QS 3H; 1 shows 3H; 1 asks JC 5H; 0 shows JC")
    own = parse_record(SEAT_0_HEADER + "0 asks QS 3H; 1 shows 3H; 1 asks JC 5H; 0 shows JC")
    formulas = ["holds(1, 3H)", "K(1, holds(0, JC))", "hidden(5H)", "to_act(0)"]
    assert timeline(own, formulas) == timeline(full, formulas, 0)


@pytest.mark.parametrize(
    ("rules", "events", "missing"),
    [
        (
            "wrong_guess=announced",
            "0 asks QS 3H; 1 shows 3H; 1 accuses: wrong",
            "the cards guessed",
        ),
        ("standard", "0 asks QS 3H; 1 shows 3H; 1 accuses: right", "the cards guessed"),
        ("out_hand=revealed", "0 asks QS 3H; 1 shows 3H; 1 accuses: wrong", "the hand revealed"),
        ("shown_to=everyone", "0 asks QS 3H; 1 shows", "the card shown"),
        ("shown_to=everyone", "0 asks QS 3H; someone shows", "the card shown"),
    ],
)
def test_notes_that_leave_out_what_all_saw_are_refused(rules, events, missing):
    record = parse_record(f"rules: {rules}\n{SEAT_0_HEADER}{events}")
    with pytest.raises(BadInput, match=f"line \\d+\\): what the others know depends on {missing}"):
        query(record, "solved(2)")


def test_notes_that_no_deal_fits_are_illegal():
    record = parse_record(SEAT_0_HEADER + "0 asks QS 3H; 1 shows 3H; 2 holds 3H")
    for ask in (lambda: query(record, "true"), lambda: timeline(record, ["true"])):
        with pytest.raises(IllegalRecord, match="event 2"):
            ask()
    assert query(replace(record, events=record.events[:2]), "true").value


@pytest.mark.parametrize(
    ("formula", "status", "value"),
    [("holds(0, JC)", 0, True), ("solved(1)", 1, False), ("holds(1, KH)", 3, None)],
)
def test_the_command_exits_by_the_value(
    formula,
    status,
    value,
):
    result = khfs("query", "-", formula, "--json", stdin=SEAT_0_HEADER + "0 asks QS 3H; 1 shows 3H")
    answer = json.loads(result.stdout)
    assert (result.returncode, answer["value"]) == (status, value)
    assert {"deals", "certain", "possible"} <= answer.keys()


FAULTS = {
    "the cards seen are not picks": (shares, "_picks_seen", lambda *_: ()),
    "the hand is forgotten": (shares, "_cards_seen", lambda *_: ()),
    "an open question has lapsed": (public_record, "_with_the_last_answer", lambda each: [each]),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_brute_force_catches_a_seeded_fault(fault, monkeypatch):
    monkeypatch.setattr(*FAULTS[fault])
    with pytest.raises(AssertionError):
        check_other_minds()


@pytest.mark.parametrize("rules", ["answers=first", "answers=all"])
def test_pruning_the_ways_to_fill_several_gaps_loses_no_deal(rules, monkeypatch):
    record = parse_record(
        f"rules: {rules}\n{SEAT_0_HEADER}0 asks QS 3H; someone shows\n"
        "1 asks QS 9H; answer not noted\n2 asks KH 3H; 3 or 1 shows\n3 asks KH 9H; nobody shows\n"
    )
    branches = []

    def unpruned(transcript, may_fit):
        return public_record.completions(transcript, lambda r: branches.append(may_fit(r)) or True)

    pruned = counts(record, "solved(3)")
    monkeypatch.setattr(shares, "completions", unpruned)
    assert counts(record, "solved(3)") == pruned
    assert pruned[1] == deduce(record).deals
    assert set(branches) == {True, False}
