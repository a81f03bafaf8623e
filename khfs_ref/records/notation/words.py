"""The keywords of the text notation, and how a line falls into tokens."""

import json
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from khfs_ref.core.events import FACE_DOWN, Place
from khfs_ref.errors import BadInput, printable
from khfs_ref.records.card_names import folded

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
CENTRE = tuple(
    f"{article}{name}"
    for article in ("", "the ")
    for name in ("centre", "center", "solution", "envelope", "middle", "case file")
)
PLACES: dict[str, Place] = {**dict.fromkeys(CENTRE), "face down": FACE_DOWN, FACE_DOWN: FACE_DOWN}
NOT_NOTED = "answer not noted"
# Never add to this set: stored records may use any other word as a name. A new keyword goes
# in the table of phrases, where a declared name beats it.
RESERVED = frozenset({*VERBS, *VERDICTS, *HEADERS, "sees", "nothing", "seat", "player"})

QUOTED = r'"(?:[^"\\]++|\\.)*+"'
_TOKEN = re.compile(rf'{QUOTED}|#.*|[:,;=?"]|[^\s:,;=?"#]+')
_NO_PART_OF_A_NAME = re.compile(r"""[\s"'“”„‘’«»`.,!()*]""")
_PLAIN = re.compile(r"\w[\w-]*")


class Token(NamedTuple):
    """``word`` is the token as a keyword. Quoted text is never one."""

    text: str
    word: str
    quoted: bool = False


Tokens = tuple[Token, ...]


def tokens_and_comment(line: str) -> tuple[Tokens, str]:
    """The comment is the end of the line from its ``#``, or empty."""
    texts = _TOKEN.findall(line)
    comment = texts.pop() if texts and texts[-1][0] == "#" else ""
    return tuple(map(_token, texts)), comment


@lru_cache(maxsize=4096)  # a long game repeats its lines
def tokens(line: str) -> Tokens:
    return tokens_and_comment(line)[0]


@lru_cache(maxsize=1024)
def _token(text: str) -> Token:
    if text == '"':
        raise BadInput("a quotation mark is not closed")
    if text[0] != '"':
        return Token(text, text.casefold().rstrip(".!").strip("()").replace("’", "'"))
    try:
        return Token(json.loads(text, strict=False), '"', quoted=True)
    except ValueError:
        raise BadInput("a quoted name has a bad escape; write \\\\ for \\") from None


def split(line: Tokens, *marks: str) -> list[Tokens]:
    """The non-empty runs of tokens between any of ``marks``."""
    cuts = [at for at, token in enumerate(line) if token.word in marks]
    runs = zip([-1, *cuts], [*cuts, len(line)], strict=True)
    return [line[before + 1 : end] for before, end in runs if before + 1 < end]


def trimmed(line: Tokens, *marks: str) -> Tokens:
    """``line`` without any of ``marks`` at its ends."""
    kept = [at for at, token in enumerate(line) if token.word not in marks]
    return line[kept[0] : kept[-1] + 1] if kept else ()


def before_the_verb(line: Tokens) -> Tokens:
    """Up to the first reserved verb or colon; nothing if there is neither."""
    verbs = (at for at, token in enumerate(line) if token.word in VERBS or token.word == ":")
    return line[: next(verbs, 0)]


def joined(line: Sequence[Token]) -> str:
    return " ".join([token.text for token in line])


def letters(name: str) -> str:
    """A player's name without what people leave out or type in several ways."""
    return _NO_PART_OF_A_NAME.sub("", folded(name))


def number(text: str) -> int | None:
    return int(text) if re.fullmatch(r"-?[0-9]{1,18}", text) else None


def as_word(text: str) -> str:
    """``text`` as one token that is no keyword."""
    return text if _PLAIN.fullmatch(text) and text.casefold() not in RESERVED else in_quotes(text)


def in_quotes(text: str) -> str:
    return json.dumps(text, ensure_ascii=printable(text) != text)
