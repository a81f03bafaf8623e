"""Records in CSV and TSV: the notation spread over cells, or a table with a question in each row.

Either is turned into lines of the notation, so a cell may say whatever the notation can.
"""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import zip_longest

from khfs_ref.core.deck import DECKS
from khfs_ref.errors import BadInput, quote
from khfs_ref.records.notation.lines import DASHES, bad_line
from khfs_ref.records.notation.matching import verbs
from khfs_ref.records.notation.words import HEADERS, QUOTED, VERBS, in_quotes, tokens

Row = tuple[int, list[str]]

COLUMNS = {
    "asker": ("asker", "asked by", "player", "suggester", "suggested by", "questioner"),
    "to": ("to", "asked", "addressee", "put to"),
    "passes": ("passes", "passed", "passed by", "pass"),
    "shower": (
        *("shower", "shown by", "showed by", "shows", "showed", "who showed"),
        *("answerer", "answered by", "responder"),
        *("disprover", "disproved by", "refuter", "refuted by"),
    ),
    "card": ("card", "shown", "card shown", "shown card", "card seen", "seen"),
    "comment": ("comment", "comments", "note", "notes", "remarks"),
    "skipped": ("#", "no", "nr", "n", "turn", "round", "move", "time", "date"),
}
_ROLES = {heading: role for role, headings in COLUMNS.items() for heading in headings}
_KINDS = {kind for deck in DECKS.values() for kind in deck.kind_names}
_CARDS_HEADING = r"card ?[0-9]|cards|question|suggestion"
_DELIMITERS = ",\t;|"
_NO_CARD = ("none", "nothing", "no")
_HEADER_IN_CELLS = re.compile(
    r'^[,;\t]*(?:"(?:players|names|rules|hand|kind|house)\b'
    r"|(?:players|names)(?: *:? *[,;]|:?\t[^\t\n,]+\t))",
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
    rows = list(_rows(text))
    roles: list[str] = []
    kinds = set(_KINDS)
    for (line, cells), following in zip_longest(rows, rows[1:]):
        if _is_heading(cells):
            roles = _roles(line, cells, kinds)
        elif row := _question_row(cells, roles):
            is_followed = bool(following and _question_row(following[1], roles).get("asker"))
            yield from ((line, said) for said in _said_by(line, row, is_followed))
        else:
            said = _spread(cells)
            kinds.update(map(_heading, re.findall(r"(?i)^\s*kind (.*?):", said)))
            yield from enumerate(said.split("\n"), start=line)


def _rows(text: str) -> Iterator[Row]:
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
    for line in text.split("\n", 200)[:200]:
        for delimiter in _DELIMITERS:
            if _is_heading(line.split(delimiter, 100)):
                return delimiter
    return None


def _usual_delimiter(text: str) -> str:
    """A sheet pads its rows with the delimiter, and puts one after a label or a quoted cell."""
    clues = re.findall(r'([,;])$|(?:[":]|^players)([,;])|(\t)', text, re.MULTILINE | re.I)
    return max(",;\t", key=["".join(clue) for clue in clues].count)


def _heading(cell: str) -> str:
    return " ".join(cell.replace("_", " ").strip(' "*:?.\t').casefold().split())


def _is_heading(cells: list[str]) -> bool:
    if not 2 < len(cells) <= 100 or ":" in cells[0].rstrip(": "):
        return False
    headings = [_heading(cell) for cell in cells]
    is_header = headings[0] in HEADERS
    return not is_header and {"asker", "shower"} <= {_ROLES.get(name) for name in headings}


def _roles(line: int, cells: list[str], kinds: set[str]) -> list[str]:
    """What each column holds. The cards of the question are in those called "named"."""
    headings = [_heading(cell) for cell in cells]
    roles = [_ROLES.get(heading, "") for heading in headings]
    asker, shower = roles.index("asker"), roles.index("shower")
    for at, heading in enumerate(headings):
        is_between = asker < at < shower
        names_cards = heading in kinds or re.fullmatch(_CARDS_HEADING, heading)
        is_first_of_two = roles[at] == "card" and "card" in roles[at + 1 :]
        if is_first_of_two or (names_cards and (is_between or not roles[at])):
            roles[at] = "named"
        elif not roles[at] and (is_between or not heading):
            roles[at] = "named" if is_between else "unheaded"
        elif not roles[at]:
            known = "asker, to, one for each kind of card, passes, shower, card and notes"
            raise bad_line(line, f"there is no column {quote(cells[at])}; the columns are {known}")
    for role in ("asker", "to", "shower", "card"):
        if roles.count(role) > 1:
            raise bad_line(
                line, f"two columns give the {role}; put a second answer in the next row"
            )
    if "named" not in roles:
        raise bad_line(line, "no column has the cards asked for; put them between asker and shower")
    return roles


def _question_row(cells: list[str], roles: list[str]) -> dict[str, str]:
    """The cells by role, or nothing for a row that has the notation in it."""
    filled = [cell.strip() for cell in cells if cell.strip()]
    if not roles or re.match("#(?![0-9]+$)", filled[0]):
        return {}
    row: dict[str, str] = {}
    for cell, role in zip(cells, [*roles, *["unheaded"] * len(cells)], strict=False):
        if cell := " ".join(cell.split()) if cell.strip(f" {DASHES}") else "":
            row[role] = f"{row[role]}, {cell}" if role in row else cell
    asker, named = _words(row.get("asker", "")), _words(row.get("named", ""))
    is_prose = not verbs().isdisjoint(asker[1:]) and len(filled) == 1
    is_event = not VERBS.keys().isdisjoint([*asker[1:], *named[:1]])
    is_alone = len(filled) == 1 and bool(cells[0].strip()) and not filled[0].isdigit()
    is_header = ":" in _words(cells[0])[1:] and not cells[0].strip()[:1].isdigit()
    return {} if is_prose or is_event or is_alone or is_header else row or {"skipped": ""}


def _words(cell: str) -> list[str]:
    with suppress(BadInput):
        return [token.word for token in tokens(cell)]
    return []


def _said_by(line: int, row: dict[str, str], is_followed: bool) -> Iterator[str]:
    """A row with no asker goes on with the question above it."""
    if not row.get("unheaded", "0").isdigit():
        raise bad_line(line, f"{quote(row['unheaded'])} is in a column with no heading")
    if "asker" in row:
        to = f"{_player(row['to'])}: " if "to" in row else ""
        yield f"{_player(row['asker'])} asks {to}{row.get('named', '')}"
    elif "named" in row or "to" in row:
        raise bad_line(line, "the row does not say who asks")
    if "passes" in row and _heading(row["passes"]) not in ("none", "nobody", "no one"):
        yield f"{row['passes'].replace(';', ',')} pass"
    card = row.get("card", "")
    if "shower" in row:
        yield from _shows(line, row["shower"], card)
    elif card and card.casefold() not in _NO_CARD:
        raise bad_line(line, f"the row does not say who showed {quote(card)}")
    elif "asker" in row and not is_followed:  # or else the next question implies it
        yield "the question lapses"
    if "comment" in row:
        yield f"# {row['comment']}"


def _shows(line: int, showers: str, cards: str) -> Iterator[str]:
    if showers == "?":
        raise bad_line(line, "say who showed a card, or leave the cell empty if nobody did")
    if cards.casefold() in _NO_CARD and _heading(showers) not in ("none", "nobody", "no one"):
        cause = f'{quote(cards)} could be a pass or a card not seen; write "?" for that'
        raise bad_line(line, cause)
    each, shown = _items(showers), [] if cards.casefold() in _NO_CARD else _items(cards)
    if len(each) == 1:
        yield f"{_player(each[0])} shows {', '.join(shown)}"
    elif len(shown) not in (0, len(each)) and shown != ["?"]:
        raise bad_line(line, 'give a card or "?" for each player who showed, in the same order')
    else:
        yield from (
            f"{_player(who)} shows {card}" for who, card in zip_longest(each, shown, fillvalue="")
        )


def _items(cell: str) -> list[str]:
    return [item.strip() for item in re.findall(rf"(?:{QUOTED}|[^,;])+", cell) if item.strip()]


def _player(cell: str) -> str:
    """A cell that is all one name, which an apostrophe may keep from being a formula."""
    cell = re.sub(r"^'(?=[=+@-])", "", cell.strip())
    is_safe = re.fullmatch(QUOTED, cell) or not re.search(r'[:,;=?#"]', cell)
    return cell if is_safe else in_quotes(cell)


def _spread(cells: list[str]) -> str:
    """The line that a row of the notation was cut from. A header may lack its colon."""
    label, *rest = (cell for cell in cells if cell.strip())
    words = _words(label)
    is_label = bool(rest and words) and ":" not in words[:-1] and "=" not in words
    is_header = is_label and (words[0] in (*HEADERS, "face", "house") or "hand" in words)
    if not is_header or not VERBS.keys().isdisjoint([*words, *_words(rest[0])[:1]]):
        return ",".join([label, *rest])
    if words in (["hand"], ["kind"], ["house"]):
        label = f"{label} {rest.pop(0)}"
    if HEADERS.get(words[0]) in ("players", "kind") and len(rest) > 1:
        rest = list(map(_player, rest))
    return f"{label.rstrip(': ')}: {','.join(rest)}"
