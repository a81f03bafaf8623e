"""Changing the text of a record, and leaving all else in it as it is.

Only the lines that hold a changed event or header are written again, and each keeps its comment.
The new text is then read back. It is accepted only if it gives just the record that was meant,
with every comment, so no edit can change the meaning of another line unnoticed.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import groupby

from khfs_ref import BadInput, Record
from khfs_ref.records.files import decoded, is_json, normalised
from khfs_ref.records.notation.headers import header_in, unreserved_header_in
from khfs_ref.records.notation.lines import Line, read_line
from khfs_ref.records.notation.reader import record_from_text
from khfs_ref.records.notation.spreadsheet import has_table, is_surely_sheet
from khfs_ref.records.notation.writer import Writer
from khfs_verify.web.entries import (
    Edit,
    Events,
    as_line,
    edited,
    entries_of,
    positions_of,
    with_entries,
)

TEXT_ONLY = "notes are kept as text; write that with: khfs convert FILE -o notes.txt"
_SETTING = ("rules", "kind", "players", "hand", "sizes", "face up")


class NotesText:
    """The content of a file of notes. ``record`` is None if it has only comments, or nothing.

    Raises :class:`BadInput` unless it is a seat's or a spectator's record in the text notation.
    """

    def __init__(self, data: bytes) -> None:
        self.data = data
        text = decoded(data)
        self._lines = re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text)
        self._newline = next(iter(re.findall(r"\r\n?|\n", text[:100_000])), "\n")
        self.record: Record | None = None
        text = normalised(text)
        if is_json(text) or has_table(text) or is_surely_sheet(text):
            raise BadInput(TEXT_ONLY)
        if re.search(r"(?m)^[^\S\n]*+[^#\s]", text):
            self.record = record_from_text(text)
            if self.record.is_full:
                raise BadInput("this is a full record, not one player's notes; see khfs replay")

    def changed(self, edit: Edit, setting: Record | None = None) -> "NotesText":
        """With this edit, and with the rules, players and cards of any new ``setting``."""
        old = self.record or setting
        assert old
        entries = entries_of(old)
        meant = edited(entries, edit)
        record = with_entries(setting or old, meant)
        headers = self._new_headers(record) if setting else {}
        if old.card_owed:  # which speaks of the end of the record, and an edit may move that
            headers |= {line: [] for line, _ in self._headers(("phase",))}
            edit = {number: [entries[number]] for number in _with_a_card_owed(old)} | edit
        written = _parts_by_line(old, {})
        by_line = _parts_by_line(old, edit) | {self._new_last_line: edit.get(len(entries), [])}
        # A line such as "Cy had the pipe" depends on those around it. If one would now be read
        # otherwise, or a player is renamed, all the events are written out.
        for kept in (written if record.names == old.names else {}), {}:
            codes = {
                line: self._codes(line, parts, kept.get(line, []), record)
                for line, parts in by_line.items()
                if parts != kept.get(line, []) or (line in written and not kept)
            }
            text = "".join(self._rewritten(codes | headers))
            with suppress(BadInput):
                new = NotesText(text.encode(json.detect_encoding(self.data), "backslashreplace"))
                if new._reads_as(record, meant) and self._has_the_comments(new):
                    return new
        raise BadInput("the file would not read as it is meant to; make this change in an editor")

    def _new_headers(self, record: Record) -> dict[int, list[str]]:
        """Each takes the line of an old one of its name. If there is none, it follows the last.

        Headers that say what they did keep their spelling.
        """
        old = list(self._headers(_SETTING))
        were = _headers_of(self.record) if self.record else {}
        headers: dict[int, list[str]] = {line: [] for line, _ in old}
        line = min(headers, default=self._new_last_line)
        now = _headers_of(record)
        if any(name == "kind" for _, name in old):  # a kind and the rules line make a deck together
            were = {name: codes for name, codes in were.items() if name not in ("kind", "rules")}
        for name, codes in now.items():
            lines = [at for at, other in old if other == name]
            if codes == were.get(name) and lines:
                codes = [self._split(at)[1] for at in lines]
            for code in codes:
                line = lines.pop(0) if lines else line
                headers.setdefault(line, []).append(code)
        if not old:
            headers[line].append("")
        return headers

    def _codes(
        self, line: int, parts: list[Events], old: list[Events], record: Record
    ) -> list[str]:
        """A line that only gets an entry above it keeps its spelling."""
        if old and parts[1:] == old:
            return [as_line(parts[0], record), self._split(line)[1]]
        return [as_line(part, record) for part in parts]

    def _reads_as(self, setting: Record, entries: list[Events]) -> bool:
        record = self.record
        assert record
        return entries_of(record) == entries and with_entries(record, entries) == setting

    def _has_the_comments(self, new: "NotesText") -> bool:
        if self.record is None or new.record is None:
            return True  # no line was there to be written again
        return [each.text for each in self.record.comments] == [c.text for c in new.record.comments]

    def _rewritten(self, new_lines: dict[int, list[str]]) -> Iterator[str]:
        """``new_lines`` has the lines of code that take the place of a line's own."""
        for number, line in enumerate([*self._lines, ""], 1):
            if number in new_lines:
                mark, _, comment = self._split(number)
                *codes, last = new_lines[number] or [""]
                yield from (code + self._newline for code in codes)
                if new_lines[number] or comment:
                    yield (mark + last + comment if last else comment.lstrip()) + self._newline
            elif line:
                yield line if line[-1] in "\r\n" else line + self._newline

    def _split(self, number: int) -> tuple[str, str, str]:
        """What stands before a line's code, the code, and any comment with the space before it."""
        text = "".join(self._lines[number - 1 : number]).rstrip("\r\n")
        for line in read_line(number, text):
            before, code, after = text.removesuffix(line.comment).rpartition(line.code or "#")
            return before, code, line.comment and after + line.comment
        return "", "", ""

    def _headers(self, names: tuple[str, ...]) -> Iterator[tuple[int, str]]:
        """The line and the name of each header that has one of these names."""
        of_events = set(self.record.lines) if self.record else set()
        for number, text in enumerate(self._lines, 1):
            for line in [] if number in of_events else read_line(number, text.rstrip("\r\n")):
                if (name := _header_name(line)) in names:
                    yield number, name

    @property
    def _new_last_line(self) -> int:
        return len(self._lines) + 1


def _header_name(line: Line) -> str:
    header = header_in(line) or unreserved_header_in(line)
    return header.name if header else ""


def _headers_of(record: Record) -> dict[str, list[str]]:
    """The lines that set the game up, less its house rules, by name."""
    bare = replace(record, rules=record.rules.without_house(), card_owed=False)
    lines = groupby(Writer(bare).headers(), key=lambda code: _header_name(Line(0, code)))
    return {name: list(codes) for name, codes in lines}


def _with_a_card_owed(record: Record) -> list[int]:
    pairs = zip(entries_of(record), positions_of(record.events), strict=True)
    return [number for number, (events, written) in enumerate(pairs) if len(events) > len(written)]


def _parts_by_line(record: Record, edit: Edit) -> dict[int, list[Events]]:
    """For each line with events, the part of each entry that is to stand on it.

    What takes an entry's place goes whole on that entry's first line.
    """
    by_line: dict[int, list[Events]] = {line: [] for line in record.lines}
    entries = entries_of(record)
    for number, positions in enumerate(positions_of(record.events)):
        new = edit.get(number, [])
        is_inserted_before = len(new) > 1 and new[-1] == entries[number] and not record.card_owed
        by_line[record.lines[positions[0]]] += new[:-1] if is_inserted_before else new
        if number not in edit or is_inserted_before:
            for line, some in groupby(positions, key=record.lines.__getitem__):
                by_line[line].append(tuple(record.events[at] for at in some))
    return by_line
