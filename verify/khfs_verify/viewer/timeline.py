"""The values of a user's formulas at each step of a replay, for the dealer or for one viewer.

For a viewer, a formula is true if the viewer knows it, false if the viewer knows its negation, and
otherwise unknown. Knowledge is evaluated in a world, and the real world is a secret. So a *twin*
is built from the viewer's record alone: any full game that would have looked the same. A viewer
knows the same in all such games, so the values are those of the real one.

A record that is cut short may not tell how its last question went on. There is then a twin for
each way that it can have gone, and a value counts only if it is the same in all of them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

from khfs_ref import Ask, Pass, Record, Show
from khfs_ref.core import engine, moves
from khfs_ref.records.excerpts import Viewer
from khfs_ref.records.referee import Transcript
from khfs_verify.deduction.counting.model_counting import check_deck_size
from khfs_verify.epistemic.query import failing_world
from khfs_verify.epistemic.timeline import timeline
from khfs_verify.formulas.syntax import FALSE
from khfs_verify.runtime.errors import Undecided
from khfs_verify.runtime.workers import Progress

Value = Literal["true", "false", "unknown", "undecided"]
Row = list[Value]  # one formula's, at the deal and after each action

_VALUES: dict[bool | None, Value] = {True: "true", False: "false", None: "unknown"}


def true_values(full: Record, formulas: Sequence[str], progress: Progress) -> list[Row]:
    """A row for each formula, in a legal full record."""
    return _rows(full, formulas, None, progress)


def known_values(seen: Transcript, formulas: Sequence[str], progress: Progress) -> list[Row]:
    """A row for each formula, as far as the owner of a legal transcript can tell.

    The transcript must give the hand sizes, and all that its owner saw of each event.
    """
    check_deck_size(seen.record.rules.deck)
    viewer: Viewer = "spectator" if seen.record.owner is None else seen.record.owner
    try:
        # FALSE fails in every world, so this finds any world that fits the record.
        twins = [failing_world(ending, FALSE) for ending in _endings(seen)]
    except Undecided:
        return [["undecided"] for _ in formulas]
    by_twin = [_rows(twin, formulas, viewer, progress) for twin in twins if twin is not None]
    return [_agreed(rows) for rows in zip(*by_twin, strict=True)]


def _rows(full: Record, formulas: Sequence[str], seat: Viewer, progress: Progress) -> list[Row]:
    moments = timeline(full, formulas, seat, progress=progress).moments
    return [
        ["undecided" if index in now.undecided else _VALUES[now.values[index]] for now in moments]
        for index in range(len(formulas))
    ]


def _agreed(rows: Sequence[Row]) -> Row:
    """One formula's row, from its rows in several twins."""
    agreed: Row = []
    for values in zip(*rows, strict=True):
        if "undecided" in values:
            agreed.append("undecided")
        else:
            agreed.append(values[0] if len(set(values)) == 1 else "unknown")
    return agreed


def _endings(seen: Transcript) -> Iterator[Record]:
    """The record with every pass written, once for each way that an open question can go on."""
    events = tuple(entry.event for entry in seen.entries)
    record = replace(seen.record, events=events, card_owed=seen.owing is not None)
    if seen.is_open:
        for seat in _yet_to_answer(record):
            yield replace(record, card_owed=True)
            record = replace(record, events=(*record.events, Pass(seat)))
    yield record


def _yet_to_answer(record: Record) -> tuple[int, ...]:
    """The seats that the last question may still reach, in order."""
    answered = []
    for event in reversed(record.events):
        if isinstance(event, Pass | Show):
            answered.append(event.player)
        elif isinstance(event, Ask):
            table = moves.stand_in(record.rules, record.players)
            return engine.answerers(table, event.player, event.to)[len(answered) :]
    return ()
