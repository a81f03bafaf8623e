"""Records in CSV and TSV: the notation spread over cells, or a table with a question in each row.

Either is translated into lines of the notation, so a cell may say whatever the notation can.
"""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain, repeat, zip_longest

from khfs_ref.core.deck import DECKS
from khfs_ref.core.definitions import HEAD
from khfs_ref.errors import BadInput, quote
from khfs_ref.records.notation.lines import (
    DASHES,
    LINE_TOO_LONG,
    MAX_LINE_LENGTH,
    TITLE_HEADER,
    Line,
    Source,
    joined_titles,
    on_line,
)
from khfs_ref.records.notation.words import HEADERS, QUOTED, VERBS, in_quotes, tokens

_DELIMITERS = ",\t;|"
_LINES_SEARCHED = 200  # for the headings of a table
_HEADER_IN_CELLS = re.compile(
    r'^[,;\t]*+(?:"(?:players|names|rules|hand|kind|house|wording)\b|"define [^"=\n]++='
    r"|(?:players|names)(?: *+:? *+[,;]|:?\t[^\t\n,]+\t))",
    re.IGNORECASE | re.MULTILINE,
)
_DECLARED_DELIMITER = re.compile(r'"?sep=(.)"?\n')

# What a column may hold, and its headings. The question's cards are in the columns called "named".
_HEADINGS = {
    "asker": (
        "asker",
        "asked by",
        "who asked",
        "player",
        "suggester",
        "suggested by",
        "questioner",
    ),
    "to": ("to", "asked", "addressee", "put to"),
    "named": ("cards", "question", "suggestion", *(f"card {count}" for count in range(1, 9))),
    "passes": ("passes", "passed", "passed by", "pass"),
    "shower": (
        *("shower", "shown by", "showed by", "shows", "showed", "who showed"),
        *("answerer", "answered by", "responder"),
        *("disprover", "disproved by", "refuter", "refuted by"),
    ),
    "card": ("card", "shown", "card shown", "shown card", "card seen", "seen"),
    "comment": ("comment", "comments", "note", "notes", "remarks"),
    "counter": ("#", "no", "nr", "n", "turn", "round", "move", "time", "date"),
}
ROLES = {heading: role for role, headings in _HEADINGS.items() for heading in headings}
_SEAT_ROLES = ("asker", "to", "passes", "shower")
_NAME_WITH_DECIMALS = re.compile(r"^[^\w\n]*+(?:players|names)\b.*[0-9]\.0", re.I | re.MULTILINE)
_NAME_WITH_DEFINE = re.compile(r"^[^\w\n]*+(?:players|names)\b.*\bdefine\b", re.I | re.MULTILINE)
# It is matched against the filled cells of a row, with a NUL between each two.
_DEFINE_IN_CELLS = re.compile(rf"\s*+define[\s\0]++({HEAD})\s*+(?:\0\s*+=?|=)[\s\0]*+(.+)", re.I)
_KINDS = frozenset(kind for deck in DECKS.values() for kind in deck.kind_names)
_MOST_COLUMNS = 100
_NUMBER = r"[0-9][0-9\s.:/)T-]*(?:[ap]m)?"  # or a date, or a time
_COUNT = re.compile(rf"\s*(?:(?:turn|round|q|t) ?|#)?{_NUMBER}", re.IGNORECASE)
_NOBODY = ("none", "nobody", "no one")
_NO_CARD = ("none", "nothing", "no")

CellsByRole = dict[str, str]


def has_table(text: str) -> bool:
    return _table_delimiter(text) is not None


def is_surely_sheet(text: str) -> bool:
    return _has_delimiter(text) and bool(_HEADER_IN_CELLS.search(text))


def may_be_sheet(text: str) -> bool:
    """Whether it has a tab, a line that begins or ends like a row, or a quoted cell."""
    signs = ("\t", '\n"', "\n,", "\n;", ",\n", ";\n", ',"', ';"')
    framed = f"\n{text}\n"
    return any(sign in framed for sign in signs)


def _has_delimiter(text: str) -> bool:
    return any(mark in text for mark in ',;\t"')


def sheet_lines(source: Source) -> Iterator[Line]:
    """The lines of the notation that say the same as the sheet."""
    roles: list[str] = []  # of the columns, under the latest row of headings
    kinds: list[str] = []  # of a custom deck, which may be headings too
    waiting: tuple[int, CellsByRole] | None = None  # whether it lapses depends on the next row
    has_decimal_seats = ".0" in source.text and not _NAME_WITH_DECIMALS.search(source.text)
    is_define_a_name = bool(_NAME_WITH_DEFINE.search(source.text))
    for number, cells in _rows(source):
        row = None
        if isinstance(cells, list):
            tidied = _without_counters(cells, roles)
            if has_decimal_seats:
                tidied = _with_whole_seats(tidied, roles)
            row = _row_of(tidied, roles)
        if waiting:
            yield from _lines_of_row(source, *waiting, row)
            waiting = None
        if isinstance(cells, Line):
            yield cells
        elif _is_heading(cells):
            with on_line(number):
                roles = _roles_of(cells, kinds)
        elif row is not None:
            waiting = number, row
        else:
            text = _spread_with_note(tidied, roles, is_define_a_name)
            kinds += re.findall(r"(?i)^\s*kind (.*?):", text)
            for offset, line in enumerate(text.split("\n")):
                yield from source.read(number + offset, line)
    if waiting:
        yield from _lines_of_row(source, *waiting, None)


def _rows(source: Source) -> Iterator[tuple[int, list[str] | Line]]:
    """The cells of each row that is not blank. A run of comments or titles comes as one line."""
    declared = _DECLARED_DELIMITER.match(source.text)
    source.take(_DECLARED_DELIMITER)
    if declared:
        delimiter = declared[1]
    else:
        delimiter = _table_delimiter(source.text) or _usual_delimiter(source.text)
    runs = _Runs(delimiter)
    reader = csv.reader(iter(source.next_line, ""), delimiter=delimiter)
    while True:
        source.take(runs.blanks)
        number = source.number
        if run := source.take(runs.comments):
            yield number, Line(number, "", runs.without_padding(run))
        elif run := source.take(runs.titles):
            yield number, joined_titles(number, runs.without_padding(run))
        else:
            with on_line(number):
                cells = _next_row(reader)
            if cells is None:
                return
            if any(cell.strip(f" {DASHES}:").strip() for cell in cells):
                yield number, cells


class _Runs:
    """Patterns for runs of rows that are blank, plain comments or plain ``title:`` lines."""

    def __init__(self, delimiter: str) -> None:
        mark = re.escape(delimiter)
        text = rf'[^"{mark}\n]'
        is_short = rf"(?=.{{0,{MAX_LINE_LENGTH}}}+\n)"
        blank = rf"[{DASHES}: {mark}\n]*\n"
        # A comment is cut into cells at its commas. But "#" alone may be a heading, "#1" a counter.
        bare = rf'#(?:(?!(?i:{_NUMBER})[{mark}\n]){text}++(?:, *+[^\s,"]{text}*+)*+)?+'
        comment = rf'{is_short}(?:{bare}|"#[^"\n]*+"){mark}*+\n'
        title = rf'{is_short}{TITLE_HEADER} ?[^\s"#{mark}][^"#{mark}\n]*+{mark}*+\n'
        self.blanks = re.compile(blank)
        self.comments = re.compile(f"(?:{comment}(?:{blank})?+)++")
        self.titles = re.compile(f"(?:{title})++")
        self._delimiter = delimiter
        self._padding = re.compile(f"(?<!{mark}){mark}++\n")

    def without_padding(self, run: str) -> str:
        if f"{self._delimiter}\n" in run:
            run = self._padding.sub("\n", run)
        return run.replace('"', "")


def _next_row(reader: Iterator[list[str]]) -> list[str] | None:
    try:
        cells = next(reader, None)
    except csv.Error as error:
        raise BadInput(f"not valid CSV: {error}") from None
    if cells and len(cells) > _MOST_COLUMNS:
        if not any(cells[_MOST_COLUMNS:]):  # a spreadsheet may pad a row with thousands of cells
            del cells[_MOST_COLUMNS + 1 :]
        elif len(cells) > MAX_LINE_LENGTH:
            raise BadInput(LINE_TOO_LONG)
    return cells


def _table_delimiter(text: str) -> str | None:
    for line in text.split("\n", _LINES_SEARCHED)[:_LINES_SEARCHED]:
        for delimiter in _DELIMITERS:
            if _is_heading(line[:MAX_LINE_LENGTH].split(delimiter)):
                return delimiter
    return None


def _usual_delimiter(text: str) -> str:
    """Count the tabs, and the commas or semicolons at line ends or after a label or a quote."""
    framed = f"\n{text.lower()}\n"
    clues = Counter({"\t": text.count("\t")})
    for mark in ",;":
        clues[mark] = framed.count(f"{mark}\n")
        for label in ('"', ":", "\nplayers"):
            clues[mark] += framed.count(label + mark) - framed.count(f"{label}{mark}\n")
    return max(",;\t", key=clues.__getitem__)


def _spread_with_note(cells: list[str], roles: list[str], is_define_a_name: bool) -> str:
    at = roles.index("comment") if "comment" in roles else 0
    if 0 < at == len(cells) - 1 and cells[at].strip() and not cells[at - 1].strip():
        return f"{_spread(cells[:at], is_define_a_name)} # {' '.join(cells[at].split())}"
    return _spread(cells, is_define_a_name)


def _spread(cells: list[str], is_define_a_name: bool) -> str:
    """Join a row's cells into one line of the notation. A header may lack its colon or "="."""
    filled = [cell for cell in cells if cell.strip()]
    if len(filled) < 2:
        return "".join(filled)
    if not is_define_a_name and (found := _DEFINE_IN_CELLS.fullmatch("\0".join(filled))):
        return f"define {found[1]} = " + found[2].replace("\0", ",")
    label, *rest = filled
    words = _words_in(label)
    is_label = bool(words) and ":" not in words[:-1] and "=" not in words
    is_header = is_label and (words[0] in (*HEADERS, "face", "house") or "hand" in words)
    is_header |= is_label and words[0] == "wording" and words[-1] == ":"
    if not is_header or not VERBS.keys().isdisjoint([*words, *_words_in(rest[0])[:1]]):
        return ",".join(filled)
    if words in (["hand"], ["kind"], ["house"]):
        label = f"{label} {rest.pop(0)}"
    if HEADERS.get(words[0]) in ("players", "kind") and len(rest) > 1:
        rest = list(map(_as_name, rest))
    return f"{label.rstrip(': ')}: {','.join(rest)}"


def _is_heading(cells: list[str]) -> bool:
    if not 2 < len(cells) <= _MOST_COLUMNS or ":" in cells[0].rstrip(": "):
        return False
    headings = [_plain(cell) for cell in cells]
    return headings[0] not in HEADERS and {"asker", "shower"} <= set(map(ROLES.get, headings))


def _roles_of(cells: list[str], own_kinds: Collection[str]) -> list[str]:
    """What the column under each heading holds."""
    headings = [_plain(cell) for cell in cells]
    kinds = _KINDS.union(map(_plain, own_kinds))
    roles = [ROLES.get(heading, "") for heading in headings]
    asker = roles.index("asker")
    shower = roles.index("shower")
    for at, heading in enumerate(headings):
        is_first_of_two = roles[at] == "card" and "card" in roles[at + 1 :]
        if is_first_of_two or (asker < at < shower and (heading in kinds or not roles[at])):
            roles[at] = "named"
        elif heading and not roles[at]:
            if heading not in kinds:
                known = "asker, to, one for each kind of card, passes, shower, card and notes"
                raise BadInput(f"there is no column {quote(cells[at])}; the columns are {known}")
            roles[at] = "named"
    for role in ("asker", "to", "shower", "card"):
        if roles.count(role) > 1:
            raise BadInput(f"two columns give the {role}; put a second answer in the next row")
    if "named" not in roles:
        raise BadInput("no column has the cards asked for; put them between asker and shower")
    return roles


def _without_counters(cells: list[str], roles: list[str]) -> list[str]:
    """The row with its number, turn or date blanked. A first column of numbers needs no heading."""

    if roles[:1] != [""] and "counter" not in roles:
        return cells

    def counts(at: int, cell: str) -> bool:
        if at == 0 and roles[:1] == [""]:
            return cell.strip().isdigit()
        return roles[at : at + 1] == ["counter"] and bool(_COUNT.fullmatch(cell))

    return ["" if counts(at, cell) else cell for at, cell in enumerate(cells)]


def _with_whole_seats(cells: list[str], roles: list[str]) -> list[str]:
    """A column of numbers with gaps is often saved with 4.0 for 4."""
    return [
        re.sub(r"^\s*([0-9]+)\.0+\s*$", r"\1", cell) if role in _SEAT_ROLES else cell
        for cell, role in zip(cells, chain(roles, repeat("")), strict=False)
    ]


def _row_of(cells: list[str], roles: list[str]) -> CellsByRole | None:
    """The filled cells by role, or None for a row that has the notation in it."""
    filled = [cell.strip() for cell in cells if cell.strip()]
    if not roles or (filled and filled[0].startswith("#")):
        return None
    row: CellsByRole = {}
    for cell, role in zip_longest(cells, roles, fillvalue=""):
        if cell.strip(f" \t\n{DASHES}"):
            text = " ".join(cell.split())
            row[role] = f"{row[role]}, {text}" if role in row else text
    asker = _words_in(row.get("asker", ""))
    named = _words_in(row.get("named", ""))
    cells_with_note = 2 if "comment" in row and len(filled) > 1 else 1
    is_alone = len(filled) == cells_with_note and ("asker" in row or bool(cells[0].strip()))
    is_event = not VERBS.keys().isdisjoint([*asker[1:], *named[:1]])
    is_header = ":" in _words_in(cells[0])[1:]
    return None if is_alone or is_event or is_header else row


def _lines_of_row(
    source: Source, number: int, row: CellsByRole, next_row: CellsByRole | None
) -> Iterator[Line]:
    texts = []
    with source.errors.noted(), on_line(number):
        texts = list(_said_by(row))
    for text in texts:
        yield from source.read(number, text)
    is_followed = not {"asker", "passes", "shower"}.isdisjoint(next_row or ())
    if "asker" in row and "shower" not in row and not is_followed:
        yield Line(number, "", is_empty_cell=True)  # a next question would imply the lapse


def _said_by(row: CellsByRole) -> Iterator[str]:
    """The row as lines of the notation. With no asker it goes on with the question above it."""
    if "" in row:
        raise BadInput(f"{quote(row[''])} is in a column with no heading")
    if "counter" in row:
        raise BadInput(f"{quote(row['counter'])} is in a column for numbers; move it to notes")
    if "asker" in row:
        to = f"{_as_name(row['to'])}: " if "to" in row else ""
        yield f"{_as_name(row['asker'])} asks {to}{row.get('named', '')}"
    elif "named" in row or "to" in row:
        raise BadInput("the row does not say who asks")
    if "passes" in row and _plain(row["passes"]) not in _NOBODY:
        yield f"{', '.join(map(_as_name, _items(row['passes'])))} pass"
    card = row.get("card", "")
    if "shower" in row:
        yield from _shows(row["shower"], card)
    elif card and _plain(card) not in _NO_CARD:
        raise BadInput(f"the row does not say who showed {quote(card)}")
    if "comment" in row:
        yield f"# {row['comment']}"


def _shows(showers: str, cards: str) -> Iterator[str]:
    if showers == "?":
        raise BadInput('say who showed a card, or write "someone", "nobody" or "not noted"')
    if _plain(cards) in _NO_CARD and _plain(showers) not in _NOBODY:
        raise BadInput(f'{quote(cards)} could be a pass or a card not seen; write "?" for that')
    each = _items(showers)
    shown = [] if cards == "?" or _plain(cards) in _NO_CARD else _items(cards)
    if not shown and "or" in _words_in(showers):  # "Bo, Cy or Di" is one show
        yield f"{', '.join(each)} shows"
        return
    if len(shown) not in (0, len(each)):
        raise BadInput('give one card or "?" for each player who showed, in the same order')
    for who, card in zip_longest(each, shown, fillvalue=""):
        yield f"{_as_name(who)} shows {card}"


def _items(cell: str) -> list[str]:
    return [item.strip() for item in re.findall(rf"(?:{QUOTED}|[^,;])+", cell) if item.strip()]


def _as_name(cell: str) -> str:
    """A cell that is one name, as the notation writes it. Excel puts an apostrophe before an =."""
    cell = re.sub(r"^'(?=[=+@-])", "", cell.strip())
    is_safe = re.fullmatch(QUOTED, cell) or not re.search(r'[:,;=?#"]', cell)
    return cell if is_safe else in_quotes(cell)


def _words_in(cell: str) -> list[str]:
    if cell:
        with suppress(BadInput):
            return [token.word for token in tokens(cell)]
    return []


@lru_cache(maxsize=256)
def _plain(cell: str) -> str:
    """The cell as a heading or a keyword."""
    text = re.sub(r"_|(?<=card)(?=[0-9])", " ", cell.strip(' "*:?.\t').casefold())
    return " ".join(text.split())
