"""Is a record legal? The engine replays it; the model says whether any deal fits a partial one."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from khfs_ref import Pass, Record
from khfs_ref.records.referee import Transcript, transcribe

if TYPE_CHECKING:
    from khfs_verify.knowledge.deal_solver import DealSolver


@dataclass(frozen=True)
class Verdict:
    """Whether a record is legal and, if not, the first event and the first rule at fault.

    ``event`` counts from 0 as written, and is None for a bad deal. If no deal fits a seat's or a
    spectator's record, ``conflicts`` lists earlier events that cannot all be true with that one.
    """

    ok: bool
    event: int | None = None
    line: int | None = None
    rule: str | None = None
    reason: str | None = None
    conflicts: tuple[int, ...] = ()

    def to_json(self) -> dict[str, Any]:
        """The verdict as ``khfs check --json`` prints it."""
        return {"ok": True} if self.ok else {**vars(self), "conflicts": list(self.conflicts)}


class IllegalRecord(Exception):
    """A record that had to be legal is not. ``verdict`` says where and why."""

    def __init__(self, verdict: Verdict) -> None:
        place = "the deal" if verdict.event is None else f"event {verdict.event}"
        super().__init__(f"{place} breaks {verdict.rule}: {verdict.reason}")
        self.verdict = verdict


def check(record: Record) -> Verdict:
    """Judge a record of any kind. Raises :class:`Undecided` if the solver gives up."""
    return judge(transcribe(record))


def judge(transcript: Transcript, deals: "DealSolver | None" = None) -> Verdict:
    """``deals`` may give the solver of this transcript's evidence, if it is at hand."""
    record, breach = transcript.record, transcript.breach
    if not record.is_full and transcript.entries and (verdict := _impossible(transcript, deals)):
        return verdict
    if breach is None:
        return Verdict(ok=True)
    return Verdict(False, breach.event, _line(record, breach.event), breach.rule, breach.reason)


def _impossible(transcript: Transcript, deals: "DealSolver | None") -> Verdict | None:
    # Z3 is slow to load, and a full record never needs it.
    from khfs_verify.knowledge.deal_solver import DealSolver, first_conflict
    from khfs_verify.knowledge.evidence import gather

    conflict = first_conflict(deals or DealSolver(gather(transcript)))
    if conflict is None:
        return None
    record, entry = transcript.record, conflict.clue.entry
    reason = "no deal fits this event"
    if entry.implied:
        what = "passed" if isinstance(entry.event, Pass) else "owes a card"
        reason += f", which implies that {record.name_of(entry.event.player)} {what}"
    line = _line(record, entry.position)
    return Verdict(False, entry.position, line, conflict.clue.rule, reason, conflict.earlier)


def _line(record: Record, event: int | None) -> int | None:
    return record.lines[event] if event is not None and event < len(record.lines) else None
