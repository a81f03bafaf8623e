"""The bisimulation relation: when a state or event of the engine says the same as the model's.

The engine's side may hold proxies or real values, and the model's holds terms. Each function gives
the formula under which the two correspond. The engine stores the phase, the seat that owes a card
and the winner, which the model only describes, so the relation says that what is stored is right.
A value of a shape that is not expected gives false or raises, and so fails the proof.
"""

from collections.abc import Iterable, Sequence

import z3

from khfs_ref import Accusation, Ask, Event, Pass, Show
from khfs_verify.model.play import ACCUSE, ASK, NOTHING, SHOW, ModelState
from khfs_verify.model.sight import Model, Observation
from khfs_verify.model.table import Property
from khfs_verify.proofs.equivalence.symbolic_execution import (
    CardSet,
    Choice,
    SeatSet,
    Unsupported,
    card_term,
    number_term,
    truth_term,
)
from khfs_verify.solvers.terms import Bool, Int, all_of, among, and_, eq, iff, le, lt, not_, same

PHASES = ("ask", "show", "over")


class SameState:
    """The relation on states. The model's side is built once, for all the paths of the engine."""

    def __init__(self, model: Model, state: ModelState) -> None:
        seats = range(model.table.seats)
        over = model.over(state)
        self._state = state
        self._phases = and_(not_(over), not_(state.unsettled)), state.unsettled, over
        self._owes = [model.owes(state, seat) for seat in seats]
        self._out = list(map(state.out, seats))
        self._won = list(map(state.won, seats))

    def holds(self, engine_state: tuple[object, ...]) -> Bool:
        # Unpacked, so that a new field of the engine's state cannot be overlooked.
        phase, asker, question, shower, out, winner, showed, accused = engine_state
        state = self._state
        phases = phase.conditions if isinstance(phase, Choice) else {phase: True}
        if isinstance(out, SeatSet):
            members = out.members
        elif out == frozenset():
            members = [False] * len(self._out)
        else:
            raise Unsupported("the seats that are out are not a set made from the earlier one")
        if not isinstance(question, tuple):
            raise Unsupported("the question is not a tuple of cards")
        same_question = and_(state.begun, _same_cards(question, state.question))
        return and_(
            *map(iff, (phases.get(name, False) for name in PHASES), self._phases),
            eq(number_term(asker), state.asker),
            same_question if question else not_(state.begun),
            same_seat(shower, self._owes),
            same_seat(winner, self._won),
            *map(iff, members, self._out),
            eq(number_term(showed), state.showed),
            iff(truth_term(accused), state.accused),
        )


class SameEvents:
    """The relation between the events that a viewer sees of a step, and the model's observation."""

    def __init__(self, model: Model, seen: Observation) -> None:
        self._table = model.table
        self._seen = seen
        self._passes = list(map(seen.passes, range(model.table.seats)))

    def holds(self, events: Sequence[Event]) -> Bool:
        """The events must be one action, and then the passes that follow it."""
        if not events:
            return False
        action, *passes = events
        return and_(self._same_action(action), self._same_passes(passes))

    def _same_action(self, event: Event) -> Bool:
        seen = self._seen
        match event:
            case Ask(player, cards, to):
                kind = ASK
                if to is None:
                    same_to = eq(NOTHING, seen.to)
                else:
                    same_to = and_(eq(number_term(to), seen.to), le(0, number_term(to)))
                details = and_(_same_cards(cards, seen.cards), same_to)
            case Show(player, card):
                kind = SHOW
                details = _same_cards(None if card is None else [card], [seen.card])
            case Accusation(player, guess, correct, centre, hand):
                kind = ACCUSE
                if hand is None:
                    same_revealed = not_(seen.reveals)
                else:
                    same_revealed = and_(seen.reveals, same_hand(hand, seen.hand))
                details = and_(
                    _same_cards(guess, seen.cards),
                    _same_cards(centre, seen.solution),
                    iff(truth_term(correct), seen.correct),
                    same_revealed,
                )
            case _:
                return False
        return and_(eq(kind, seen.type), eq(number_term(player), seen.player), details)

    def _same_passes(self, events: Sequence[Event]) -> Bool:
        """The same seats pass, and they are listed going left from the actor."""
        if not all(isinstance(event, Pass) for event in events):
            return False
        seats = [number_term(event.player) for event in events]
        distances = [self._table.steps_left(self._seen.player, seat) for seat in seats]
        return and_(
            *map(self._table.is_seat, seats),
            *map(lt, distances, distances[1:]),
            *(iff(passes, among(seat, seats)) for seat, passes in enumerate(self._passes)),
        )


def same_hand(hand: object, holds: Property) -> Bool:
    """``hand`` has the cards that ``holds`` is true of. It is said of one arbitrary card."""
    card = z3.Int("any_card")
    if isinstance(hand, CardSet):
        return iff(hand.has(card), holds(card))
    if hand != frozenset():
        raise Unsupported("a hand is not one of the deal's")
    return not_(holds(card))


def same_seat(number: object, is_the_seat: Sequence[Bool]) -> Bool:
    """``number`` is the one seat whose entry is true, or nobody if no entry is."""
    value = number_term(number)
    return and_(
        le(NOTHING, value),
        lt(value, len(is_the_seat)),
        *(iff(eq(value, seat), entry) for seat, entry in enumerate(is_the_seat)),
    )


def _same_cards(cards: Iterable[object] | None, observed: Sequence[Int]) -> Bool:
    """Cards that are not seen are None in the engine, and NOTHING in the model."""
    if cards is None:
        return all_of(eq(card, NOTHING) for card in observed)
    return same(list(map(card_term, cards)), observed)


def first_broken(broken: dict[str, Bool]) -> dict[str | None, Bool]:
    """When each rule is the one that the engine should name, and under None when it names none."""
    is_first: dict[str | None, Bool] = {}
    all_kept: Bool = True
    for rule, is_broken in broken.items():
        is_first[rule] = and_(all_kept, is_broken)
        all_kept = and_(all_kept, not_(is_broken))
    return is_first | {None: all_kept}
