"""The lines of a text, without their list marks, and errors that name one."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from math import inf
from typing import NamedTuple, TypeVar

from khfs_ref.errors import BadInput
from khfs_ref.records.notation.words import Tokens, tokens, tokens_and_comment

MAX_LINE_LENGTH = 10_000
T = TypeVar("T")

DASHES = "-‐‑‒–—―−﹘﹣－"  # noqa: RUF001
_BULLETS = "*+>•‣⁃∙·・･◦○●◘◉■□▪▫◾◽◆◇❖▶▷►▸➢➤→⇒★☆☐☑✓✔\uf0a7\uf0b7\ufe0f"  # noqa: RUF001
_SURE_MARK = re.compile(r"\s*(?:[0-9]+[.)]|[-*•])\s+")
_LABEL = r"(?:turn|round|question|move|q|t)\s*[0-9]+\b"
# These may also be how a name or a question begins, so they are dropped only if need be.
_LIKELY_MARK = (
    rf"(?i)(?:\s*(?:[{DASHES}{_BULLETS}]++|\[[ x]?\]|\(?(?:[0-9]+|[a-z])[.)]"
    rf"|{_LABEL}[:.),]?|[0-9]+\s*(?::|[{DASHES}](?!\s*[0-9])))){{1,3}}\s*"
)
_DECORATION = rf"[{DASHES}=_*~\s]+|(?:```|~~~)\w*"


class Line(NamedTuple):
    """``code`` is what stands between a list mark and the ``comment``, which keeps its ``#``."""

    number: int
    code: str
    tokens: Tokens
    comment: str = ""

    def unmarked(self) -> "Line | None":
        """The line without what is likely to be a list mark, if it has any."""
        mark = re.match(_LIKELY_MARK, self.code)
        code = self.code[mark.end() :] if mark else self.code
        return self._replace(code=code, tokens=tokens(code)) if mark else None


class BadLine(BadInput):
    """``line`` tells how far a reading got. It is 0 if the reading could not start."""

    line = 0


def bad_line(line: int, cause: object) -> BadLine:
    error = BadLine(f"line {line}: {cause}")
    error.line = line
    return error


@contextmanager
def on_line(line: int) -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        raise bad_line(line, error) from None


def first_reading(readings: Iterable[Callable[[], T]]) -> T:
    """The first that succeeds. If none does, the complaint is from the one that got furthest."""
    errors = []
    for reading in readings:
        try:
            return reading()
        except BadInput as error:
            errors.append(error)
    raise max(errors, key=lambda error: error.line if isinstance(error, BadLine) else inf)


def numbered(text: str) -> Iterator[tuple[int, str]]:
    return enumerate(re.split(r"\r\n?|\n", text), start=1)


def read_lines(texts: Iterable[tuple[int, str]]) -> Iterator[Line]:
    """Those with something on them, other than a ruled line or a code fence."""
    for number, text in texts:
        if not (stripped := text.strip()):
            continue
        if len(text) > MAX_LINE_LENGTH:
            raise bad_line(number, f"a line has at most {MAX_LINE_LENGTH:,} characters")
        if not stripped[0].isalnum() and re.fullmatch(_DECORATION, stripped):
            continue
        if mark := _SURE_MARK.match(text):
            text = text[mark.end() :]
        try:
            found, comment = tokens_and_comment(text)
        except BadInput as error:
            raise bad_line(number, error) from None
        yield Line(number, text[: len(text) - len(comment)].strip(), found, comment)
