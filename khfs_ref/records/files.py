"""Opening records and rules as people really save them."""

import codecs
import re
from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from os.path import exists
from pathlib import Path

from khfs_ref.core.rules import PRESETS, Rules
from khfs_ref.errors import BadInput, printable, quote, suggestion
from khfs_ref.records.jsontext import check_format, field, lines_of_items, parse_json, typed
from khfs_ref.records.notation.reader import parse_options, record_from_text
from khfs_ref.records.notation.words import tokens
from khfs_ref.records.record import Record
from khfs_ref.records.record_json import record_from_json, rules_from_json

MAX_FILE_BYTES = 10_000_000

StrPath = str | PathLike[str]

_MARKED_ENCODINGS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_text(path: StrPath) -> str:
    """The text of a file of at most 10 MB, in UTF-8 or any Unicode with a byte order mark."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        raise BadInput(f"cannot read the file: {getattr(error, 'strerror', error)}") from None
    if len(data) > MAX_FILE_BYTES:
        raise BadInput(f"a file has at most {MAX_FILE_BYTES // 1_000_000} MB")
    encoding = next((name for mark, name in _MARKED_ENCODINGS if data.startswith(mark)), "utf-8")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise BadInput(f"line {line}: not valid {encoding.upper()}; save it as UTF-8") from None
    if "\0" in text:
        raise BadInput("the file is not text, or is UTF-16 with no mark; save it as UTF-8")
    return re.sub(r"\r\n?", "\n", text.lstrip("\ufeff").rstrip("\x1a"))


def parse_record(text: str) -> Record:
    """A record from JSON or from the text notation, whichever ``text`` is."""
    text = text.lstrip("\ufeff")
    if not text.strip():
        raise BadInput("the file is empty")
    if re.match(r'\s*(\{|\[\s*[\[\]{"\d])', text):
        return record_from_json(parse_json(text), tuple(lines_of_items(text, "events")))
    if start := re.search(r'^\{\s*"', text, re.MULTILINE):
        line = text.count("\n", 0, start.start()) + 1
        raise BadInput(f"JSON starts on line {line}; remove the text above it")
    return record_from_text(text)


def load_record(path: StrPath) -> Record:
    """The record in a file, JSON or text. Raises :class:`BadInput` with the file and line."""
    try:
        return parse_record(read_text(path))
    except BadInput as error:
        raise BadInput(f"{printable(str(path))}: {error}") from None


def load_rules(source: StrPath) -> Rules:
    """Rules from a preset's name, a rules file, or options such as ``"cluedo,turns=in_order"``."""
    name = str(source)
    try:
        if isinstance(source, str) and name.casefold() in PRESETS:
            return PRESETS[name.casefold()]
        if isinstance(source, str) and not exists(name):
            if "=" in name:
                return rules_from_json(parse_options(list(tokens(name))))
            hint = suggestion(name, PRESETS) or f" ({', '.join(PRESETS)})"
            raise BadInput(f"no such file or preset{hint}")
        data = typed(parse_json(read_text(source)), dict, "a rules file")
        check_format(data, "khfs-rules", 1)
        return rules_from_json(field(data, "rules", dict))
    except BadInput as error:
        raise BadInput(f"{printable(name)}: {error}") from None


def with_house_rules(rules: Rules, written: Iterable[str]) -> Rules:
    """``rules`` with more house rules, each written as ``name=FORMULA``."""
    house = dict(rules.house)
    for text in written:
        name, _, formula = (part.strip() for part in text.partition("="))
        # A formula may have "=" in it, and what stands before that is no name.
        if not name or not formula or re.search(r"\w\(|[<>]$", name):
            raise BadInput(f'a house rule is written as "name=FORMULA", not {quote(text)}')
        if house.setdefault(name, formula) != formula:
            raise BadInput(f"there are two house rules called {quote(name)}")
    return replace(rules, house=tuple(house.items()))
