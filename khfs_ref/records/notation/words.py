"""The words of the text notation, and how a line falls into tokens."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from khfs_ref.errors import BadInput

VERBS = {
    **dict.fromkeys(("asks", "ask", "asked", "suggests"), "asks"),
    **dict.fromkeys(("passes", "pass", "passed"), "passes"),
    **dict.fromkeys(("shows", "show", "showed"), "shows"),
    **dict.fromkeys(("accuses", "accuse", "accused", "guesses"), "accuses"),
    **dict.fromkeys(("holds", "has"), "holds"),
    "lacks": "lacks",
}
VERDICTS = {"right": True, "correct": True, "wrong": False, "incorrect": False}
HEADERS = {
    **{name: name for name in ("title", "version", "rules", "players", "solution", "phase")},
    **{name: name for name in ("hand", "kind")},
    **dict.fromkeys(("centre", "center"), "solution"),
    "names": "players",
    "sizes": "sizes",
    "hand_sizes": "sizes",
}
RESERVED = frozenset({*VERBS, *VERDICTS, *HEADERS, "sees", "nothing", "seat", "player"})

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|#.*|[:,;=?"]|[^\s:,;=?"#]+')


class Token(NamedTuple):
    text: str
    quoted: bool = False

    @property
    def word(self) -> str:
        """The token as a keyword. Quoted text is never one."""
        return "" if self.quoted else self.text.casefold().rstrip(".!")


def tokens(line: str) -> Iterator[Token]:
    for text in _TOKEN.findall(line):
        if text == '"':
            raise BadInput("a quotation mark is not closed")
        if text[0] == '"':
            try:
                yield Token(json.loads(text, strict=False), quoted=True)
            except ValueError:
                raise BadInput("a quoted name has a bad escape; write \\\\ for \\") from None
        elif text[0] != "#":
            yield Token(text)


def split(line: list[Token], *marks: str) -> list[list[Token]]:
    """The non-empty runs of tokens between any of ``marks``."""
    parts: list[list[Token]] = [[]]
    for token in line:
        if not token.quoted and token.text in marks:
            parts.append([])
        else:
            parts[-1].append(token)
    return [part for part in parts if part]


def joined(line: list[Token]) -> str:
    return " ".join(token.text for token in line)


def number(text: str) -> int | None:
    return int(text) if re.fullmatch(r"-?[0-9]{1,18}", text) else None
