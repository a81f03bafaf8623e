import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from khfs_ref import (
    PRESETS,
    Accusation,
    Ask,
    BadInput,
    Deck,
    Fact,
    Pass,
    Record,
    Rules,
    Show,
    deal,
    load_record,
    load_rules,
    parse_cards,
    parse_record,
    record_to_json,
    record_to_text,
    replay,
    sentence,
)
from khfs_ref.records.notation.words import RESERVED
from khfs_ref.records.record_json import record_to_json_text
from khfs_verify import strategies
from support import FULL_HEADER, ROOT, SEAT_0_HEADER

GAME = SEAT_0_HEADER + "0 asks QS 3H\n1 shows 3H\n"
ODD_TEXT = st.text(min_size=1, max_size=8) | st.sampled_from(
    [*RESERVED, "1", "a b", "the", "A", "a"]
)


def assert_converts_both_ways(record):
    assert parse_record(record_to_text(record)) == record
    assert parse_record(record_to_json_text(record)) == record


@given(strategies.games(), st.data())
def test_any_names_convert_without_loss(game, data):
    names = data.draw(st.lists(ODD_TEXT, min_size=game.players, max_size=game.players))
    assert_converts_both_ways(replace(game.record(), names=tuple(names)))
    assert_converts_both_ways(replace(game.record_for(1), names=tuple(names)))


@given(st.lists(ODD_TEXT, min_size=6, max_size=6, unique=True), st.data())
def test_any_deck_converts_without_loss(names, data):
    rules = Rules(Deck.custom({names[0]: names[:3], names[1]: names[3:]}))
    game = data.draw(strategies.games(st.just(deal(2, rules, seed=1))))
    assert_converts_both_ways(game.record())
    assert_converts_both_ways(game.record_for(0))


CARD = st.sampled_from(["KH", "5H", "QS", "joker", ""])
CARDS, SEAT = st.lists(CARD, max_size=3).map(tuple), st.integers(-1, 5)
EVENT = st.one_of(
    st.builds(Ask, SEAT, CARDS),
    st.builds(Pass, SEAT),
    st.builds(Show, SEAT, st.none() | CARD),
    st.builds(Fact, SEAT, CARD, st.booleans()),
    st.builds(Accusation, SEAT, st.none() | CARDS, st.booleans(), st.none() | CARDS),
)


@given(st.lists(EVENT), st.booleans())
def test_illegal_records_convert_without_loss_too(events, owed):
    assert_converts_both_ways(Record(Rules(), 4, None, (None,) * 4, tuple(events), card_owed=owed))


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
        (GAME + "hand 1: JD", "2 of 4 hands"),
        (GAME + "solution: KH 5H", "only a full record"),
        (FULL_HEADER + "0 asks QS 3H\n1 shows", r"event 1 \(line 8\): a full record gives every"),
        (FULL_HEADER + "1 holds JD", "no facts"),
        (GAME + "1 passes\n" * 100_000, "at most 100,000 events"),
        ('{"format": }', "line 1, column 12"),
        ("[" * 10_000, "nested"),
        ('{"a": 1, "a": 2}', "twice"),
        ("A title\n" + as_json(), "JSON starts on line 2"),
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


def test_files_of_version_1_still_open_whole():
    folder = ROOT / "tests" / "version_1"
    record = load_record(folder / "record.json")
    assert record == load_record(folder / "record.txt")
    assert record_to_json(record) == json.loads((folder / "record.json").read_text())
    assert load_rules(folder / "rules.json") == record.rules


def test_a_cluedo_room_is_spoken_in_full_and_read_back():
    cards, deck = ("plum", "rope", "dining"), PRESETS["cluedo"].deck
    assert sentence(cards, deck) == "It was Plum with the rope in the dining room"
    assert parse_cards(sentence(cards, deck), deck) == cards
