"""Listing the legal actions of a state."""

from functools import lru_cache

from khfs_ref.core.deck import Deck
from khfs_ref.core.engine import NOBODY, Deal, State, may_ask, next_asker
from khfs_ref.core.events import Accuse, Action, Ask, Show
from khfs_ref.core.rules import Rules


def legal_actions(deal: Deal, state: State) -> tuple[Action, ...]:
    if state.phase == "ask":
        return _between_questions(deal.rules, len(deal.hands), state.asker, state.out)
    if state.phase == "show":
        hand = deal.hands[state.shower]
        return tuple([Show(state.shower, card) for card in state.question if card in hand])
    return ()


# Hundreds of actions are legal between questions, and the cards dealt have no bearing on which.
@lru_cache(maxsize=256)
def _between_questions(
    rules: Rules, players: int, asker: int, out: frozenset[int]
) -> tuple[Action, ...]:
    deal, state = Deal(rules, (), (frozenset(),) * players), State(asker=asker, out=out)
    actions: tuple[Action, ...] = ()
    for seat in range(players):
        if (
            may_ask(rules, state, seat)
            if rules.turns == "free"
            else seat == next_asker(deal, state)
        ):
            actions += _every_combination(Ask, seat, rules.deck)
    for seat in range(players):
        if asker != NOBODY and seat not in out and (rules.accusers == "anyone" or seat == asker):
            actions += _every_combination(Accuse, seat, rules.deck)
    return actions


@lru_cache(maxsize=32)
def _every_combination(kind: type[Ask] | type[Accuse], seat: int, deck: Deck) -> tuple[Action, ...]:
    return tuple(kind(seat, cards) for cards in deck.combinations)
