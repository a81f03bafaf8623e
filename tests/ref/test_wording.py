"""The title of a rules file, and the wording of its house rules."""

import json

import pytest

from khfs_ref import (
    BadInput,
    Record,
    Rules,
    Server,
    load_rules,
    parse_record,
    record_to_json,
    record_to_text,
)
from khfs_ref.records.files import load_rules_file
from khfs_ref.records.notation.sheet_writer import record_to_sheet
from support import validate

WORDS = 'Say "pass", don\'t lie: #1 rule;\nreally, = so.'
RULES = Rules(house={"no lapses": "not lapsed", "b": "true"}, wording={"no lapses": WORDS})


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "rules.txt").write_text(text, encoding=encoding)
        return tmp_path / "rules.txt"

    return save


@pytest.mark.parametrize("names", [None, ("Wording", "Bo")])
@pytest.mark.parametrize(
    "write", [record_to_text, record_to_sheet, lambda record: json.dumps(record_to_json(record))]
)
def test_wording_survives_every_format(write, names):
    record = Record(RULES, 2, None, (None, None), names=names)
    assert parse_record(write(record)).rules.wording == RULES.wording
    validate(record_to_json(record), "record.schema.json")


def test_a_file_is_read_as_people_type_it(saved):
    text = "Title: Ann's game\r\nWORDING No\xa0Lapses: Don't; ask, well.  # mine\r\n\r\ncluedo\r\n"
    file = load_rules_file(saved(f"{text}house no lapses: not lapsed\r\n", "utf-8-sig"))
    assert (file.title, file.preset) == ("Ann's game", "cluedo")
    assert file.rules.wording == (("no lapses", "Don't; ask, well."),)


@pytest.mark.parametrize(("title", "read"), [("Mine", "Mine"), (7, None)])
def test_json_has_the_title_beside_the_rules(saved, title, read):
    data = {"format": "khfs-rules", "version": 1, "title": title, "rules": RULES.to_json()}
    file = load_rules_file(saved(json.dumps(data)))
    assert (file.title, file.rules.wording) == (read, RULES.wording)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("house no lapses: true\nwording no lapse: A.", "line 2: .* did you mean 'no lapses'"),
        ("house a: true\nwording a: A.\nwording A: B.", "line 3: wording 'a' is given twice"),
        ("house a: true\nwording a:", "line 2: a house rule is worded as"),
        ('{"format":"khfs-rules","version":1,"rules":{\n"wording":{"a":"A."}}}', "line 2: .*'a'"),
    ],
)
def test_a_bad_wording_is_refused_with_its_line(saved, text, message):
    with pytest.raises(BadInput, match=message):
        load_rules(saved(text))


def test_an_indented_line_continues_a_wording_or_a_formula(saved):
    text = "house a: lapsed\n  -> true\n  wording a: One,\n\tand two: three.\n  cluedo"
    rules = load_rules(saved(text))
    assert (rules.house, rules.deck.name) == ((("a", "lapsed -> true"),), "cluedo")
    assert rules.wording == (("a", "One, and two: three."),)


def test_words_that_a_comment_cuts_short_give_a_warning(saved):
    with pytest.warns(UserWarning, match='line 2: "#" starts a comment'):
        load_rules(saved("house a: true\nwording a: Rule #1 is to ask."))


@pytest.mark.filterwarnings("ignore:.*is read as a (lapse|title)")
def test_what_was_a_title_or_a_player_still_is():
    assert parse_record("Wording test: Friday\nplayers: 4").title == "Wording test: Friday"
    assert parse_record("wording a: A.\nhouse a: true\nplayers: 4").rules.wording == (("a", "A."),)
    assert parse_record("Wording,Friday\nplayers:,4\nasker,cards,shower").title == "Wording,Friday"
    assert len(parse_record("players: Wording, Bo\nWording: QS 3H").events) == 1


def test_the_protocol_knows_no_wording():
    request = {"op": "deal", "rules": {"wording": {}}, "players": 4, "seed": 1}
    assert Server().reply(request)["rule"] == "OPTION-1"
