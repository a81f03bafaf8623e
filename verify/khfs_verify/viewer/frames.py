"""A transcript cut into the frames that the page steps through.

The frames are the moments of the game, except that each fact has a frame of its own.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from khfs_ref import Accusation, Ask, Fact, Pass, Show
from khfs_ref.core import engine, moves
from khfs_ref.core.engine import NOBODY, State
from khfs_ref.core.events import Gap, RecordEvent
from khfs_ref.records.referee import Entry, Transcript
from khfs_verify.formulas.moments import entries_by_moment

Entries = tuple[Entry, ...]
Answer = Pass | Show | Gap


@dataclass(frozen=True)
class Frame:
    """An action with the passes that it causes, or a fact, and how play stands after it.

    ``answers`` are the passes, shows and gap of the last question so far. The frame ``is_open`` if
    the record has not yet told how that question goes on; nobody is then said to owe or ask next.
    """

    entries: Entries  # none for the deal
    state: State
    answers: tuple[Answer, ...]
    is_open: bool
    to_act: int

    @property
    def first(self) -> RecordEvent | None:
        return self.entries[0].event if self.entries else None


def frames_of(transcript: Transcript, *, is_cut: bool) -> list[Frame]:
    """The frames of a legal transcript. If it ``is_cut`` short, its last question stays open."""
    record = transcript.record
    table = moves.stand_in(record.rules, record.players)
    groups = list(_grouped(transcript.entries))
    are_open = _are_open(groups, ends_open=is_cut or transcript.is_open)
    frames = [Frame((), State(), (), False, engine.to_act(table, State()))]
    answers: tuple[Answer, ...] = ()
    for group, is_open in zip(groups, are_open, strict=True):
        if isinstance(group[0].event, Ask):
            answers = ()
        answers += tuple(entry.event for entry in group if isinstance(entry.event, Answer))
        state = group[-1].state
        to_act = NOBODY if is_open else engine.to_act(table, state)
        frames.append(Frame(group, state, answers, is_open, to_act))
    return frames


def _grouped(entries: Entries) -> Iterator[Entries]:
    for moment in entries_by_moment(entries):
        for are_facts, run in groupby(moment, key=lambda entry: isinstance(entry.event, Fact)):
            if are_facts:
                yield from ((fact,) for fact in run)
            else:
                yield tuple(run)


def _are_open(groups: Sequence[Entries], *, ends_open: bool) -> list[bool]:
    """A question is open at the end of the record, or while a fact interrupts its passes."""
    is_closed = bool(groups) and isinstance(groups[-1][-1].event, Accusation | Gap)
    is_open = ends_open and not is_closed
    backwards = []
    for group in reversed(groups):
        backwards.append(is_open)
        if not isinstance(group[0].event, Fact):
            is_open = isinstance(group[0].event, Pass | Gap)
    return backwards[::-1]
