"""When the engine's states and events say the same as the model's. The proof keeps this true."""

from collections.abc import Sequence
from typing import Any

import z3

from khfs_ref import Accusation, Ask, Pass, Show
from khfs_verify.model.play import ACCUSE, ASK, NOTHING, SHOW, ModelState
from khfs_verify.model.sight import Model, Observation
from khfs_verify.model.table import Property
from khfs_verify.proofs.equivalence import symbolic_execution as symbols
from khfs_verify.proofs.equivalence.symbolic_execution import (
    Untraceable,
    card_term,
    number_term,
    truth_term,
)
from khfs_verify.solvers.terms import Bool, all_of, among, and_, eq, iff, le, lt, not_, same

PHASES = ("ask", "show", "over")


class SameState:
    def __init__(self, model: Model, state: ModelState) -> None:
        seats, over = range(model.table.seats), model.over(state)
        self._state = state
        self._phases = and_(not_(over), not_(state.unsettled)), state.unsettled, over
        self._owes = [model.owes(state, seat) for seat in seats]
        self._out = list(map(state.out, seats))
        self._won = list(map(state.won, seats))

    def holds(self, engine_state: tuple[Any, ...]) -> Bool:
        phase, asker, question, shower, out, winner, showed, accused = engine_state
        state = self._state
        said = phase.conditions if isinstance(phase, symbols.Choice) else {phase: True}
        if isinstance(out, symbols.SeatSet):
            members = out.members
        elif out == frozenset():
            members = [False] * len(self._out)
        else:
            raise Untraceable("the seats that are out are not a set made from the earlier one")
        asked = same(list(map(card_term, question)), state.question)
        return and_(
            *map(iff, (said.get(name, False) for name in PHASES), self._phases),
            eq(number_term(asker), state.asker),
            and_(state.begun, asked) if question else not_(state.begun),
            names_seat(shower, self._owes),
            names_seat(winner, self._won),
            *map(iff, members, self._out),
            eq(number_term(showed), state.showed),
            iff(truth_term(accused), state.accused),
        )


class SameEvents:
    def __init__(self, model: Model, seen: Observation) -> None:
        self._table, self._seen = model.table, seen
        self._passes = list(map(seen.passes, range(model.table.seats)))

    def holds(self, events: Sequence[Any]) -> Bool:
        seen = self._seen
        match events:
            case (Ask(player, cards, to), *passes):
                addressee = NOTHING if to is None else number_term(to)
                said = and_(_same_cards(cards, seen.cards), eq(addressee, seen.to))
                kind, said = ASK, and_(said, to is None or le(0, addressee))
            case (Show(player, card), *passes):
                kind, said = SHOW, _same_cards(None if card is None else [card], [seen.card])
            case (Accusation(player, cards, correct, centre, hand), *passes):
                kind, said = (
                    ACCUSE,
                    and_(
                        _same_cards(cards, seen.cards),
                        _same_cards(centre, seen.solution),
                        iff(truth_term(correct), seen.correct),
                        not_(seen.reveals)
                        if hand is None
                        else and_(seen.reveals, same_hand(hand, seen.hand)),
                    ),
                )
            case _:
                return False
        return and_(
            eq(kind, seen.type),
            eq(number_term(player), seen.player),
            said,
            self._same_passes(passes),
        )

    def _same_passes(self, events: Sequence[Any]) -> Bool:
        if not all(isinstance(event, Pass) for event in events):
            return False
        table, seats = self._table, [number_term(event.player) for event in events]
        distances = [table.steps_left(self._seen.player, seat) for seat in seats]
        return and_(
            *map(table.is_seat, seats),
            *map(lt, distances, distances[1:]),
            *(iff(passes, among(seat, seats)) for seat, passes in enumerate(self._passes)),
        )


def _same_cards(cards: Any, observed: Sequence[Any]) -> Bool:
    if cards is None:
        return all_of(eq(card, NOTHING) for card in observed)
    return same(list(map(card_term, cards)), observed)


def same_hand(hand: Any, holds: Property) -> Bool:
    """Of an unknown card, and so of every card."""
    card = z3.Int("any_card")
    if isinstance(hand, symbols.CardSet):
        return iff(hand.has(card), holds(card))
    if hand != frozenset():
        raise Untraceable("a hand is not one of the deal's")
    return not_(holds(card))


def names_seat(number: object, is_it: Sequence[Bool]) -> Bool:
    """``number`` is the one seat that is it, or nobody if there is none."""
    value = number_term(number)
    return and_(
        le(NOTHING, value),
        lt(value, len(is_it)),
        *(iff(eq(value, seat), it) for seat, it in enumerate(is_it)),
    )
