"""The single corrections that would mend notes which cannot all be true.

Every mend must touch the conflict, so the candidates are few: one other pick in one of its entries,
the removal of one of them, one other card in the player's own hand, or one other option. Each is
offered only if the whole record is legal with it, and some deal then fits.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import replace as changed

from khfs_ref import BadInput, Record, Refused
from khfs_ref.core.rules import OPTIONS
from khfs_ref.records.referee import transcribe
from khfs_verify.deduction.counting.model_counting import count_deals
from khfs_verify.deduction.evidence import gather
from khfs_verify.runtime.deadline import Deadline
from khfs_verify.runtime.errors import Undecided
from khfs_verify.web.analysis import Analysis
from khfs_verify.web.commands import Command, Json, Remove, SetUp, button
from khfs_verify.web.entries import Events
from khfs_verify.web.forms import Form
from khfs_verify.web.note_forms import NoteForms, tap_of
from khfs_verify.web.setup import option_in_words, setting_of

_SECONDS = 8


class _Candidate(NamedTuple):
    heading: str
    label: str
    command: Command
    record: Record


def corrections(analysis: Analysis) -> Json:
    """Rows of buttons. ``isComplete`` is false if some candidates could not be tried in time."""
    deadline = Deadline(_SECONDS)
    mends = []
    is_complete = True
    for candidate in _candidates(analysis):
        try:
            deadline.check()
            mends += [candidate] if _fits(candidate.record) else []
        except Undecided:
            is_complete = False
    rows = [
        {
            "heading": analysis.names.isolated(heading[:1].upper() + heading[1:]),
            "buttons": [button(each.label, each.command) for each in row],
        }
        for heading, row in groupby(mends, key=lambda each: each.heading)
    ]
    return {"rows": rows, "isComplete": is_complete}


def _fits(record: Record) -> bool:
    transcript = transcribe(record, hints=False)
    try:
        return not transcript.breach and count_deals(gather(transcript)).deals > 0
    except BadInput:  # a house rule needs more than such notes say
        return False


def _candidates(analysis: Analysis) -> Iterator[_Candidate]:
    """The latest entry comes first, as it is the likeliest to be a slip."""
    if analysis.conflict is None:
        return
    for at in reversed(analysis.conflict.entries):
        yield from _of_entry(analysis, at)
    if analysis.transcript.breach:
        yield from _of_options(analysis.record)
    else:
        yield from _of_hand(analysis)


def _of_entry(analysis: Analysis, at: int) -> Iterator[_Candidate]:
    record = analysis.record
    positions = analysis.entries[at]
    name = analysis.name_of(at)

    def with_entry(events: Events) -> Record:
        others = tuple(e for index, e in enumerate(record.events) if index not in positions)
        return replace(record, events=others[: positions[0]] + events + others[positions[0] :])

    forms = NoteForms(analysis, at, replaces=True)
    written = Form(tap_of(analysis, at), analysis.names)
    written.run(forms.fill)
    for field in reversed(written.fields):
        if field.picked is None:
            continue
        heading = f"{name}: not “{field.options[field.picked]}” but"
        for key, option in field.options.items():
            tap = written.with_pick(field.name, key)
            events = key != field.picked and Form(tap, analysis.names).run(forms.fill)
            if events:
                yield _Candidate(heading, str(option), tap, with_entry(events))
    yield _Candidate(f"{name} did not happen:", "Remove it", Remove(at), with_entry(()))


def _of_hand(analysis: Analysis) -> Iterator[_Candidate]:
    record = analysis.record
    setting = setting_of(record)
    cards = record.rules.deck.cards
    for wrong in setting.hand:
        heading = f"your hand: not {analysis.names.card(wrong)} but"
        for right in sorted(set(range(len(cards))).difference(setting.hand, setting.face_up)):
            hand = [right if card == wrong else card for card in setting.hand]
            hands = tuple(each and tuple(cards[card] for card in hand) for each in record.hands)
            command = SetUp(changed(setting, hand=hand))
            label = analysis.names.card(right)
            yield _Candidate(heading, label, command, replace(record, hands=hands))
    if setting.larger:
        command = SetUp(changed(setting, larger=[]))
        unknown = replace(record, hand_sizes=None)
        yield _Candidate("who has a card more:", "Not noted", command, unknown)


def _of_options(record: Record) -> Iterator[_Candidate]:
    setting = setting_of(record)
    for option, values in OPTIONS.items():
        for value in values:
            try:
                other = replace(record, rules=replace(record.rules, **{option: value}))
            except (BadInput, Refused):  # it does not go with a gap, or with the hand size
                continue
            command = SetUp(changed(setting, options=setting.options | {option: value}))
            yield _Candidate("at this table", option_in_words(option, value), command, other)
