"""Definitions in records and rules files. Their formulas are not read here."""

import json
from dataclasses import replace

import pytest

from khfs_ref import (
    BadInput,
    Refused,
    Rules,
    Server,
    load_rules,
    parse_record,
    record_to_json,
    record_to_text,
    replay,
)
from khfs_ref.records.notation.sheet_writer import record_to_sheet
from support import example_game, validate

DEFINE = {
    "quiet": "not lapsed",
    "has(s, c)": "holds(s, c)",
    "show": "questions = 3 and forall s in seats: quiet",
    "odd(s)": 'holds(s, "#1")\n or true',
}
WRITERS = {
    "text": record_to_text,
    "json": lambda record: json.dumps(record_to_json(record)),
    "csv": record_to_sheet,
    "tsv": lambda record: record_to_sheet(record, "\t"),
}


@pytest.mark.parametrize("names", [None, ("define", "define quiet", "Cy", "Di")])
@pytest.mark.parametrize("form", WRITERS)
def test_definitions_survive_every_format(form, names):
    game = example_game(define=DEFINE).ask(0, "QS", "3H").show(1, "3H")
    record = replace(game.record(), names=names)
    assert parse_record(WRITERS[form](record)) == record
    assert replay(record).events == game.events


def test_json_has_them_only_if_there_are_any():
    record = example_game(define=DEFINE).record()
    validate(record_to_json(record), "record.schema.json")
    assert record.rules.to_json() == {"define": DEFINE}
    assert record.rules.without_house().to_json() == {}


@pytest.mark.parametrize(
    "text",
    [
        "players: 4\ndefine has(s, c) = holds(s, c)",
        "\ufeffDEFINE  has(s,\xa0c)=holds(s, c)  # why\r\n\r\nplayers: 4\r\n",
        "players: 4\n- define has(s, c) = holds(s, c)\ndefine HAS(s,c) = holds( s,c )",
        "players,4,,\ndefine has(s, c) = holds(s, c),,",
        'players,4\ndefine,"has(s, c)","holds(s, c)"',
        "players;4;\ndefine has(s, c);holds(s, c);",
        "players\t4\ndefine has(s, c) =\tholds(s, c)",
        "players\t4\ndefine\thas(s, c)\t=\tholds(s, c)",
        '"define has(s, c) = holds(s, c)"\nplayers: 4',
    ],
)
def test_a_definition_is_read_as_people_save_it(text):
    assert parse_record(text).rules.define == (("has(s, c)", "holds(s, c)"),)


def test_above_the_headers_only_a_formula_makes_a_definition():
    with pytest.warns(UserWarning, match="line 1: .* is read as a title"):
        record = parse_record("Define fun = Cluedo\ndefine a = b\nplayers: 4\ndefine b = true")
    assert (record.title, dict(record.rules.define)) == (
        "Define fun = Cluedo",
        {"a": "b", "b": "true"},
    )
    with pytest.warns(UserWarning, match='written as "define NAME = FORMULA"'):
        parse_record("define quiet: not lapsed\nplayers: 4")


@pytest.mark.parametrize(
    "events",
    ["define asks QS 3H\nBo shows", "define: QS 3H\nBo shows", "define,asks,QS,3H,\nBo,shows,,,"],
)
def test_a_player_may_be_called_define(events):
    record = parse_record(f"players: define, Bo, Cy, Di\n{events}")
    assert ([event.player for event in record.events], record.rules.define) == ([0, 1], ())


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("define a = false", "'a' is defined twice"),
        ("define A(s) = true", "'a' is defined twice"),
        ("define no bluffs = true", "cannot define 'no bluffs'"),
        ("define b(s, S) = true", "the definition .* has two parameters"),
        ("define b =", "the definition 'b' has no formula"),
        ("define b: true", "a definition is written as"),
        ("rules: define=x", "define is no option"),
    ],
)
def test_a_bad_header_is_refused_with_its_line(line, message):
    with pytest.raises(BadInput, match=f"line 3: {message}"):
        parse_record(f"players: 4\ndefine a = true\n{line}")


@pytest.mark.parametrize("define", [None, ["a"], {"a": 1}, {"a b": "true"}, {"a": "x", "A": "y"}])
def test_a_bad_object_is_refused(define):
    with pytest.raises(Refused, match="OPTION-1"):
        Rules(define=define)


def test_a_rules_file_may_have_only_definitions(tmp_path):
    (tmp_path / "rules").write_text("define quiet = not lapsed")
    assert load_rules(tmp_path / "rules") == Rules(define={"quiet": "not lapsed"})


def test_the_protocol_knows_no_definitions():
    reply = Server().reply({"op": "deal", "players": 4, "rules": {"define": DEFINE}})
    assert (reply["ok"], reply["rule"]) == (False, "OPTION-1")
