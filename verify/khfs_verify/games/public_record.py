"""What the whole table saw of a game, taken from any record of it.

What the players know depends on all that was public, and a seat's or a spectator's notes may leave
some of that open. :func:`completions` lists the ways to fill it in.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

from khfs_ref import Accusation, BadInput, Fact, Gap, Pass, Record, Show
from khfs_ref.core.engine import NOBODY
from khfs_ref.core.events import RecordEvent
from khfs_ref.core.sight import SPECTATOR, event_seen
from khfs_ref.records.allowances import reveals_hands, shows_are_public
from khfs_ref.records.referee import Entry, Transcript, transcribe

Events = tuple[RecordEvent, ...]


def public_record(transcript: Transcript) -> Record:
    """A spectator's record of the transcript's entries, with every pass and without facts.

    Raises :class:`BadInput` if one of them leaves out cards that everyone saw.
    """
    record = transcript.record
    played = (entry for entry in transcript.entries if not isinstance(entry.event, Fact))
    return Record(
        record.rules,
        record.players,
        None,
        (None,) * record.players,
        tuple(_seen_by_all(record, entry) for entry in played),
        record.names,
        transcript.hand_sizes,
        card_owed=transcript.owing is not None,
        face_up=record.face_up,
    )


def _seen_by_all(record: Record, entry: Entry) -> RecordEvent:
    rules = record.rules
    event = entry.event
    missing = ""
    if isinstance(event, Show | Gap):
        is_noted = isinstance(event, Show) and event.card is not None
        missing = "the card shown" if shows_are_public(rules) and not is_noted else ""
    elif isinstance(event, Accusation):
        if event.correct:
            cards = event.cards or event.solution
            event = replace(event, cards=cards, solution=cards)
        elif reveals_hands(rules):
            event = replace(event, hand=event.hand or record.hands[event.player])
            missing = "" if event.hand is not None else "the hand revealed"
        whole = replace(event, cards=rules.deck.combinations[0])
        if event.cards is None and event_seen(rules, NOBODY, whole, SPECTATOR) == whole:
            missing = "the cards guessed"
    else:
        return event
    if missing:
        raise BadInput(
            f"{record.place_of(entry.position)}: what the others know depends on {missing}, "
            "which everyone saw; write that in"
        )
    return event if isinstance(event, Gap) else event_seen(rules, NOBODY, event, SPECTATOR)


def completions(transcript: Transcript, may_fit: Callable[[Record], bool]) -> Iterator[Transcript]:
    """The transcript with each possible set of the answers that it leaves open.

    The deal decides those, so no deal fits two completions. The gaps are filled by backtracking,
    and a branch is pruned once ``may_fit`` denies that a deal fits. That loses no deal, since
    filling a later gap only adds to what a deal must fit. Some completions may still fit none.
    """
    for record in _without_gaps(transcript.spelt_out(), may_fit):
        yield from (transcribe(each, hints=False) for each in _with_the_last_answer(record))


def _without_gaps(record: Record, may_fit: Callable[[Record], bool]) -> Iterator[Record]:
    events = record.events
    index = next((i for i, event in enumerate(events) if isinstance(event, Gap)), len(events))
    if index == len(events):
        yield record
        return
    gap = events[index]
    assert isinstance(gap, Gap)
    for answers in _all_answers(record, events[:index]):
        first = next((each.player for each in answers if isinstance(each, Show)), None)
        if gap.showed is None or first in gap.showed:
            filled = replace(record, events=(*events[:index], *answers, *events[index + 1 :]))
            if may_fit(filled):
                yield from _without_gaps(filled, may_fit)


def _all_answers(record: Record, events: Events) -> Iterator[Events]:
    """Each way in which the question that ends these events can be answered to its end."""
    seat = _next_to_answer(replace(record, events=events, card_owed=False))
    if seat is None:
        yield ()
        return
    for answer in Show(seat, None), Pass(seat):
        yield from ((answer, *rest) for rest in _all_answers(record, (*events, answer)))


def _with_the_last_answer(record: Record) -> Iterator[Record]:
    """If the record ends within a question: each seat that may owe the next card, and none."""
    while (seat := _next_to_answer(record)) is not None:
        yield replace(record, card_owed=True)
        record = replace(record, events=(*record.events, Pass(seat)))
    yield record


def _next_to_answer(record: Record) -> int | None:
    if not transcribe(record, hints=False).is_open:
        return None
    return transcribe(replace(record, card_owed=True), hints=False).owing
