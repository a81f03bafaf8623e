"""Filling in passes, judging records, and judging what each seat was told."""

from dataclasses import replace

import pytest
from hypothesis import given

from khfs_ref import BadInput, Pass, Refused, parse_record, replay
from khfs_ref.records.excerpts import seen_by
from khfs_ref.records.referee import transcribe
from khfs_ref.records.seat_logs import first_fault
from khfs_verify import strategies
from support import FULL_HEADER, SEAT_0_HEADER

pytestmark = pytest.mark.filterwarnings("ignore:.*is read as a lapse")


def without_passes(record):
    """But for those of the last question, which nothing may imply."""
    acts = [at for at, event in enumerate(record.events) if not isinstance(event, Pass)] or [0]
    kept = [event for event in record.events[: acts[-1]] if not isinstance(event, Pass)]
    return replace(record, events=(*kept, *record.events[acts[-1] :]))


def events_of(transcript):
    assert transcript.breach is None
    return tuple(entry.event for entry in transcript.entries)


@given(strategies.games())
def test_under_any_rules_the_passes_filled_in_are_the_engines(game):
    bare = tuple(event for event in game.events if not isinstance(event, Pass))
    full = transcribe(replace(game.record(), events=bare))
    assert events_of(full) == game.events
    assert replay(full.record) == game
    for seat in (None, 0, 1):
        log = without_passes(game.record_for(seat))
        assert (
            events_of(transcribe(log)) == events_of(seen_by(full, seat)) == game.view(seat).events
        )
        assert transcribe(log).owing == full.owing
        assert first_fault(full, log) is None


@given(strategies.games())
def test_a_log_that_lacks_any_action_is_at_fault(game):
    full, log = transcribe(game.record()), game.record_for(1)
    for at, event in enumerate(log.events):
        if not isinstance(event, Pass):
            fault = first_fault(full, replace(log, events=log.events[:at]))
            assert (fault.rule, fault.event) == ("VIEW-2", at)


def test_sizes_that_nobody_noted_are_all_that_fit_the_hand():
    start = "rules: leftovers=dealt\nplayers: 3\nhand 0: JC JD JH JS QC QD"
    assert transcribe(parse_record(start)).hand_sizes == (6, 7, 7)
    transcript = transcribe(parse_record(start + " QH"))
    assert transcript.hand_sizes is None
    assert transcript.possible_hand_sizes == ((7, 7, 6), (7, 6, 7))
    assert "has 8 cards, not 6 or 7" in transcribe(parse_record(start + " QH QS")).breach.reason


def test_a_pass_that_a_later_question_implies_cites_its_own_question():
    record = parse_record(SEAT_0_HEADER + "0 asks KH 5H; 2 holds QS; 1 asks QS 3H; 3 shows")
    implied = [entry for entry in transcribe(record).entries if entry.implied]
    assert [(entry.position, entry.cited) for entry in implied] == [(2, 0)] * 3 + [(3, 3)]


CLUEDO = "rules: cluedo\nplayers: Ann, Bo, Cy\n"


@pytest.mark.parametrize(
    ("text", "rule", "reason"),
    [
        (CLUEDO + "Bo accuses: wrong", "ACCUSE-2", "accusers=turn or the preset cluedo-box would"),
        (CLUEDO + 'Ann asks "orchid" rope hall', "ASK-1", "deck=orchid has it"),
        (CLUEDO + 'hand Ann: "orchid" plum green rope pipe hall', "DEAL-2", "deck=orchid would"),
        (
            CLUEDO + "Ann asks plum rope hall; Bo shows; Cy shows",
            "SHOW-1",
            "Cy owes no card; answers=all",
        ),
        (
            "players: 4\n0 asks QS 3H; 2 shows; 3 asks QS 3H; 1 shows; 1 asks QS 3H",
            "TURN-3",
            "; turns=free would allow it",
        ),
        (
            "rules: answers=all\n" + FULL_HEADER + "0 asks QS 3H; 1 shows 3H; 3 passes",
            "ANSWER-5",
            "",
        ),
        ("rules: answers=chosen\nplayers: 4\n0 asks 2 QS 3H; 1 passes", "ANSWER-6", ""),
        ("rules: answers=chosen\nplayers: 4\n0 asks 2 QS 3H; 1 shows", "SHOW-1", ""),
        ("rules: leftovers=face_up\nplayers: 3\nface up: QS", "DEAL-7", ""),
        ("rules: leftovers=face_up\nplayers: 3", "DEAL-7", '"face up: CARDS"'),
        (
            "rules: out_hand=revealed\n" + FULL_HEADER + "0 asks KH 5H\n"
            "1 accuses KH 6H: wrong, reveals JD QD KD 3H 6H",
            "VIEW-9",
            "cannot be the hand",
        ),
    ],
)
def test_a_breach_names_its_rule_and_what_would_allow_it(text, rule, reason):
    breach = transcribe(parse_record(text)).breach
    assert breach.rule == rule
    assert reason in breach.reason


def test_a_slip_that_no_rules_allow_gets_no_hint():
    breach = transcribe(parse_record(FULL_HEADER + "0 asks QS 3H; 1 shows 4H")).breach
    assert breach.reason == "the question does not name that card"


def test_a_reason_names_the_seats_that_it_is_about_and_leaves_a_cards_name_alone():
    table = 'players: "{0}", Bo\nkind a: "seat 1" x\nkind b: y z\n'
    out_of_turn = transcribe(parse_record(table + "Bo asks x y"), hints=False).breach
    assert out_of_turn.reason == "{0} asks first, not Bo"
    twice = transcribe(parse_record(table + 'hand Bo: "seat 1" "seat 1"')).breach
    assert twice.reason == "'seat 1' is dealt twice"


def test_house_rules_are_left_to_others():
    record = parse_record(FULL_HEADER + "house never: false\n0 asks QS 3H")
    assert transcribe(record).breach is None
    with pytest.raises(Refused, match="OPTION-1"):
        replay(record)


GAME = "0 asks JH 5H; 2 shows JH; 3 accuses KH 6H; 1 asks KH 5H; 1 accuses KH 5H"
LOG = "0 asks JH 5H; 2 shows JH; 3 accuses: wrong; 1 asks KH 5H; 1 accuses KH 5H: right"


@pytest.mark.parametrize(
    ("options", "old", "new", "rule", "event"),
    [
        ("", "AH 2H", "AH 3H", "VIEW-1", None),
        ("", "0 asks JH", "0 asks JD", "VIEW-2", 0),
        ("", "2 shows JH", "2 passes", "VIEW-2", 1),
        ("", "2 shows JH; ", "", "VIEW-2", 1),
        ("", "shows JH", "shows", "VIEW-3", 1),
        ("shown_to=everyone", "shows JH", "shows", "VIEW-8", 1),
        ("", "accuses: wrong", "accuses KH 6H: wrong", "VIEW-4", 2),
        ("wrong_guess=announced", "", "", "VIEW-4", 2),
        ("", "wrong", "wrong, sees KH 5H", "VIEW-5", 2),
        ("out_hand=revealed", "", "", "VIEW-9", 2),
        ("", "KH 5H: right", "KH 5H: right, sees ?", "VIEW-6", 4),
        ("", "right", "right; 2 passes", "VIEW-2", 5),
        ("", "; 1 asks", "; 2 holds QH; 1 asks", "VIEW-7", 5),
    ],
)
def test_a_log_at_fault_gets_the_rule_that_governs_it(options, old, new, rule, event):
    full = transcribe(parse_record(f"rules: {options}\n{FULL_HEADER}{GAME}"))
    log = parse_record(f"rules: {options}\n" + (SEAT_0_HEADER + LOG).replace(old, new))
    fault = first_fault(full, log)
    assert (fault.rule, fault.event) == (rule, event)


def test_a_log_of_another_game_is_bad_input():
    full = transcribe(parse_record(FULL_HEADER))
    for log in ("players: 5", "rules: turns=free\nplayers: 4"):
        with pytest.raises(BadInput):
            first_fault(full, parse_record(log))
