"""Changing the text of a record, and leaving all else in it as it is.

Only the lines that hold a changed event or header are written again, and each keeps its comment.
The new text is then read back. It is accepted only if it gives just the record that was meant,
with every comment, so no edit can change the meaning of another line unnoticed.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import chain

from khfs_ref import BadInput, Record, Show
from khfs_ref.records.files import decoded, is_json, normalised
from khfs_ref.records.notation.headers import header_in, unreserved_header_in
from khfs_ref.records.notation.lines import read_line
from khfs_ref.records.notation.reader import record_from_text
from khfs_ref.records.notation.spreadsheet import has_table, is_surely_sheet
from khfs_ref.records.notation.writer import Writer
from khfs_ref.records.referee import transcribe
from khfs_verify.web.entries import Events, as_line, entries_of, events_at

TEXT_ONLY = "notes are kept as text; write that with: khfs convert FILE -o notes.txt"
_SETTING = ("rules", "kind", "players", "hand", "sizes", "face up")

_ByLine = dict[int, list[Events]]  # for each line, the part of each entry that stands on it
_NewLines = Mapping[int, list[str]]  # what takes the place of a line's code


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

    def with_entry(self, events: Events, at: int | None, *, replaces: bool) -> "NotesText":
        """With these events before the entry ``at``, in its place, or at the end.

        With no events, the entry that is replaced is removed.
        """
        record = self.record
        assert record
        if record.card_owed and (owing := transcribe(record).owing) is not None:
            shown = self._with_show_owed(record, Show(owing, None))
            return shown.with_entry(events, at, replaces=replaces)
        parts = _parts_by_line(record)
        written = {line: [part for _, part in on_line] for line, on_line in parts.items()}
        by_line = dict(written)
        new = [events] if events else []
        if at is None:
            by_line[self._new_last_line] = new
        else:
            for line, on_line in parts.items():
                by_line[line] = []
                for entry, part in on_line:
                    if entry == at:
                        by_line[line] += new
                        new = []
                    if entry != at or not replaces:
                        by_line[line].append(part)
        return self._with_events(record, written, by_line, {})

    def with_setting(self, setting: Record, entries: Mapping[int, Events]) -> "NotesText":
        """With the rules, players and cards of ``setting``, and its other ``entries`` by number."""
        bare = replace(setting, rules=setting.rules.without_house(), card_owed=False)
        lines = list(self._headers(_SETTING)) or [self._new_last_line]
        headers: dict[int, list[str]] = {line: [] for line in lines}
        headers[lines[0]] = [*Writer(bare).headers(), *([] if self.record else [""])]
        parts = _parts_by_line(self.record) if self.record else {}
        written = {line: [part for _, part in on_line] for line, on_line in parts.items()}
        left = dict(entries)
        by_line = {
            line: list(filter(None, (left.pop(n, ()) if n in entries else p for n, p in on_line)))
            for line, on_line in parts.items()
        }
        is_renamed = self.record is not None and self.record.names != setting.names
        return self._with_events(setting, {} if is_renamed else written, by_line, headers)

    def _with_show_owed(self, record: Record, show: Show) -> "NotesText":
        """``phase: show`` speaks of the end of the record, which an edit may move."""
        written = {n: [part for _, part in parts] for n, parts in _parts_by_line(record).items()}
        by_line: _ByLine = {**written, self._new_last_line: [(show,)]}
        headers: _NewLines = {line: [] for line in self._headers(("phase",))}
        return self._with_events(replace(record, card_owed=False), written, by_line, headers)

    def _with_events(
        self, setting: Record, written: _ByLine, by_line: _ByLine, headers: _NewLines
    ) -> "NotesText":
        """A line such as "Cy had the pipe" depends on those around it. If one would now be read
        otherwise, all the events are written out."""
        meant = replace(setting, events=tuple(chain(*chain(*by_line.values()))), lines=())
        for kept in written, {}:
            codes = {
                line: self._codes(line, parts, kept.get(line), meant)
                for line, parts in by_line.items()
                if parts != kept.get(line)
            }
            text = "".join(self._rewritten({**codes, **headers}))
            data = text.encode(json.detect_encoding(self.data), "backslashreplace")
            with suppress(BadInput):
                edited = NotesText(data)
                if edited.record == meant and self._has_the_comments(edited.record):
                    return edited
        raise BadInput("the file would not read as it is meant to; make this change in an editor")

    def _codes(
        self, line: int, parts: list[Events], old: list[Events] | None, record: Record
    ) -> list[str]:
        """A line that only gets an entry above it keeps its spelling."""
        if old and parts[1:] == old:
            return [as_line(parts[0], record), self._split(line)[1]]
        return [as_line(part, record) for part in parts]

    def _has_the_comments(self, edited: Record) -> bool:
        comments = self.record.comments if self.record else edited.comments
        return [each.text for each in comments] == [each.text for each in edited.comments]

    def _rewritten(self, new_lines: _NewLines) -> Iterator[str]:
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

    def _headers(self, names: tuple[str, ...]) -> Iterator[int]:
        of_events = set(self.record.lines) if self.record else set()
        for number, text in enumerate(self._lines, 1):
            for line in [] if number in of_events else read_line(number, text.rstrip("\r\n")):
                header = header_in(line) or unreserved_header_in(line)
                if header and header.name in names:
                    yield number

    @property
    def _new_last_line(self) -> int:
        return len(self._lines) + 1


def _parts_by_line(record: Record) -> dict[int, list[tuple[int, Events]]]:
    """For each line with events, each entry that has some there: its number, and those events."""
    by_line: dict[int, list[tuple[int, Events]]] = {line: [] for line in record.lines}
    for number, positions in enumerate(entries_of(record.events)):
        on_line = defaultdict(list)
        for position in positions:
            on_line[record.lines[position]].append(position)
        for line, some in on_line.items():
            by_line[line].append((number, events_at(record, some)))
    return by_line
