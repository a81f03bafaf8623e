"""One viewer's exact odds after every step, counted again only when a step teaches something."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from khfs_ref import Fact, Show
from khfs_ref.core.engine import NOBODY
from khfs_ref.records.referee import Entry, Transcript
from khfs_verify.errors import Undecided
from khfs_verify.knowledge.counting.odds import MAX_CARDS, Odds, count_deals
from khfs_verify.knowledge.evidence import Clue, gather
from khfs_verify.model.notepad import HoldsOneOf, Lacks, Note
from khfs_verify.viewer.frames import Frame


def odds_by_step(seen: Transcript, steps: Sequence[Frame]) -> Iterator[Odds | None]:
    """None where the deals are too many to count."""
    evidence = gather(replace(seen, entries=tuple(_entries(steps)), owing=None))
    clues_of_step = defaultdict(list)
    for clue in evidence.clues:
        clues_of_step[clue.entry.position].append(clue)
    is_countable = len(evidence.deck.cards) <= MAX_CARDS
    notes: dict[Note, Clue] = {}
    odds, failures, due = None, 0, 0
    for number in range(len(steps)):
        news = {
            clue.note: clue
            for clue in clues_of_step[number]
            if clue.note not in notes and not (odds and _is_known(clue.note, odds))
        }
        notes |= news
        if is_countable and (news or number == 0):
            odds = None
            if len(notes) >= due:
                try:
                    odds = count_deals(replace(evidence, clues=tuple(notes.values())))
                except Undecided:
                    # Each failure takes seconds, so wait for ever more notes before the next try.
                    failures += 1
                    due = len(notes) + 2**failures
        yield odds


def _entries(steps: Sequence[Frame]) -> Iterator[Entry]:
    """The events by step number. A card that is owed counts as a show of an unseen card."""
    for number, step in enumerate(steps):
        yield from (Entry(number, event) for event in step.events)
        if step.state.shower != NOBODY and not isinstance(step.events[0], Fact):
            yield Entry(number, Show(step.state.shower, None), implied=True)


def _is_known(note: Note, odds: Odds) -> bool:
    """Whether the counts already show that every deal fits the note."""
    if isinstance(note, Lacks):
        return not any(odds.counts[card][note.seat] for card in note.cards)
    return isinstance(note, HoldsOneOf) and any(
        odds.counts[card][note.seat] == odds.deals for card in note.cards
    )
