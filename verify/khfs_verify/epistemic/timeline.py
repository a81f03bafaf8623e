"""Several formulas at every moment of a game."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from khfs_ref import BadInput, Record
from khfs_ref.core.events import RecordEvent
from khfs_ref.records.excerpts import Viewer, seen_by, viewer_of
from khfs_ref.records.referee import transcribe
from khfs_ref.records.wire import event_to_json
from khfs_verify.epistemic.query import check_queryable, public_and_real
from khfs_verify.epistemic.semantics import Inquiry
from khfs_verify.epistemic.witnesses import World
from khfs_verify.formulas.elaborate import read_formula
from khfs_verify.formulas.syntax import Formula, Knows, Not
from khfs_verify.runtime.errors import Undecided
from khfs_verify.solvers.bdd import DEFAULT_MEGABYTES, DEFAULT_SECONDS, Diagrams

MAX_FORMULAS = 26


class TimelineRow(NamedTuple):
    """One moment: after so many ``questions``, and the ``action`` at that ``position`` of the
    record (None for the deal). A value is None if the seat cannot tell, or if its index is in
    ``undecided`` because the budget ran out."""

    questions: int
    action: RecordEvent | None
    position: int | None
    values: tuple[bool | None, ...]
    undecided: tuple[int, ...] = ()


@dataclass(frozen=True)
class Timeline:
    """``moments`` has a row for the deal and one after each action. ``gave_up`` has the reason for
    each formula that ran out of the budget, by its index."""

    formulas: tuple[str, ...]
    moments: tuple[TimelineRow, ...]
    gave_up: dict[int, str]

    def to_json(self) -> dict[str, Any]:
        """The timeline as ``khfs query --timeline --json`` prints it."""
        moments = [
            {**row._asdict(), "action": row.action and event_to_json(row.action)}
            for row in self.moments
        ]
        return {"formulas": list(self.formulas), "moments": moments}


def timeline(
    record: Record,
    formulas: Sequence[str],
    seat: Viewer = None,
    *,
    after: int | None = None,
    seconds: float = DEFAULT_SECONDS,
    megabytes: float = DEFAULT_MEGABYTES,
    progress: Callable[[str], None] = lambda _: None,
) -> Timeline:
    """Evaluate formulas at every moment of a full record, or up to ``after`` that many questions.

    With a ``seat`` (or ``"spectator"``), the timeline has only what that viewer could tell.
    Each formula has the whole budget. Raises :class:`IllegalRecord` for an illegal record.
    """
    check_queryable(record)
    trees, viewer = _read(formulas, record), viewer_of(record, seat)
    history, real = public_and_real(record, after)
    knowers = None if seat is None else () if viewer is None else (viewer,)
    columns, gave_up = list[list[bool | None]](), {}
    for index, tree in enumerate(trees):
        progress(f"formula {index + 1} of {len(trees)}")
        inquiry, column = Inquiry(history, Diagrams(seconds, megabytes)), list[bool | None]()
        try:
            inquiry.diagrams.run(partial(_fill, column, inquiry, tree, real, knowers))
        except Undecided as error:
            gave_up[index] = str(error)
        columns.append(column.copy())  # work that was left may still add to it
    seen = record if seat is None else seen_by(transcribe(record, hints=False), viewer).record
    rows = []
    for now, entries in zip(history.moments, history.entries, strict=True):
        position = entries[0].position if entries else None
        action = None if position is None else seen.events[position]
        values = tuple(c[now.number] if now.number < len(c) else None for c in columns)
        undecided = tuple(index for index, c in enumerate(columns) if now.number >= len(c))
        rows.append(TimelineRow(now.asked, action, position, values, undecided))
    return Timeline(tuple(formulas), tuple(rows), gave_up)


def _read(formulas: Sequence[str], record: Record) -> list[Formula]:
    if isinstance(formulas, str) or not 1 <= len(formulas) <= MAX_FORMULAS:
        raise BadInput(f"a timeline takes a list of 1 to {MAX_FORMULAS} formulas")
    trees = []
    for number, text in enumerate(formulas, start=1):
        try:
            trees.append(read_formula(text, record).formula)
        except BadInput as error:
            raise BadInput(f"formula {number}, {error}") from None
    return trees


def _fill(
    column: list[bool | None],
    inquiry: Inquiry,
    formula: Formula,
    real: World,
    knowers: tuple[int, ...] | None,
) -> None:
    for moment, value in enumerate(inquiry.values(formula, real)):
        so = formula if value else Not(formula)
        can_tell = knowers is None or inquiry.holds(Knows(knowers, so), moment, real)
        column.append(value if can_tell else None)
