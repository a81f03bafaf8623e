"""Records in CSV and TSV: the notation spread over cells, or a table with a question in each row.

Either is turned into lines of the notation, so a cell may say whatever the notation can.
"""

import csv
import io
import re
from collections.abc import Iterator
from itertools import pairwise

from khfs_ref.records.notation import question_table
from khfs_ref.records.notation.lines import DASHES, MAX_LINE_LENGTH, bad_line, on_line
from khfs_ref.records.notation.question_table import as_name, is_heading, words_in
from khfs_ref.records.notation.words import HEADERS, VERBS

_DELIMITERS = ",\t;|"
_LINES_SEARCHED = 200  # for the headings of a table
_HEADER_IN_CELLS = re.compile(
    r'^[,;\t]*(?:"(?:players|names|rules|hand|kind|house)\b'
    r"|(?:players|names)(?: *+:? *+[,;]|:?\t[^\t\n,]+\t))",
    re.IGNORECASE | re.MULTILINE,
)


def has_table(text: str) -> bool:
    return _table_delimiter(text) is not None


def is_surely_sheet(text: str) -> bool:
    return bool(_HEADER_IN_CELLS.search(text))


def may_be_sheet(text: str) -> bool:
    return bool(re.search(r'\t|^[",;]|[,;]$|[,;]"', text, re.MULTILINE))


def sheet_lines(text: str) -> Iterator[tuple[int, str]]:
    """The numbered lines of the notation that say the same as the sheet."""
    rows = [*_rows(text), (0, [""])]
    roles: list[str] = []
    kinds: list[str] = []
    for (line, cells), (_, next_cells) in pairwise(rows):
        with on_line(line):
            if is_heading(cells):
                roles = question_table.roles_of(cells, kinds)
                continue
            cells = question_table.without_counters(cells, roles)
            if (row := question_table.row_of(cells, roles)) is not None:
                next_cells = question_table.without_counters(next_cells, roles)
                next_row = question_table.row_of(next_cells, roles)
                said = [(line, each) for each in question_table.said_by(row, next_row)]
            else:
                kinds += re.findall(
                    r"(?i)^\s*kind (.*?):", spread := _spread_with_note(cells, roles)
                )
                said = list(enumerate(spread.split("\n"), start=line))
        yield from said


def _rows(text: str) -> Iterator[tuple[int, list[str]]]:
    if declared := re.match(r'"?sep=(.)"?\n', text):
        text = text[declared.end() - 1 :]
    delimiter = declared[1] if declared else _table_delimiter(text) or _usual_delimiter(text)
    reader, line = csv.reader(io.StringIO(text), delimiter=delimiter), 1
    try:
        for cells in reader:
            if any(cell.strip(f" {DASHES}:") for cell in cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise bad_line(line, f"not valid CSV: {error}") from None


def _table_delimiter(text: str) -> str | None:
    for line in text.split("\n", _LINES_SEARCHED)[:_LINES_SEARCHED]:
        for delimiter in _DELIMITERS:
            if is_heading(line[:MAX_LINE_LENGTH].split(delimiter)):
                return delimiter
    return None


def _usual_delimiter(text: str) -> str:
    """A sheet pads its rows with the delimiter, and puts one after a label or a quoted cell."""
    clues = re.findall(r'([,;])$|(?:[":]|^players)([,;])|(\t)', text, re.MULTILINE | re.I)
    return max(",;\t", key=["".join(clue) for clue in clues].count)


def _spread_with_note(cells: list[str], roles: list[str]) -> str:
    at = roles.index("comment") if "comment" in roles else 0
    if 0 < at == len(cells) - 1 and cells[at].strip() and not cells[at - 1].strip():
        return f"{_spread(cells[:at])} # {' '.join(cells[at].split())}"
    return _spread(cells)


def _spread(cells: list[str]) -> str:
    """The line that a row of the notation was cut from. A header may lack its colon."""
    label, *rest = (cell for cell in cells if cell.strip())
    words = words_in(label)
    is_label = bool(rest and words) and ":" not in words[:-1] and "=" not in words
    is_header = is_label and (words[0] in (*HEADERS, "face", "house") or "hand" in words)
    if not is_header or not VERBS.keys().isdisjoint([*words, *words_in(rest[0])[:1]]):
        return ",".join([label, *rest])
    if words in (["hand"], ["kind"], ["house"]):
        label = f"{label} {rest.pop(0)}"
    if HEADERS.get(words[0]) in ("players", "kind") and len(rest) > 1:
        rest = list(map(as_name, rest))
    return f"{label.rstrip(': ')}: {','.join(rest)}"
