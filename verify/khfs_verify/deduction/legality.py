"""Is a record legal? The engine replays it; the model says whether any deal fits a partial one."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from khfs_ref import Pass, Record, Show
from khfs_ref.errors import quote
from khfs_ref.records.referee import Transcript, transcribe

if TYPE_CHECKING:
    from khfs_verify.deduction.unsat_cores import DealSolver


@dataclass(frozen=True)
class Verdict:
    """Whether a record is legal and, if not, the first event and the first rule at fault.

    ``event`` counts from 0 as written, and is None for a bad deal. If no deal fits a seat's or a
    spectator's record, ``conflicts`` lists earlier events that cannot all be true with that one.
    ``house`` is the name of the house rule that is broken, if ``rule`` is HOUSE-1.
    """

    ok: bool
    event: int | None = None
    line: int | None = None
    rule: str | None = None
    reason: str | None = None
    conflicts: tuple[int, ...] = ()
    house: str | None = None

    def to_json(self) -> dict[str, Any]:
        """The verdict as ``khfs check --json`` prints it."""
        found = {key: value for key, value in vars(self).items() if key != "house" or value}
        return {"ok": True} if self.ok else {**found, "conflicts": list(self.conflicts)}


class IllegalRecord(Exception):
    """A record that had to be legal is not. ``verdict`` says where and why."""

    def __init__(self, verdict: Verdict) -> None:
        place = "the deal" if verdict.event is None else f"event {verdict.event}"
        super().__init__(f"{place} breaks {verdict.rule}: {verdict.reason}")
        self.verdict = verdict


def check(record: Record) -> Verdict:
    """Judge a record of any kind. Raises :class:`Undecided` if the solver gives up, and
    :class:`BadInput` for a house rule that cannot be read."""
    return judge(transcribe(record))


def judge(transcript: Transcript, deals: "DealSolver | None" = None) -> Verdict:
    """``deals`` may give the solver of this transcript's evidence, if it is at hand."""
    record, breach = transcript.record, transcript.breach
    verdict = None
    if record.is_full:
        verdict = _broken_house_rule(transcript) if record.rules.house else None
    elif has_a_deal(transcript) and (transcript.entries or record.rules.house):
        verdict = _impossible(transcript, deals)
    if verdict or breach is None:
        return verdict or Verdict(ok=True)
    return Verdict(False, breach.event, _line(record, breach.event), breach.rule, breach.reason)


def has_a_deal(transcript: Transcript) -> bool:
    """Whether the table, the hands and their sizes are in order, whatever the events are."""
    return transcript.breach is None or transcript.breach.event is not None


def insist_on_legal(transcript: Transcript) -> None:
    if not (verdict := judge(transcript)).ok:
        raise IllegalRecord(verdict)


# The formulas' parser and Z3 are slow to load, and most full records need neither.
def _broken_house_rule(transcript: Transcript) -> Verdict | None:
    from khfs_verify.games.house_rules import conditions

    for event, name, *_ in conditions(transcript):
        reason = f"the house rule {quote(name)} does not hold"
        return Verdict(False, event, _line(transcript.record, event), "HOUSE-1", reason, (), name)
    return None


def _impossible(transcript: Transcript, deals: "DealSolver | None") -> Verdict | None:
    from khfs_verify.deduction.evidence import THE_DEAL, gather
    from khfs_verify.deduction.unsat_cores import DealSolver, first_conflict

    conflict = first_conflict(deals or DealSolver(gather(transcript)))
    if conflict is None:
        return None
    record, clue = transcript.record, conflict.clue
    event = None if clue.entry is THE_DEAL else clue.entry.position
    reason = "no deal fits this event"
    if clue.house is not None:
        reason = f"the house rule {quote(clue.house)} holds on no deal that fits"
    elif clue.entry.implied and isinstance(implied := clue.entry.event, Pass | Show):
        what = "passed" if isinstance(implied, Pass) else "owes a card"
        reason += f", which implies that {record.name_of(implied.player)} {what}"
    line = _line(record, event)
    return Verdict(False, event, line, clue.rule, reason, conflict.earlier, clue.house)


def _line(record: Record, event: int | None) -> int | None:
    return record.lines[event] if event is not None and event < len(record.lines) else None
