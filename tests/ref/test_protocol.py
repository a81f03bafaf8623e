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
