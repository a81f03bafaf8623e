"""A record as entries: a question with all of its answers, a guess, or a fact.

An entry may break the rules, and is then still worded as it was written.
"""

from collections.abc import Iterable, Iterator, Sequence

from khfs_ref import Accusation, Ask, Fact, Gap, Pass, Record, Show
from khfs_ref.core.events import RecordEvent
from khfs_ref.errors import listed, printable
from khfs_ref.records.allowances import goes_on_after_a_show
from khfs_ref.records.notation.words import letters
from khfs_ref.records.notation.writer import Writer
from khfs_ref.records.record import yet_to_answer
from khfs_verify.viewer.narration import PageNames, accusation_in_words, fact_in_words

Events = tuple[RecordEvent, ...]


def entries_of(events: Sequence[RecordEvent]) -> list[list[int]]:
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


def events_at(record: Record, positions: Iterable[int]) -> Events:
    return tuple(record.events[position] for position in positions)


def unanswered(events: Events, record: Record) -> tuple[int, ...]:
    """The seats that have yet to answer after these events of one question."""
    waiting: tuple[int, ...] = ()
    for event in events:
        waiting = yet_to_answer(record, waiting, event)
        if isinstance(event, Show) and not goes_on_after_a_show(record.rules):
            return ()
    return waiting


def with_the_rest_passing(events: Events, record: Record) -> Events:
    return (*events, *map(Pass, unanswered(events, record)))


def without_last_passes(events: Events) -> Events:
    while events and isinstance(events[-1], Pass):
        events = events[:-1]
    return events


def as_line(events: Events, record: Record) -> str:
    """The events as one line of the notation, as short as a player would write them."""
    writer = Writer(record)
    names = set(map(letters, record.names or ()))
    if not isinstance(events[0], Ask) or names & {"nobody", "nobodyelse", "someone"}:
        return "; ".join(map(writer.event, events))
    start = without_last_passes(events)
    if start != events and with_the_rest_passing(start, record) == events:
        is_shown = any(isinstance(event, Show) for event in start)
        ending = "nobody else shows" if is_shown else "nobody shows"
    elif events[-1] == Gap(unanswered(start := events[:-1], record)):
        ending = "someone shows"
    else:
        return "; ".join(map(writer.event, events))
    return "; ".join([*map(writer.event, start), ending])


def in_words(events: Events, names: PageNames, *, is_open: bool = False) -> str:
    """The entry as it was understood, with the passes that it implies.

    Those at the end of a question are not implied while it ``is_open``.
    """
    record = names.record
    if not all(_is_of_this_game(event, record) for event in events):
        said = [printable(as_line(events, record))]
    elif isinstance(events[0], Fact):
        said = [fact_in_words(events[0], names)]
    elif isinstance(events[0], Accusation):
        said = list(accusation_in_words(events[0], names))
    else:
        said = list(_question(events if is_open else with_the_rest_passing(events, record), names))
    return names.isolated(" ".join(said))


def _is_of_this_game(event: RecordEvent, record: Record) -> bool:
    """Whether it names only seats and cards that there are."""
    values = [getattr(event, field) for field in event.__slots__ if field != "player"]
    parts = [part for v in values for part in (v if isinstance(v, tuple) else [v])]
    known = {None, True, False, *range(record.players), *record.rules.deck.cards}
    return known.issuperset(parts) and (event.player in known or isinstance(event.player, str))


def _question(events: Events, names: PageNames) -> Iterator[str]:
    waiting: tuple[int, ...] = ()
    passed: list[int] = []
    for event in events:
        if isinstance(event, Pass | Show) and event.player in waiting:
            passed += waiting[: waiting.index(event.player)]
        if isinstance(event, Pass):
            passed.append(event.player)
        else:
            yield from _passes(passed, names)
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
    yield from _passes(passed, names)
    if passed and not waiting and all(isinstance(event, Ask | Pass) for event in events):
        yield "Nobody shows a card."


def _passes(seats: list[int], names: PageNames) -> Iterator[str]:
    if seats:
        yield f"{listed(map(names.seat, seats))} {'pass' if seats[1:] else 'passes'}."
