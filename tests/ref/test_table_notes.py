"""Notes from a real table: gaps, cards face down, short names, and nothing taken on trust."""

import io
import json
import warnings

import pytest

from khfs_ref import (
    PRESETS,
    BadInput,
    Fact,
    Gap,
    load_record,
    load_rules,
    parse_record,
    record_to_json,
    record_to_text,
)
from khfs_ref.errors import InputWarning, suggestion
from khfs_ref.records.notation.sheet_writer import record_to_sheet
from khfs_ref.records.notation.writer import as_understood
from khfs_ref.records.referee import transcribe
from khfs_ref.records.seat_logs import first_fault, load_log
from khfs_verify import deduce
from support import outside_data, validate

pytestmark = pytest.mark.filterwarnings("error::khfs_ref.errors.InputWarning")

PLAYERS = "players: Ann, Bo, Cy, Di\n"
HEAD = "rules: cluedo\n" + PLAYERS + "hand Ann: white green rope knife hall\n"
ASKED = HEAD + "Ann asks plum pipe study\n"
ALL = ASKED.replace("cluedo", "cluedo, answers=all")
TABLE = HEAD + "asker,cards,shower,card\n"
HEARTS = PLAYERS + "hand Ann: JC QC KC 2H 3H\n"
DUEL = "rules: cluedo-duel\nplayers: Ann, Bo\n"
FULL_DUEL = DUEL + (
    "solution: plum pipe study\nface down: scarlet wrench lounge dining\n"
    "hand Ann: mustard white knife rope hall kitchen library\n"
    "hand Bo: green peacock candlestick revolver ballroom conservatory billiard\n"
    "Ann asks scarlet wrench lounge; nobody shows\n"
)


def read(text):
    """The record, and its warnings."""
    with warnings.catch_warnings(action="ignore"):
        record = parse_record(text)
    return record, record.warnings


def errors_in(text):
    with pytest.raises(BadInput) as raised:
        parse_record(text)
    return raised.value.messages


@pytest.mark.parametrize(
    ("text", "cell", "showed"),
    [
        ("answer not noted", "not noted", None),
        ("someone shows", "someone", (1, 2, 3)),
        ("Cy or Di shows", "Cy or Di", (2, 3)),
        ("Bo, Cy or Di showed a card to Ann", '"Bo, Cy or Di"', (1, 2, 3)),
        ("someone showed Ann a card", "someone", (1, 2, 3)),
    ],
)
def test_a_gap_in_every_format(text, cell, showed):
    record = parse_record(ASKED + text)
    assert record.events[1:] == (Gap(showed),)
    assert parse_record(f"{ASKED.strip()}, {text}") == record
    assert parse_record(f"{TABLE}Ann,plum pipe study,{cell},") == record
    validate(record_to_json(record), "record.schema.json")


def test_someone_is_each_seat_that_has_yet_to_answer_and_is_written_so():
    record = parse_record(ASKED + "Cy passes; someone shows")
    assert record.events[-1] == Gap((3,))
    assert record_to_text(record).endswith("Cy passes\nsomeone shows\n")
    assert record_to_sheet(record).endswith("Ann,plum,pipe,study,Cy,someone,\n")


def test_cards_face_down_in_a_seats_record_and_in_a_full_one():
    record = parse_record(DUEL + "rope is face down; hall is not face down")
    assert record.events == (Fact("face_down", "rope", True), Fact("face_down", "hall", False))
    full = parse_record(FULL_DUEL)
    assert full.face_down == ("scarlet", "wrench", "lounge", "dining")
    for each in (record, full):
        assert parse_record(record_to_sheet(each)) == parse_record(record_to_text(each)) == each
        validate(record_to_json(each), "record.schema.json")


@pytest.mark.parametrize(
    ("log", "rule"),
    [
        ("face down: scarlet wrench lounge dining", "VIEW-11"),
        ("Ann asks scarlet wrench lounge; answer not noted", "VIEW-2"),
    ],
)
def test_a_log_neither_gives_the_cards_face_down_nor_has_a_gap(tmp_path, log, rule):
    (tmp_path / "log").write_text(DUEL + log)
    assert first_fault(transcribe(parse_record(FULL_DUEL)), load_log(tmp_path / "log")).rule == rule


def test_a_record_as_understood_leaves_nothing_to_imply():
    record, _ = read(ASKED + "Bo asks plum rope hall; Di or Ann shows; Cy asks plum rope hall")
    transcript = transcribe(record)
    text = as_understood(transcript)
    assert "Di passes  # implied, so the question lapsed\nBo asks" in text
    assert "Cy passes  # implied\nsomeone shows" in text
    assert text.endswith("still open.\n")
    again = transcribe(parse_record(text))
    assert [entry.event for entry in again.entries] == [e.event for e in transcript.entries]
    assert not any(entry.implied for entry in again.entries)


def test_one_kind_line_replaces_that_kind(tmp_path):
    text = "rules: cluedo\nkind Weapon: axe bat\n"
    (tmp_path / "rules").write_text(text)
    suspects, _, rooms = PRESETS["cluedo"].deck.kinds
    rules = load_rules(tmp_path / "rules")
    assert rules.deck.kinds == (suspects, ("axe", "bat"), rooms)
    assert parse_record(text + PLAYERS).rules == rules
    assert parse_record("rules,cluedo\nkind,weapon,axe,bat\nplayers,4").rules == rules
    record, (warning,) = read(text + "kind room: shed loft\n" + PLAYERS)
    assert record.rules.deck.kinds == (("axe", "bat"), ("shed", "loft"))
    assert "has no suspect" in warning


@pytest.mark.parametrize(
    ("head", "typed", "plain"),
    [
        (ASKED, "Cy had the pipe", "Cy shows pipe"),
        (ASKED, "Bo passes, Cy has pipe; nobody else shows", "Bo passes; Cy shows pipe"),
        (ASKED, "Cy had pipe; Di had plum", "Cy shows pipe; Di holds plum"),
        (ASKED, "Di has plum; Cy had pipe", "Di holds plum; Cy shows pipe"),
        (ALL, "Bo had pipe; Cy passes; Di had plum", "Bo shows pipe; Cy passes; Di shows plum"),
        (ASKED, "Cy had the wrench", "Cy holds wrench"),
        (ASKED, "Di has pipe; Bo shows", "Di holds pipe; Bo shows"),
        (ASKED, "Di has pipe; Bo passes", "Di holds pipe; Bo passes"),
        (ASKED, "Di has pipe; someone shows", "Di holds pipe; someone shows"),
        (ASKED, "Di has pipe; nobody shows", "Di holds pipe; nobody shows"),
        (ASKED, "Bo shows; Di had pipe", "Bo shows; Di holds pipe"),
        (TABLE, "Ann,plum pipe study,,\nCy had the pipe", "Ann,plum pipe study,Cy,pipe"),
        (HEARTS, "Bo asks KH AH; Cy shows one", "Bo asks KH AH; Cy shows"),
        (HEARTS, "Bo asks KH AH; Cy had 1", "Bo asks KH AH; Cy shows"),
        (HEARTS, "Ann asks KH 5H; Cy shows me one", "Ann asks KH 5H; Cy shows"),
        (HEARTS, "Ann asks Q♠️ 3❤️; Bo shows 3♥️", "Ann asks QS 3H; Bo shows 3H"),
        (
            HEAD,
            "A: must can ball, b passes, C had MUST",
            "0 asks mustard candlestick ballroom; 1 passes; 2 shows mustard",
        ),
        (TABLE, "A,plu pip stu,C or D,", "Ann,plum pipe study,Cy or Di,"),
        ("rules: cluedo\n" + PLAYERS, "hand B: must ball", "hand Bo: mustard ballroom"),
        ("players: Abe, Bo, Cy\nCy asks QS 3H\n", "A, B pass", "Abe passes; Bo passes"),
        ("players: Ann, Nobby, Cy\nA: QS 3H\n", "no shows", "Nobby passes; Cy passes"),
        ("players: Ann, Bo, Cy and Di\n", "C lacks QS", "Cy lacks QS"),
    ],
)
def test_what_is_typed_means(head, typed, plain):
    assert parse_record(head + typed) == parse_record(head + plain)


def test_holds_is_a_fact_even_straight_after_the_question():
    assert parse_record(ASKED + "Cy holds pipe").events[1] == Fact(2, "pipe", True)


def test_lapses_that_nobody_wrote_share_one_warning_with_both_forms():
    more = "Bo asks plum rope hall; Cy passes\nCy asks plum rope hall; nobody shows\n"
    _, (warning,) = read(ASKED + more + "Di asks plum rope hall\nDi accuses: wrong")
    assert warning.startswith("line 4: ")
    assert "lines 5 and 7" in warning
    assert '"nobody shows"' in warning
    assert '"answer not noted"' in warning


@pytest.mark.parametrize(
    "text",
    [
        ASKED,
        ASKED + "Bo, Cy and Di pass; Bo asks plum rope hall",
        ALL + "Bo shows; Bo asks plum rope hall",
        FULL_DUEL.replace("nobody shows", "Bo asks plum rope hall"),
        record_to_sheet(parse_record(ASKED + "nobody shows")),
        ASKED + "player 0 lacks plum; player 3 lacks plum",
        "Game 5 with Ann\n" + HEAD,
        "5 cards each\n" + HEARTS,
        HEARTS + "Bo has the one of hearts",
        HEAD + "Bo asks plum pipe study; Cy has pipe",
        ASKED + "Di shows ?",
    ],
    ids=lambda text: text[-30:],
)
def test_what_is_plain_draws_no_warning(text):
    assert parse_record(text).warnings == ()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TABLE + "Ann,plum pipe study,,", 'line 5: .*"nobody".*"not noted"'),
        (ASKED + "Bo asks plum rope hall\nhouse x: true", "line 4: .*or else who showed"),
        (ASKED + "Player 2 shows", "line 5: 'Player 2' is read as Cy.*if Bo is meant"),
        (PLAYERS + "hand seat 1: QS", "line 2: 'seat 1' is read as Bo.*if Ann is meant"),
        ("Bo and Di have four cards\n" + HEAD, 'line 1: .*write "hand sizes: 5 4 5 4"'),
        ("5-4-4-5\n" + HEAD, 'line 1: .*write "hand sizes: 5 4 4 5"'),
        ("We had 3 cards each\n" + HEAD, "line 1: .*hand_size=3"),
        ("Two lie face down\n" + HEAD, "line 1: .*leftovers=face_down"),
        (HEARTS + "Ann asks KH AH; Bo shows one", "line 3: \"one\" is read as 'AH'"),
        (HEARTS + "Bo has a QS", "line 3: 'a' is read as the card 'AH'"),
        (HEAD + "Bo: plum pipe study\nDi has pipe", "line 5: read as Di's answer, after Cy passed"),
        (ASKED + "Di showed?", "line 5: .* is read as certain"),
        (ASKED + "Di shows (?)", "line 5: .* is read as certain"),
    ],
    ids=lambda text: text[-30:],
)
def test_what_may_mean_something_else_draws_one(text, message):
    with pytest.warns(InputWarning, match=message):
        parse_record(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ASKED + "someone shows pipe", "say who showed 'pipe'"),
        (ASKED + "Cy or Di showed me the pipe", "say who showed 'pipe'"),
        (ASKED + "somebody shows", 'write "someone shows"'),
        (ASKED + "Cy or Di had the pipe", '"Cy or Di shows"'),
        (ASKED + "Cy had one", '"Bo shows"'),
        (ASKED + "Cy had one of them", '"Bo shows"'),
        (DUEL + "Ann looks at library", '"CARD is face down"'),
        (DUEL + "study is facedown", '"CARD is face down"'),
        (ASKED + "answer unknown", '"answer not noted"'),
        (ASKED + "answer not noted; nobody shows", "no question to answer"),
        (ASKED + "nobody shows; someone shows", "every seat has answered"),
        (HEAD + "Bo and Cy have 4 cards", '"hand sizes: '),
        (HEAD + "hand size: 3", "hand_size=3"),
        (HEAD + "face down: rope", "leftovers=face_down would allow it"),
        (DUEL + "face down: rope", 'line 3: .*"rope is face down"'),
        (DUEL + "face down: 4", "follows from the rules"),
        (HEAD + "kind rooms: shed loft", "did you mean 'room'"),
        ("players: Ann, Al\nA: QS 3H", "'A' could be 'Ann' or 'Al'"),
        ("rules: deck=master\nplayers: 3\n0 has pea", "'pea' could be 'peach' or 'peacock'"),
        (HEAD + "Bo has pl", "at least 3 letters"),
        (HEAD + "Bo has Miss White", "no card 'Miss'"),
        ("players: Ivy, Bo\nI lack QS", "who is 'I'"),
    ],
    ids=lambda text: text[-30:],
)
def test_a_refusal_says_what_to_write(text, message):
    with pytest.raises(BadInput, match=message):
        parse_record(text)


def test_a_deal_of_other_sizes_names_the_hand_size_that_allows_it():
    text = "rules: cluedo, leftovers=face_down\n" + PLAYERS + "hand Ann: rope hall plum"
    assert transcribe(parse_record(text)).breach.reason.endswith("; hand_size=3 would allow it")


def test_json_takes_no_prefix():
    data = record_to_json(parse_record(HEAD))
    data["events"] = [{"type": "fact", "player": 1, "card": "must", "holds": True}]
    assert parse_record(json.dumps(data)).events == (Fact(1, "must", True),)


@pytest.mark.parametrize(
    ("word", "choices", "hint"),
    [
        ("A", ["Cat", "Bo"], ""),
        ("ball", ["hall", "study"], ""),
        ("him", ["white", "hall"], ""),
        ("Eve", ["East", "West"], ""),
        ("ball", ["hall", "ballroom"], "'ballroom'"),
        ("rpoe", ["rope", "pipe"], "'rope'"),
        ("custard", ["mustard"], "'mustard'"),
        ("QX", ["QS", "QH", "KS"], "'QS' or 'QH'"),
    ],
)
def test_a_hint_is_given_only_if_it_is_likely(word, choices, hint):
    assert suggestion(word, choices) == (hint and f"; did you mean {hint}?")


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (HEAD + "Ann asks plum pie study; Bob shows\nnobody shows\nEve passes", [4, 4, 6]),
        (TABLE + "Ann,plum pie study,,\nBo,plum pipe study,,pipe\n,,nobody,\nEve,,Bo,", [5, 6, 8]),
        (
            "rules: cluedo, answers=chosn, turn=free\n"
            + PLAYERS
            + "0 asks Cy plum rope hall\n0 has x",
            [1, 1, 4],
        ),
        (PLAYERS + 'hand Ann: QX\nphase: x\nI have QS\nplayers: 3\nBo "asks', [2, 3, 5, 6]),
        (PLAYERS + "hand: QS\nI have KS", [2]),
        (PLAYERS + "Bo has rope\nCy has hall\nEve has QS", [2, 4]),
        (FULL_DUEL.replace("hand Bo", "hand Eve") + "Bo accuses plum pipe study", [6]),
    ],
    ids=["text", "table", "options", "headers", "lost hand", "other deck", "full"],
)
def test_every_error_is_reported_and_none_that_follows_from_another(text, lines):
    assert [int(message.split()[1].strip(":")) for message in errors_in(text)] == lines


def test_every_error_of_json_and_of_a_rules_file_has_the_files_name(tmp_path):
    data = record_to_json(parse_record(HEAD)) | {"events": [{"type": "x"}, {}], "phase": 1}
    files = [
        (load_record, json.dumps(data), 3),
        (load_record, FULL_DUEL + "Ann holds rope\nBo asks plum rope hall; someone shows", 2),
        (load_rules, "we take turns\nrules: turns=fre\nwording x: y", 3),
        (load_rules, '{"format":"khfs-rules","version":1,"rules":{"a":1,\n"turns":2}}', 2),
    ]
    for load, text, count in files:
        (tmp_path / "file").write_text(text)
        with pytest.raises(BadInput) as raised:
            load(tmp_path / "file")
        assert [line.count("file: ") for line in str(raised.value).split("\n")] == [1] * count


def test_the_errors_have_a_cap():
    messages = errors_in(HEAD + "Eve passes\n" * 5000)
    assert (len(messages), messages[-1]) == (21, "there are more errors than these 20")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16-be", "utf-16", "utf-32"])
def test_a_dash_reads_standard_input(monkeypatch, encoding):
    table = "Zoë's game\n" + TABLE + "Ann,plum pipe study,Cy,"
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(table.encode(encoding))))
    assert load_record("-") == parse_record(ASKED + "Cy shows")


@pytest.mark.parametrize(
    ("data", "message"),
    [(b"\n\xeb", "line 2: not valid UTF-8"), (b"\n" * 10_000_001, "a file has at most 10 MB")],
    ids=["encoding", "size"],
)
def test_standard_input_has_the_limits_of_a_file(monkeypatch, data, message):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
    with pytest.raises(BadInput, match=f"standard input: {message}"):
        load_rules("-")


@pytest.mark.parametrize(
    ("name", "more", "deals", "warning"),
    [
        ("has-as-answer.txt", "", 4_225_410, ""),
        ("shows-one.txt", "", 8_731_800, ""),
        ("someone-shows.txt", "", 3_666_600, ""),
        ("duel.txt", "", 3_414, ""),
        ("two-face-down.txt", "", 11_434_500, ""),
        ("six-face-up.txt", "", 10_020, ""),
        ("sizes-in-title.txt", "hand sizes: 5 5 4 4", 11_531_520, ""),
        ("sizes-in-title.txt", "", None, '"hand sizes: 5 5 4 4"'),
        ("answer-forgotten.txt", "", None, "read as a lapse"),
        ("row-half-typed.csv", "", None, "read as a lapse"),
        ("player-3.txt", "", None, "read as Di, since seats count from 0; if Cy"),
    ],
)
def test_the_samples_of_notes(name, more, deals, warning):
    record, warned = read(outside_data(f"notes/{name}").read_text("utf-8") + more)
    assert [warning in each for each in warned] == ([True] if warning else [])
    assert deals in (None, deduce(record).deals)


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("leftovers = face down, hand size = 3", "leftovers=face_down, hand_size=3"),
        ("cluedo duel, turns = in order", "cluedo-duel, turns=in_order"),
        ("cluedo, out players ask = true", "cluedo, out_players_ask=true"),
        ("cluedo-duel, leftovers=dealt", "cluedo-box"),
    ],
)
def test_options_as_they_are_typed(typed, plain):
    assert load_rules(typed) == load_rules(plain)


def test_an_option_on_a_line_of_its_own_is_sent_to_the_rules_line(tmp_path):
    path = tmp_path / "rules.txt"
    path.write_text("rules: leftovers=face_down\nhand_size: 3\n")
    with pytest.raises(BadInput, match=r'line 2: .*"rules:" line, as hand_size=VALUE'):
        load_rules(path)
