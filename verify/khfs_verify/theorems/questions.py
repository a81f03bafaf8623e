"""Theorems about questions and their answers."""

from khfs_verify.model.play import NOTHING, ModelState
from khfs_verify.model.sight import Model
from khfs_verify.solvers.terms import (
    Bool,
    Implication,
    Int,
    all_of,
    among,
    and_,
    any_of,
    eq,
    iff,
    implies,
    ite,
    ne,
    not_,
    or_,
)
from khfs_verify.theorems.cards import every_card_has_one_place
from khfs_verify.theorems.statement import About, Scene, theorem


def holds_named(state: ModelState, seat: Int) -> Bool:
    return any_of(state.deal.holds(seat, card) for card in state.question)


def has_yet_to_answer(model: Model, state: ModelState, seat: Int) -> Bool:
    """Before a show, the seat that the question was put to, or else any but the asker. After a
    show, where all answer, the seats between the shower and the asker."""
    is_asked = ite(eq(state.addressee, NOTHING), ne(seat, state.asker), eq(seat, state.addressee))
    is_past = model.table.is_between(state.showed, seat, state.asker)
    return ite(eq(state.showed, NOTHING), is_asked, and_(model.options["answers=all"], is_past))


def is_next_holder(model: Model, state: ModelState, seat: Int) -> Bool:
    """Of the seats that have yet to answer, the first that holds a named card."""

    def could_show(other: Int) -> Bool:
        return and_(has_yet_to_answer(model, state, other), holds_named(state, other))

    table = model.table
    nearer = table.some_seat(lambda i: and_(table.is_between(state.asker, i, seat), could_show(i)))
    return and_(could_show(seat), not_(nearer))


@theorem(About.INVARIANT, "TABLE-1 PLAY-1 ASK-1 ASK-4", fault="ASK-1")
def the_last_question_is_well_formed(s: Scene) -> Implication:
    """Once a question has been asked, a seat asked it, it names one card of each kind, and it was
    put to and answered by other seats only. Before that, nothing is owed or has been shown."""
    state = s.state
    table = s.model.table

    def is_another(seat: Int) -> Bool:
        return and_(table.is_seat(seat), ne(seat, state.asker))

    asked = and_(
        table.is_seat(state.asker),
        table.one_of_each_kind(state.question),
        ite(s.option("answers=chosen"), is_another(state.addressee), eq(state.addressee, NOTHING)),
        or_(eq(state.showed, NOTHING), is_another(state.showed)),
    )
    quiet = and_(not_(state.unsettled), eq(state.showed, NOTHING), eq(state.addressee, NOTHING))
    return True, ite(state.begun, asked, quiet)


@theorem(About.INVARIANT, "ACCUSE-2", fault="ACCUSE-2")
def play_begins_with_a_question(s: Scene) -> Implication:
    """Unless seats accuse on their turn, nobody is out or has won before the first question."""
    state = s.state
    table = s.model.table
    out_or_won = or_(table.some_seat(state.out), table.some_seat(state.won))
    return not_(s.option("accusers=turn")), implies(out_or_won, state.begun)


@theorem(About.INVARIANT, "ANSWER-4 ACCUSE-3", fault="ACCUSE-3")
def an_owed_card_exists(s: Scene) -> Implication:
    """While a question is unsettled the game goes on, nobody has accused since it was asked, and a
    seat that has yet to answer holds a named card."""
    model = s.model
    state = s.state
    held = model.table.some_seat(
        lambda i: and_(has_yet_to_answer(model, state, i), holds_named(state, i))
    )
    return state.unsettled, and_(held, not_(model.over(state)), not_(state.accused))


@theorem(About.ACTION, "ANSWER-1 ANSWER-2 ANSWER-3 SHOW-1", fault="ANSWER-3")
def the_first_holder_shows(s: Scene) -> Implication:
    """With the standard answers, whoever shows is the first seat left of the asker that holds a
    named card, out or not, and that settles the question."""
    state = s.state
    player = s.action.player
    is_nearer = s.model.table.is_between(state.asker, s.seat, player)
    is_first = and_(ne(player, state.asker), implies(is_nearer, not_(holds_named(state, s.seat))))
    shows = and_(s.option("answers=first"), s.step.legal, s.action.shows)
    return shows, and_(is_first, holds_named(state, player), not_(s.after.unsettled))


@theorem(
    About.ACTION,
    "ANSWER-5",
    fault="ANSWER-5",
    witness_shows=lambda s: s.after.unsettled,
    uses=[the_last_question_is_well_formed],
)
def every_holder_shows_in_turn(s: Scene) -> Implication:
    """Where all answer, whoever shows is the next holder on the left, and the question stays open
    exactly if there is another between that seat and the asker."""
    state = s.state
    player = s.action.player
    table = s.model.table
    another = table.some_seat(
        lambda i: and_(table.is_between(player, i, state.asker), holds_named(state, i))
    )
    shows = and_(s.option("answers=all"), s.step.legal, s.action.shows)
    return shows, and_(is_next_holder(s.model, state, player), iff(s.after.unsettled, another))


@theorem(
    About.ACTION, "ASK-4 ANSWER-6", fault="ANSWER-6", witness_shows=lambda s: s.after.unsettled
)
def only_the_chosen_seat_answers(s: Scene) -> Implication:
    """Where the asker chooses, the chosen seat owes a card if it holds a named one and passes if
    not, and no other seat does either."""
    is_chosen = eq(s.seat, s.action.to)
    holds = holds_named(s.after, s.seat)
    owes = iff(s.model.owes(s.after, s.seat), and_(is_chosen, holds))
    passes = iff(s.model.passes(s.after, s.seat), and_(is_chosen, not_(holds)))
    return and_(s.option("answers=chosen"), s.step.legal, s.action.asks), and_(owes, passes)


@theorem(About.ACTION, "SHOW-2 SHOW-3", fault="SHOW-3", uses=[the_last_question_is_well_formed])
def a_shown_card_is_held_and_named(s: Scene) -> Implication:
    """A shown card is in the shower's hand and in the question."""
    card = s.action.card
    honest = and_(s.state.deal.holds(s.action.player, card), among(card, s.state.question))
    return and_(s.step.legal, s.action.shows), honest


@theorem(
    About.ACTION,
    "SHOW-4",
    fault="SHOW-4",
    uses=[the_last_question_is_well_formed, an_owed_card_exists],
)
def the_holder_may_show_any_named_card(s: Scene) -> Implication:
    """The next holder may show any named card that it holds."""
    state = s.state
    action = s.action
    offered = and_(action.shows, eq(action.player, s.seat), among(action.card, state.question))
    owed = and_(state.unsettled, is_next_holder(s.model, state, s.seat))
    return and_(owed, offered, state.deal.holds(s.seat, action.card)), s.step.legal


@theorem(About.ACTION, "ANSWER-1 ANSWER-2", fault="ANSWER-2")
def a_pass_is_truthful(s: Scene) -> Implication:
    """A seat that passes holds no named card."""
    passes = and_(s.step.legal, not_(s.action.accuses), s.model.passes(s.after, s.seat))
    return passes, not_(holds_named(s.after, s.seat))


def _lapses_all_round(s: Scene) -> Bool:
    """A question that is put to no seat in particular lapses."""
    return and_(
        s.step.legal, s.action.asks, not_(s.after.unsettled), not_(s.option("answers=chosen"))
    )


@theorem(About.ACTION, "ANSWER-4", fault="ANSWER-3", uses=[every_card_has_one_place])
def a_lapse_means_own_or_hidden(s: Scene) -> Implication:
    """If a question goes right round and leftovers lie neither face up nor face down, each card
    that it names is the asker's or hidden."""
    deal = s.state.deal
    action = s.action
    all_dealt = or_(s.option("leftovers=none"), s.option("leftovers=dealt"))
    lapses = and_(_lapses_all_round(s), all_dealt)
    return lapses, all_of(or_(deal.holds(action.player, c), deal.hidden(c)) for c in action.cards)


@theorem(
    About.ACTION,
    "ANSWER-4 DEAL-7",
    fault="no-wrap",
    witness_shows=lambda s: any_of(map(s.state.deal.face_up, s.action.cards)),
    uses=[every_card_has_one_place],
)
def a_lapse_means_own_hidden_or_face_up(s: Scene) -> Implication:
    """With leftovers face up, each card of a question that goes right round is the asker's,
    hidden or face up."""
    deal = s.state.deal
    action = s.action
    places = (
        or_(deal.holds(action.player, c), deal.hidden(c), deal.face_up(c)) for c in action.cards
    )
    return and_(_lapses_all_round(s), s.option("leftovers=face_up")), all_of(places)


@theorem(
    About.ACTION,
    "ANSWER-4 DEAL-8",
    fault="no-wrap",
    witness_shows=lambda s: any_of(map(s.state.deal.face_down, s.action.cards)),
    uses=[every_card_has_one_place],
)
def a_lapse_means_own_hidden_or_face_down(s: Scene) -> Implication:
    """With leftovers face down, each card of a question that goes right round is the asker's,
    hidden or face down."""
    deal = s.state.deal
    action = s.action
    places = (
        or_(deal.holds(action.player, c), deal.hidden(c), deal.face_down(c)) for c in action.cards
    )
    return and_(_lapses_all_round(s), s.option("leftovers=face_down")), all_of(places)


@theorem(
    About.ACTION,
    "ANSWER-4 ASK-3",
    fault="ASK-3",
    without="ANSWER-4",
    uses=[every_card_has_one_place],
)
def without_the_lapse_play_can_stall(s: Scene) -> Implication:
    """Without the lapse ruling, a question about the hidden cards is never settled: no seat, not
    even the asker, holds a card to show, and no action is legal ever again."""
    state = s.state
    is_about_the_solution = and_(state.unsettled, all_of(map(state.deal.hidden, state.question)))
    return is_about_the_solution, and_(not_(holds_named(state, s.seat)), not_(s.step.legal))
