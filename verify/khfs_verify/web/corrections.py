"""The single corrections that would mend notes which cannot all be true.

This is generate and test. A candidate changes one thing: a card, a player, an answer or a verdict
in one entry, that entry's being there, a card or a seat of the set-up, or an option. It is offered
only if the whole record is legal with it, some deal then fits, and the file can be written so.

If no deal fits, the conflict is an unsat core, which stays one while its entries are unchanged. So
no other entry need be tried. What the referee and the house rules allow depends on all that went
before, so then every entry is.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple, TypeVar

from khfs_ref import Accusation, Ask, BadInput, Fact, Gap, Record, Show
from khfs_ref.core.events import RecordEvent
from khfs_ref.core.rules import OPTIONS, changed
from khfs_ref.records.allowances import allows_gaps, goes_on_after_a_show
from khfs_ref.records.referee import transcribe
from khfs_verify.deduction.counting.model_counting import count_deals
from khfs_verify.deduction.evidence import gather
from khfs_verify.runtime.deadline import Deadline
from khfs_verify.runtime.errors import Undecided
from khfs_verify.viewer.narration import PageNames, fact_in_words
from khfs_verify.web.analysis import Analysis
from khfs_verify.web.commands import Json, Mend, button
from khfs_verify.web.editing import NotesText
from khfs_verify.web.entries import (
    Edit,
    Events,
    edited,
    ending_of,
    entries_of,
    is_of_this_game,
    removal,
    unanswered,
    with_ending,
    with_entries,
    without_implied_passes,
)
from khfs_verify.web.note_forms import places, sees_the_card
from khfs_verify.web.setup import moved_entries, option_in_words

T = TypeVar("T")

_SECONDS = 8
_Other = tuple[str, str, Events]  # what was entered, what may be meant, and the entry with that
_Cards = tuple[str, ...]


class Candidate(NamedTuple):
    """An edit, with any new ``setting``. It reads as its ``heading`` and then its ``label``."""

    heading: str
    label: str
    edit: Edit
    setting: Record | None = None


def corrections(analysis: Analysis, text: NotesText) -> Json:
    """Rows of buttons. ``isComplete`` is false if some candidates could not be tried in time."""
    deadline = Deadline(_SECONDS)
    entries = entries_of(analysis.record)
    mends = []
    is_complete = True
    for number, (heading, label, edit, setting) in enumerate(candidates(analysis)):
        try:
            deadline.check()
            record = with_entries(setting or analysis.record, edited(entries, edit))
            if _fits(record):
                text.changed(edit, setting)  # raises if the file cannot be written so
                mends.append((heading, button(label, Mend(number))))
        except BadInput:  # that, or a house rule needs more than such notes say
            continue
        except Undecided:
            is_complete = False
    rows = [
        {"heading": analysis.names.isolated(heading), "buttons": [each for _, each in row]}
        for heading, row in groupby(mends, key=lambda mend: mend[0])
    ]
    return {"rows": rows, "isComplete": is_complete}


def _fits(record: Record) -> bool:
    transcript = transcribe(record, hints=False)
    return not transcript.breach and count_deals(gather(transcript)).deals > 0


def candidates(analysis: Analysis) -> Iterator[Candidate]:
    """The latest entry of the conflict comes first, as it is the likeliest to be a slip."""
    if analysis.conflict is None:
        return
    record, names = analysis.record, analysis.names
    entries = entries_of(record)
    suspects = analysis.conflict.entries[::-1]
    if analysis.transcript.breach or record.rules.house:
        suspects += [at for at in reversed(range(len(entries))) if at not in suspects]
    for at in suspects:
        name = analysis.name_of(at).capitalize()
        first = entries[at][0]
        if isinstance(first, Fact) and is_of_this_game(entries[at], record):
            name = f"The note that {fact_in_words(first, names)}"  # several may share a place
        for entered, meant, events in _others(entries[at], names):
            yield Candidate(f"{name}: not “{entered}” but", meant, {at: [events]})
        yield Candidate(f"{name} is a mistake:", "Remove it", removal(record, at))
    for heading, label, setting in _other_settings(replace(record, events=()), names):
        try:
            edit = moved_entries(record, setting)
        except BadInput:  # the entries cannot be carried over to it
            continue
        yield Candidate(heading, label, edit, setting)


def _others(events: Events, names: PageNames) -> Iterator[_Other]:
    if not is_of_this_game(events, names.record):
        return
    match events[0]:
        case Ask() as ask:
            yield from _other_answers(ask, events, names)
            yield from _other_questions(ask, events, names)
        case Accusation() as guess:
            yield from _other_guesses(guess, names)
        case Fact() as fact:
            yield from _other_facts(fact, names)


def _swaps(cards: _Cards, names: PageNames, *, any_kind: bool = False) -> Iterator[tuple[str, str]]:
    """Each of the cards, with each other that could stand in its place."""
    for old in dict.fromkeys(cards):
        for kind in names.deck.kinds:
            if any_kind or old in kind:
                yield from ((old, new) for new in kind if new not in cards)


def _swapped(cards: _Cards, old: str, new: str) -> _Cards:
    """Only once, since the slip may be that a card is there twice."""
    at = cards.index(old)
    return (*cards[:at], new, *cards[at + 1 :])


def _other_seats(seat: int | None, names: PageNames) -> list[int]:
    return [] if seat is None else [other for other in range(len(names.seats)) if other != seat]


def _other_questions(ask: Ask, events: Events, names: PageNames) -> Iterator[_Other]:
    (_, *answers), ending = ending_of(without_implied_passes(events), names.record)

    def ended(*start: RecordEvent) -> Events:
        return with_ending(start, ending, names.record)

    for old, new in _swaps(ask.cards, names):
        shown = (
            Show(e.player, new) if isinstance(e, Show) and e.card == old else e for e in answers
        )
        asked = replace(ask, cards=_swapped(ask.cards, old, new))
        yield names.card(old), names.card(new), ended(asked, *shown)
    for seat in _other_seats(ask.player, names):
        asked = replace(ask, player=seat)
        yield f"{names.seat(ask.player)} asks", f"{names.seat(seat)} asks", ended(asked, *answers)
    for seat in _other_seats(ask.to, names):
        shown = (replace(e, player=seat) if isinstance(e, Show) else e for e in answers)
        to = f"to {names.seat(ask.to or 0)}", f"to {names.seat(seat)}"
        yield *to, ended(replace(ask, to=seat), *shown)


def _other_answers(ask: Ask, events: Events, names: PageNames) -> Iterator[_Other]:
    """One show more, less or otherwise; or less that is known."""
    record = names.record
    order = unanswered((ask,), record)
    shows = [event for event in events if isinstance(event, Show)]
    gap = events[-1] if isinstance(events[-1], Gap) else None

    def said(some: list[Show]) -> str:
        cards = ("" if show.card is None else f" {names.card(show.card)}" for show in some)
        each = (f"{names.seat(s.player)} shows{card}" for s, card in zip(some, cards, strict=True))
        return ", ".join(each) or "Nobody shows"

    entered = said(shows)
    if gap:
        rest = f"{names.viewers(gap.showed, 'or')} shows" if gap.showed else "I missed it"
        entered = f"{entered}, {rest}" if shows else rest
    possible = [
        Show(seat, card)
        for seat in order
        for card in (ask.cards if sees_the_card(record, ask, seat) else [None])
    ]
    fewer = [[other for other in shows if other is not show] for show in shows]
    starts = [*fewer, shows] if goes_on_after_a_show(record.rules) or not shows else fewer
    others = [[*start, show] for start in starts for show in possible] + fewer
    for some in others + ([shows] if gap else []):
        seats = {show.player for show in some}
        if len(seats) == len(some) and seats.issubset(order) and (some != shows or gap):
            some.sort(key=lambda show: order.index(show.player))
            yield entered, said(some), with_ending((ask, *some), "nobody", record)
    if allows_gaps(record.rules):
        if order[1:]:
            yield entered, "Someone shows", with_ending((ask,), "someone", record)
        yield entered, "I missed it", (ask, Gap())


def _other_guesses(guess: Accusation, names: PageNames) -> Iterator[_Other]:
    if guess.correct:
        yield "right", "wrong", (Accusation(guess.player, guess.cards, False, None),)
    else:
        yield "wrong", "right", (Accusation(guess.player, guess.cards, True, guess.cards),)
    for seat in _other_seats(guess.player, names):
        yield names.seat(guess.player), names.seat(seat), (replace(guess, player=seat),)
    for old, new in _swaps(guess.cards or (), names):
        cards = _swapped(guess.cards or (), old, new)
        centre = cards if guess.correct else guess.solution
        yield names.card(old), names.card(new), (replace(guess, cards=cards, solution=centre),)
    for old, new in _swaps(() if guess.correct else guess.solution or (), names):
        seen = replace(guess, solution=_swapped(guess.solution or (), old, new))
        yield f"sees {names.card(old)}", names.card(new), (seen,)
    for old, new in _swaps(guess.hand or (), names, any_kind=True):
        laid_down = replace(guess, hand=_swapped(guess.hand or (), old, new))
        yield f"lays down {names.card(old)}", names.card(new), (laid_down,)


def _other_facts(fact: Fact, names: PageNames) -> Iterator[_Other]:
    ways = ("is not there", "is there")
    yield ways[fact.holds], ways[not fact.holds], (replace(fact, holds=not fact.holds),)
    labels = places(names, also=fact.player)
    for place, label in labels.items():
        if place != fact.player:
            yield labels[fact.player], label, (replace(fact, player=place),)
    for old, new in _swaps(fact.named, names, any_kind=True):
        if fact.card is None:
            other = replace(fact, cards=_swapped(fact.cards, old, new))
        else:
            other = replace(fact, card=new)
        yield names.card(old), names.card(new), (other,)


def _other_settings(setting: Record, names: PageNames) -> Iterator[tuple[str, str, Record]]:
    for seat in range(setting.players if setting.names and setting.players > 2 else 0):
        pair = seat, (seat + 1) % setting.players
        swapped = replace(
            setting,
            names=setting.names and _exchanged(setting.names, *pair),
            hands=_exchanged(setting.hands, *pair),
            hand_sizes=setting.hand_sizes and _exchanged(setting.hand_sizes, *pair),
        )
        yield "The order of play:", f"{names.seat(pair[1])} before {names.seat(seat)}", swapped
    for seat in _other_seats(setting.owner, names):
        own = replace(setting, hands=_exchanged(setting.hands, seat, setting.owner or 0))
        yield f"You are not {names.seat(setting.owner or 0)} but", names.seat(seat), own
    hand = next(filter(None, setting.hands), ())
    for old, new in _swaps(hand, names, any_kind=True):
        hands = tuple(each and _swapped(each, old, new) for each in setting.hands)
        yield (
            f"Your hand: not {names.card(old)} but",
            names.card(new),
            replace(setting, hands=hands),
        )
    more = [(card, (*hand, card)) for card in names.deck.cards if hand and card not in hand]
    fewer = [(card, tuple(other for other in hand if other != card)) for card in hand]
    for heading, other_hands in (("Your hand also has", more), ("Your hand does not have", fewer)):
        for card, cards in other_hands:
            hands = tuple(each and cards for each in setting.hands)
            yield heading, names.card(card), replace(setting, hands=hands, hand_sizes=None)
    for old, new in _swaps(setting.face_up, names, any_kind=True):
        other = replace(setting, face_up=_swapped(setting.face_up, old, new))
        yield f"Face up: not {names.card(old)} but", names.card(new), other
    if setting.hand_sizes:
        yield "Who has a card more:", "Not noted", replace(setting, hand_sizes=None)
    for option, values in OPTIONS.items():
        for value in values:
            if value != getattr(setting.rules, option):
                other = replace(setting, rules=changed(setting.rules, option, value))
                yield "At this table", option_in_words(option, value), other


def _exchanged(by_seat: tuple[T, ...], one: int, other: int) -> tuple[T, ...]:
    return tuple(by_seat[{one: other, other: one}.get(at, at)] for at in range(len(by_seat)))
