"""Reading a rules file: just those headers of a record that give its rules."""

import re

from khfs_ref.core.rules import PRESETS
from khfs_ref.errors import BadInput, Errors, quote
from khfs_ref.records.notation.headers import (
    OPTION_NAMES,
    Header,
    Headers,
    header_in,
    preset_and_options,
    unreserved_header_in,
)
from khfs_ref.records.notation.lines import Line, Source, bad_line, text_lines
from khfs_ref.records.notation.words import Token, joined
from khfs_ref.records.record import RulesFile

_RULES_FORM = (
    'write lines such as "title: TEXT", "rules: cluedo, turns=in_order", "house NAME: FORMULA", '
    '"wording NAME: SENTENCES" and "define NAME = FORMULA"'
)
_OF_RULES_FILES = ("title", "version", "rules", "kind", "house", "wording", "define")


def rules_from_text(text: str) -> RulesFile:
    with Errors() as errors:
        headers, warnings = _headers_of_rules(text, errors)
        if not errors.found and all(header.name in ("title", "version") for header in headers):
            raise bad_line(1, f"the file has only comments or a title; {_RULES_FORM}")
        by_name = Headers(headers, errors)
        rules = by_name.rules()
    warnings += (f"line {line}: {warning}" for line, warning in by_name.kinds_left_out())
    options = by_name.one("rules")
    preset, _ = preset_and_options(options.value if options else ())
    return RulesFile(rules, by_name.title() or None, preset, tuple(warnings))


def _headers_of_rules(text: str, errors: Errors) -> tuple[list[Header], list[str]]:
    """The headers of a rules file, and its warnings."""
    headers: list[Header] = []
    warnings = []
    written = text.split("\n")
    for line in text_lines(Source(text, errors)):
        is_indented = line.code and written[line.number - 1][:1].isspace()
        header = unreserved_header_in(line)
        if is_indented and not header and headers and _goes_on(headers[-1], line):
            words = f"{joined(headers[-1].value)} {line.code}"
            headers[-1] = headers[-1]._replace(value=(Token(words, ""),))
            continue
        try:
            header = header_in(line) or header or _bare_rules_in(line)
        except BadInput as error:
            errors.add(error)
            continue
        if header and header.name in _OF_RULES_FILES:
            headers.append(header)
            if header.name in ("title", "wording") and re.match(r"#(\w|$)", line.comment):
                cause = '"#" starts a comment; to keep it, put the text in double quotes'
                warnings.append(f"line {line.number}: {cause}")
        elif header and header.name == "players":
            cause = "rules are for any number of players; give it by --players"
            errors.add(bad_line(line.number, cause))
        elif line.tokens and line.tokens[0].word in OPTION_NAMES:
            cause = f'an option goes on the "rules:" line, as {line.tokens[0].word}=VALUE'
            errors.add(bad_line(line.number, cause))
        elif line.code:
            errors.add(bad_line(line.number, f"{quote(line.code)} gives no rules; {_RULES_FORM}"))
    return headers, warnings


def _goes_on(above: Header, indented: Line) -> bool:
    """Whether a line continues a wording or a formula, and is not just a header set further in."""
    if above.name not in ("wording", "house", "define"):
        return False
    header = header_in(indented) or _bare_rules_in(indented)
    return header is None or header.name not in _OF_RULES_FILES


def _bare_rules_in(line: Line) -> Header | None:
    """A rules file may leave out "rules:" before a preset or an option."""
    words = [token.word for token in line.tokens]
    if words and (words[0] in PRESETS or "=" in words[1:2]):
        return Header(line.number, "rules", (), line.tokens)
    return None
