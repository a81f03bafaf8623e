"""Opening a record or a rules file, in any of the formats and encodings that people save."""

import json
import re
import sys
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from os import PathLike
from os.path import exists, isfile
from pathlib import Path
from typing import Literal, TextIO, TypeVar
from warnings import warn

from khfs_ref.core.deck import DECKS
from khfs_ref.core.definitions import add_definition, words_of
from khfs_ref.core.rules import PRESETS, Rules
from khfs_ref.errors import BadInput, Errors, InputWarning, printable, quote, suggestion
from khfs_ref.records.jsontext import (
    check_format,
    field,
    line_at,
    lines_of_items,
    not_json,
    parse_json,
    typed,
)
from khfs_ref.records.notation.words import tokens
from khfs_ref.records.record import MAX_EVENTS, Record, RulesFile
from khfs_ref.records.record_json import bad_options, record_from_json, rules_from_json

MAX_FILE_BYTES = 10_000_000
STANDARD_INPUT = "-"

StrPath = str | PathLike[str]
_Read = TypeVar("_Read", Record, RulesFile)


def read_text(path: StrPath) -> str:
    """The text of a file of at most 10 MB, in any encoding of Unicode. "-" is standard input."""
    return normalised(decoded(read_bytes(path)))


def read_bytes(path: StrPath) -> bytes:
    """No more than it takes to see that the file is too long."""
    try:
        if path == STANDARD_INPUT:
            return _all_of(sys.stdin)
        with Path(path).open("rb") as file:
            return file.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        raise BadInput(f"cannot read the file: {getattr(error, 'strerror', error)}") from None


def decoded(data: bytes) -> str:
    """The text, with its line endings as they are."""
    if len(data) > MAX_FILE_BYTES:
        raise BadInput(f"a file has at most {MAX_FILE_BYTES // 1_000_000} MB")
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        cause = f"not valid {error.encoding.upper()}"
        raise BadInput(f"line {line}: {cause}; save it as UTF-8") from None
    if "\0" in text:
        raise BadInput("the file is not text; save it as UTF-8")
    return text.rstrip("\x1a")


@lru_cache(maxsize=1)  # a command may read a file again, which a pipe does not allow
def _all_of(stream: TextIO | None) -> bytes:
    if stream is None:
        raise ValueError("it is closed")
    return stream.buffer.read(MAX_FILE_BYTES + 1)


def file_name(path: StrPath) -> str:
    """What to call a file in a message."""
    return "standard input" if path == STANDARD_INPUT else printable(str(path))


def normalised(text: str) -> str:
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def parse_record(text: str) -> Record:
    """A record from JSON, the text notation, CSV or TSV, whichever ``text`` is.

    What was read, but perhaps not as it was meant, gives an :class:`InputWarning`.
    """
    return _warned(_record_in(text, is_sheet=False), "")


def load_record(path: StrPath) -> Record:
    """The record in a file of any format. ``"-"`` is standard input.

    Raises :class:`BadInput` with the file and line of each error.
    """
    place = f"{file_name(path)}: "
    is_sheet = Path(path).suffix.casefold() in (".csv", ".tsv")
    try:
        record = _record_in(read_text(path), is_sheet=is_sheet)
    except BadInput as error:
        raise BadInput.at(place, error) from error
    return _warned(record, place)


def _record_in(text: str, *, is_sheet: bool) -> Record:
    text = normalised(text)
    if not text.strip():
        raise BadInput('the file is empty; a record starts with a line such as "players: 4"')
    if is_json(text):
        data = parse_json(text)
        lines = islice(lines_of_items(text, "events"), MAX_EVENTS)
        return record_from_json(data, tuple(lines))
    # The grammar takes a while to load, and JSON and the protocol never need it.
    from khfs_ref.records.notation.reader import record_from_text

    return record_from_text(text, is_sheet=is_sheet)


def is_json(text: str) -> bool:
    """Raises :class:`BadInput` for JSON with other text above it."""
    if re.match(r'\s*+(\{|\[\s*[\[\]{"\d])', text):
        return True
    start = re.search(r'^[ \t]*+\{\s*+"', text, re.MULTILINE) if "{" in text else None
    if start:
        line = line_at(text, start.start())
        above = text.lstrip()
        first = line_at(text, len(text) - len(above))
        raise BadInput(
            f"line {first}: {not_json(above) or 'JSON has no title'}; "
            f"the JSON starts on line {line}, so remove all that is not inside its braces"
        )
    return False


def _warned(read: _Read, place: str) -> _Read:
    for warning in read.warnings:
        warn(place + warning, InputWarning, stacklevel=3)
    return read


def load_rules(source: StrPath) -> Rules:
    """Rules from a preset's name, a rules file, or options such as ``"cluedo,turns=in_order"``."""
    return load_rules_file(source).rules


def load_rules_file(source: StrPath) -> RulesFile:
    """As :func:`load_rules`, with what is said about the rules."""
    name = str(source)
    try:
        if isinstance(source, str) and name.casefold() in PRESETS:
            return RulesFile(PRESETS[name.casefold()], preset=name.casefold())
        if not isinstance(source, str) or name == STANDARD_INPUT or exists(name):
            return _warned(_rules_in(read_text(source)), f"{file_name(source)}: ")
        if "=" in name or name.casefold() in DECKS:
            from khfs_ref.records.notation.headers import parse_rules, preset_and_options

            preset, _ = preset_and_options(tokens(name))
            return RulesFile(parse_rules(tokens(name)), preset=preset)
        hint = suggestion(name, PRESETS) or f" ({', '.join(PRESETS)})"
        raise BadInput(f"no such file or preset{hint}")
    except BadInput as error:
        raise BadInput.at(f"{file_name(source)}: ", error) from None


def _rules_in(text: str) -> RulesFile:
    form = '{"format": "khfs-rules", "version": 1, "rules": {"turns": "free"}}'
    if not text.strip():
        raise BadInput(f'line 1: the file is empty; write "rules: turns=free", or in JSON {form}')
    if not is_json(text):
        from khfs_ref.records.notation.rules_file import rules_from_text

        return rules_from_text(text)
    data = parse_json(text)
    try:
        check_format(typed(data, dict, "a rules file"), "khfs-rules", 1)
        options = field(data, "rules", dict)
    except BadInput as error:
        raise BadInput(f"{error}; the form is {form}") from None
    with Errors() as errors:
        for option, bad in bad_options(options):
            at = text.find(json.dumps(option), text.find('"rules"'))
            if all(str(bad) not in str(earlier) for earlier in errors.found):
                errors.add(BadInput.at(f"line {line_at(text, at)}: " if at >= 0 else "", bad))
    title = data.get("title")
    return RulesFile(rules_from_json(options), title if isinstance(title, str) else None)


def with_house_rules(rules: Rules, written: Iterable[str]) -> Rules:
    """``rules`` with more house rules, each written as ``name=FORMULA``."""
    return with_named_house_rules(rules, map(_house_rule, written))


def _house_rule(text: str) -> tuple[str, str]:
    name, _, formula = (part.strip() for part in text.partition("="))
    # A formula may have "=" in it, and what stands before that is no name.
    if not name or not formula or re.search(r"\w\(|[<>]$", name):
        raise BadInput(f'a house rule is written as "name=FORMULA", not {quote(text)}')
    return name, formula


def with_named_house_rules(rules: Rules, named: Iterable[tuple[str, str]]) -> Rules:
    """``rules`` with more house rules, each a name and a formula. A repeated one counts once."""
    house = dict(rules.house)
    for name, formula in named:
        if house.setdefault(name, formula) != formula:
            raise BadInput(f"there are two house rules called {quote(name)}")
    return replace(rules, house=tuple(house.items()))


def with_definitions(rules: Rules, define: Iterable[tuple[str, str]]) -> Rules:
    """``rules`` with more definitions, each a head and a formula. A repeated one counts once."""
    by_name: dict[str, tuple[str, str]] = {}
    for head, formula in (*rules.define, *define):
        add_definition(by_name, head, formula)
    return replace(rules, define=tuple(by_name.values()))


def place_of_formula(path: StrPath, header: Literal["define", "house"], name: str) -> str:
    """The start of a message, with the file and line of a definition or a house rule.

    Rules do not remember their lines, so the file is searched. It is empty if that fails.
    """
    if path != STANDARD_INPUT and not isfile(path):  # a preset, or a pipe, which is used up
        return ""
    text = read_text(path)
    if is_json(text):
        keys = "|".join(re.escape(json.dumps(name, ensure_ascii=flag)) for flag in (True, False))
        start = text.find(f'"{header}"')
        found = re.compile(rf"(?:{keys})\s*:").search(text, start) if start >= 0 else None
    else:
        subject = rf'{re.escape(name)}"*\s*:'
        if header == "define":
            subject = rf"{re.escape(words_of(name)[0])}\b"
        found = re.search(rf"(?im)^[^#:=\n]{{0,20}}\b{header}[^\w\n]+?{subject}", text)
    return f"{file_name(path)}: line {line_at(text, found.start())}, " if found else ""
