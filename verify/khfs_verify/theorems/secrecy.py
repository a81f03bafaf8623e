"""Theorems that compare a game with a twin that has so far looked the same to one viewer."""

from khfs_verify.model.logic import Bool, all_of, among, and_, eq, iff, implies, or_, same
from khfs_verify.model.runs import Step
from khfs_verify.model.sight import OUTSIDE
from khfs_verify.theorems.play import is_first_holder
from khfs_verify.theorems.statement import About, Implication, Scene, theorem


def _same_release(s: Scene) -> Bool:
    """The two steps release the same to the viewer. Listed from the rules, not from the view."""
    model, viewer, action, twin = s.model, s.viewer, s.action, s.twin

    def is_right(step: Step) -> Bool:
        return all_of(map(step.before.deal.hidden, step.action.cards))

    same_cards = same(action.cards, twin.action.cards)
    same_holder = model.table.every_seat(
        lambda i: iff(is_first_holder(model, s.after, i), is_first_holder(model, twin.after, i))
    )
    party_to_show = among(viewer, (s.state.asker, action.player))
    looks = or_(is_right(s.step), eq(viewer, action.player))
    same_guess = and_(
        iff(is_right(s.step), is_right(twin)),
        implies(or_(looks, model.options["wrong_guess=announced"]), same_cards),
        implies(looks, same(s.state.deal.solution, twin.before.deal.solution)),
    )
    return and_(
        s.step.legal,
        twin.legal,
        same((action.type, action.player), (twin.action.type, twin.action.player)),
        implies(action.asks, and_(same_cards, same_holder)),
        implies(and_(action.shows, party_to_show), eq(action.card, twin.action.card)),
        implies(action.accuses, same_guess),
    )


def _same_view_after(s: Scene) -> Bool:
    hands = (s.model.sees_held(state, s.viewer, s.card) for state in (s.after, s.twin.after))
    return and_(s.looks_the_same(s.twin), s.model.same_status(s.after, s.twin.after), iff(*hands))


@theorem(About.OTHER_ACTION, "VIEW-1 VIEW-2", fault="VIEW-2")
def the_same_view_means_the_same_status(s: Scene) -> Implication:
    """Two games that look the same to a viewer agree on that viewer's hand, the last question,
    the phase, who owes a card, who is out and who has won."""
    hands = (state.deal.holds(s.viewer, s.card) for state in (s.after, s.twin.after))
    same_hand = or_(eq(s.viewer, OUTSIDE), iff(*hands))
    return s.looks_the_same(s.twin), and_(s.model.same_status(s.after, s.twin.after), same_hand)


@theorem(About.OTHER_ACTION, "VIEW-1 VIEW-3 VIEW-4 VIEW-5 VIEW-7", fault="VIEW-3", any_table=False)
def a_seat_sees_only_what_is_released(s: Scene) -> Implication:
    """A seat's view depends on nothing but its hand and what the rules release to it."""
    return and_(s.model.table.is_seat(s.viewer), _same_release(s)), _same_view_after(s)


@theorem(About.OTHER_ACTION, "VIEW-1 VIEW-2 VIEW-7", fault="centre-turned-up", any_table=False)
def a_spectator_sees_only_what_is_released(s: Scene) -> Implication:
    """A spectator's view depends on nothing but what the rules release to everyone."""
    return and_(eq(s.viewer, OUTSIDE), _same_release(s)), _same_view_after(s)


@theorem(About.OTHER_DEAL, "VIEW-7", fault="VIEW-7")
def a_refusal_tells_nothing(s: Scene) -> Implication:
    """Which rules an action breaks depends only on what its actor has seen."""
    here, there = (s.model.breaks(state, s.action) for state in (s.state, s.twin.before))
    return eq(s.action.player, s.viewer), all_of(iff(here[rule], there[rule]) for rule in here)
