"""Seeded faults: mutants of the model, each with one rule dropped or misread.

A mutant is a subclass that overrides a method or two. Every theorem names one that must refute it,
which shows that its proof can fail. The mutants also show which rules a theorem needs, and they let
the conformance suite recognise a known misreading in someone's implementation.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from khfs_verify.model.play import ACCUSE, NOTHING, ModelAction, ModelDeal, ModelState
from khfs_verify.model.sight import Model, Observation
from khfs_verify.model.table import Property
from khfs_verify.solvers.terms import (
    Bool,
    Int,
    all_of,
    among,
    and_,
    any_of,
    eq,
    iff,
    implies,
    ite,
    lt,
    minus,
    ne,
    not_,
    or_,
    same,
)


@dataclass(frozen=True)
class Fault:
    """One mutant. If its ``id`` is the ID of its ``rule``, it is the game without that rule."""

    id: str
    rule: str
    description: str
    change: type[Model]


FAULTS: dict[str, Fault] = {}


def with_faults(model: Model, *fault_ids: str) -> Model:
    """A model of the same table and options, with all these faults mixed in."""
    changes = dict.fromkeys(FAULTS[fault_id].change for fault_id in fault_ids)
    faulty: type[Model] = type("FaultyModel", (*changes, Model), {})
    return faulty(model.table, model.options, model.size_dealt)


def _fault(rule: str, description: str, name: str = "") -> Callable[[type[Model]], type[Model]]:
    def register(change: type[Model]) -> type[Model]:
        FAULTS[name or rule] = Fault(name or rule, rule, description, change)
        return change

    return register


def _unenforced(rule: str, description: str) -> None:
    """Register the fault that never reports this rule as broken."""

    def excused(broken: dict[str, Bool]) -> dict[str, Bool]:
        return {other: is_broken for other, is_broken in broken.items() if other != rule}

    @_fault(rule, description)
    class Lenient(Model):
        def breaks(self, state: ModelState, action: ModelAction) -> dict[str, Bool]:
            return excused(super().breaks(state, action))

        def placement_breaks(self, deal: ModelDeal, cards: Sequence[Int]) -> dict[str, Bool]:
            return excused(super().placement_breaks(deal, cards))

        def size_breaks(self, deal: ModelDeal) -> dict[str, Bool]:
            return excused(super().size_breaks(deal))


_unenforced("DEAL-1", "any cards may lie in the centre")
_unenforced("DEAL-2", "a card may be in two places, or in none")
_unenforced("DEAL-3", "hands need not be even")
_unenforced("DEAL-4", "uneven hands may differ by any number of cards")
_unenforced("DEAL-7", "any number of cards may lie face up")
_unenforced("DEAL-8", "any number of cards may lie face down")
_unenforced("DEAL-9", "hands may have any size, whatever the option says")
_unenforced("PLAY-1", "a seat that does not exist may act")
_unenforced("PLAY-2", "play goes on after the end")
_unenforced("ASK-1", "a question may name any cards")
_unenforced("ASK-3", "a question may be asked while a card is owed")
_unenforced("ASK-4", "a question may be put to the asker, or to no seat")
_unenforced("TURN-1", "a player who is out may still ask")
_unenforced("TURN-2", "any seat may ask first")
_unenforced("TURN-3", "seats may ask out of turn")
_unenforced("SHOW-1", "any seat may show a card at any time")
_unenforced("SHOW-2", "a card that was not named may be shown")
_unenforced("SHOW-3", "a card that is not held may be shown")
_unenforced("ACCUSE-1", "a guess may name any cards")
_unenforced("ACCUSE-2", "a player may accuse before the first question")
_unenforced("ACCUSE-3", "a player may accuse while a card is owed")
_unenforced("ACCUSE-4", "a player who is out may guess again")
_unenforced("ACCUSE-5", "anyone may accuse, whatever the option says")


@_fault("DEAL-6", "a shown card is handed to the asker")
class _HandsOver(Model):
    def deal_after(self, state: ModelState, action: ModelAction) -> ModelDeal:
        def holds(seat: Int, card: Int) -> Bool:
            moves = and_(action.shows, eq(card, action.card))
            return ite(moves, eq(seat, state.asker), state.deal.holds(seat, card))

        return replace(state.deal, holds=holds)


@_fault("DEAL-6", "the asker gets a copy of the shown card", "shown-card-copied")
class _Copies(Model):
    def deal_after(self, state: ModelState, action: ModelAction) -> ModelDeal:
        def holds(seat: Int, card: Int) -> Bool:
            copied = and_(action.shows, eq(card, action.card), eq(seat, state.asker))
            return or_(copied, state.deal.holds(seat, card))

        return replace(state.deal, holds=holds)


@_fault("ASK-2", "a player may not ask about its own cards")
class _NoBluffing(Model):
    def breaks(self, state: ModelState, action: ModelAction) -> dict[str, Bool]:
        own = any_of(state.deal.holds(action.player, card) for card in action.cards)
        return super().breaks(state, action) | {"ASK-2": and_(action.asks, own)}


@_fault("TURN-1", "the turn goes to a player who is out, and sticks there", "turn-sticks")
class _TurnSticks(Model):
    def jumps_the_queue(self, state: ModelState, seat: Int) -> Bool:
        return and_(
            not_(self.options["turns=free"]),
            not_(self.none_before(self.turn_starts_after(state), seat, lambda _: True)),
        )

    def to_act(self, state: ModelState, seat: Int) -> Bool:
        return super().to_act(replace(state, out=lambda _: False), seat)


@_fault("TURN-3", "the next asker is counted from the shower", "after-shower")
class _FollowsShower(Model):
    def turn_starts_after(self, state: ModelState) -> Int:
        return ite(eq(state.showed, NOTHING), state.asker, state.showed)


@_fault("TURN-3", "the player who showed a card asks next", "shower-asks")
class _ShowerAsks(Model):
    def turn_starts_after(self, state: ModelState) -> Int:
        return ite(eq(state.showed, NOTHING), state.asker, minus(state.showed, 1))


@_fault("TURN-5", "the turn is counted from the asker, whatever the option says")
class _NeverFollowsShower(Model):
    def turn_starts_after(self, state: ModelState) -> Int:
        return state.asker


@_fault("TURN-4", "turns go in order, whatever the option says")
class _NeverFree(Model):
    def jumps_the_queue(self, state: ModelState, seat: Int) -> Bool:
        start = self.turn_starts_after(state)
        return not_(self.none_before(start, seat, lambda other: self.may_ask(state, other)))


@_fault("ANSWER-1", "the question goes to the right")
class _GoesRight(Model):
    def reaches(self, state: ModelState, seat: Int) -> Bool:
        def is_in_the_way(other: Int) -> Bool:
            between = self.table.is_between(seat, other, state.asker)
            return and_(between, self.would_show(state, other))

        return and_(self.is_in_line(state, seat), not_(self.table.some_seat(is_in_the_way)))


@_fault("ANSWER-1", "the seats answer from seat 0 up, not from the asker's left", "lowest-first")
class _LowestFirst(Model):
    def reaches(self, state: ModelState, seat: Int) -> Bool:
        is_clear = self.none_before(NOTHING, seat, lambda other: self.would_show(state, other))
        return and_(self.is_in_line(state, seat), is_clear)


@_fault("ANSWER-1", "the question lapses at the last seat instead of going on to seat 0", "no-wrap")
class _NoWrap(Model):
    def is_in_line(self, state: ModelState, seat: Int) -> Bool:
        return and_(lt(state.asker, seat), super().is_in_line(state, seat))


@_fault("ANSWER-2", "a player shows only if it holds all the named cards")
class _NeedsAll(Model):
    def can_answer(self, state: ModelState, seat: Int) -> Bool:
        return all_of(state.deal.holds(seat, card) for card in state.question)


@_fault("ANSWER-3", "players who are out pass even when they hold a named card")
class _OutPasses(Model):
    def can_answer(self, state: ModelState, seat: Int) -> Bool:
        return and_(not_(state.out(seat)), super().can_answer(state, seat))


@_fault("ANSWER-3", "players who are out are skipped when answering", "out-skipped")
class _OutSkipped(_OutPasses):
    def passes(self, state: ModelState, seat: Int) -> Bool:
        return and_(not_(state.out(seat)), super().passes(state, seat))


@_fault("ANSWER-4", "a question never lapses")
class _NeverLapses(Model):
    def finds_a_holder(self, state: ModelState) -> Bool:
        return or_(eq(state.showed, NOTHING), super().finds_a_holder(state))


@_fault("ANSWER-4", "the question comes back to the asker, who answers it too", "asker-answers")
class _AskerAnswers(Model):
    def is_in_line(self, state: ModelState, seat: Int) -> Bool:
        comes_back = and_(eq(seat, state.asker), eq(state.showed, NOTHING))
        return or_(comes_back, super().is_in_line(state, seat))


@_fault("ANSWER-5", "the first card shown settles a question, whatever the option says")
class _OneAnswer(Model):
    def is_in_line(self, state: ModelState, seat: Int) -> Bool:
        return and_(eq(state.showed, NOTHING), super().is_in_line(state, seat))


@_fault("ANSWER-6", "a question goes round the table, whichever seat it is put to")
class _IgnoresAddressee(Model):
    def is_in_line(self, state: ModelState, seat: Int) -> Bool:
        to_anyone = replace(state, addressee=seat)
        return and_(ne(seat, state.asker), super().is_in_line(to_anyone, seat))


@_fault("SHOW-4", "a player who holds several named cards must show the first")
class _NoChoice(Model):
    def breaks(self, state: ModelState, action: ModelAction) -> dict[str, Bool]:
        first = state.question[0]
        skips = and_(action.shows, state.deal.holds(action.player, first), ne(action.card, first))
        return super().breaks(state, action) | {"SHOW-4": skips}


@_fault("ACCUSE-6", "a guess with one right card wins")
class _HalfRight(Model):
    def is_right(self, state: ModelState, guess: Sequence[Int]) -> Bool:
        return any_of(among(card, guess) for card in state.deal.solution)


@_fault("ACCUSE-6", "a guess is right only with its cards in the deck's order", "guess-order")
class _OrderMatters(Model):
    def is_right(self, state: ModelState, guess: Sequence[Int]) -> Bool:
        return same(state.deal.solution, guess)


@_fault("ACCUSE-7", "a wrong guess costs nothing")
class _NoPenalty(Model):
    def out_after(self, state: ModelState, action: ModelAction, errs: Bool) -> Property:
        return state.out


@_fault("ACCUSE-7", "a player is out only until the next question", "out-for-a-turn")
class _BackIn(Model):
    def out_after(self, state: ModelState, action: ModelAction, errs: Bool) -> Property:
        out = super().out_after(state, action, errs)
        return lambda seat: and_(not_(action.asks), out(seat))


@_fault("ACCUSE-8", "the asker may accuse at any time until the next question")
class _AskerKeepsTheTurn(Model):
    def accuses_out_of_turn(self, state: ModelState, seat: Int) -> Bool:
        return super().accuses_out_of_turn(replace(state, accused=False), seat)


@_fault("END-1", "the game goes on when everyone is out")
class _Endless(Model):
    def over(self, state: ModelState) -> Bool:
        return self.table.some_seat(state.won)


@_fault("END-2", "the last player left wins, whatever the option says")
class _LastAlwaysWins(Model):
    def wins_as_last(self, out: Property, seat: Int) -> Bool:
        return self.table.every_seat(lambda other: iff(out(other), ne(other, seat)))


@_fault("VIEW-1", "everyone sees the hand of seat 0")
class _OpenHand(Model):
    def sees_held(self, state: ModelState, viewer: Int, card: Int) -> Bool:
        return or_(super().sees_held(state, viewer, card), state.deal.holds(0, card))


@_fault("VIEW-2", "only the asker sees the passes and who owes a card")
class _QuietAnswers(Model):
    def observe(
        self, state: ModelState, action: ModelAction, after: ModelState, viewer: Int
    ) -> Observation:
        seen = super().observe(state, action, after, viewer)
        asks = eq(viewer, action.player)
        return replace(
            seen,
            passes=lambda seat: and_(asks, seen.passes(seat)),
            owes=lambda seat: and_(asks, seen.owes(seat)),
        )


@_fault("VIEW-3", "everyone sees a shown card")
class _ShowsAll(Model):
    def sees_card(self, state: ModelState, action: ModelAction, viewer: Int) -> Bool:
        return True


@_fault("VIEW-3", "a shown card is hidden from the player who showed it", "shower-blind")
class _ShowerBlind(Model):
    def sees_card(self, state: ModelState, action: ModelAction, viewer: Int) -> Bool:
        return eq(viewer, state.asker)


@_fault("VIEW-3", "a shown card is hidden from the asker", "asker-blind")
class _AskerBlind(Model):
    def sees_card(self, state: ModelState, action: ModelAction, viewer: Int) -> Bool:
        return eq(viewer, action.player)


@_fault("VIEW-4", "everyone hears a wrong guess, whatever the option says")
class _AlwaysHeard(Model):
    def sees_guess(self, action: ModelAction, right: Bool, viewer: Int) -> Bool:
        return True


@_fault("VIEW-5", "a wrong accuser does not see the solution")
class _NoLook(Model):
    def sees_centre(self, action: ModelAction, right: Bool, viewer: Int) -> Bool:
        return right


@_fault("VIEW-5", "everyone sees the solution at a wrong guess", "centre-turned-up")
class _AllLook(Model):
    def sees_centre(self, action: ModelAction, right: Bool, viewer: Int) -> Bool:
        return True


@_fault("VIEW-6", "a right guess is as secret as a wrong one")
class _QuietWin(Model):
    def sees_guess(self, action: ModelAction, right: Bool, viewer: Int) -> Bool:
        return super().sees_guess(action, False, viewer)

    def sees_centre(self, action: ModelAction, right: Bool, viewer: Int) -> Bool:
        return super().sees_centre(action, False, viewer)


@_fault("VIEW-7", "a question about a hidden card is refused")
class _RefusesHidden(Model):
    def breaks(self, state: ModelState, action: ModelAction) -> dict[str, Bool]:
        hidden = any_of(map(state.deal.hidden, action.cards))
        return super().breaks(state, action) | {"VIEW-7": and_(action.asks, hidden)}


@_fault("VIEW-8", "a shown card stays private, whatever the option says")
class _AlwaysPrivate(Model):
    def sees_card(self, state: ModelState, action: ModelAction, viewer: Int) -> Bool:
        return among(viewer, (state.asker, action.player))


@_fault("VIEW-9", "a wrong guesser's hand stays hidden, whatever the option says")
class _NeverRevealed(Model):
    def reveals_hand(self, right: Bool) -> Bool:
        return False


@_fault("VIEW-10", "nobody sees the cards that lie face up")
class _FaceDown(Model):
    def sees_face_up(self, state: ModelState, card: Int) -> Bool:
        return False


@_fault("VIEW-11", "everyone sees the cards that lie face down")
class _FaceUp(Model):
    def sees_face_up(self, state: ModelState, card: Int) -> Bool:
        return or_(super().sees_face_up(state, card), state.deal.face_down(card))


@_fault("VIEW-11", "the centre is counted among the cards that lie face down", "centre-counted")
class _CountsTheCentre(Model):
    def face_down_count(self, state: ModelState) -> Int:
        return super().face_down_count(state) + len(state.deal.solution)


@_fault("VIEW-4", "the notepad rules out each card of a wrong guess", "notes-overreach")
class _NotesTooMuch(Model):
    def fits_notes(self, deal: ModelDeal, seen: Observation) -> Bool:
        is_wrong = and_(eq(seen.type, ACCUSE), not_(seen.correct))
        each = implies(is_wrong, not_(any_of(map(deal.hidden, seen.cards))))
        return and_(super().fits_notes(deal, seen), each)


@_fault("ANSWER-2", "the notepad ignores who owes a card", "notes-forget")
class _NotesTooLittle(Model):
    def fits_notes(self, deal: ModelDeal, seen: Observation) -> Bool:
        return super().fits_notes(deal, replace(seen, owes=lambda _: False))
