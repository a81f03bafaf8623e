"""Theorems about who may ask and who may accuse."""

from khfs_verify.model.play import NOTHING
from khfs_verify.solvers.terms import (
    Bool,
    Implication,
    and_,
    eq,
    iff,
    implies,
    ite,
    lt,
    ne,
    not_,
    or_,
)
from khfs_verify.theorems.statement import About, Scene, theorem


def _is_barred(s: Scene) -> Bool:
    """The seat is out, and so may not ask."""
    return and_(s.state.out(s.seat), not_(s.option("out_players_ask=true")))


@theorem(
    About.ACTION,
    "TURN-1 TURN-2 TURN-3 ASK-3",
    fault="TURN-3",
    witness_shows=lambda s: s.state.begun,
)
def turns_go_left(s: Scene) -> Implication:
    """With turns in order, a question follows a settled one, and skips only seats that may not ask,
    going left from the last asker or, for the first question, from seat 0."""
    state = s.state
    player = s.action.player
    later = s.model.table.is_between(state.asker, s.seat, player)
    skipped = ite(state.begun, later, lt(s.seat, player))
    asks = and_(s.step.legal, s.action.asks, s.option("turns=in_order"))
    return asks, and_(implies(skipped, _is_barred(s)), not_(state.unsettled))


@theorem(
    About.ACTION, "TURN-5", fault="TURN-5", witness_shows=lambda s: ne(s.state.showed, NOTHING)
)
def turns_go_left_from_the_shower(s: Scene) -> Implication:
    """With that option, a later question skips only seats that may not ask, going left from the
    seat that last showed a card or, after a lapse, from the asker."""
    state = s.state
    start = ite(eq(state.showed, NOTHING), state.asker, state.showed)
    skipped = s.model.table.is_between(start, s.seat, s.action.player)
    asks = and_(s.step.legal, s.action.asks, state.begun, s.option("turns=after_shower"))
    return asks, implies(skipped, _is_barred(s))


@theorem(About.ACTION, "ASK-2 TURN-4", fault="ASK-2")
def any_question_may_be_asked(s: Scene) -> Implication:
    """The seat to ask, or with free turns any seat that is not out, may name any cards, and where
    it chooses who answers, any other seat."""
    model = s.model
    state = s.state
    action = s.action
    is_open = and_(not_(model.over(state)), not_(state.unsettled))
    may = or_(model.to_act(state, s.seat), and_(s.option("turns=free"), not_(state.out(s.seat))))
    asks = and_(action.asks, eq(action.player, s.seat), model.table.one_of_each_kind(action.cards))
    to_another = and_(model.table.is_seat(action.to), ne(action.to, s.seat))
    return and_(is_open, may, asks, implies(s.option("answers=chosen"), to_another)), s.step.legal


@theorem(About.ACTION, "ACCUSE-1 ACCUSE-2 ACCUSE-3 ACCUSE-5", fault="ACCUSE-5")
def accusations_follow_a_settled_question(s: Scene) -> Implication:
    """Unless seats accuse on their turn, a guess names one card of each kind and follows a settled
    question: the accuser's own, if only the asker may accuse."""
    state = s.state
    action = s.action
    entitled = implies(s.option("accusers=asker"), eq(action.player, state.asker))
    proper = and_(s.model.table.one_of_each_kind(action.cards), state.begun, not_(state.unsettled))
    accuses = and_(s.step.legal, action.accuses, not_(s.option("accusers=turn")))
    return accuses, and_(proper, entitled)


@theorem(About.ACTION, "ACCUSE-5 ACCUSE-8", fault="ACCUSE-8", witness_shows=lambda s: s.step.legal)
def accusations_are_made_on_ones_turn(s: Scene) -> Implication:
    """With that option, a guess is legal exactly if it names one card of each kind, no card is
    owed, and its seat is in and either could ask next or has just asked."""
    model = s.model
    state = s.state
    action = s.action
    is_open = and_(not_(model.over(state)), not_(state.unsettled), not_(state.out(s.seat)))
    has_just_asked = and_(eq(s.seat, state.asker), not_(state.accused))
    has_the_turn = or_(s.option("turns=free"), model.to_act(state, s.seat), has_just_asked)
    proper = and_(model.table.one_of_each_kind(action.cards), is_open, has_the_turn)
    accuses = and_(s.option("accusers=turn"), action.accuses, eq(action.player, s.seat))
    return accuses, iff(s.step.legal, proper)


@theorem(About.ACTION, "ACCUSE-7 ACCUSE-4 TURN-1", fault="out-for-a-turn")
def out_is_for_ever(s: Scene) -> Implication:
    """A seat that is out stays out, never accuses, and asks only if the option lets it."""
    action = s.action
    allowed = or_(action.shows, and_(action.asks, s.option("out_players_ask=true")))
    quiet = implies(eq(action.player, s.seat), allowed)
    return and_(s.step.legal, s.state.out(s.seat)), and_(s.after.out(s.seat), quiet)
