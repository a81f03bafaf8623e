"""Theorems about winning, and that a game can always go on to its end.

The last one says that the end is reachable, not that it is reached: players may ask for ever. Its
proof is by a ranking function, ``_actions_needed``, which some legal action always lowers.
"""

from khfs_verify.model.play import ACCUSE, ASK, NOTHING, SHOW, ModelAction, ModelState
from khfs_verify.model.runs import Step
from khfs_verify.model.sight import Model
from khfs_verify.solvers.terms import (
    Bool,
    Implication,
    Int,
    all_of,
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
)
from khfs_verify.theorems.cards import every_card_has_one_place
from khfs_verify.theorems.questions import an_owed_card_exists, the_last_question_is_well_formed
from khfs_verify.theorems.statement import About, Scene, theorem


@theorem(About.INVARIANT, "ACCUSE-4 ACCUSE-6 PLAY-2", fault="PLAY-2")
def at_most_one_winner(s: Scene) -> Implication:
    """At most one seat has won, and it is not out."""
    state = s.state
    table = s.model.table

    def is_sole(winner: Int) -> Bool:
        return table.every_seat(lambda other: implies(state.won(other), eq(other, winner)))

    is_proper = table.every_seat(
        lambda i: implies(state.won(i), and_(is_sole(i), not_(state.out(i))))
    )
    return table.some_seat(state.won), is_proper


@theorem(About.ACTION, "ACCUSE-6 END-2", fault="ACCUSE-6", uses=[every_card_has_one_place])
def the_winner_named_the_solution(s: Scene) -> Implication:
    """A seat wins only by naming the solution or, with that option, by being the last one in."""
    action = s.action
    after = s.after
    named = and_(eq(action.player, s.seat), all_of(map(s.state.deal.hidden, action.cards)))
    is_last = s.model.table.every_seat(lambda other: or_(eq(other, s.seat), after.out(other)))
    earned = or_(named, and_(s.option("last_player=wins"), is_last))
    return and_(s.step.legal, after.won(s.seat)), and_(action.accuses, earned)


@theorem(
    About.ACTION,
    "ACCUSE-7 END-1 END-2",
    fault="END-2",
    any_table=False,
    uses=[every_card_has_one_place],
)
def a_wrong_guess_ends_only_the_guesser(s: Scene) -> Implication:
    """A wrong guess puts the guesser out, and ends the game exactly if it leaves nobody in or,
    with that option, one seat."""
    action = s.action
    after = s.after
    left = count(not_(after.out(seat)) for seat in range(s.model.table.seats))
    ends = or_(eq(left, 0), and_(s.option("last_player=wins"), eq(left, 1)))
    errs = and_(s.step.legal, action.accuses, not_(all_of(map(s.state.deal.hidden, action.cards))))
    return errs, and_(after.out(action.player), iff(s.model.over(after), ends))


@theorem(About.INVARIANT, "END-2 PLAY-2", fault="PLAY-2")
def the_last_player_wins_at_once(s: Scene) -> Implication:
    """With that option, somebody is always in, and a seat that is the only one in has won."""
    state = s.state
    table = s.model.table

    def has_company(seat: Int) -> Bool:
        return table.some_seat(lambda other: and_(ne(other, seat), not_(state.out(other))))

    return s.option("last_player=wins"), table.every_seat(
        lambda i: or_(has_company(i), state.won(i))
    )


@theorem(About.ACTION, "PLAY-2", fault="PLAY-2")
def nothing_moves_after_the_end(s: Scene) -> Implication:
    """Once the game is over, no action is legal."""
    return s.model.over(s.state), not_(s.step.legal)


@theorem(
    About.STATE,
    "ANSWER-4 TURN-3 END-1",
    fault="ANSWER-4",
    any_table=False,
    uses=[every_card_has_one_place, the_last_question_is_well_formed, an_owed_card_exists],
)
def there_is_always_a_move(s: Scene) -> Implication:
    """A game that is not over has a legal action."""
    return not_(s.model.over(s.state)), any_of(
        step.legal for step in _steps_towards_the_end(s.model, s.state)
    )


@theorem(
    About.STATE,
    "ANSWER-4 TURN-3 ACCUSE-5 ACCUSE-6",
    fault="ANSWER-4",
    any_table=False,
    uses=[every_card_has_one_place, the_last_question_is_well_formed, an_owed_card_exists],
)
def the_game_can_always_be_ended(s: Scene) -> Implication:
    """From any state some play ends the game: a legal action ends it, or lowers a count of the
    actions still needed, which is never negative."""
    needed = _actions_needed(s.model, s.state)

    def gains(step: Step) -> Bool:
        return or_(s.model.over(step.after), lt(_actions_needed(s.model, step.after), needed))

    progress = any_of(
        and_(step.legal, gains(step)) for step in _steps_towards_the_end(s.model, s.state)
    )
    return not_(s.model.over(s.state)), and_(le(0, needed), progress)


def _steps_towards_the_end(model: Model, state: ModelState) -> list[Step]:
    """Candidate steps for each seat: ask for the solution, accuse with it, or show a named card."""
    solution = state.deal.solution
    seats = model.table.seats
    return [
        Step(model, state, action)
        for seat in range(seats)
        for action in (
            ModelAction(ASK, seat, solution, to=(seat + 1) % seats),
            ModelAction(ACCUSE, seat, solution),
            *(ModelAction(SHOW, seat, card=card) for card in state.question),
        )
    ]


def _actions_needed(model: Model, state: ModelState) -> Int:
    """The ranking function, which some candidate step lowers until the game ends.

    While a card is owed, it is the number of seats, and one for each seat that may yet answer.
    Otherwise it is 0 if the asker may accuse now, and else the distance to the next seat still in.
    """
    table = model.table
    start = model.turn_starts_after(state)
    questions: Int = table.seats
    for seat in range(table.seats):
        distance = table.steps_left(start, seat)
        questions = ite(and_(not_(state.out(seat)), lt(distance, questions)), distance, questions)
    has_just_asked = and_(state.begun, not_(state.out(state.asker)), not_(state.accused))
    answered = ite(eq(state.showed, NOTHING), state.asker, state.showed)
    shows = table.steps_left(answered, state.asker)
    return ite(state.unsettled, table.seats + shows, ite(has_just_asked, 0, questions))
