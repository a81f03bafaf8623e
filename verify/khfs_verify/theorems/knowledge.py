"""Theorems about knowledge. A viewer knows what holds in every twin game that looks the same."""

from dataclasses import replace

from khfs_verify.model.logic import (
    Bool,
    Int,
    all_of,
    and_,
    any_of,
    eq,
    iff,
    implies,
    ne,
    not_,
    or_,
    same,
)
from khfs_verify.model.play import ModelState
from khfs_verify.model.runs import Step
from khfs_verify.model.sight import Model
from khfs_verify.theorems.statement import About, Implication, Scene, theorem


def _twin_can_match(s: Scene) -> Bool:
    """Some secret choice, of a card to show or a guess to write, makes the twin look the same."""
    table, kinds = s.model.table, range(len(s.model.table.kinds))
    choices = [
        s.action,
        *(replace(s.action, card=card) for card in s.state.question),
        *(replace(s.action, cards=tuple(table.sample(k, n) for k in kinds)) for n in (0, 1)),
    ]
    return any_of(s.looks_the_same(Step(s.model, s.twin.before, choice)) for choice in choices)


def _twin_fits_the_notes(s: Scene) -> Bool:
    return s.model.fits_notes(s.twin.before.deal, s.step.seen_by(s.viewer))


def _same_solution(s: Scene) -> Bool:
    return same(s.after.deal.solution, s.twin.after.deal.solution)


def saw_the_centre(model: Model, state: ModelState, viewer: Int) -> Bool:
    table = model.table
    guessed = table.some_seat(lambda i: and_(state.won(i), not_(model.wins_as_last(state.out, i))))
    return or_(guessed, and_(table.is_seat(viewer), state.out(viewer)))


@theorem(About.ACTION, "ANSWER-2 SHOW-3 ACCUSE-6", fault="SHOW-3")
def what_is_known_is_true(s: Scene) -> Implication:
    """Every note that a viewer takes is true of the real deal."""
    return s.step.legal, s.model.fits_notes(s.after.deal, s.step.seen_by(s.viewer))


@theorem(About.OTHER_ACTION, "DEAL-6", fault="DEAL-6")
def knowledge_of_the_deal_is_never_lost(s: Scene) -> Implication:
    """Every deal that a viewer holds possible after an action, it held possible before."""
    old, new = s.twin.before.deal, s.twin.after.deal
    held = iff(old.holds(s.seat, s.card), new.holds(s.seat, s.card))
    return s.looks_the_same(s.twin), and_(held, same(old.solution, new.solution))


@theorem(About.OTHER_ACTION, "VIEW-2 VIEW-3 VIEW-4 VIEW-5 VIEW-6", fault="notes-overreach")
def the_notepad_is_sound(s: Scene) -> Implication:
    """The notepad never rules out a deal that could have given the same view."""
    return s.looks_the_same(s.twin), _twin_fits_the_notes(s)


@theorem(About.OTHER_DEAL, "VIEW-2 VIEW-7 SHOW-4", fault="notes-forget", any_table=False)
def the_notepad_is_complete(s: Scene) -> Implication:
    """Every deal that fits the notepad could have given the same view."""
    return and_(s.step.legal, _twin_fits_the_notes(s)), _twin_can_match(s)


@theorem(About.OTHER_ACTION, "VIEW-3", fault="asker-blind")
def the_asker_knows_the_shown_card(s: Scene) -> Implication:
    """After a show, the asker knows that the shower holds the card."""
    shown = and_(s.action.shows, eq(s.viewer, s.state.asker), s.looks_the_same(s.twin))
    return shown, s.twin.after.deal.holds(s.action.player, s.action.card)


@theorem(About.OTHER_ACTION, "VIEW-5", fault="VIEW-5")
def a_wrong_accuser_knows_the_solution(s: Scene) -> Implication:
    """A seat that has just guessed wrong knows the solution."""
    errs = and_(s.action.accuses, eq(s.viewer, s.action.player), s.after.out(s.viewer))
    return and_(errs, s.looks_the_same(s.twin)), _same_solution(s)


@theorem(About.OTHER_ACTION, "VIEW-6", fault="VIEW-6")
def a_right_guess_tells_everyone(s: Scene) -> Implication:
    """After a right guess, every seat and every spectator knows the solution."""
    wins = and_(s.action.accuses, s.after.won(s.action.player))
    return and_(wins, s.looks_the_same(s.twin)), _same_solution(s)


@theorem(About.OTHER_ACTION, "VIEW-5 VIEW-6 DEAL-6", fault="VIEW-5")
def a_look_at_the_centre_is_never_forgotten(s: Scene) -> Implication:
    """A seat that is out knows the solution, and so does everyone once a guess was right."""
    so_far = same(s.state.deal.solution, s.twin.before.deal.solution)
    knew = implies(saw_the_centre(s.model, s.state, s.viewer), so_far)  # none has, at the start
    looked = saw_the_centre(s.model, s.after, s.viewer)
    return and_(knew, s.looks_the_same(s.twin), looked), _same_solution(s)


@theorem(About.OTHER_DEAL, "VIEW-4 VIEW-5", fault="VIEW-4")
def a_secret_wrong_guess_teaches_nothing(s: Scene) -> Implication:
    """After a secret wrong guess, everyone else holds possible every deal that they did before."""
    player = s.action.player
    errs = and_(s.step.legal, s.action.accuses, s.after.out(player), ne(s.viewer, player))
    return and_(errs, not_(s.model.options["wrong_guess=announced"])), _twin_can_match(s)


@theorem(About.OTHER_DEAL, "ACCUSE-5 ACCUSE-6", fault="guess-order")
def who_knows_the_solution_can_win(s: Scene) -> Implication:
    """If a seat may accuse and knows the solution, naming it wins in every world that the seat
    holds possible."""
    action, there = s.action, Step(s.model, s.twin.before, s.action)
    knows = all_of(map(s.twin.before.deal.hidden, action.cards))
    names_it = and_(s.step.legal, action.accuses, eq(action.player, s.viewer), knows)
    return names_it, and_(there.legal, there.after.won(s.viewer))
