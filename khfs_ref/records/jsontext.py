"""Reading JSON strictly, and taking typed fields out of it, with errors that name the place."""

import json
import re
from collections.abc import Iterator
from typing import Any, TypeVar

from khfs_ref.errors import BadInput, nearest, quote

MAX_DEPTH = 32
T = TypeVar("T")

# The closing quote is optional so that an unfinished string is passed over once, not rescanned.
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[\]{}]', re.DOTALL)
_TYPE_NAMES = {
    int: "a whole number",
    str: "a string",
    bool: "true or false",
    list: "a list",
    dict: "an object",
}


def parse_json(text: str) -> Any:
    """The value of ``text``. Deep nesting and a key given twice are refused."""
    for depth, token in _tokens(text):
        if depth > MAX_DEPTH:
            line = line_at(text, token.start())
            raise BadInput(f"line {line}: JSON is nested more than {MAX_DEPTH} deep")
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        place, cause = f"line {error.lineno}, column {error.colno}", _cause(error)
        raise BadInput(f"{place}: not valid JSON: {cause}") from None
    except BadInput:
        raise
    except ValueError:
        raise BadInput("a number has too many digits") from None


def _cause(error: json.JSONDecodeError) -> str:
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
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


def lines_of_items(text: str, key: str) -> list[int]:
    """The line on which each object in the top-level list ``key`` starts."""
    lines, line, counted, inside = [], 1, 0, False
    for depth, token in _tokens(text):
        if depth == 1 and token[0][0] == '"':
            inside = json.loads(token[0]) == key
        elif inside and depth == 3 and token[0] == "{":
            line += text.count("\n", counted, token.start())
            counted = token.start()
            lines.append(line)
    return lines


def _tokens(text: str) -> Iterator[tuple[int, re.Match[str]]]:
    depth = 0
    for token in _STRING_OR_BRACKET.finditer(text):
        first = text[token.start()]
        depth += (first in "[{") - (first in "]}")
        yield depth, token


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise BadInput(f"the key {quote(key)} is given twice in one object")
        found[key] = value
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
    if type(value := data.get(key)) is kind:
        return value
    if key not in data:
        similar = nearest(key, data)
        hint = "" if similar is None else f"; is it mistyped as {quote(similar)}?"
        raise BadInput(f'"{key}" is missing{hint}')
    return typed(data[key], kind, f'"{key}"')


def optional_field(data: dict[str, Any], key: str, kind: type[T]) -> T | None:
    return None if data.get(key) is None else field(data, key, kind)


def field_or_null(data: dict[str, Any], key: str, kind: type[T]) -> T | None:
    """For a key that must be there, because null has a meaning of its own."""
    return None if key in data and data[key] is None else field(data, key, kind)


def strings(value: object, what: str) -> tuple[str, ...]:
    for item in (items := typed(value, list, what)):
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
