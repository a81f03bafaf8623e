"""Theorems about the cards, the questions, the turns and the end."""

from khfs_verify.model.logic import (
    Bool,
    Int,
    all_of,
    among,
    and_,
    any_of,
    count,
    eq,
    iff,
    implies,
    ite,
    le,
    lt,
    ne,
    not_,
    or_,
    same,
)
from khfs_verify.model.play import ACCUSE, ASK, SHOW, ModelAction, ModelState
from khfs_verify.model.runs import Step
from khfs_verify.model.sight import Model
from khfs_verify.theorems.statement import About, Implication, Scene, theorem


def holds_named(state: ModelState, seat: Int) -> Bool:
    return any_of(state.deal.holds(seat, card) for card in state.question)


def is_first_holder(model: Model, state: ModelState, seat: Int) -> Bool:
    """Put in terms of the seating order, where the model speaks of distances."""
    table = model.table
    nearer = table.some_seat(
        lambda other: and_(table.is_between(state.asker, other, seat), holds_named(state, other))
    )
    return and_(ne(seat, state.asker), holds_named(state, seat), not_(nearer))


@theorem(About.INVARIANT, "DECK-1 DECK-2 DEAL-1 DEAL-2 DEAL-6", fault="shown-card-copied")
def every_card_has_one_place(s: Scene) -> Implication:
    """Every card is in exactly one hand or in the centre, and the centre has one of each kind."""
    deal, table = s.state.deal, s.model.table
    centre = all_of(table.of_kind(card, kind) for kind, card in enumerate(deal.solution))
    return True, and_(centre, s.model.has_one_place(deal, s.card))


@theorem(About.ACTION, "DEAL-6", fault="DEAL-6")
def cards_never_move(s: Scene) -> Implication:
    """No action changes a hand or the centre."""
    old, new = s.state.deal, s.after.deal
    held = iff(old.holds(s.seat, s.card), new.holds(s.seat, s.card))
    return s.step.legal, and_(held, same(old.solution, new.solution))


@theorem(About.INVARIANT, "DEAL-3 DEAL-4", fault="DEAL-6", any_table=False)
def hands_stay_level(s: Scene) -> Implication:
    """Hands are always even, or within one card of each other if leftovers are dealt."""
    sizes = [s.model.hand_size(s.state.deal, seat) for seat in range(s.model.table.seats)]
    slack = ite(s.model.options["leftovers=dealt"], 1, 0)
    return True, all_of(le(one, other + slack) for one in sizes for other in sizes)


@theorem(About.INVARIANT, "TABLE-1 PLAY-1 ASK-1 ACCUSE-2", fault="ASK-1")
def play_begins_with_a_question(s: Scene) -> Implication:
    """Either a seat has asked about one card of each kind, or nothing has happened yet."""
    state, table = s.state, s.model.table
    asked = and_(table.is_seat(state.asker), table.one_of_each_kind(state.question))
    stirred = or_(state.unsettled, table.some_seat(state.out), table.some_seat(state.won))
    return True, ite(state.begun, asked, not_(stirred))


@theorem(About.INVARIANT, "ANSWER-4 ACCUSE-3", fault="ACCUSE-3")
def an_owed_card_exists(s: Scene) -> Implication:
    """While a question is unsettled the game goes on, and another seat holds a named card."""
    state = s.state
    held = s.model.table.some_seat(lambda i: and_(ne(i, state.asker), holds_named(state, i)))
    return state.unsettled, and_(held, not_(s.model.over(state)))


@theorem(About.ACTION, "ANSWER-1 ANSWER-2 ANSWER-3 SHOW-1", fault="ANSWER-3")
def the_first_holder_shows(s: Scene) -> Implication:
    """Whoever shows is the first seat left of the asker that holds a named card, out or not."""
    return and_(s.step.legal, s.action.shows), is_first_holder(s.model, s.state, s.action.player)


@theorem(About.ACTION, "SHOW-2 SHOW-3", fault="SHOW-3")
def a_shown_card_is_held_and_named(s: Scene) -> Implication:
    """A shown card is in the shower's hand and in the question."""
    card = s.action.card
    honest = and_(s.state.deal.holds(s.action.player, card), among(card, s.state.question))
    return and_(s.step.legal, s.action.shows), honest


@theorem(About.ACTION, "SHOW-4", fault="SHOW-4")
def the_holder_may_show_any_named_card(s: Scene) -> Implication:
    """The first holder may show any named card that it holds."""
    state, action = s.state, s.action
    offered = and_(action.shows, eq(action.player, s.seat), among(action.card, state.question))
    owed = and_(state.unsettled, is_first_holder(s.model, state, s.seat))
    return and_(owed, offered, state.deal.holds(s.seat, action.card)), s.step.legal


@theorem(About.ACTION, "ANSWER-1 ANSWER-2", fault="ANSWER-2")
def a_pass_is_truthful(s: Scene) -> Implication:
    """A seat that passes holds no named card."""
    passes = and_(s.step.legal, s.action.asks, s.model.passes(s.after, s.seat))
    return passes, not_(holds_named(s.after, s.seat))


@theorem(About.ACTION, "ANSWER-4", fault="ANSWER-3")
def a_lapse_means_own_or_hidden(s: Scene) -> Implication:
    """If a question lapses, each card that it names is the asker's or hidden."""
    deal, action = s.state.deal, s.action
    lapses = and_(s.step.legal, action.asks, not_(s.after.unsettled))
    return lapses, all_of(or_(deal.holds(action.player, c), deal.hidden(c)) for c in action.cards)


@theorem(About.ACTION, "ANSWER-4 ASK-3", fault="ASK-3", without="ANSWER-4")
def without_the_lapse_play_can_stall(s: Scene) -> Implication:
    """Without the lapse ruling, a question about the hidden cards is never settled: no seat, not
    even the asker, holds a card to show, and no action is legal ever again."""
    state = s.state
    circling = and_(state.unsettled, all_of(map(state.deal.hidden, state.question)))
    return circling, and_(not_(holds_named(state, s.seat)), not_(s.step.legal))


@theorem(About.ACTION, "TURN-1 TURN-2 TURN-3 ASK-3", fault="TURN-3")
def turns_go_left(s: Scene) -> Implication:
    """With turns in order, seat 0 asks first; a later question follows a settled one and skips
    only seats that may not ask."""
    state, player, options = s.state, s.action.player, s.model.options
    skipped = s.model.table.is_between(state.asker, s.seat, player)
    barred = and_(state.out(s.seat), not_(options["out_players_ask=true"]))
    in_turn = ite(state.begun, implies(skipped, barred), eq(player, 0))
    asks = and_(s.step.legal, s.action.asks, not_(options["turns=free"]))
    return asks, and_(in_turn, not_(state.unsettled))


@theorem(About.ACTION, "ASK-2 TURN-4", fault="ASK-2")
def any_question_may_be_asked(s: Scene) -> Implication:
    """The seat to ask, or with free turns any seat that is not out, may name any cards."""
    model, state, action = s.model, s.state, s.action
    is_open = and_(not_(model.over(state)), not_(state.unsettled))
    may = or_(
        model.to_act(state, s.seat), and_(model.options["turns=free"], not_(state.out(s.seat)))
    )
    asks = and_(action.asks, eq(action.player, s.seat), model.table.one_of_each_kind(action.cards))
    return and_(is_open, may, asks), s.step.legal


@theorem(About.ACTION, "ACCUSE-1 ACCUSE-2 ACCUSE-3 ACCUSE-5", fault="ACCUSE-5")
def accusations_follow_a_settled_question(s: Scene) -> Implication:
    """A guess names one card of each kind and follows a settled question: the accuser's own, if
    only the asker may accuse."""
    state, action = s.state, s.action
    entitled = implies(s.model.options["accusers=asker"], eq(action.player, state.asker))
    proper = and_(s.model.table.one_of_each_kind(action.cards), state.begun, not_(state.unsettled))
    return and_(s.step.legal, action.accuses), and_(proper, entitled)


@theorem(About.ACTION, "ACCUSE-7 ACCUSE-4 TURN-1", fault="out-for-a-turn")
def out_is_for_ever(s: Scene) -> Implication:
    """A seat that is out stays out, never accuses, and asks only if the option lets it."""
    action = s.action
    allowed = or_(action.shows, and_(action.asks, s.model.options["out_players_ask=true"]))
    quiet = implies(eq(action.player, s.seat), allowed)
    return and_(s.step.legal, s.state.out(s.seat)), and_(s.after.out(s.seat), quiet)


@theorem(About.INVARIANT, "ACCUSE-4 ACCUSE-6 PLAY-2", fault="PLAY-2")
def at_most_one_winner(s: Scene) -> Implication:
    """At most one seat has won, and it is not out."""
    state, table = s.state, s.model.table

    def is_sole(winner: Int) -> Bool:
        return table.every_seat(lambda other: implies(state.won(other), eq(other, winner)))

    sound = table.every_seat(lambda i: implies(state.won(i), and_(is_sole(i), not_(state.out(i)))))
    return table.some_seat(state.won), sound


@theorem(About.ACTION, "ACCUSE-6 END-2", fault="ACCUSE-6")
def the_winner_named_the_solution(s: Scene) -> Implication:
    """A seat wins only by naming the solution or, with that option, by being the last one in."""
    action, after = s.action, s.after
    named = and_(eq(action.player, s.seat), all_of(map(s.state.deal.hidden, action.cards)))
    is_last = s.model.table.every_seat(lambda other: or_(eq(other, s.seat), after.out(other)))
    earned = or_(named, and_(s.model.options["last_player=wins"], is_last))
    return and_(s.step.legal, after.won(s.seat)), and_(action.accuses, earned)


@theorem(About.ACTION, "ACCUSE-7 END-1 END-2", fault="END-2", any_table=False)
def a_wrong_guess_ends_only_the_guesser(s: Scene) -> Implication:
    """A wrong guess puts the guesser out, and ends the game exactly if it leaves nobody in or,
    with that option, one seat."""
    action, after = s.action, s.after
    left = count(not_(after.out(seat)) for seat in range(s.model.table.seats))
    ends = or_(eq(left, 0), and_(s.model.options["last_player=wins"], eq(left, 1)))
    errs = and_(s.step.legal, action.accuses, not_(all_of(map(s.state.deal.hidden, action.cards))))
    return errs, and_(after.out(action.player), iff(s.model.over(after), ends))


@theorem(About.INVARIANT, "END-2 PLAY-2", fault="PLAY-2")
def the_last_player_wins_at_once(s: Scene) -> Implication:
    """With that option, somebody is always in, and a seat that is the only one in has won."""
    state, table = s.state, s.model.table

    def has_company(seat: Int) -> Bool:
        return table.some_seat(lambda other: and_(ne(other, seat), not_(state.out(other))))

    return s.model.options["last_player=wins"], table.every_seat(
        lambda i: or_(has_company(i), state.won(i))
    )


@theorem(About.ACTION, "PLAY-2", fault="PLAY-2")
def nothing_moves_after_the_end(s: Scene) -> Implication:
    """Once the game is over, no action is legal."""
    return s.model.over(s.state), not_(s.step.legal)


@theorem(About.STATE, "ANSWER-4 TURN-3 END-1", fault="ANSWER-4", any_table=False)
def there_is_always_a_move(s: Scene) -> Implication:
    """A game that is not over has a legal action."""
    return not_(s.model.over(s.state)), any_of(step.legal for step in _direct_steps(s))


@theorem(About.STATE, "ANSWER-4 TURN-3 ACCUSE-5 ACCUSE-6", fault="ANSWER-4", any_table=False)
def the_game_can_always_be_ended(s: Scene) -> Implication:
    """From any state some play ends the game: a legal action ends it, or lowers a count of the
    actions still needed, which is never negative."""
    needed = _actions_needed(s.model, s.state)

    def gains(step: Step) -> Bool:
        return or_(s.model.over(step.after), lt(_actions_needed(s.model, step.after), needed))

    progress = any_of(and_(step.legal, gains(step)) for step in _direct_steps(s))
    return not_(s.model.over(s.state)), and_(le(0, needed), progress)


def _direct_steps(s: Scene) -> list[Step]:
    """Each seat asks about the solution, names it, or shows a named card."""
    solution = s.state.deal.solution
    return [
        Step(s.model, s.state, action)
        for seat in range(s.model.table.seats)
        for action in (
            ModelAction(ASK, seat, solution),
            ModelAction(ACCUSE, seat, solution),
            *(ModelAction(SHOW, seat, card=card) for card in s.state.question),
        )
    ]


def _actions_needed(model: Model, state: ModelState) -> Int:
    """Two for each question until one that lets a seat accuse, and one for a card that is owed."""
    table = model.table
    questions: Int = table.seats + 1
    for seat in range(table.seats):
        distance = table.steps_left(state.asker, seat)
        questions = ite(and_(not_(state.out(seat)), lt(distance, questions)), distance, questions)
    may_accuse = and_(
        state.begun, not_(and_(model.options["accusers=asker"], state.out(state.asker)))
    )
    return 2 * ite(may_accuse, 0, questions) + ite(state.unsettled, 1, 0)
