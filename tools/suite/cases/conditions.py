"""What a sketch can require of an action and of its moment. Seat -1 is the last seat.

Cards and kinds come as the model's numbers.
"""

from khfs_verify.model.runs import Step
from khfs_verify.solvers.terms import Bool, all_of, among, and_, any_of, eq, iff, not_, same


def _seat(step: Step, seat: int) -> int:
    return int(seat % step.model.table.seats)


def by(step: Step, seat: int) -> Bool:
    return eq(step.action.player, _seat(step, seat))


def by_the_seat_after_the_last(step: Step) -> Bool:
    return eq(step.action.player, step.model.table.seats)


def to(step: Step, seat: int) -> Bool:
    return eq(step.action.to, _seat(step, seat))


def to_the_seat_after_the_last(step: Step) -> Bool:
    return eq(step.action.to, step.model.table.seats)


def naming(step: Step, *cards: int) -> Bool:
    return all_of(among(card, step.action.cards) for card in cards)


def held_by(step: Step, seat: int, *kinds: int) -> Bool:
    """Of the cards named, the seat holds those of these kinds and no other."""
    return all_of(
        iff(step.before.deal.holds(_seat(step, seat), card), kind in kinds)
        for kind, card in enumerate(step.action.cards)
    )


def hidden(step: Step, *kinds: int) -> Bool:
    """Of the cards named, those of these kinds are in the centre, and no other."""
    return all_of(
        iff(step.before.deal.hidden(card), kind in kinds)
        for kind, card in enumerate(step.action.cards)
    )


def face_up(step: Step, kind: int) -> Bool:
    return step.before.deal.face_up(step.action.cards[kind])


def face_down(step: Step, kind: int) -> Bool:
    return step.before.deal.face_down(step.action.cards[kind])


def answered_by(step: Step, seat: int) -> Bool:
    return step.model.owes(step.after, _seat(step, seat))


def lapsing(step: Step) -> Bool:
    return not_(step.after.unsettled)


def as_last_asked(step: Step) -> Bool:
    return same(step.action.cards, step.before.question)


def with_other_cards(step: Step) -> Bool:
    return not_(any_of(among(card, step.before.question) for card in step.action.cards))


def the_named(step: Step, kind: int) -> Bool:
    return eq(step.action.card, step.before.question[kind])


def the_card(step: Step, card: int) -> Bool:
    return eq(step.action.card, card)


def right(step: Step) -> Bool:
    return step.model.is_right(step.before, step.action.cards)


def wrong(step: Step) -> Bool:
    return not_(right(step))


def at_the_start(step: Step) -> Bool:
    return not_(step.before.begun)


def after_question_of(step: Step, seat: int) -> Bool:
    return and_(step.before.begun, eq(step.before.asker, _seat(step, seat)))


def while_owed_by(step: Step, seat: int) -> Bool:
    return step.model.owes(step.before, _seat(step, seat))


def while_out(step: Step, *seats: int) -> Bool:
    """These seats are out, and no other."""
    out = [_seat(step, seat) for seat in seats]
    return step.model.table.every_seat(lambda seat: iff(step.before.out(seat), seat in out))


def while_in(step: Step, *seats: int) -> Bool:
    """All but these seats are out."""
    return while_out(step, *{*range(step.model.table.seats)} - {_seat(step, s) for s in seats})
