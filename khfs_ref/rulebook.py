"""The rule book, read from ``spec/rules.md`` so that its text has one home."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import cycle
from pathlib import Path

from khfs_ref.core.rules import OPTIONS

_PACKAGE = Path(__file__).parent
# A wheel carries spec/ inside this package; a checkout has it next door.
SPEC = _PACKAGE / "spec" if (_PACKAGE / "spec").is_dir() else _PACKAGE.parent / "spec"

_RULE = re.compile(r"^### ([A-Z]+-\d+) ([^\n]+)\n(.*?)(?=^#{2,3} |\Z)", re.MULTILINE | re.DOTALL)
_OPTION = re.compile(r"^\| `(\w+)` \| `\w+` \| `(\w+)` \| (.*?) \|", re.MULTILINE)
_MARKUP = re.compile(r"`([^`]*)`|\*([^*]*)\*|\[([^]]*)\]\([^)]*\)")
_EXAMPLE = re.compile(r"^```text\n(.*?)^```", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Rule:
    """One numbered rule. ``source`` is ``"tradition"`` or ``"ruling"``; ``reason`` says more.

    ``chapter`` is the heading that it stands under.
    """

    id: str
    title: str
    statement: str
    source: str
    reason: str
    examples: tuple[str, ...]
    chapter: str = ""


def without_markup(text: str) -> str:
    """Words of the book as plain text, less the Markdown of code, emphasis and links."""
    return "".join(piece for _, piece in pieces(text))


def pieces(text: str) -> Iterator[tuple[str, str]]:
    """Words of the book in runs, each with its style: plain, code, emphasis or link."""
    runs = zip(cycle(("plain", "code", "emphasis", "link")), _MARKUP.split(text))
    return ((style, piece) for style, piece in runs if piece)


@cache
def rule_book() -> Mapping[str, Rule]:
    """Every rule by its ID, in the published order."""
    book = {}
    text = _text()
    for found in _RULE.finditer(text):
        rule_id, title, body = found.groups()
        chapter = text[: found.start()].rpartition("\n## ")[2].partition("\n")[0]
        statement, origin = (" ".join(part.split()) for part in body.strip().split("\n\n")[:2])
        source, reason = origin.removeprefix("*").split(".* ", maxsplit=1)
        examples = tuple(_EXAMPLE.findall(body))
        book[rule_id] = Rule(rule_id, title, statement, source.lower(), reason, examples, chapter)
    return book


@cache
def option_meanings() -> Mapping[tuple[str, object], str]:
    """A few words for each value of each option but the standard one."""
    said = {(option, value): words for option, value, words in _OPTION.findall(_text())}
    return {
        (option, value): said[option, str(value).lower()]
        for option, values in OPTIONS.items()
        for value in values[1:]
    }


def _text() -> str:
    return (SPEC / "rules.md").read_text(encoding="utf-8")
