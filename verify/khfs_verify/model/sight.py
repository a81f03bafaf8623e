"""What each seat observes of a step, and when two steps look the same.

A view is a hand, the public status, and every observation so far (perfect recall). Two games are
indistinguishable to a viewer if they have the ``same_start`` and, step by step, the
``same_observation``. The theorems of secrecy and knowledge are about this relation. It leaves out
the sizes of the hands and the ``face_down_count``, which say nothing of which card is where.
"""

from dataclasses import dataclass

from khfs_verify.model import notepad
from khfs_verify.model.play import ACCUSE, NOTHING, ModelAction, ModelDeal, ModelState, PlayModel
from khfs_verify.model.table import Property
from khfs_verify.solvers.terms import Bool, Int, and_, count, eq, iff, implies, ite, not_, or_, same

OUTSIDE = -2  # the viewer who is a spectator


@dataclass(frozen=True)
class Observation:
    """One step as a viewer saw it, with NOTHING for each card that it did not see.

    The ``cards`` of a show are those of its question. If the step ``reveals`` the player's hand,
    ``hand`` says which cards are in it.
    """

    type: Int
    player: Int
    cards: tuple[Int, ...]
    passes: Property
    owes: Property
    card: Int
    correct: Bool
    solution: tuple[Int, ...]
    to: Int
    reveals: Bool
    hand: Property


class Model(PlayModel):
    """The game, and what can be seen of it."""

    def is_viewer(self, viewer: Int) -> Bool:
        return or_(self.table.is_seat(viewer), eq(viewer, OUTSIDE))

    def sees_held(self, state: ModelState, viewer: Int, card: Int) -> Bool:
        """VIEW-1."""
        return and_(self.table.is_seat(viewer), state.deal.holds(viewer, card))

    def sees_face_up(self, state: ModelState, card: Int) -> Bool:
        """VIEW-10."""
        return state.deal.face_up(card)

    def face_down_count(self, state: ModelState) -> Int:
        """VIEW-11: this number is all that anyone sees of the cards that lie face down."""
        return count(map(state.deal.face_down, self.table.cards))

    def sees_card(self, state: ModelState, action: ModelAction, viewer: Int) -> Bool:
        """VIEW-3, VIEW-8."""
        is_party = or_(eq(viewer, state.asker), eq(viewer, action.player))
        return or_(is_party, self.options["shown_to=everyone"])

    def sees_guess(self, action: ModelAction, right: Bool, viewer: Int) -> Bool:
        """VIEW-4, VIEW-6."""
        return or_(right, self.options["wrong_guess=announced"], eq(viewer, action.player))

    def sees_centre(self, action: ModelAction, right: Bool, viewer: Int) -> Bool:
        """VIEW-5, VIEW-6."""
        return or_(right, eq(viewer, action.player))

    def reveals_hand(self, right: Bool) -> Bool:
        """VIEW-9."""
        return and_(not_(right), self.options["out_hand=revealed"])

    def observe(
        self, state: ModelState, action: ModelAction, after: ModelState, viewer: Int
    ) -> Observation:
        """VIEW-2, VIEW-7."""
        right = and_(action.accuses, self.is_right(state, action.cards))
        named = implies(action.accuses, self.sees_guess(action, right, viewer))
        cards = zip(after.question, action.cards or after.question, strict=True)
        shown = and_(action.shows, self.sees_card(state, action, viewer))
        looks = and_(action.accuses, self.sees_centre(action, right, viewer))
        return Observation(
            type=action.type,
            player=action.player,
            cards=tuple(ite(named, ite(action.shows, *either), NOTHING) for either in cards),
            passes=lambda seat: and_(not_(action.accuses), self.passes(after, seat)),
            owes=lambda seat: and_(not_(action.accuses), self.owes(after, seat)),
            card=ite(shown, action.card, NOTHING),
            correct=right,
            solution=tuple(ite(looks, card, NOTHING) for card in state.deal.solution),
            to=ite(action.asks, after.addressee, NOTHING),
            reveals=and_(action.accuses, self.reveals_hand(right)),
            hand=lambda card: state.deal.holds(action.player, card),
        )

    def fits_notes(self, deal: ModelDeal, seen: Observation) -> Bool:
        """Whether ``deal`` fits the notes that a viewer takes of one observation."""

        def of_answer(seat: Int) -> Bool:
            passed = notepad.fits_all(deal, notepad.on_pass(seat, seen.cards))
            owing = notepad.fits_all(deal, notepad.on_owing(seat, seen.cards))
            return and_(implies(seen.passes(seat), passed), implies(seen.owes(seat), owing))

        def of_hand(card: Int) -> Bool:
            return notepad.fits_all(deal, notepad.on_hand_seen(seen.player, card, seen.hand(card)))

        accusation = notepad.on_accusation(seen.cards, seen.correct, seen.solution)
        # Where no hand is revealed, the formula over every card is not even built.
        hand = True if seen.reveals is False else self.table.every_card(of_hand)
        return and_(
            self.table.every_seat(of_answer),
            notepad.fits_all(deal, notepad.on_show(seen.player, seen.card)),
            implies(eq(seen.type, ACCUSE), notepad.fits_all(deal, accusation)),
            implies(seen.reveals, hand),
        )

    def same_start(self, one: ModelState, other: ModelState, viewer: Int, card: Int) -> Bool:
        """The viewer sees the same of ``card`` in two games: in its own hand, or face up."""
        return and_(
            iff(self.sees_held(one, viewer, card), self.sees_held(other, viewer, card)),
            iff(self.sees_face_up(one, card), self.sees_face_up(other, card)),
        )

    def same_observation(self, one: Observation, other: Observation) -> Bool:
        def same_answer(seat: Int) -> Bool:
            passes = iff(one.passes(seat), other.passes(seat))
            return and_(passes, iff(one.owes(seat), other.owes(seat)))

        def same_held(card: Int) -> Bool:
            return iff(one.hand(card), other.hand(card))

        same_hand = True if one.reveals is False else self.table.every_card(same_held)
        return and_(
            same(
                (one.type, one.player, one.to, one.card, *one.cards, *one.solution),
                (other.type, other.player, other.to, other.card, *other.cards, *other.solution),
            ),
            iff(one.correct, other.correct),
            self.table.every_seat(same_answer),
            iff(one.reveals, other.reveals),
            implies(one.reveals, same_hand),
        )

    def same_status(self, one: ModelState, other: ModelState) -> Bool:
        """All that is public now: the last question, the phase, whose turn, who is out or won."""
        return and_(
            same(one.numbers, other.numbers),
            *map(iff, one.flags, other.flags),
            self.table.every_seat(
                lambda seat: and_(
                    iff(one.out(seat), other.out(seat)),
                    iff(one.won(seat), other.won(seat)),
                    implies(one.unsettled, iff(self.owes(one, seat), self.owes(other, seat))),
                )
            ),
        )
