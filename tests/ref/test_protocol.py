import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from khfs_ref import Server
from khfs_ref.protocol import serve
from support import HANDS, SOLUTION, khfs

NEW = json.dumps({"op": "new", "rules": {}, "solution": SOLUTION, "hands": HANDS}).encode()
VIEW = b'{"op":"view","player":0}'


def replies(*lines):
    output = io.BytesIO()
    serve(io.BytesIO(b"".join(line + b"\n" for line in lines)), output)
    return [json.loads(line) for line in output.getvalue().splitlines()]


@pytest.mark.parametrize(
    "line",
    [
        b"",
        b"nonsense",
        b"\xff\xfe",
        b"[]",
        b"[" * 100_000,
        b'"' + b'\\"' * 200_000,
        b"9" * 10_000,
        b" " * 2_500_000,
        b'{"op":"hello","protocol":2}',
        b'{"op":"hello","protocol":true}',
        b'{"op":"dance"}',
        b'{"op":"view"}',
        b'{"op":"view","player":4}',
        b'{"op":"view","player":-2}',
        b'{"op":"new","rules":{},"hands":[]}',
        b'{"op":"act","action":{"type":"pass","player":1}}',
        b'{"op":"act","action":{"type":"ask","player":false,"cards":["QS","3H"]}}',
        b'{"op":"act","action":{"type":"ask","player":0,"cards":[["QS"],"3H"]}}',
    ],
    ids=lambda line: repr(line[:30]),
)
def test_nonsense_gets_one_error_and_changes_nothing(line):
    _, before, reply, after = replies(NEW, VIEW, line, VIEW)
    assert list(reply) == ["error"]
    assert before == after


def test_a_refused_new_keeps_the_game():
    _, before, reply, after = replies(NEW, VIEW, NEW.replace(b"{}", b'{"x":1}'), VIEW)
    assert (reply["ok"], reply["rule"], before) == (False, "OPTION-1", after)


def test_null_is_no_hand_size():
    (reply,) = replies(NEW.replace(b"{}", b'{"leftovers":"face_down","hand_size":null}'))
    assert (reply["ok"], reply["rule"]) == (False, "OPTION-1")


def test_there_is_nothing_to_view_before_a_game():
    assert "no game" in replies(VIEW)[0]["error"]


KEYS = ["op", "rules", "deck", "solution", "hands", "action", "type", "player", "players", "cards"]
WORDS = st.sampled_from(["new", "act", "view", "deal", "ask", "show", "accuse", "KH", "\ud800"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | WORDS,
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(KEYS), inner),
)


@given(st.lists(st.fixed_dictionaries({"op": WORDS}, optional=dict.fromkeys(KEYS[1:], JSON))))
def test_any_request_gets_a_reply(requests):
    server = Server()
    for request in [json.loads(NEW), *requests]:
        assert server.reply(request).keys() & {"ok", "error", "hand", "hands"}


def test_the_command_serves_crlf_lines_until_its_input_ends():
    result = khfs("serve", stdin='{"op":"hello","protocol":1,"more":1}\r\n{"op":"x"}')
    hello, error = map(json.loads, result.stdout.splitlines())
    assert (result.returncode, hello["protocol"], list(error)) == (0, 1, ["error"])


def test_a_whole_number_may_have_a_decimal_point():
    assert replies(NEW, VIEW.replace(b"0", b"0.0")) == replies(NEW, VIEW)


def test_a_deal_with_cards_face_up_can_be_played():
    server, rules = Server(1), {"leftovers": "face_up", "answers": "chosen"}
    dealt = server.reply({"op": "deal", "rules": rules, "players": 3})
    assert server.reply({"op": "new", "rules": rules, **dealt, "face_up": []})["ok"] is False
    assert server.reply({"op": "new", "rules": rules, **dealt}) == {"ok": True}
    ask = {"type": "ask", "player": 0, "cards": dealt["solution"]}
    assert server.reply({"op": "act", "action": ask})["rule"] == "ASK-4"
    assert server.reply({"op": "act", "action": ask | {"to": 2}}) == {"ok": True}
    view = server.reply({"op": "view", "player": None})
    assert view["face_up"] == dealt["face_up"]
    assert view["events"] == [ask | {"to": 2}, {"type": "pass", "player": 2}]


def test_under_other_options_their_keys_are_neither_checked_nor_echoed():
    server, ask = Server(), {"type": "ask", "player": 0, "cards": ["QS", "3H"]}
    assert server.reply(json.loads(NEW) | {"face_up": 3}) == {"ok": True}
    assert server.reply({"op": "act", "action": ask | {"to": "me"}}) == {"ok": True}
    assert server.reply(json.loads(VIEW))["events"] == [ask]
    assert "face_up" not in server.reply({"op": "deal", "rules": {}, "players": 4})


def test_house_rules_are_refused():
    new = json.loads(NEW) | {"rules": {"house": {"calm": "not lapsed"}}}
    assert Server().reply(new)["rule"] == "OPTION-1"
