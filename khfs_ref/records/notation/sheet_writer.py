"""Writing a record for a spreadsheet: the header lines, and then a question in each row."""

import csv
import io
from collections.abc import Iterator, Sequence
from contextlib import suppress

from khfs_ref.core import engine, moves
from khfs_ref.core.events import Ask, Gap, Pass, RecordEvent, Show
from khfs_ref.errors import BadInput
from khfs_ref.records.allowances import has_addressees
from khfs_ref.records.notation.reader import record_from_text
from khfs_ref.records.notation.spreadsheet import ROLES, CellsByRole
from khfs_ref.records.notation.writer import Writer
from khfs_ref.records.record import Record


def record_to_sheet(record: Record, delimiter: str = ",") -> str:
    """``record`` as CSV or TSV. Reading it gives the same record back, and no cell is a formula.

    What a row of the table cannot say stands in the first column, in the notation.
    """
    writer = Writer(record)
    headers = [[line] for line in writer.headers()]
    text = _csv([*headers, [], *_QuestionRows(record, writer).rows()], delimiter)
    with suppress(BadInput):
        if record_from_text(text) == record:
            return text
    # Some name reads as a heading or a keyword when it has a cell to itself.
    lines = ([_cell(line)] for line in writer.events())
    return _csv([*headers, [], ["asker", "cards", "shower", "card"], *lines], delimiter)


class _QuestionRows:
    def __init__(self, record: Record, writer: Writer) -> None:
        self._record = record
        self._writer = writer
        self._deal = moves.stand_in(record.rules, record.players)
        self._named = [f"card {count}" for count in range(1, len(record.rules.deck.kinds) + 1)]

    def rows(self) -> Iterator[list[str]]:
        rows: list[CellsByRole] = []
        written = list(self._writer.events())
        for events in reversed(list(_by_question(self._record.events))):
            is_followed = bool(rows) and self._named[0] in rows[-1]
            lines = written[-len(events) :]
            del written[-len(events) :]
            in_cells = self._question(events, lines[-1], is_followed)
            rows += reversed(in_cells or [{"asker": _cell(line)} for line in lines])
        to = ["to"] if has_addressees(self._record.rules) else []
        passes = ["passes"] if any("passes" in row for row in rows) else []
        columns = ["asker", *to, *self._named, *passes, "shower", "card"]
        yield ["asker", *to, *self._headings(), *passes, "shower", "card"]
        yield from ([row.get(column, "") for column in columns] for row in reversed(rows))

    def _headings(self) -> Sequence[str]:
        """The kinds, if they are plain words and every question has its cards in their order."""
        deck = self._record.rules.deck
        asked = {event.cards for event in self._record.events if isinstance(event, Ask)}
        is_plain = all(kind.isalpha() and kind.casefold() not in ROLES for kind in deck.kind_names)
        is_in_order = all(deck.sorted(cards) == cards for cards in asked)
        return deck.kind_names if is_plain and is_in_order else self._named

    def _question(
        self, events: list[RecordEvent], last_line: str, is_followed: bool
    ) -> list[CellsByRole]:
        """A row for the question and its first show, and one for each further show.

        There are none if the table cannot say it. ``is_followed`` says that a question comes next.
        """
        ask = events[0]
        writer = self._writer
        seats = range(self._record.players)
        if not isinstance(ask, Ask) or len(ask.cards) != len(self._named):
            return []
        named = [seat for event in events for seat in _seats_in(event)]
        if any(seat not in seats for seat in named) or ask.to not in (None, *seats):
            return []
        rows = [dict(zip(self._named, (self._card(card) for card in ask.cards), strict=True))]
        rows[0]["asker"] = writer.seat(ask.player)
        if ask.to is not None:
            rows[0]["to"] = writer.seat(ask.to)
        everyone = [Pass(seat) for seat in engine.answerers(self._deal, ask.player, ask.to)]
        if events[1:] == everyone:
            is_plain = self._record.is_full and not is_followed  # elsewhere it draws a warning
            return [rows[0] | {"shower": "" if is_plain else "nobody"}]
        if not is_followed and not any(isinstance(event, Show | Gap) for event in events):
            return []  # an empty cell would say that the question lapsed
        for event in events[1:]:
            if "shower" in rows[-1]:
                rows.append({})
            row = rows[-1]
            if isinstance(event, Gap):
                row["shower"] = last_line.removesuffix(" shows") if event.showed else "not noted"
            elif isinstance(event, Show):
                row["shower"] = writer.seat(event.player)
                row["card"] = "" if event.card is None else self._card(event.card)
            elif isinstance(event, Pass):
                who = writer.seat(event.player)
                row["passes"] = f"{row['passes']}, {who}" if "passes" in row else who
        return rows

    def _card(self, card: str) -> str:
        """The card, quoted if need be: a spreadsheet would take 007 for the number 7."""
        word = self._writer.cards([card])
        return f'"{word}"' if word[0].isdigit() and not word[-1].isalpha() else word


def _by_question(events: Sequence[RecordEvent]) -> Iterator[list[RecordEvent]]:
    """Each question with the answers that follow it, and each other event alone."""
    group: list[RecordEvent] = []
    for event in events:
        is_open = bool(group) and isinstance(group[0], Ask) and not isinstance(group[-1], Gap)
        if group and not (is_open and isinstance(event, Pass | Show | Gap)):
            yield group
            group = []
        group.append(event)
    if group:
        yield group


def _seats_in(event: RecordEvent) -> Sequence[object]:
    return (event.showed or ()) if isinstance(event, Gap) else [event.player]


def _cell(line: str) -> str:
    """The line, with "seat" before a negative seat, which a spreadsheet takes for a formula."""
    return f"seat {line}" if line.startswith("-") else line


def _csv(rows: list[list[str]], delimiter: str) -> str:
    text = io.StringIO()
    width = max(map(len, rows))
    padded = (row + [""] * (width - len(row)) for row in rows)
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(padded)
    return text.getvalue()
