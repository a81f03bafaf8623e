"""A player's notes of a real game, with their file as the only store.

The file is read again for each request, and a digest of its bytes is the version. A change is made
to those very bytes, and swapped in only if the file still holds them. So an edit from outside shows
up and is never overwritten, and a reply tells only of what is on the disk.
"""

from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from khfs_ref import BadInput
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
    Open,
    Redo,
    Remove,
    Setting,
    SetUp,
    Tap,
    Undo,
    button,
)
from khfs_verify.web.desk import Desk, Stale
from khfs_verify.web.editing import NotesText
from khfs_verify.web.entries import in_words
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
        if text.record and has_a_deal(transcribe(text.record, hints=False)):
            self._now = Analysis(text.record)

    def _version(self) -> str:
        try:
            data = self._read()
            if data != self._text.data:
                self._take(NotesText(data), "The file was changed from outside.")
                self._done.clear()
                self._undone.clear()
            self._trouble = ""
        except BadInput as error:
            self._trouble = printable("; ".join(error.messages))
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
            for at, entry in enumerate(state["entries"]):
                entry["command"] = Open(at)
            if self._now.entries and not self._said:
                state["said"] = [f"Last entry: {state['entries'][-1]['text']}"]
        elif record and (breach := transcribe(record).breach):
            state["trouble"] = f"The set-up in {name} cannot be: {printable(breach.reason)}."
        if self._trouble:
            state["trouble"] = f"{name} cannot be read: {self._trouble}. Mend it in an editor."
            state["step"] = plain_step("Nothing can be entered until the file is mended.", [])
        return state

    def _first_step(self, analysis: Analysis) -> Json:
        if analysis.is_over:
            prompt = "The game is over. For another, start khfs table with a new file."
            return plain_step(prompt, self._undoing(analysis))
        at = analysis.open_entry
        tap = Tap("question", asking="") if at is None else tap_of(analysis, at)
        return self._tapped(tap, analysis) or {}

    def _do(self, command: Command) -> Json | None:
        if self._trouble:
            raise BadInput(f"the file cannot be read: {self._trouble}")
        analysis = self._now
        match command:
            case SetUp(setting):
                self._set_up(setting)
            case Open(at) | Remove(at) | Tap(at=int(at)) if not analysis or at >= len(
                analysis.entries
            ):
                raise BadInput("there is no such entry")
            case Tap(form) if analysis and form in _FORMS:
                return self._tapped(command, analysis)
            case Open(at) if analysis:
                return self._tapped(tap_of(analysis, at), analysis)
            case Remove(at) if analysis:
                removed = self._text.with_entry((), at, replaces=True)
                words = analysis.in_words(at)
                self._change(removed, f"Removed: {words}", f"Put back: {words}")
            case Undo() if self._done or (analysis and analysis.entries):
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

    def _last_entry(self) -> _Change:
        """What to undo if no change was made here: as if the last entry had just been saved."""
        assert self._now
        last = len(self._now.entries) - 1
        without = self._text.with_entry((), last, replaces=True)
        words = self._now.in_words(last)
        return _Change(without.data, self._text.data, f"Saved: {words}", f"Undone: {words}")

    def _set_up(self, setting: Setting) -> None:
        old = self._text.record
        new = setup.record_of(setting, old)
        text = self._text.with_setting(new, setup.moved_entries(old, new) if old else {})
        if old:
            self._change(text, "The set-up is changed.", "The set-up is as it was.")
        else:
            self._write(text, "Set up. Enter each question as it is asked.")

    def _tapped(self, tap: Tap, analysis: Analysis) -> Json | None:
        form = Form(tap, analysis.names)
        events = form.run(NoteForms(analysis, tap.at, replaces=tap.replaces).fill)
        if events is None or tap.asking is not None:
            title = "" if tap.at is None else analysis.name_of(tap.at)
            title = title and f"{'Correcting' if tap.replaces else 'Inserting before'} {title}"
            return form.step(self._links(tap, analysis), title)
        text = self._text.with_entry(events, tap.at, replaces=tap.replaces)
        words = in_words(events, analysis.names)
        if tap.at is not None and tap.replaces:
            self._change(text, f"Corrected: {words}", f"Put back: {analysis.in_words(tap.at)}")
        else:
            how = "Saved" if tap.at is None else "Inserted"
            self._change(text, f"{how}: {words}", f"Undone: {words}")
        return None

    def _links(self, tap: Tap, analysis: Analysis) -> list[Json]:
        if tap.replaces and tap.at is not None:
            is_open = tap.at == analysis.open_entry
            return [
                button("Remove", Remove(tap.at)),
                button("Insert before", Tap("question", at=tap.at)),
                button("Leave open", Tap("question")) if is_open else button("Cancel", None),
            ]
        is_begun = tap.at is not None or tap.picks.keys() - {"seat"} or tap.form != "question"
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
