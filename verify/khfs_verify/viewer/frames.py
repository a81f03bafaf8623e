"""A transcript cut into the frames that the page steps through."""

from collections.abc import Sequence
from dataclasses import dataclass

from khfs_ref import Accusation, Ask, Fact, Pass, Show
from khfs_ref.core import engine, moves
from khfs_ref.core.engine import NOBODY, State
from khfs_ref.core.events import RecordEvent
from khfs_ref.records.referee import Entry, Transcript


@dataclass(frozen=True)
class Frame:
    """An action with the passes that it causes, or a fact, and how play stands after it.

    ``answers`` are the passes and shows of the last question so far. While a record has not yet
    told how the question goes on, the frame ``is_open``, and nobody is said to owe or to ask next.
    """

    entries: tuple[Entry, ...]  # none for the deal
    state: State
    answers: tuple[Pass | Show, ...]
    is_open: bool
    to_act: int

    @property
    def first(self) -> RecordEvent | None:
        return self.entries[0].event if self.entries else None


def frames_of(transcript: Transcript, before: int | None = None) -> list[Frame]:
    """The frames of the events ``before`` that position, all of which must be legal."""
    record = transcript.record
    table = moves.stand_in(record.rules, record.players)
    kept = [entry for entry in transcript.entries if before is None or entry.position < before]
    frames = [Frame((), State(), (), False, engine.to_act(table, State()))]
    groups, answers = _grouped(kept), tuple[Pass | Show, ...]()
    for group, is_open in zip(groups, _are_open(groups, transcript, before), strict=True):
        answers = () if isinstance(group[0].event, Ask) else answers
        answers += tuple(each.event for each in group if isinstance(each.event, Pass | Show))
        state = group[-1].state
        to_act = NOBODY if is_open else engine.to_act(table, state)
        frames.append(Frame(tuple(group), state, answers, is_open, to_act))
    return frames


def _grouped(entries: Sequence[Entry]) -> list[list[Entry]]:
    groups: list[list[Entry]] = []
    for entry in entries:
        if isinstance(entry.event, Pass) and not isinstance(groups[-1][0].event, Fact):
            groups[-1].append(entry)
        else:
            groups.append([entry])
    return groups


def _are_open(groups: list[list[Entry]], transcript: Transcript, before: int | None) -> list[bool]:
    """Only the last question can be left open, but a fact may stand amid the passes of any."""
    is_open, backwards = transcript.is_open or before is not None, []
    if any(isinstance(group[0].event, Accusation) for group in groups[-1:]):
        is_open = False
    for group in reversed(groups):
        backwards.append(is_open)
        if not isinstance(group[0].event, Fact):
            is_open = isinstance(group[0].event, Pass)
    return backwards[::-1]
