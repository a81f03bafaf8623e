"""Listing the legal actions of a state."""

from functools import lru_cache
from itertools import product

from khfs_ref.engine import NOBODY, Deal, State, may_ask, next_asker
from khfs_ref.events import Accuse, Action, Ask, Show

Kinds = tuple[tuple[str, ...], ...]


def legal_actions(deal: Deal, state: State) -> tuple[Action, ...]:
    if state.phase == "over":
        return ()
    if state.phase == "show":
        hand = deal.hands[state.shower]
        return tuple([Show(state.shower, card) for card in state.question if card in hand])

    rules, seats = deal.rules, range(len(deal.hands))
    if rules.turns == "in_order":
        askers: tuple[int, ...] = (next_asker(deal, state),)
    else:
        askers = tuple([seat for seat in seats if may_ask(rules, state, seat)])
    if state.asker == NOBODY:
        accusers: tuple[int, ...] = ()
    else:
        entitled = seats if rules.accusers == "anyone" else (state.asker,)
        accusers = tuple([seat for seat in entitled if seat not in state.out])
    return _open_actions(rules.deck.kinds, askers, accusers)


# Hundreds of actions are legal at once, and the same ones over and over: build each list once.
@lru_cache(maxsize=256)
def _open_actions(
    kinds: Kinds, askers: tuple[int, ...], accusers: tuple[int, ...]
) -> tuple[Action, ...]:
    actions: tuple[Action, ...] = ()
    for action_type, seats in ((Ask, askers), (Accuse, accusers)):
        for seat in seats:
            actions += _every_combination(action_type, seat, kinds)
    return actions


@lru_cache(maxsize=32)
def _every_combination(
    action_type: type[Ask] | type[Accuse], seat: int, kinds: Kinds
) -> tuple[Action, ...]:
    return tuple(action_type(seat, cards) for cards in product(*kinds))
