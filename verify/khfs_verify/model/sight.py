"""What each seat observes of a step. A view is a hand, the status, and the observations so far."""

from dataclasses import dataclass

from khfs_verify.model import notepad
from khfs_verify.model.logic import Bool, Int, and_, eq, iff, implies, ite, or_, same
from khfs_verify.model.play import ACCUSE, NOTHING, ModelAction, ModelDeal, ModelState, PlayModel
from khfs_verify.model.table import Property

OUTSIDE = -2  # the viewer who is a spectator


@dataclass(frozen=True)
class Observation:
    """One step as a viewer saw it, with NOTHING for each card that it did not see."""

    type: Int
    player: Int
    cards: tuple[Int, ...]
    passes: Property
    owes: Property
    card: Int
    correct: Bool
    solution: tuple[Int, ...]


class Model(PlayModel):
    """The game, and what can be seen of it."""

    def is_viewer(self, viewer: Int) -> Bool:
        return or_(self.table.is_seat(viewer), eq(viewer, OUTSIDE))

    def sees_held(self, state: ModelState, viewer: Int, card: Int) -> Bool:
        """VIEW-1."""
        return and_(self.table.is_seat(viewer), state.deal.holds(viewer, card))

    def sees_card(self, state: ModelState, action: ModelAction, viewer: Int) -> Bool:
        """VIEW-3."""
        return or_(eq(viewer, state.asker), eq(viewer, action.player))

    def sees_guess(self, action: ModelAction, right: Bool, viewer: Int) -> Bool:
        """VIEW-4, VIEW-6."""
        return or_(right, self.options.wrong_guess, eq(viewer, action.player))

    def sees_centre(self, action: ModelAction, right: Bool, viewer: Int) -> Bool:
        """VIEW-5, VIEW-6."""
        return or_(right, eq(viewer, action.player))

    def observe(
        self, state: ModelState, action: ModelAction, after: ModelState, viewer: Int
    ) -> Observation:
        """VIEW-2, VIEW-7."""
        right = and_(action.accuses, self.is_right(state, action.cards))
        named = or_(action.asks, and_(action.accuses, self.sees_guess(action, right, viewer)))
        shown = and_(action.shows, self.sees_card(state, action, viewer))
        looks = and_(action.accuses, self.sees_centre(action, right, viewer))
        return Observation(
            type=action.type,
            player=action.player,
            cards=tuple(ite(named, card, NOTHING) for card in action.cards or state.question),
            passes=lambda seat: and_(action.asks, self.passes(after, seat)),
            owes=lambda seat: and_(action.asks, self.owes(after, seat)),
            card=ite(shown, action.card, NOTHING),
            correct=right,
            solution=tuple(ite(looks, card, NOTHING) for card in state.deal.solution),
        )

    def fits_notes(self, deal: ModelDeal, seen: Observation) -> Bool:
        """Whether ``deal`` fits the notes that a viewer takes of one observation."""

        def of_answer(seat: Int) -> Bool:
            passed = notepad.fits_all(deal, notepad.on_pass(seat, seen.cards))
            owing = notepad.fits_all(deal, notepad.on_owing(seat, seen.cards))
            return and_(implies(seen.passes(seat), passed), implies(seen.owes(seat), owing))

        accusation = notepad.on_accusation(seen.cards, seen.correct, seen.solution)
        return and_(
            self.table.every_seat(of_answer),
            notepad.fits_all(deal, notepad.on_show(seen.player, seen.card)),
            implies(eq(seen.type, ACCUSE), notepad.fits_all(deal, accusation)),
        )

    def same_observation(self, one: Observation, other: Observation) -> Bool:
        return and_(
            same(
                (one.type, one.player, one.card, *one.cards, *one.solution),
                (other.type, other.player, other.card, *other.cards, *other.solution),
            ),
            iff(one.correct, other.correct),
            self.table.every_seat(
                lambda seat: and_(
                    iff(one.passes(seat), other.passes(seat)), iff(one.owes(seat), other.owes(seat))
                )
            ),
        )

    def same_status(self, one: ModelState, other: ModelState) -> Bool:
        """All that is public now: the last question, the phase, whose turn, who is out or won."""
        return and_(
            same((one.asker, *one.question), (other.asker, *other.question)),
            iff(one.unsettled, other.unsettled),
            self.table.every_seat(
                lambda seat: and_(
                    iff(one.out(seat), other.out(seat)),
                    iff(one.won(seat), other.won(seat)),
                    implies(one.unsettled, iff(self.owes(one, seat), self.owes(other, seat))),
                )
            ),
        )
