"""What a sketch can require of an action and of its moment. Seat -1 is the last seat."""

from khfs_ref.core.deck import KHFS
from khfs_verify.model.logic import Bool, all_of, among, and_, any_of, eq, iff, not_, same
from khfs_verify.model.runs import Step
from tools.suite.cases.sketch import Condition

PICTURE, NUMBER = 0, 1


def _seat(step: Step, seat: int) -> int:
    return int(seat % step.model.table.seats)


def by(seat: int) -> Condition:
    return lambda step: eq(step.action.player, _seat(step, seat))


def by_the_seat_after_the_last(step: Step) -> Bool:
    return eq(step.action.player, step.model.table.seats)


def naming(*cards: str) -> Condition:
    return lambda step: all_of(among(KHFS.cards.index(card), step.action.cards) for card in cards)


def held_by(seat: int, *kinds: int) -> Condition:
    """Of the cards named, the seat holds those of these kinds and no other."""
    return lambda step: all_of(
        iff(step.before.deal.holds(_seat(step, seat), card), kind in kinds)
        for kind, card in enumerate(step.action.cards)
    )


def hidden(*kinds: int) -> Condition:
    """Of the cards named, those of these kinds are in the centre, and no other."""
    return lambda step: all_of(
        iff(step.before.deal.hidden(card), kind in kinds)
        for kind, card in enumerate(step.action.cards)
    )


def answered_by(seat: int) -> Condition:
    return lambda step: step.model.owes(step.after, _seat(step, seat))


def lapsing(step: Step) -> Bool:
    return not_(step.after.unsettled)


def as_last_asked(step: Step) -> Bool:
    return same(step.action.cards, step.before.question)


def with_other_cards(step: Step) -> Bool:
    return not_(any_of(among(card, step.before.question) for card in step.action.cards))


def the_named(kind: int) -> Condition:
    return lambda step: eq(step.action.card, step.before.question[kind])


def the_card(card: str) -> Condition:
    return lambda step: eq(step.action.card, KHFS.cards.index(card))


def right(step: Step) -> Bool:
    return step.model.is_right(step.before, step.action.cards)


def wrong(step: Step) -> Bool:
    return not_(right(step))


def at_the_start(step: Step) -> Bool:
    return not_(step.before.begun)


def after_question_of(seat: int) -> Condition:
    return lambda step: and_(step.before.begun, eq(step.before.asker, _seat(step, seat)))


def while_owed_by(seat: int) -> Condition:
    return lambda step: step.model.owes(step.before, _seat(step, seat))


def while_out(*seats: int) -> Condition:
    """These seats are out, and no other."""
    return lambda step: step.model.table.every_seat(
        lambda seat: iff(step.before.out(seat), seat in [_seat(step, each) for each in seats])
    )


def while_in(*seats: int) -> Condition:
    """All but these seats are out."""
    return lambda step: step.model.table.every_seat(
        lambda seat: iff(step.before.out(seat), seat not in [_seat(step, each) for each in seats])
    )
