import json
from dataclasses import replace

import pytest

from khfs_ref import (
    PRESETS,
    Accusation,
    Ask,
    BadInput,
    Fact,
    Pass,
    Rules,
    Show,
    load_record,
    load_rules,
    parse_cards,
    parse_record,
    record_to_json,
    replay,
    sentence,
)
from khfs_ref.errors import printable, quote
from khfs_ref.records.excerpts import viewer_named
from khfs_ref.records.files import with_house_rules
from khfs_ref.records.record_json import record_to_json_text
from support import FULL_HEADER, ROOT, SEAT_0_HEADER

ONE_OF = {"type": "fact", "player": None, "cards": ["QS", "3H"], "holds": True}
GAME = SEAT_0_HEADER + "0 asks QS 3H\n1 shows 3H\n"


@pytest.mark.parametrize(
    "line",
    [
        "0 asks qs 3h",
        "0 ASKS Q♠, 3♥",
        "0 asks Q♠\ufe0f/3♥\ufe0f",
        "seat 0 asks about the queen of spades and the three of hearts",
        "0: The Queen of Spades has three sons.",
        '0 asks "The Queen of Spades has three sons."',
        "0: “The Queen of Spades has 3 sons”",
        "1. 0\tasks\tQS\t3H  # the first question",
    ],
)
def test_a_question_as_people_write_it(line):
    assert parse_record(SEAT_0_HEADER + line).events == (Ask(0, ("QS", "3H")),)


@pytest.mark.parametrize("preset", PRESETS)
def test_every_spoken_sentence_reads_back(preset):
    deck = PRESETS[preset].deck
    assert all(parse_cards(sentence(cards, deck), deck) == cards for cards in deck.combinations)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: ("\n\n" + text.replace("\n", " \n\n")).encode(),
    ],
)
@pytest.mark.parametrize(
    "text", [GAME, record_to_json_text(parse_record(GAME))], ids=["text", "json"]
)
def test_a_file_as_editors_save_it(tmp_path, text, saved):
    (tmp_path / "game").write_bytes(saved(text))
    assert load_record(tmp_path / "game") == parse_record(GAME)


@pytest.mark.parametrize("title", ["Tuesday's game", "Game 3: the rematch", "=====", "title: x"])
def test_a_title_is_skipped(title):
    assert parse_record(f"{title}\n{GAME.upper()}") == parse_record(GAME)


def as_json(**changes):
    return json.dumps(record_to_json(parse_record(GAME)) | changes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("0 asks QS 3H", "who plays"),
        (GAME + "1 asks QX 3H", "line 5: there is no card 'QX'; did you mean"),
        (GAME + "1 aks QS 3H", "line 5: .*did you mean 'asks'"),
        (GAME + "1 accuses QS 3H", "line 5: .*right"),
        (GAME + "West passes", "line 5: there is no player 'West'"),
        (GAME + "players: 5", "line 5: players was already given on line 1"),
        ("rule: cluedo\n" + GAME, "line 1: .*did you mean 'rules'"),
        ("rules cluedo\n" + GAME, "line 1: expected a colon"),
        ("rules: turns=fre\n" + GAME, "line 1: .*did you mean 'free'"),
        (GAME + "hand 1: JD", "line 5: 2 of 4 hands"),
        (GAME + "solution: KH 5H", "only a full record"),
        (FULL_HEADER + "0 asks QS 3H\n1 shows", r"event 1 \(line 8\): a full record gives every"),
        (FULL_HEADER + "1 holds JD", "no facts"),
        (GAME + "1 passes\n" * 100_000, "at most 100,000 events"),
        ('{"format": }', "line 1, column 12"),
        ("[" * 10_000, "nested"),
        ('{"a": 1, "a": 2}', "twice"),
        ("A title\n" + as_json(), "line 1: .*JSON starts on line 2"),
        ('{"format": "khfs-record",}', "line 1, .*a comma after the last item"),
        ("{'format': 1}", "straight double quotes"),
        (as_json(players=4.5), "whole number"),
        (as_json(events=[{"type": "fact", "card": "QS", "holds": True}]), '"player" is missing'),
        (as_json(events=[{**ONE_OF, "cards": []}]), "at least one card"),
        (as_json(version=2), "version 2 is unknown"),
        (as_json(players=True), "whole number"),
        (as_json(players=5), "5 players but 4 hands"),
        (as_json(events=[{"type": "ask", "player": 0}]), 'event 0 .*"cards" is missing'),
    ],
    ids=lambda value: value[-30:],
)
def test_bad_input_names_the_place_and_the_cause(text, message):
    with pytest.raises(BadInput, match=message):
        parse_record(text)


def test_a_file_past_the_size_limit_is_refused(tmp_path):
    (tmp_path / "big").write_text(GAME + "\n" * 10_000_000)
    with pytest.raises(BadInput, match="big: a file has at most 10 MB"):
        load_record(tmp_path / "big")


def test_after_stops_at_the_answer_and_before_any_accusation():
    record = parse_record(FULL_HEADER + "0 asks JH 5H; 2 shows JH; 3 accuses KH 6H; 1 asks KH 5H")
    assert replay(record, after=0).events == ()
    assert replay(record, after=1).events == (Ask(0, ("JH", "5H")), Pass(1), Show(2, "JH"))
    with pytest.raises(BadInput, match="the record has 2"):
        replay(record, after=3)


def test_rules_come_from_a_preset_or_a_list_of_options():
    assert load_rules("Cluedo") == PRESETS["cluedo"]
    assert load_rules("cluedo,turns=in_order") == replace(PRESETS["cluedo"], turns="in_order")
    with pytest.raises(BadInput, match="did you mean 'standard'"):
        load_rules("standrad")


@pytest.mark.filterwarnings("ignore:.*is read as a lapse")
def test_files_of_version_1_still_open_whole():
    folder = ROOT / "tests" / "releases" / "b43cab8"
    record = load_record(folder / "record.json")
    assert record == load_record(folder / "record.txt")
    assert record_to_json(record) == json.loads((folder / "record.json").read_text())
    assert load_rules(folder / "rules.json") == record.rules


def test_a_cluedo_room_is_spoken_in_full_and_read_back():
    cards, deck = ("plum", "rope", "dining"), PRESETS["cluedo"].deck
    assert sentence(cards, deck) == "It was Plum with the rope in the dining room"
    assert parse_cards(sentence(cards, deck), deck) == cards


def test_a_whole_number_may_have_a_decimal_point():
    assert parse_record(as_json(players=4.0, version=1.0)) == parse_record(GAME)


def test_a_key_of_an_option_is_read_under_that_option_alone():
    ask = {"type": "ask", "player": 0, "cards": ["QS", "3H"], "to": "the left"}
    guess = {"type": "accuse", "player": 1, "correct": False, "hand": 7}
    record = parse_record(as_json(face_up="none", events=[ask, guess]))
    assert record.face_up == ()
    assert record.events == (Ask(0, ("QS", "3H")), Accusation(1, None, False, None))
    with pytest.raises(BadInput, match='"to" must be a whole number'):
        parse_record(as_json(rules={"answers": "chosen"}, events=[ask]))


def test_the_card_of_a_fact_beats_its_cards():
    record = parse_record(as_json(events=[ONE_OF, {**ONE_OF, "card": "kh"}]))
    assert record.events == (Fact(None, None, True, ("QS", "3H")), Fact(None, "KH", True))


RULES = '{"format": "khfs-rules", "version": 1,\n "rules": {"turns": "free"}}'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", "line 1: the file is empty; write"),
        ("# ours", "line 1: the file has only comments"),
        ("// ours\n" + RULES, "line 1: JSON cannot have a comment"),
        (RULES.replace("\n", "\n# ours\n"), "line 2, .*JSON cannot have a comment"),
        (f"\n```json\n{RULES}\n```", "line 2: a code fence .*starts on line 3"),
        (RULES.replace("free", "fre"), "line 2: .*did you mean 'free'"),
        ('{"turns": "free"}', 'the form is {"format": "khfs-rules"'),
        ("rules: cluedo\nwe take turns", "line 2: 'we take turns' gives no rules; write"),
        ("house a: true\nhouse a: false", "line 2: house 'a' is given twice"),
    ],
)
def test_a_bad_rules_file_gets_the_line_the_cause_and_the_form(tmp_path, text, message):
    (tmp_path / "rules").write_text(text)
    with pytest.raises(BadInput, match=message):
        load_rules(tmp_path / "rules")


def test_house_rules_are_added_after_those_in_force():
    rules = with_house_rules(Rules(house={"a": "true"}), ["short = questions <= 9", "a=true"])
    assert rules.house == (("a", "true"), ("short", "questions <= 9"))
    for bad in ("not lapsed", "questions <= 9", "count(s in seats: out(s)) = 0", "b=", "a=false"):
        with pytest.raises(BadInput):
            with_house_rules(rules, [bad])


def test_a_number_that_is_also_another_seats_name_is_refused():
    record = parse_record('players: "1", "2", "spectator", "4"')
    with pytest.raises(BadInput, match="write seat:1 or name:1"):
        record.seat_of("1")
    with pytest.raises(BadInput, match="write name:spectator, or seat:none"):
        viewer_named("spectator", record)
    words = ("seat:1", "name:1", "0", "4", "name:spectator", "seat:none")
    assert [viewer_named(word, record) for word in words] == [1, 0, 0, 3, 2, "spectator"]
    assert record.seat_of("1", prefer_number=True) == 1


def test_printing_keeps_what_scripts_need_and_escapes_what_steers():
    needed = "می\u200cشد 👩\u200d🔬 山田\u3000太郎 J.\u00a0Doe"
    assert printable(needed) == needed
    assert printable("\x1b\n\u202e\u2066\u2028") == r"\x1b\n\u202e\u2066\u2028"


def test_an_invisible_mark_is_printed_as_it_is_but_shown_where_a_name_is_quoted():
    name = "\u200fדנה Mont\xadgomery"
    assert (printable(name), quote(name)) == (name, r"'\u200fדנה Mont\xadgomery'")
