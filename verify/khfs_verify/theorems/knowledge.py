"""Theorems about knowledge. A viewer knows what holds in every twin game.

This is the possible-worlds semantics with perfect recall, and the twin is an arbitrary world that
the viewer cannot tell from the real one (self-composition). So "the viewer knows P" is stated as
"P holds in the twin". "The viewer holds a deal possible" needs some game on that deal to look the
same, which ``_twin_can_match`` shows for one more step by listing actions that would do.

The notepad theorems speak of one step. They extend to whole games by induction on the length,
because a notepad is the conjunction of the notes of each step.
"""

from dataclasses import replace

from khfs_verify.model.play import ModelState
from khfs_verify.model.runs import Step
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
    ne,
    not_,
    or_,
    same,
)
from khfs_verify.theorems.cards import (
    every_card_has_one_place,
    the_centre_has_one_card_of_each_kind,
)
from khfs_verify.theorems.questions import the_last_question_is_well_formed
from khfs_verify.theorems.secrecy import the_same_view_means_the_same_status
from khfs_verify.theorems.statement import About, Scene, theorem


def _twin_can_match(s: Scene) -> Bool:
    """Some secret choice, of a card to show or a guess to write, makes the twin look the same."""
    table = s.model.table
    kinds = range(len(s.model.table.kinds))
    choices = [
        s.action,
        *(replace(s.action, card=card) for card in s.state.question),
        *(replace(s.action, cards=tuple(table.sample(k, n) for k in kinds)) for n in (0, 1)),
    ]
    return any_of(s.looks_like(Step(s.model, s.twin.before, choice)) for choice in choices)


def _twin_fits_the_notes(s: Scene) -> Bool:
    return s.model.fits_notes(s.twin.before.deal, s.seen)


def _same_solution(s: Scene) -> Bool:
    return same(s.after.deal.solution, s.twin.after.deal.solution)


def saw_the_centre(model: Model, state: ModelState, viewer: Int) -> Bool:
    """Someone has won by a right guess, or the viewer has guessed wrong."""
    table = model.table
    guessed = table.some_seat(lambda i: and_(state.won(i), not_(model.wins_as_last(state.out, i))))
    return or_(guessed, and_(table.is_seat(viewer), state.out(viewer)))


@theorem(
    About.ACTION,
    "ANSWER-2 SHOW-3 ACCUSE-6",
    fault="SHOW-3",
    uses=[the_centre_has_one_card_of_each_kind],
)
def what_is_known_is_true(s: Scene) -> Implication:
    """Every note that a viewer takes is true of the real deal."""
    return s.step.legal, s.model.fits_notes(s.after.deal, s.seen)


@theorem(About.ACTION_IN_BOTH, "DEAL-6", fault="DEAL-6")
def knowledge_of_the_deal_is_never_lost(s: Scene) -> Implication:
    """Every deal that a viewer holds possible after an action, it held possible before."""
    old, new = s.twin.before.deal, s.twin.after.deal
    held = iff(old.holds(s.seat, s.card), new.holds(s.seat, s.card))
    face_down = iff(old.face_down(s.card), new.face_down(s.card))
    return s.looks_the_same, and_(held, face_down, same(old.solution, new.solution))


@theorem(
    About.ACTION_IN_BOTH,
    "NOTE-1 VIEW-2 VIEW-3 VIEW-4 VIEW-5 VIEW-6",
    fault="notes-overreach",
    uses=[the_centre_has_one_card_of_each_kind],
)
def the_notepad_is_sound(s: Scene) -> Implication:
    """The notepad never rules out a deal that could have given the same view."""
    return s.looks_the_same, _twin_fits_the_notes(s)


@theorem(
    About.ACTION_AND_TWIN,
    "NOTE-2 VIEW-2 VIEW-7 SHOW-4",
    fault="notes-forget",
    any_table=False,
    uses=[
        every_card_has_one_place,
        the_last_question_is_well_formed,
        the_same_view_means_the_same_status,
    ],
)
def the_notepad_is_complete(s: Scene) -> Implication:
    """Every deal that fits the notepad could have given the same view."""
    return and_(s.step.legal, _twin_fits_the_notes(s)), _twin_can_match(s)


@theorem(About.ACTION_IN_BOTH, "VIEW-3", fault="asker-blind")
def the_asker_knows_the_shown_card(s: Scene) -> Implication:
    """After a show, the asker knows that the shower holds the card."""
    shown = and_(s.action.shows, eq(s.viewer, s.state.asker), s.looks_the_same)
    return shown, s.twin.after.deal.holds(s.action.player, s.action.card)


@theorem(
    About.ACTION_IN_BOTH,
    "VIEW-8",
    fault="VIEW-8",
    witness_shows=lambda s: not_(among(s.viewer, (s.state.asker, s.action.player))),
)
def a_card_shown_to_everyone_is_known_to_all(s: Scene) -> Implication:
    """With that option, every seat and every spectator knows that the shower holds the card."""
    shown = and_(s.option("shown_to=everyone"), s.action.shows, s.looks_the_same)
    return shown, s.twin.after.deal.holds(s.action.player, s.action.card)


def _same_accusers_hand(s: Scene, card: Int) -> Bool:
    player = s.action.player
    return iff(s.state.deal.holds(player, card), s.twin.before.deal.holds(player, card))


@theorem(
    About.ACTION_IN_BOTH,
    "VIEW-9",
    fault="VIEW-9",
    witness_shows=lambda s: ne(s.viewer, s.action.player),
)
def a_revealed_hand_is_known_to_all(s: Scene) -> Implication:
    """With that option, every seat and every spectator knows the hand of a wrong guesser."""
    errs = and_(s.option("out_hand=revealed"), s.action.accuses, s.after.out(s.action.player))
    return and_(errs, s.looks_the_same), _same_accusers_hand(s, s.card)


@theorem(About.ACTION_IN_BOTH, "VIEW-5", fault="VIEW-5")
def a_wrong_accuser_knows_the_solution(s: Scene) -> Implication:
    """A seat that has just guessed wrong knows the solution."""
    errs = and_(s.action.accuses, eq(s.viewer, s.action.player), s.after.out(s.viewer))
    return and_(errs, s.looks_the_same), _same_solution(s)


@theorem(About.ACTION_IN_BOTH, "VIEW-6", fault="VIEW-6")
def a_right_guess_tells_everyone(s: Scene) -> Implication:
    """After a right guess, every seat and every spectator knows the solution."""
    wins = and_(s.action.accuses, s.after.won(s.action.player))
    return and_(wins, s.looks_the_same), _same_solution(s)


@theorem(About.TWIN_INVARIANT, "VIEW-5 VIEW-6 DEAL-6", fault="VIEW-5")
def a_look_at_the_centre_is_never_forgotten(s: Scene) -> Implication:
    """A seat that is out knows the solution, and so does everyone once a guess was right."""
    knows = same(s.state.deal.solution, s.twin.before.deal.solution)
    return saw_the_centre(s.model, s.state, s.viewer), knows


def _another_errs_in_secret(s: Scene) -> Bool:
    errs = and_(s.step.legal, s.action.accuses, s.after.out(s.action.player))
    return and_(errs, ne(s.viewer, s.action.player), s.option("wrong_guess=secret"))


@theorem(
    About.ACTION_AND_TWIN,
    "VIEW-4 VIEW-5",
    fault="VIEW-4",
    uses=[the_same_view_means_the_same_status],
)
def a_secret_wrong_guess_teaches_nothing(s: Scene) -> Implication:
    """After a secret wrong guess, with the hand kept, everyone else holds possible every deal that
    they did before."""
    return and_(_another_errs_in_secret(s), s.option("out_hand=kept")), _twin_can_match(s)


@theorem(
    About.ACTION_AND_TWIN,
    "VIEW-4 VIEW-5 VIEW-9",
    fault="VIEW-4",
    any_table=False,
    uses=[the_same_view_means_the_same_status],
)
def a_secret_wrong_guess_teaches_only_the_hand(s: Scene) -> Implication:
    """After a secret wrong guess, with the hand revealed, everyone else holds possible every deal
    that they did before and that gives the accuser this hand."""
    same_hand = s.model.table.every_card(lambda card: _same_accusers_hand(s, card))
    errs = and_(_another_errs_in_secret(s), s.option("out_hand=revealed"))
    return and_(errs, same_hand), _twin_can_match(s)


def _has_asked_for_the_solution(s: Scene) -> Bool:
    """The viewer's question named the solution and so lapsed, and the twin has that solution."""
    asked = and_(eq(s.state.asker, s.viewer), all_of(map(s.state.deal.hidden, s.state.question)))
    return and_(asked, _same_solution(s))


@theorem(
    About.ACTION_AND_TWIN,
    "ACCUSE-5 ACCUSE-6",
    fault="guess-order",
    witness_shows=_has_asked_for_the_solution,
    uses=[the_same_view_means_the_same_status],
)
def who_knows_the_solution_can_win(s: Scene) -> Implication:
    """If a seat may accuse and knows the solution, naming it wins in every world that the seat
    holds possible."""
    action = s.action
    there = Step(s.model, s.twin.before, s.action)
    knows = all_of(map(s.twin.before.deal.hidden, action.cards))
    names_it = and_(s.step.legal, action.accuses, eq(action.player, s.viewer), knows)
    return names_it, and_(there.legal, there.after.won(s.viewer))
