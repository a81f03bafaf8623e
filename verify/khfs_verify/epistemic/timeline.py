"""Several formulas at every moment of a game, in full or as far as one viewer could tell.

A viewer can tell a formula's value just if it knows that value. What a viewer knows depends only on
its view, so its timeline gives away nothing that it did not see.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from khfs_ref import BadInput, Record
from khfs_ref.core.events import RecordEvent
from khfs_ref.records.excerpts import Viewer, seen_by, viewer_of
from khfs_ref.records.referee import transcribe
from khfs_ref.records.wire import event_to_json
from khfs_verify.epistemic.history import World
from khfs_verify.epistemic.query import check_queryable, public_and_real
from khfs_verify.epistemic.semantics import Evaluator
from khfs_verify.formulas.elaborate import read_formula
from khfs_verify.formulas.syntax import Formula, Knows, Not
from khfs_verify.runtime.errors import Undecided
from khfs_verify.solvers.bdd import DEFAULT_MEGABYTES, DEFAULT_SECONDS, BddManager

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
            {**row._asdict(), "action": event_to_json(row.action) if row.action else None}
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
    elaborated = _read(formulas, record)
    viewer = viewer_of(record, seat)
    history, real = public_and_real(record, after)
    seen = record
    knowers: tuple[int, ...] | None = None
    if seat is not None:
        seen = seen_by(transcribe(record, hints=False), viewer).record
        knowers = () if viewer is None else (viewer,)

    columns = []
    gave_up = {}
    for index, formula in enumerate(elaborated):
        progress(f"formula {index + 1} of {len(elaborated)}")
        evaluator = Evaluator(history, BddManager(seconds, megabytes))
        column: list[bool | None] = []  # it keeps what was found before the budget ran out
        try:
            evaluator.diagrams.run(partial(_fill, column, evaluator, formula, real, knowers))
        except Undecided as error:
            gave_up[index] = str(error)
        columns.append(column.copy())  # the abandoned thread may still add to it

    rows = []
    for moment, entries in enumerate(history.entries):
        position = entries[0].position if moment else None
        action = None if position is None else seen.events[position]
        values = tuple(column[moment] if moment < len(column) else None for column in columns)
        undecided = tuple(index for index, column in enumerate(columns) if moment >= len(column))
        rows.append(TimelineRow(history.moments[moment].asked, action, position, values, undecided))
    return Timeline(tuple(formulas), tuple(rows), gave_up)


def _read(texts: Sequence[str], record: Record) -> list[Formula]:
    if isinstance(texts, str) or not 1 <= len(texts) <= MAX_FORMULAS:
        raise BadInput(f"a timeline takes a list of 1 to {MAX_FORMULAS} formulas")
    formulas = []
    for number, text in enumerate(texts, start=1):
        try:
            formulas.append(read_formula(text, record).formula)
        except BadInput as error:
            raise BadInput(f"formula {number}, {error}") from None
    return formulas


def _fill(
    column: list[bool | None],
    evaluator: Evaluator,
    formula: Formula,
    real: World,
    knowers: tuple[int, ...] | None,
) -> None:
    """Append the value at each moment. With ``knowers``, it is None where they do not know it."""
    for moment, value in enumerate(evaluator.values(formula, real)):
        truth = formula if value else Not(formula)
        can_tell = knowers is None or evaluator.holds(Knows(knowers, truth), moment, real)
        column.append(value if can_tell else None)
