"""Several formulas at every moment of a game, in full or as far as one viewer could tell.

A viewer can tell a formula's value just if it knows that value. What a viewer knows depends only on
its view, so its timeline gives away nothing that it did not see.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple

from khfs_ref import Ask, BadInput, Record
from khfs_ref.core.events import RecordEvent
from khfs_ref.records.excerpts import Viewer, seen_by, viewer_of
from khfs_ref.records.referee import Transcript, transcribe
from khfs_ref.records.wire import event_to_json
from khfs_verify.deduction.legality import require_legal
from khfs_verify.epistemic.history import PublicHistory, World
from khfs_verify.epistemic.query import as_seen, check_queryable, public_and_real
from khfs_verify.epistemic.semantics import Evaluator
from khfs_verify.epistemic.shares import shares_of
from khfs_verify.formulas.elaborate import read_formula
from khfs_verify.formulas.moments import entries_by_moment
from khfs_verify.formulas.syntax import Formula, Knows, Not
from khfs_verify.games.house_knowledge import knowledge_budget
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
    """Evaluate formulas at every moment of a record, or up to ``after`` that many questions.

    With a ``seat`` (or ``"spectator"``), or in a record that is not full, the timeline has only
    what that viewer could tell. Each formula has the whole budget. Raises :class:`IllegalRecord`.
    """
    check_queryable(record)
    elaborated = _read(formulas, record)
    viewer = viewer_of(record, seat)
    values_of: Callable[[Formula, BddManager], Iterator[bool | None]]
    if record.is_full:
        with knowledge_budget(seconds, megabytes):
            history, real = public_and_real(record, after)
        moments = history.entries
        knowers = None if seat is None else () if viewer is None else (viewer,)
        values_of = partial(_in_the_real_game, history, real, knowers)
        if seat is not None:
            record = seen_by(transcribe(record, hints=False), viewer).record
    else:
        seen = as_seen(record, seat, after)
        with knowledge_budget(seconds, megabytes):
            require_legal(seen)
        moments = entries_by_moment(seen.entries)
        values_of = partial(_by_the_notes_so_far, seen)

    columns = []
    gave_up = {}
    for index, formula in enumerate(elaborated):
        progress(f"formula {index + 1} of {len(elaborated)}")
        diagrams = BddManager(seconds, megabytes)
        column: list[bool | None] = []  # it keeps what was found before the budget ran out
        try:
            diagrams.run(partial(column.extend, values_of(formula, diagrams)))
        except Undecided as error:
            gave_up[index] = str(error)
        columns.append(column.copy())  # the abandoned thread may still add to it

    rows = []
    asked = 0
    for moment, entries in enumerate(moments):
        position = entries[0].position if moment else None
        action = None if position is None else record.events[position]
        asked += isinstance(action, Ask)
        values = tuple(column[moment] if moment < len(column) else None for column in columns)
        undecided = tuple(index for index, column in enumerate(columns) if moment >= len(column))
        rows.append(TimelineRow(asked, action, position, values, undecided))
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


def _in_the_real_game(
    history: PublicHistory,
    real: World,
    knowers: tuple[int, ...] | None,
    formula: Formula,
    diagrams: BddManager,
) -> Iterator[bool | None]:
    """The value at each moment. With ``knowers``, it is None where they do not know it."""
    evaluator = Evaluator(history, diagrams)
    for moment, value in enumerate(evaluator.values(formula, real)):
        truth = formula if value else Not(formula)
        can_tell = knowers is None or evaluator.holds(Knows(knowers, truth), moment, real)
        yield value if can_tell else None


def _by_the_notes_so_far(
    seen: Transcript, formula: Formula, diagrams: BddManager
) -> Iterator[bool | None]:
    """The value at each moment, as far as the record up to that moment tells it."""
    *earlier, _ = entries_by_moment(seen.entries)
    for entries in accumulate(earlier):
        yield shares_of(formula, seen.up_to(entries), diagrams).value
    yield shares_of(formula, seen, diagrams).value
