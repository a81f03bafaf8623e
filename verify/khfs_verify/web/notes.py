"""A player's notes of a real game, with their file as the only store.

The file is read again for each request, and a digest of its bytes is the version. A change is made
to those very bytes, and swapped in only if the file still holds them. So an edit from outside shows
up and is never overwritten, and a reply tells only of what is on the disk.
"""

import os
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import NamedTuple

from khfs_ref import BadInput, Record, record_to_text
from khfs_ref.errors import printable
from khfs_ref.records.files import file_name, read_bytes
from khfs_ref.records.referee import transcribe
from khfs_verify.deduction.legality import has_a_deal
from khfs_verify.runtime.files import OutputFile
from khfs_verify.web import setup
from khfs_verify.web.analysis import Analysis
from khfs_verify.web.commands import (
    Command,
    FormName,
    Json,
    Mend,
    Open,
    Redo,
    Remove,
    Setting,
    SetUp,
    Tap,
    Undo,
    button,
    in_one_line,
)
from khfs_verify.web.corrections import candidates, corrections
from khfs_verify.web.desk import Desk, Stale
from khfs_verify.web.editing import NotesText
from khfs_verify.web.entries import edit_for, entries_of, in_words, open_question, removal, split
from khfs_verify.web.forms import Form, plain_step
from khfs_verify.web.note_forms import NoteForms, tap_of

_FORMS: dict[FormName, str] = {"question": "Question", "guess": "Guess", "glimpse": "Glimpse"}


class _Change(NamedTuple):
    """The file's bytes ``before`` and ``after`` a change, and the words for it and for its undo."""

    before: bytes
    after: bytes
    said: str
    undone: str


class Notes(Desk):
    """Raises :class:`BadInput` if the file holds anything but notes."""

    def __init__(self, file: OutputFile) -> None:
        super().__init__()
        self._file = file
        self._done: list[_Change] = []
        self._undone: list[_Change] = []
        self._now: Analysis | None = None
        self._earlier: Analysis | None = None
        self._trouble = ""
        try:
            self._take(NotesText(self._read()), "")
        except BadInput as error:
            raise BadInput.at(f"{file_name(file.name)}: ", error) from None

    def _read(self) -> bytes:
        return read_bytes(self._file.path) if self._file.path.exists() else b""

    def _take(self, text: NotesText, said: str) -> None:
        if self._now:
            self._now.rivals.abandon()
        self._text = text
        self._said = said
        self._earlier, self._now = self._now, None
        if text.record and has_a_deal(transcript := transcribe(text.record, hints=False)):
            self._now = Analysis(transcript)

    def _version(self) -> str:
        try:
            data = self._read()
            if data != self._text.data:
                self._take(NotesText(data), "The file was changed from outside.")
                self._done.clear()
                self._undone.clear()
            self._trouble = ""
        except BadInput as error:
            self._trouble = in_one_line(error)
        return sha256(self._text.data + self._trouble.encode()).hexdigest()[:16]

    def _analysis(self) -> Analysis | None:
        return self._now

    def _state(self) -> Json:
        record = self._text.record
        name = printable(Path(self._file.name).name)
        state: Json = {
            "title": printable((record and record.title) or name),
            "setup": {**setup.choices(), "setting": record and setup.setting_of(record)},
            "said": [self._said] if self._said else [],
        }
        if self._now:
            state |= self._now.to_json(self._earlier)
            state["step"] = self._first_step(self._now)
            next_asker = NoteForms(self._now, None, replaces=False).next_asker()
            state["isOwnTurn"] = next_asker == self._now.record.owner
            for at, entry in enumerate(state["entries"]):
                entry["command"] = Open(at)
            if self._now.entries and not self._said:
                state["said"] = [f"Last entry: {state['entries'][-1]['text']}"]
        elif record and (breach := transcribe(record).breach):
            state["trouble"] = f"The set-up in {name} cannot be: {printable(breach.reason)}."
        if self._trouble:
            state["trouble"] = f"Mend {name} in an editor, for it cannot be read: {self._trouble}"
            state["step"] = plain_step("Nothing can be entered until the file is mended.", [])
        return state

    def _first_step(self, analysis: Analysis) -> Json:
        if analysis.is_over:
            return plain_step("The game is over.", self._undoing(analysis))
        at = _open_entry(analysis)
        tap = Tap("question", asking="") if at is None else tap_of(analysis.record, at)
        return self._tapped(tap, analysis) or {}

    def _do(self, command: Command) -> Json | None:
        if self._trouble:
            raise BadInput(f"the file cannot be read: {self._trouble}")
        analysis = self._now
        entries = len(analysis.entries) if analysis else 0
        match command:
            case SetUp(setting, True) if analysis:
                self._start_anew(setting, analysis.record)
            case SetUp(setting):
                self._set_up(setting)
            case Open(at) | Remove(at) | Tap(at=int(at)) if at >= entries:
                raise BadInput("there is no such entry")
            case Tap(form) if analysis and form in _FORMS:
                return self._tapped(command, analysis)
            case Open(at) if analysis:
                return self._tapped(tap_of(analysis.record, at), analysis)
            case Remove(at) if analysis:
                removed = self._text.changed(removal(analysis.record, at))
                words = analysis.in_words(at)
                self._change(removed, f"Removed: {words}", f"Put back: {words}")
            case Mend(number) if analysis:
                self._mend(number, analysis)
            case Undo() if self._done or entries:
                change = self._done[-1] if self._done else self._last_entry()
                self._write(NotesText(change.before), change.undone)
                del self._done[-1:]
                self._undone.append(change)
            case Redo() if self._undone:
                self._write(NotesText(self._undone[-1].after), self._undone[-1].said)
                self._done.append(self._undone.pop())
            case _:
                raise BadInput("that cannot be done now")
        return None

    def corrections(self, version: str) -> Json:
        with self.lock:
            analysis, text = self.analysis(version), self._text
        return corrections(analysis, text)

    def _mend(self, number: int, analysis: Analysis) -> None:
        mend = next((each for n, each in enumerate(candidates(analysis)) if n == number), None)
        if mend is None:
            raise BadInput("there is no such correction")
        said = analysis.names.isolated(f"Corrected. {mend.heading} {mend.label}.")
        self._change(self._text.changed(mend.edit, mend.setting), said, "The correction is undone.")

    def _last_entry(self) -> _Change:
        """What to undo if no change was made here: as if the last entry had just been saved."""
        assert self._now
        last = len(self._now.entries) - 1
        without = self._text.changed(removal(self._now.record, last))
        words = self._now.in_words(last)
        return _Change(without.data, self._text.data, f"Saved: {words}", f"Undone: {words}")

    def _set_up(self, setting: Setting) -> None:
        old = self._text.record
        new = setup.record_of(setting, old)
        text = self._text.changed(setup.moved_entries(old, new) if old else {}, new)
        if old:
            self._change(text, "The set-up is changed.", "The set-up is as it was.")
        else:
            self._write(text, "Set up. Enter each question as it is asked.")

    def _start_anew(self, setting: Setting, old: Record) -> None:
        new = setup.record_of(setting, old)
        text = NotesText(record_to_text(new).encode())
        path = self._file.path
        copies = (path.with_stem(f"{path.stem}-{number}") for number in count(1))
        copy = next(each for each in copies if not os.path.lexists(each))
        if not OutputFile(copy, force=True).swap(b"", self._text.data):
            raise Stale
        said = f"A new game. The last one is kept in {printable(copy.name)}."
        self._change(text, said, "The last game is back.")
        self._earlier = None

    def _tapped(self, tap: Tap, analysis: Analysis) -> Json | None:
        is_correction = tap.replaces and tap.at is not None
        form = Form(tap, analysis.names)
        events = form.run(NoteForms(analysis, tap.at, replaces=is_correction).fill)
        is_answer = is_correction and tap.at == _open_entry(analysis)
        if events is None or tap.asking is not None:
            doing = "Correcting" if tap.replaces else "Inserting before"
            doing = "Answering" if is_answer else doing
            title = "" if tap.at is None else f"{doing} {analysis.name_of(tap.at)}"
            return form.step(self._links(tap, analysis, is_answer=is_answer), title)
        text = self._text.changed(edit_for(analysis.record, events, tap.at, replaces=is_correction))
        words = " ".join(in_words(entry, analysis.names) for entry in split(events))
        if tap.at is not None and is_correction and not is_answer:
            self._change(text, f"Corrected: {words}", f"Put back: {analysis.in_words(tap.at)}")
        else:
            how = "Saved" if tap.at is None or is_answer else "Inserted"
            self._change(text, f"{how}: {words}", f"Undone: {words}")
        return None

    def _links(self, tap: Tap, analysis: Analysis, *, is_answer: bool) -> list[Json]:
        if tap.replaces and tap.at is not None:
            return [
                button("Remove", Remove(tap.at)),
                button("Insert before", Tap("question", at=tap.at)),
                button("Leave open", Tap("question")) if is_answer else button("Cancel", None),
            ]
        if tap.picks.keys() - {"seat", "holds"}:  # another form would drop these picks
            return [button("Cancel", None)]
        is_begun = tap.at is not None or tap.form != "question"
        return [
            *(button(_FORMS[form], Tap(form, at=tap.at)) for form in _FORMS if form != tap.form),
            *([button("Cancel", None)] if is_begun else self._undoing(analysis)),
        ]

    def _undoing(self, analysis: Analysis) -> list[Json]:
        undo = [button("Undo", Undo())] if self._done or analysis.entries else []
        return undo + ([button("Redo", Redo())] if self._undone else [])

    def _change(self, text: NotesText, said: str, undone: str) -> None:
        change = _Change(self._text.data, text.data, said, undone)
        self._write(text, said)
        if change.before != change.after:
            self._done.append(change)
            self._undone.clear()

    def _write(self, text: NotesText, said: str) -> None:
        if not self._file.swap(self._text.data, text.data):
            raise Stale
        self._take(text, said)


def _open_entry(analysis: Analysis) -> int | None:
    """The question that waits for its answer. One for which a card is owed has had it."""
    return open_question(entries_of(analysis.record), analysis.record)
