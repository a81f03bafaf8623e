"""Who may do what in a state, found by trying it on the engine."""

from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import Any

from khfs_ref.core.deck import Deck
from khfs_ref.core.engine import NOBODY, Deal, State, answerers, step
from khfs_ref.core.events import Accuse, Action, Ask, Show
from khfs_ref.core.rules import Rules
from khfs_ref.errors import Refused

Seats = tuple[int, ...]
# Who may ask or accuse depends on the asker and the state's fields from here on, not on any card.
_OUT = State._fields.index("out")


def stand_in(
    rules: Rules, players: int, holders: Collection[int] = (), cards: Iterable[str] = ()
) -> Deal:
    """A blank deal in which only ``holders`` have ``cards``, to ask the engine what is public."""
    held = frozenset(cards)
    hands = (held if seat in holders else frozenset() for seat in range(players))
    return Deal(rules, (), tuple(hands))


def legal_actions(deal: Deal, state: State) -> tuple[Action, ...]:
    if state.phase == "ask":
        return _between_questions(deal.rules, len(deal.hands), state.asker, state[_OUT:])
    shows: tuple[Action, ...] = ()
    for card in state.question if state.phase == "show" else ():
        if card in deal.hands[state.shower]:
            shows += (_show(state.shower, card),)
    return shows


def askers(deal: Deal, state: State) -> tuple[int, ...]:
    """The seats that may ask now."""
    return _who_may_now(deal, state)[0]


def accusers(deal: Deal, state: State) -> tuple[int, ...]:
    """The seats that may accuse now."""
    return _who_may_now(deal, state)[1]


@lru_cache(maxsize=256)
def addressees(rules: Rules, players: int, asker: int) -> tuple[int | None, ...]:
    """Each value that a question's ``to`` can have: the other seats, or just None."""
    deal, others = stand_in(rules, players), [seat for seat in range(players) if seat != asker]
    has_no_say = answerers(deal, asker, asker) == answerers(deal, asker, None)
    return (None,) if has_no_say else tuple(others)


def _who_may_now(deal: Deal, state: State) -> tuple[Seats, Seats]:
    if state.phase != "ask":
        return (), ()
    return _who_may(deal.rules, len(deal.hands), state.asker, state[_OUT:])


@lru_cache(maxsize=4096)
def _who_may(rules: Rules, players: int, asker: int, rest: tuple[Any, ...]) -> tuple[Seats, Seats]:
    deal, state = stand_in(rules, players), State("ask", asker, (), NOBODY, *rest)
    seats = range(players)
    cards = tuple(kind[0] for kind in rules.deck.kinds)

    def is_legal(action: Action) -> bool:
        try:
            step(deal, state, action)
        except Refused:
            return False
        return True

    return (
        tuple(s for s in seats if is_legal(Ask(s, cards, addressees(rules, players, s)[0]))),
        tuple(s for s in seats if is_legal(Accuse(s, cards))),
    )


@lru_cache(maxsize=512)
def _between_questions(
    rules: Rules, players: int, asker: int, rest: tuple[Any, ...]
) -> tuple[Action, ...]:
    may_ask, may_accuse = _who_may(rules, players, asker, rest)
    actions: tuple[Action, ...] = ()
    for seat in may_ask:
        for to in addressees(rules, players, seat):
            actions += _every_question(seat, to, rules.deck)
    for seat in may_accuse:
        actions += _every_guess(seat, rules.deck)
    return actions


_show = lru_cache(maxsize=1024)(Show)


@lru_cache(maxsize=32)
def _every_question(seat: int, to: int | None, deck: Deck) -> tuple[Action, ...]:
    return tuple(Ask(seat, cards, to) for cards in deck.combinations)


@lru_cache(maxsize=16)
def _every_guess(seat: int, deck: Deck) -> tuple[Action, ...]:
    return tuple(Accuse(seat, cards) for cards in deck.combinations)
