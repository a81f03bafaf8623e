"""A record as entries: a question with all of its answers, a guess, or a fact.

An entry may break the rules, and is then still worded as it was written.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

from khfs_ref import Accusation, Ask, BadInput, Fact, Gap, Pass, Record, Show
from khfs_ref.core.events import RecordEvent
from khfs_ref.errors import printable
from khfs_ref.records.allowances import allows_gaps, goes_on_after_a_show
from khfs_ref.records.notation.words import letters
from khfs_ref.records.notation.writer import Writer
from khfs_ref.records.record import yet_to_answer
from khfs_verify.viewer.narration import (
    LEARNT,
    PageNames,
    accusation_in_words,
    fact_in_words,
    passes_in_words,
)

Events = tuple[RecordEvent, ...]
# For an entry's number, the entries that take its place. The number past the last adds some.
Edit = dict[int, list[Events]]
# The two ends of a question that speak of all the seats that have yet to answer.
Ending = Literal["nobody", "someone"] | None


def positions_of(events: Sequence[RecordEvent]) -> list[list[int]]:
    """The positions of each entry's events. A fact may stand between the answers to a question."""
    entries: list[list[int]] = []
    question: list[int] | None = None
    for position, event in enumerate(events):
        if isinstance(event, Pass | Show | Gap) and question is not None:
            question.append(position)
            continue
        entries.append([position])
        if not isinstance(event, Fact):
            question = entries[-1] if isinstance(event, Ask) else None
    return entries


def entries_of(record: Record) -> list[Events]:
    """A card that is owed at the end of the record counts as shown."""
    entries = split(record.events)
    if record.card_owed and (last := open_question(entries, record)) is not None:
        entries[last] += (Show(unanswered(entries[last], record)[0], None),)
    return entries


def split(events: Events) -> list[Events]:
    return [tuple(events[at] for at in positions) for positions in positions_of(events)]


def open_question(entries: Sequence[Events], record: Record) -> int | None:
    """The number of the last question, if only facts follow it and it may still get answers."""
    last = _last_action(entries)
    return last if last is not None and unanswered(entries[last], record) else None


def _last_action(entries: Sequence[Events]) -> int | None:
    actions = (n for n, events in enumerate(entries) if not isinstance(events[0], Fact))
    return max(actions, default=None)


def unanswered(events: Events, record: Record) -> tuple[int, ...]:
    """The seats that have yet to answer after these events of one question."""
    waiting: tuple[int, ...] = ()
    for event in events:
        waiting = yet_to_answer(record, waiting, event)
        if isinstance(event, Show) and not goes_on_after_a_show(record.rules):
            return ()
    return waiting


def with_ending(start: Events, ending: Ending, record: Record) -> Events:
    waiting = unanswered(start, record)
    if ending == "someone" and waiting:
        return (*start, Gap(waiting))
    return (*start, *map(Pass, waiting)) if ending == "nobody" else start


def ending_of(events: Events, record: Record) -> tuple[Events, Ending]:
    """The events from which :func:`with_ending` gives these back, and that ending."""
    start = events
    while start and isinstance(start[-1], Pass):
        start = start[:-1]
    if start != events and with_ending(start, "nobody", record) == events:
        return start, "nobody"
    if events[1:] and with_ending(events[:-1], "someone", record) == events:
        return events[:-1], "someone"
    return events, None


def without_implied_passes(events: Events) -> Events:
    """A show implies the passes before it."""
    last = max((at for at, event in enumerate(events) if isinstance(event, Show)), default=-1)
    return tuple(e for at, e in enumerate(events) if at > last or not isinstance(e, Pass))


def edit_for(record: Record, events: Events, at: int | None, *, replaces: bool) -> Edit:
    """The edit that puts these events before the entry ``at``, in its place, or last.

    A new question or guess ends the question before it. So that one gets its answers together and,
    if it was open, a gap: the notation would otherwise read it as a lapse.
    """
    entries = entries_of(record)
    at = len(entries) if at is None else at
    if replaces:
        return {at: split(events)}
    edit = {at: [*split(events), *entries[at : at + 1]]}
    before = _last_action(entries[:at])
    if before is None or isinstance(events[0], Fact):
        return edit
    positions = positions_of(record.events)
    if before == open_question(entries, record):
        if not allows_gaps(record.rules):
            raise BadInput("the question before has no answer yet; tap it, and enter that first")
        edit[before] = [(*entries[before], Gap())]
    elif at < len(entries) and positions[before][-1] > positions[at][0]:
        edit[before] = [entries[before]]
    return edit


def removal(record: Record, at: int) -> Edit:
    """The edit that takes an entry out.

    The passes at the end of a question may be implied by the next action. If no action is left to
    imply them, they are written.
    """
    entries = entries_of(record)
    edit: Edit = {at: []}
    before = open_question(entries[:at], record)
    if at == _last_action(entries) and before is not None:
        edit[before] = [with_ending(entries[before], "nobody", record)]
    return edit


def edited(entries: Sequence[Events], edit: Edit) -> list[Events]:
    kept = [edit.get(number, [events]) for number, events in enumerate(entries)]
    return [events for some in (*kept, edit.get(len(entries), [])) for events in some]


def with_entries(setting: Record, entries: Sequence[Events]) -> Record:
    events = tuple(event for entry in entries for event in entry)
    return replace(setting, events=events, card_owed=False, lines=())


def as_line(events: Events, record: Record) -> str:
    """The events as one line of the notation, as short as a player would write them."""
    writer = Writer(record)
    start, ending = ending_of(events, record)
    is_a_name = {"nobody", "nobodyelse", "someone"}.intersection(map(letters, record.names or ()))
    if ending is None or is_a_name:
        return "; ".join(map(writer.event, events))
    is_shown = any(isinstance(event, Show) for event in start)
    who = "nobody else" if ending == "nobody" and is_shown else ending
    return "; ".join([*map(writer.event, start), f"{who} shows"])


def in_words(events: Events, names: PageNames, *, is_open: bool = False) -> str:
    """The entry as it was understood, with the passes that it implies.

    Those at the end of a question are not implied while it ``is_open``.
    """
    record = names.record
    if not is_of_this_game(events, record):
        said = [printable(as_line(events, record))]
    elif isinstance(events[0], Fact):
        said = [f"{LEARNT} {fact_in_words(events[0], names)}."]
    elif isinstance(events[0], Accusation):
        said = list(accusation_in_words(events[0], names))
    else:
        said = list(_question(with_ending(events, None if is_open else "nobody", record), names))
    return names.isolated(" ".join(said))


def is_of_this_game(events: Events, record: Record) -> bool:
    """Whether they name only seats and cards that there are. A typed record may name others."""
    known = {None, *range(record.players), *record.rules.deck.cards}
    for event in events:
        named: Sequence[object] = ()
        match event:
            case Ask(_, cards, to):
                named = *cards, to
            case Show(_, card):
                named = [card]
            case Gap(showed):
                named = showed or ()
            case Fact():
                named = event.named
            case Accusation(_, guess, _, centre, hand):
                named = *(guess or ()), *(centre or ()), *(hand or ())
        if not known.issuperset(named) or (type(event.player) is int and event.player not in known):
            return False
    return True


def _question(events: Events, names: PageNames) -> Iterator[str]:
    waiting: tuple[int, ...] = ()
    passed: list[int] = []
    for event in events:
        if isinstance(event, Pass | Show) and event.player in waiting:
            passed += waiting[: waiting.index(event.player)]
        if isinstance(event, Pass):
            passed.append(event.player)
        else:
            yield from passes_in_words(passed, names)
            passed = []
        match event:
            case Ask(seat, cards, to):
                whom = "" if to is None else f" {names.seat(to)}"
                yield f"{names.seat(seat)} asks{whom} about {names.cards(cards)}."
            case Show(seat, card):
                yield f"{names.seat(seat)} shows {'a card' if card is None else names.card(card)}."
            case Gap(None):
                yield f"The {'answer' if len(events) == 2 else 'rest'} was not noted."
            case Gap(showed) if showed:
                who = "Someone" if showed == waiting and showed[1:] else names.viewers(showed, "or")
                yield f"{who} shows a card."
        waiting = yet_to_answer(names.record, waiting, event)
    yield from passes_in_words(passed, names)
    if passed and not waiting and all(isinstance(event, Ask | Pass) for event in events):
        yield "Nobody shows a card."
