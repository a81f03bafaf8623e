"""Non-interference: a view depends on nothing but what the rules release to its viewer.

Each theorem compares a game with a twin that has so far looked the same to one viewer
(self-composition). ``_same_release`` says from the rule book what a step may give away. It does not
use the model's own ``observe``, or the theorems would only compare the model with itself.
"""

from functools import partial

from khfs_verify.model.runs import Step
from khfs_verify.model.sight import OUTSIDE
from khfs_verify.solvers.terms import (
    Bool,
    Implication,
    Int,
    all_of,
    among,
    and_,
    eq,
    iff,
    implies,
    ne,
    not_,
    or_,
    same,
)
from khfs_verify.theorems.cards import every_card_has_one_place
from khfs_verify.theorems.questions import is_next_holder, the_last_question_is_well_formed
from khfs_verify.theorems.statement import About, Scene, theorem


def _same_release(s: Scene) -> Bool:
    """Both steps are legal, and agree on all that the rule book lets the viewer see."""
    action = s.action
    other = s.twin.action
    same_holder = s.model.table.every_seat(
        lambda i: iff(is_next_holder(s.model, s.after, i), is_next_holder(s.model, s.twin.after, i))
    )
    same_addressee = implies(s.option("answers=chosen"), eq(action.to, other.to))
    sees_card = or_(among(s.viewer, (s.state.asker, action.player)), s.option("shown_to=everyone"))
    return and_(
        s.step.legal,
        s.twin.legal,
        same((action.type, action.player), (other.type, other.player)),
        implies(action.asks, and_(same(action.cards, other.cards), same_addressee, same_holder)),
        implies(action.shows, and_(implies(sees_card, eq(action.card, other.card)), same_holder)),
        implies(action.accuses, _same_accusation(s)),
    )


def _same_accusation(s: Scene) -> Bool:
    """Both guesses are right or both wrong; and the guess, the centre and the accuser's hand are
    the same wherever the viewer gets to see them."""
    deal = s.state.deal
    other = s.twin.before.deal
    player = s.action.player
    right = all_of(map(deal.hidden, s.action.cards))
    looks = or_(right, eq(s.viewer, player))
    hears = or_(looks, s.option("wrong_guess=announced"))
    same_hand = s.model.table.every_card(
        lambda c: iff(deal.holds(player, c), other.holds(player, c))
    )
    return and_(
        iff(right, all_of(map(other.hidden, s.twin.action.cards))),
        implies(hears, same(s.action.cards, s.twin.action.cards)),
        implies(looks, same(deal.solution, other.solution)),
        implies(and_(not_(right), s.option("out_hand=revealed")), same_hand),
    )


def _same_view_after(s: Scene) -> Bool:
    """The viewer observes the same, and then sees the same status, hand and face-up cards."""
    model = s.model
    one = s.after
    other = s.twin.after
    same_cards = model.same_start(one, other, s.viewer, s.card)
    return and_(s.looks_the_same, model.same_status(one, other), same_cards)


def _another_card_is_shown(s: Scene) -> Bool:
    return and_(s.action.shows, ne(s.action.card, s.twin.action.card))


def _another_solution(s: Scene) -> Bool:
    return not_(same(s.state.deal.solution, s.twin.before.deal.solution))


@theorem(About.TWIN_INVARIANT, "VIEW-1 VIEW-2", fault="VIEW-2", witness_shows=_another_solution)
def the_same_view_means_the_same_status(s: Scene) -> Implication:
    """Two games that look the same to a viewer agree on that viewer's hand, the last question,
    the phase, who owes a card, who is out and who has won."""
    one, other = s.state, s.twin.before
    holds = iff(one.deal.holds(s.viewer, s.card), other.deal.holds(s.viewer, s.card))
    return True, and_(s.model.same_status(one, other), or_(eq(s.viewer, OUTSIDE), holds))


@theorem(About.TWIN_INVARIANT, "VIEW-10", fault="VIEW-10")
def everyone_knows_the_face_up_cards(s: Scene) -> Implication:
    """A card that lies face up does so in every game that looks the same to any viewer."""
    return s.state.deal.face_up(s.card), s.twin.before.deal.face_up(s.card)


def _the_card_is_asked_for(s: Scene) -> Bool:
    return and_(s.action.asks, among(s.card, s.action.cards))


@theorem(
    About.ACTION,
    "VIEW-11 DEAL-8 SHOW-3",
    fault="VIEW-11",
    witness_shows=_the_card_is_asked_for,
    uses=[every_card_has_one_place],
)
def a_face_down_card_is_never_seen(s: Scene) -> Implication:
    """No viewer sees a card that lies face down: not in its hand or on the table, not as a shown
    card, not in the centre and not in a revealed hand."""
    seen = s.seen
    is_seen = or_(
        s.model.sees_held(s.state, s.viewer, s.card),
        s.model.sees_face_up(s.state, s.card),
        eq(s.card, seen.card),
        among(s.card, seen.solution),
        and_(seen.reveals, seen.hand(s.card)),
    )
    face_down = and_(s.option("leftovers=face_down"), s.state.deal.face_down(s.card))
    return and_(face_down, s.step.legal), not_(is_seen)


def _is_held_alike(s: Scene, card: Int) -> Bool:
    """The card is in the same hand in both games, or in none."""
    deal = s.state.deal
    other = s.twin.before.deal
    return s.model.table.every_seat(lambda i: iff(deal.holds(i, card), other.holds(i, card)))


def _asked_for_with_the_same_hands(s: Scene) -> Bool:
    return and_(_the_card_is_asked_for(s), s.model.table.every_card(partial(_is_held_alike, s)))


@theorem(
    About.ACTION_AND_TWIN,
    "VIEW-11 VIEW-7 DEAL-8",
    fault="VIEW-7",
    witness_shows=_asked_for_with_the_same_hands,
    uses=[the_last_question_is_well_formed, the_same_view_means_the_same_status],
)
def only_a_guess_tells_face_down_from_hidden(s: Scene) -> Implication:
    """If a twin hides a card that really lies face down, and has the named cards in the same hands,
    then a question or a show is legal there too, and looks the same."""
    swapped = and_(s.state.deal.face_down(s.card), s.twin.before.deal.hidden(s.card))
    same_hands = all_of(_is_held_alike(s, card) for card in s.after.question)
    no_guess = and_(s.step.legal, not_(s.action.accuses))
    there = Step(s.model, s.twin.before, s.action)
    return and_(s.option("leftovers=face_down"), swapped, same_hands, no_guess), s.looks_like(there)


@theorem(
    About.ACTION_IN_BOTH,
    "VIEW-1 VIEW-3 VIEW-4 VIEW-5 VIEW-7",
    fault="VIEW-3",
    any_table=False,
    witness_shows=_another_card_is_shown,
    uses=[
        every_card_has_one_place,
        the_last_question_is_well_formed,
        the_same_view_means_the_same_status,
        everyone_knows_the_face_up_cards,
    ],
)
def a_seat_sees_only_what_is_released(s: Scene) -> Implication:
    """A seat's view depends on nothing but its hand and what the rules release to it."""
    return and_(s.model.table.is_seat(s.viewer), _same_release(s)), _same_view_after(s)


@theorem(
    About.ACTION_IN_BOTH,
    "VIEW-1 VIEW-2 VIEW-7",
    fault="centre-turned-up",
    any_table=False,
    witness_shows=_another_card_is_shown,
    uses=[
        every_card_has_one_place,
        the_last_question_is_well_formed,
        the_same_view_means_the_same_status,
        everyone_knows_the_face_up_cards,
    ],
)
def a_spectator_sees_only_what_is_released(s: Scene) -> Implication:
    """A spectator's view depends on nothing but what the rules release to everyone."""
    return and_(eq(s.viewer, OUTSIDE), _same_release(s)), _same_view_after(s)


def _a_show_is_refused(s: Scene) -> Bool:
    """The seat that owes a card offers a named one that it lacks, which is hidden in one game."""
    card = s.action.card
    broken = s.model.breaks(s.state, s.action)
    differs = and_(s.state.deal.hidden(card), not_(s.twin.before.deal.hidden(card)))
    return and_(broken["SHOW-3"], not_(broken["SHOW-1"]), not_(broken["SHOW-2"]), differs)


@theorem(
    About.ACTION_AND_TWIN,
    "VIEW-7",
    fault="VIEW-7",
    witness_shows=_a_show_is_refused,
    uses=[the_same_view_means_the_same_status],
)
def a_refusal_tells_nothing(s: Scene) -> Implication:
    """Which rules an action breaks depends only on what its actor has seen."""
    here, there = (s.model.breaks(state, s.action) for state in (s.state, s.twin.before))
    return eq(s.action.player, s.viewer), all_of(iff(here[rule], there[rule]) for rule in here)
