"""The examples and the schemas of the protocol and the file formats agree with the engine."""

import json
import re

import pytest
from hypothesis import given, settings

from khfs_ref import Server, load_rules, parse_record, record_to_json
from khfs_ref.rulebook import SPEC
from khfs_verify import check, strategies
from support import validate


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (SPEC / page).read_text("utf-8"), re.DOTALL)


def test_the_conversation_in_the_protocol_is_what_the_server_says():
    (conversation,) = blocks("protocol.md", "text")
    server = Server()
    messages = [json.loads(line[2:]) for line in conversation.splitlines()]
    for request, expected in zip(messages[::2], messages[1::2], strict=True):
        reply = server.reply(request)
        assert {key: reply[key] for key in expected} == expected
        validate(request, "protocol.schema.json#/$defs/request")
        validate(reply, "protocol.schema.json#/$defs/reply")


def test_hello_and_deal_follow_the_schema():
    validate(Server().reply({"op": "hello", "protocol": 1}), "protocol.schema.json#/$defs/hello")
    dealt = Server().reply({"op": "deal", "rules": {}, "players": 5})
    validate(dealt, "protocol.schema.json#/$defs/deal")


def test_the_example_files_are_read(tmp_path):
    text, sheet, rules_text = blocks("records.md", "text")
    record, rules = blocks("records.md", "json")
    assert all(check(parse_record(example)).ok for example in (text, sheet, record))
    validate(json.loads(record), "record.schema.json")
    validate(json.loads(rules), "rules.schema.json")
    (tmp_path / "rules.json").write_text(rules)
    (tmp_path / "rules.txt").write_text(rules_text)
    assert load_rules(tmp_path / "rules.json").last_player == "wins"
    assert load_rules(tmp_path / "rules.txt") == load_rules(tmp_path / "rules.json")


def rows_of_events():
    table = (SPEC / "records.md").read_text("utf-8").split("| Event | Meaning |")[1]
    return [row.split(" | ") for row in table.split("\n\n")[0].splitlines()[2:]]


@pytest.mark.parametrize(("forms", "meaning"), rows_of_events())
@pytest.mark.filterwarnings("ignore:.*is read as a lapse")
def test_the_forms_in_a_row_of_the_table_of_events_mean_the_same(forms, meaning):
    options = ", ".join(re.findall(r"`(\w+=\w+)`", meaning))
    start = f"rules: {options}\nplayers: Ann, Bo, Cy, Di\nAnn asks QS 3H\n"
    (events,) = {parse_record(start + form).events for form in re.findall("`(.*?)`", forms)}
    assert len(events) > 1


@settings(max_examples=20)
@given(strategies.games())
def test_records_and_views_follow_the_schemas(game):
    validate(record_to_json(game.record()), "record.schema.json")
    validate(record_to_json(game.record_for(0)), "record.schema.json")
    validate(game.view(1).to_json(), "common.schema.json#/$defs/view")
