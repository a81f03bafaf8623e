"""Whether a record is legal.

The engine replays the record, which judges a full record completely but for its house rules. A
seat's or a spectator's record hides the deal, so there Z3 also decides whether any deal fits the
evidence (``unsat_cores.py``).

Z3 and the parser of formulas are slow to load, and most full records need neither. So they are
imported only where they are used.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from khfs_ref import Pass, Record, Show
from khfs_ref.errors import printable, quote
from khfs_ref.records.referee import Transcript, transcribe
from khfs_verify.runtime import preload

if TYPE_CHECKING:
    from khfs_verify.deduction.unsat_cores import Conflict


@dataclass(frozen=True)
class Verdict:
    """Whether a record is legal and, if not, the first event and the first rule at fault.

    ``event`` counts from 0 as written, and is None for a bad deal. If no deal fits a seat's or a
    spectator's record, ``conflicts`` lists earlier events that cannot all be true with that one,
    if each is held to what the house rules demanded of it after all that had happened.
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
        if self.ok:
            return {"ok": True}
        fields = {**vars(self), "conflicts": list(self.conflicts)}
        if not self.house:
            del fields["house"]
        return fields


class IllegalRecord(Exception):
    """A record that had to be legal is not. ``verdict`` says where and why."""

    def __init__(self, verdict: Verdict) -> None:
        place = "the deal" if verdict.event is None else f"event {verdict.event}"
        super().__init__(f"{place} breaks {verdict.rule}: {verdict.reason}")
        self.verdict = verdict


def check(record: Record) -> Verdict:
    """Judge a record of any kind. Raises :class:`Undecided` if the solver gives up, and
    :class:`BadInput` for a house rule or a definition that cannot be read."""
    if record.rules.define:
        preload("khfs_verify.formulas.elaborate")
        from khfs_verify.formulas.elaborate import check_definitions

        check_definitions(record.rules, record.players, record.names)
    return judge(transcribe(record))


def judge(transcript: Transcript) -> Verdict:
    """The transcript stops at the engine's breach, so any fault that is found in it comes first."""
    record = transcript.record
    fault = None
    if record.is_full:
        fault = _broken_house_rule(transcript)
    elif has_a_deal(transcript):
        fault = kind_with_no_card_to_hide(record) or _event_that_no_deal_fits(transcript)
    if fault:
        return fault
    if breach := transcript.breach:
        return Verdict(False, breach.event, _line(record, breach.event), breach.rule, breach.reason)
    return Verdict(ok=True)


def require_legal(transcript: Transcript) -> None:
    verdict = judge(transcript)
    if not verdict.ok:
        raise IllegalRecord(verdict)


def has_a_deal(transcript: Transcript) -> bool:
    """Whether the engine accepts the table, the hands and their sizes, whatever the events are."""
    return transcript.breach is None or transcript.breach.event is not None


def _broken_house_rule(transcript: Transcript) -> Verdict | None:
    record = transcript.record
    if not record.rules.house:
        return None
    preload("khfs_verify.games.house_rules")
    from khfs_verify.games.house_rules import conditions

    broken = conditions(transcript)  # a full record leaves only those that are false
    if not broken:
        return None
    event = broken[0].position
    name = broken[0].name
    reason = f"the house rule {quote(name)} does not hold"
    return Verdict(False, event, _line(record, event), "HOUSE-1", reason, house=name)


def kind_with_no_card_to_hide(record: Record) -> Verdict | None:
    """The one way in which no deal can fit a table that the engine accepts, before any event."""
    deck = record.rules.deck
    in_sight = set(record.face_up).union(*(hand or () for hand in record.hands))
    for name, cards in zip(deck.kind_names, deck.kinds, strict=True):
        if in_sight.issuperset(cards):
            reason = f"no {printable(name)} is left for the centre"
            return Verdict(False, rule="DEAL-1", reason=reason)
    return None


def _event_that_no_deal_fits(transcript: Transcript) -> Verdict | None:
    if not transcript.entries and not transcript.record.rules.house:
        return None
    preload("khfs_verify.deduction.unsat_cores")
    from khfs_verify.deduction.evidence import gather
    from khfs_verify.deduction.unsat_cores import first_conflict

    conflict = first_conflict(gather(transcript))
    return None if conflict is None else verdict_on_conflict(transcript.record, conflict)


def verdict_on_conflict(record: Record, conflict: "Conflict") -> Verdict:
    clue = conflict.clue
    entry = clue.entry
    reason = "no deal fits this event"
    if clue.house is not None:
        reason = f"the house rule {quote(clue.house)} holds on no deal that fits"
    elif entry.implied and isinstance(entry.event, Pass | Show):
        what = "passed" if isinstance(entry.event, Pass) else "owes a card"
        reason += f", which implies that {record.name_of(entry.event.player)} {what}"
    event = entry.position if entry.position >= 0 else None  # the deal comes before event 0
    line = _line(record, event)
    return Verdict(False, event, line, clue.rule, reason, conflict.earlier, clue.house)


def _line(record: Record, event: int | None) -> int | None:
    return record.lines[event] if event is not None and event < len(record.lines) else None
