"""Reading JSON strictly, and taking typed fields out of it, with errors that name the place."""

import json
import re
from collections.abc import Iterator
from itertools import accumulate, islice
from operator import indexOf
from typing import Any, TypeVar

from khfs_ref.errors import BadInput, nearest, quote

MAX_DEPTH = 32
T = TypeVar("T")

# The closing quote is optional so that an unfinished string is passed over once, not rescanned.
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_UP_TO_A_BRACKET = rf'(?:[^"\[\]{{}}]++|{_STRING.pattern})*+[\[\]{{}}]'
_ALL_BUT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_DEPTH_CHANGE = {ord("["): 1, ord("{"): 1, ord("]"): -1, ord("}"): -1}
_SEPARATOR = re.compile(r"\s*+[,:]?\s*+")
_DECODER = json.JSONDecoder()
_TYPE_NAMES = {
    int: "a whole number",
    str: "a string",
    bool: "true or false",
    list: "a list",
    dict: "an object",
}


def parse_json(text: str) -> Any:
    """The value of ``text``. Deep nesting and a key given twice are refused."""
    _check_depth(text)
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise BadInput(f"{place}: not valid JSON: {_cause(error)}") from None
    except BadInput:
        raise
    except ValueError:
        raise BadInput("a number has too many digits") from None


def _check_depth(text: str) -> None:
    """There may be millions of brackets, so no loop over them is written in Python."""
    if text.count("[") + text.count("{") <= MAX_DEPTH:
        return
    outside_strings = _STRING.sub("", text).encode("ascii", "ignore")
    brackets = outside_strings.translate(None, _ALL_BUT_BRACKETS)
    depths = accumulate(map(_DEPTH_CHANGE.__getitem__, brackets))
    try:
        brackets_before = indexOf(depths, MAX_DEPTH + 1)
    except ValueError:
        return
    too_deep = next(islice(re.finditer(_UP_TO_A_BRACKET, text, re.DOTALL), brackets_before, None))
    line = line_at(text, too_deep.end())
    raise BadInput(f"line {line}: JSON is nested more than {MAX_DEPTH} deep")


def _cause(error: json.JSONDecodeError) -> str:
    before = error.doc[: error.pos].rstrip()
    rest = error.doc[error.pos :]
    if foreign := not_json(rest):
        return f"{foreign}; remove it"
    if re.match(r",\s*[\]}]", rest) or (before.endswith(",") and rest[:1] in ("]", "}")):
        return "there is a comma after the last item; remove it"
    if not rest.strip():
        return "it ends too soon; close every bracket" if before else "it is empty"
    if rest[0] in "'“”„‘’":
        return 'text stands in straight double quotes, as in "this"'
    if word := re.match(r"[^\W\d]\w*", rest):
        return f"{quote(word[0])} needs double quotes; only true, false and null have none"
    return error.msg


def not_json(text: str) -> str | None:
    """What is wrong, if ``text`` starts with something that people put in and around JSON."""
    if text.startswith(("#", "//", "/*")):
        return "JSON cannot have a comment"
    return "a code fence is no part of JSON" if text.startswith(("```", "~~~")) else None


def line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def lines_of_items(text: str, key: str) -> Iterator[int]:
    """The line on which each object in the top-level list ``key`` starts, in valid JSON."""
    line = 1
    counted = 0
    start = _start_of_member(text, key)
    if start is not None and text[start] == "[":
        position = _after_separator(text, start + 1)
        while text[position] != "]":
            if text[position] == "{":
                line += text.count("\n", counted, position)
                counted = position
                yield line
            _, position = _value_at(text, position)


def _start_of_member(text: str, key: str) -> int | None:
    start = _after_separator(text, 0)
    if text[start] != "{":
        return None
    position = _after_separator(text, start + 1)
    while text[position] != "}":
        name, position = _value_at(text, position)
        if name == key:
            return position
        _, position = _value_at(text, position)
    return None


def _value_at(text: str, position: int) -> tuple[object, int]:
    """The value or key that starts here, and where the next one or the closing bracket does."""
    value, end = _DECODER.raw_decode(text, position)
    return value, _after_separator(text, end)


def _after_separator(text: str, position: int) -> int:
    separator = _SEPARATOR.match(text, position)
    return separator.end() if separator else position


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        seen = set()
        for key, _ in pairs:
            if key in seen:
                raise BadInput(f"the key {quote(key)} is given twice in one object")
            seen.add(key)
    return found


def typed(value: object, kind: type[T], what: str) -> T:
    """``value``, if it is exactly a ``kind``: true is not a number, but 1.0 is a whole one."""
    if kind is int and type(value) is float and value.is_integer():
        value = int(value)
    if type(value) is not kind:
        found = json.dumps(value, default=repr)
        found = found if len(found) <= 40 else found[:37] + "..."
        raise BadInput(f"{what} must be {_TYPE_NAMES[kind]}, not {found}")
    return value


def field(data: dict[str, Any], key: str, kind: type[T]) -> T:
    value = data.get(key)
    if type(value) is kind:
        return value
    if key not in data:
        similar = nearest(key, data)
        hint = f"; is it mistyped as {quote(similar[0])}?" if similar else ""
        raise BadInput(f'"{key}" is missing{hint}')
    return typed(data[key], kind, f'"{key}"')


def optional_field(data: dict[str, Any], key: str, kind: type[T]) -> T | None:
    return None if data.get(key) is None else field(data, key, kind)


def field_or_null(data: dict[str, Any], key: str, kind: type[T]) -> T | None:
    """For a key that must be there, because null has a meaning of its own."""
    return None if key in data and data[key] is None else field(data, key, kind)


def strings(value: object, what: str) -> tuple[str, ...]:
    items = typed(value, list, what)
    for item in items:
        if type(item) is not str:
            typed(item, str, f"each item of {what}")
    return tuple(items)


def check_format(data: dict[str, Any], name: str, newest: int) -> None:
    """Refuse a file of another format, or of a version that this release does not know."""
    if data.get("format") != name:
        found = f"not {quote(data['format'])}" if "format" in data else "but it is missing"
        raise BadInput(f'"format" must be "{name}", {found}')
    version = field(data, "version", int)
    if not 1 <= version <= newest:
        raise BadInput(f"version {quote(version)} is unknown; this release reads version {newest}")
