"""A table in a spreadsheet with a question in each row, put into the words of the notation."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import zip_longest

from khfs_ref.core.deck import DECKS
from khfs_ref.errors import BadInput, quote
from khfs_ref.records.notation.lines import DASHES
from khfs_ref.records.notation.words import HEADERS, QUOTED, VERBS, in_quotes, tokens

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
_KINDS = frozenset(kind for deck in DECKS.values() for kind in deck.kind_names)
_MOST_COLUMNS = 100
_COUNT = re.compile(r"\s*(?:(?:turn|round|q|t) ?|#)?[0-9][0-9\s.:/)T-]*(?:[ap]m)?", re.IGNORECASE)
_NOBODY = ("none", "nobody", "no one")
_NO_CARD = ("none", "nothing", "no")

CellsByRole = dict[str, str]


def is_heading(cells: list[str]) -> bool:
    if not 2 < len(cells) <= _MOST_COLUMNS or ":" in cells[0].rstrip(": "):
        return False
    headings = [_plain(cell) for cell in cells]
    return headings[0] not in HEADERS and {"asker", "shower"} <= set(map(ROLES.get, headings))


def roles_of(cells: list[str], own_kinds: Collection[str]) -> list[str]:
    """What the column under each heading holds."""
    headings, kinds = [_plain(cell) for cell in cells], _KINDS.union(map(_plain, own_kinds))
    roles = [ROLES.get(heading, "") for heading in headings]
    asker, shower = roles.index("asker"), roles.index("shower")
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


def without_counters(cells: list[str], roles: list[str]) -> list[str]:
    """The row with its number, turn or date blanked. A first column of numbers needs no heading."""

    def counts(at: int, cell: str) -> bool:
        if at == 0 and roles[:1] == [""]:
            return cell.strip().isdigit()
        return roles[at : at + 1] == ["counter"] and bool(_COUNT.fullmatch(cell))

    return ["" if counts(at, cell) else cell for at, cell in enumerate(cells)]


def row_of(cells: list[str], roles: list[str]) -> CellsByRole | None:
    """The filled cells by role, or None for a row that has the notation in it."""
    filled = [cell.strip() for cell in cells if cell.strip()]
    if not roles or (filled and filled[0].startswith("#")):
        return None
    row: CellsByRole = {}
    for cell, role in zip_longest(cells, roles, fillvalue=""):
        if cell.strip(f" \t\n{DASHES}"):
            text = " ".join(cell.split())
            row[role] = f"{row[role]}, {text}" if role in row else text
    asker, named = words_in(row.get("asker", "")), words_in(row.get("named", ""))
    has_note = "comment" in row and len(filled) > 1
    is_alone = len(filled) - has_note == 1 and ("asker" in row or bool(cells[0].strip()))
    is_event = not VERBS.keys().isdisjoint([*asker[1:], *named[:1]])
    is_header = ":" in words_in(cells[0])[1:]
    return None if is_alone or is_event or is_header else row


def said_by(row: CellsByRole, next_row: CellsByRole | None) -> Iterator[str]:
    """The row as lines of the notation. With no asker it goes on with the question above it."""
    if "" in row:
        raise BadInput(f"{quote(row[''])} is in a column with no heading")
    if "counter" in row:
        raise BadInput(f"{quote(row['counter'])} is in a column for numbers; move it to notes")
    if "asker" in row:
        to = f"{as_name(row['to'])}: " if "to" in row else ""
        yield f"{as_name(row['asker'])} asks {to}{row.get('named', '')}"
    elif "named" in row or "to" in row:
        raise BadInput("the row does not say who asks")
    if "passes" in row and _plain(row["passes"]) not in _NOBODY:
        yield f"{', '.join(map(as_name, _items(row['passes'])))} pass"
    card = row.get("card", "")
    if "shower" in row:
        yield from _shows(row["shower"], card)
    elif card and _plain(card) not in _NO_CARD:
        raise BadInput(f"the row does not say who showed {quote(card)}")
    elif "asker" in row and {"asker", "passes", "shower"}.isdisjoint(next_row or ()):
        yield "the question lapses"  # which a next question would imply
    if "comment" in row:
        yield f"# {row['comment']}"


def _shows(showers: str, cards: str) -> Iterator[str]:
    if showers == "?":
        raise BadInput("say who showed a card, or leave the cell empty if nobody did")
    if _plain(cards) in _NO_CARD and _plain(showers) not in _NOBODY:
        raise BadInput(f'{quote(cards)} could be a pass or a card not seen; write "?" for that')
    each = _items(showers)
    shown = [] if cards == "?" or _plain(cards) in _NO_CARD else _items(cards)
    if len(shown) not in (0, len(each)):
        raise BadInput('give one card or "?" for each player who showed, in the same order')
    for who, card in zip_longest(each, shown, fillvalue=""):
        yield f"{as_name(who)} shows {card}"


def _items(cell: str) -> list[str]:
    return [item.strip() for item in re.findall(rf"(?:{QUOTED}|[^,;])+", cell) if item.strip()]


def as_name(cell: str) -> str:
    """A cell that is all one name, which an apostrophe may keep from being a formula."""
    cell = re.sub(r"^'(?=[=+@-])", "", cell.strip())
    is_safe = re.fullmatch(QUOTED, cell) or not re.search(r'[:,;=?#"]', cell)
    return cell if is_safe else in_quotes(cell)


def words_in(cell: str) -> list[str]:
    with suppress(BadInput):
        return [token.word for token in tokens(cell)]
    return []


def _plain(cell: str) -> str:
    text = re.sub(r"_|(?<=card)(?=[0-9])", " ", cell.strip(' "*:?.\t').casefold())
    return " ".join(text.split())
