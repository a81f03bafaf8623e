"""The lines of a text, and errors that name one.

A file may have millions of lines that are blank, ruled, comments or titles. A run of those is
matched by one regular expression and becomes one :class:`Line`, and a line is cut into tokens only
if they are asked for. So the work done in Python grows with the game, not with the file.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import inf
from typing import TypeVar

from khfs_ref.errors import BadInput, Errors
from khfs_ref.records.notation.words import Tokens, tokens, tokens_and_comment

MAX_LINE_LENGTH = 10_000
LINE_TOO_LONG = f"a line has at most {MAX_LINE_LENGTH:,} characters"
T = TypeVar("T")

DASHES = "-‐‑‒–—―−﹘﹣－"  # noqa: RUF001
_BULLETS = "*+>•‣⁃∙·・･◦○●◘◉■□▪▫◾◽◆◇❖▶▷►▸➢➤→⇒★☆☐☑✓✔\uf0a7\uf0b7\ufe0f"  # noqa: RUF001
_SURE_MARK = re.compile(r"\s*(?:[0-9]+[.)]|[-*•])\s+")
_LABEL = r"(?:turn|round|question|move|q|t)\s*[0-9]+\b"
# These may also be how a name or a question begins, so they are dropped only if need be.
LIKELY_MARK = (
    rf"(?i:(?:\s*(?:[{DASHES}{_BULLETS}]++|\[[ x]?\]|\(?(?:[0-9]+|[a-z])[.)]"
    rf"|{_LABEL}[:.),]?|[0-9]+\s*(?::|[{DASHES}](?!\s*[0-9])))){{1,3}}\s*)"
)
_DECORATION = rf"[{DASHES}=_*~\s]+|(?:```|~~~)\w*"

# The length bounds keep very long lines out of these runs, so that each can be refused on its own.
_COMMENT_LINE = r"[ \t]{0,99}+#.{0,9900}+\n"
_RULED_LINE = rf"(?:[{DASHES}=_*~ \t]{{1,9999}}+|```)\n"
_BLANKS_AND_COMMENTS = re.compile(rf"(?:{_COMMENT_LINE}|\s*\n|{_RULED_LINE})++")
TITLE_HEADER = r"(?i:title:)"
_TITLE_HEADERS = re.compile(rf'(?:{TITLE_HEADER} ?[^\s"#][^"#\n]{{0,9900}}+\n)++')


@dataclass(slots=True)
class Line:
    """``code`` is what stands between a list mark and the ``comment``, which keeps its ``#``.

    With no code, ``comment`` may be a run of lines, of which ``number`` is the first.
    """

    number: int
    code: str
    comment: str = ""
    follows_header: bool = False  # the comment ended a header or a title, which was taken off
    is_empty_cell: bool = False  # it stands for a row's missing shower, and has no code

    @property
    def tokens(self) -> Tokens:
        return tokens(self.code)

    def unmarked(self) -> "Line | None":
        """The line without what is likely to be a list mark, if it has any."""
        mark = re.match(LIKELY_MARK, self.code)
        return Line(self.number, self.code[mark.end() :], self.comment) if mark else None

    def just_its_comment(self) -> "Line":
        return Line(self.number, "", self.comment, follows_header=True)


class Source:
    """A text that is consumed from the top. ``number`` is that of the next line.

    A line that cannot be read is left out, and goes to ``errors``.
    """

    def __init__(self, text: str, errors: Errors) -> None:
        self.text = text
        self.errors = errors
        self.number = 1
        self._position = 0

    def next_line(self) -> str:
        """The next line with its line ending, or nothing at the end of the text."""
        return self._take_to(self.text.find("\n", self._position) + 1 or len(self.text))

    def take(self, lines: re.Pattern[str]) -> str:
        """The whole lines that the pattern matches here, if it does."""
        match = lines.match(self.text, self._position)
        return self._take_to(match.end()) if match else ""

    def read(self, number: int, text: str) -> list[Line]:
        try:
            return read_line(number, text)
        except BadInput as error:
            self.errors.add(error)
            return []

    def _take_to(self, end: int) -> str:
        taken = self.text[self._position : end]
        self._position = end
        self.number += taken.count("\n")
        return taken


def text_lines(source: Source) -> Iterator[Line]:
    """The lines of a text that is no spreadsheet."""
    while True:
        number = source.number
        if run := source.take(_BLANKS_AND_COMMENTS):
            yield Line(number, "", run)
        elif run := source.take(_TITLE_HEADERS):
            yield joined_titles(number, run)
        elif text := source.next_line():
            yield from source.read(number, text.removesuffix("\n"))
        else:
            return


def joined_titles(number: int, run: str) -> Line:
    """A run of ``title:`` lines as one."""
    titles = re.findall(f"{TITLE_HEADER}(.*)", run)
    return Line(number, "title: " + " ".join(map(str.strip, titles)))


def read_line(number: int, text: str) -> list[Line]:
    """The line without its list mark; or none if it is blank, ruled or a code fence."""
    stripped = text.strip()
    if not stripped:
        return []
    if len(text) > MAX_LINE_LENGTH:
        raise bad_line(number, LINE_TOO_LONG)
    if not stripped[0].isalnum() and re.fullmatch(_DECORATION, stripped):
        return []
    if mark := _SURE_MARK.match(text):
        text = text[mark.end() :]
    code = text.partition("#")[0]
    if '"' in code:  # the "#" may be in a quoted name
        with on_line(number):
            _, comment = tokens_and_comment(text)
        code = text.removesuffix(comment)
    return [Line(number, code.strip(), text[len(code) :])]


class BadLine(BadInput):
    """An error at ``line``, which is 0 if it concerns the whole text."""

    line = 0


def bad_line(line: int, cause: object) -> BadLine:
    error = BadLine.at(f"line {line}: ", cause if isinstance(cause, BadInput) else BadInput(cause))
    error.line = line
    return error


@contextmanager
def on_line(line: int) -> Iterator[None]:
    """Put the line's number before the message of any :class:`BadInput`."""
    try:
        yield
    except BadInput as error:
        raise bad_line(line, error) from error


def first_reading(readings: Iterable[Callable[[], T]]) -> T:
    """The first result of these attempts. If all fail, the errors of the one that got furthest."""
    errors = []
    for reading in readings:
        try:
            return reading()
        except BadInput as error:
            errors.append(error)
    raise max(errors, key=lambda error: (getattr(error, "line", inf), -len(error.messages)))
