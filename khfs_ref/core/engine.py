"""The rules of play, as pure functions. Guards stand in the order of the rule book.

This very code is run on symbolic values and proved equal to the model, so it keeps to a small
part of Python: no ``is``, no ``try``, no hashing of seats or cards.
"""

from typing import Literal, NamedTuple

from khfs_ref.core.events import Accusation, Accuse, Action, Ask, Event, Pass, Show
from khfs_ref.core.rules import Rules
from khfs_ref.errors import Refused

NOBODY = -1


class Deal(NamedTuple):
    """What is fixed for a whole game. No function returns another one (DEAL-6)."""

    rules: Rules
    solution: tuple[str, ...]
    hands: tuple[frozenset[str], ...]


class State(NamedTuple):
    """What changes. The history is not part of it, so a step never gets slower."""

    phase: Literal["ask", "show", "over"] = "ask"
    asker: int = NOBODY  # of the last question
    question: tuple[str, ...] = ()
    shower: int = NOBODY  # the seat that owes a card
    out: frozenset[int] = frozenset()
    winner: int = NOBODY


Outcome = tuple[State, tuple[Event, ...]]


def step(deal: Deal, state: State, action: Action) -> Outcome:
    """The next state and the new events. A refusal is raised, and changes nothing (PLAY-3)."""
    if not 0 <= action.player < len(deal.hands):
        raise Refused("PLAY-1", f"there is no seat {action.player}")
    if state.phase == "over":
        raise Refused("PLAY-2", "the game is over")
    match action:
        case Ask():
            return ask(deal, state, action)
        case Show():
            return show(deal, state, action)
        case Accuse():
            return accuse(deal, state, action)
    raise TypeError(f"{action} is not an action")


def ask(deal: Deal, state: State, action: Ask) -> Outcome:
    player, cards = action.player, action.cards
    if not one_of_each_kind(deal.rules, cards):  # any such cards will do (ASK-2)
        raise Refused("ASK-1", "the question does not name one card of each kind")
    if state.phase == "show":
        raise Refused("ASK-3", f"seat {state.shower} still owes a card")
    if not may_ask(deal.rules, state, player):
        raise Refused("TURN-1", f"seat {player} is out and no longer asks")
    if deal.rules.turns == "in_order" and player != next_asker(deal, state):  # else TURN-4
        if state.asker == NOBODY:
            raise Refused("TURN-2", f"seat 0 asks first, not seat {player}")
        raise Refused("TURN-3", f"seat {next_asker(deal, state)} asks next, not seat {player}")

    events: tuple[Event, ...] = (action,)
    seats = len(deal.hands)
    for distance in range(1, seats):  # leftwards (ANSWER-1), out or not (ANSWER-3)
        seat = (player + distance) % seats
        if not deal.hands[seat].isdisjoint(cards):  # ANSWER-2; the seat chooses (SHOW-4)
            return State("show", player, cards, seat, state.out), events
        events += (Pass(seat),)
    return State("ask", player, cards, NOBODY, state.out), events  # it lapses (ANSWER-4)


def show(deal: Deal, state: State, action: Show) -> Outcome:
    if action.player != state.shower:
        raise Refused("SHOW-1", f"seat {action.player} owes no card")
    if action.card not in state.question:
        raise Refused("SHOW-2", "the question does not name that card")
    if action.card not in deal.hands[action.player]:
        raise Refused("SHOW-3", f"seat {action.player} does not hold that card")
    return State("ask", state.asker, state.question, NOBODY, state.out), (action,)


def accuse(deal: Deal, state: State, action: Accuse) -> Outcome:
    player, cards = action.player, action.cards
    if not one_of_each_kind(deal.rules, cards):
        raise Refused("ACCUSE-1", "the guess does not name one card of each kind")
    if state.asker == NOBODY:
        raise Refused("ACCUSE-2", "no question has been asked yet")
    if state.phase == "show":
        raise Refused("ACCUSE-3", f"seat {state.shower} still owes a card")
    if player in state.out:
        raise Refused("ACCUSE-4", f"seat {player} is out")
    if deal.rules.accusers == "asker" and player != state.asker:
        raise Refused("ACCUSE-5", f"only seat {state.asker}, who asked last, may accuse")

    correct = all(card in deal.solution for card in cards)
    events = (Accusation(player, cards, correct, deal.solution),)
    if correct:  # ACCUSE-6
        return State("over", state.asker, state.question, NOBODY, state.out, player), events
    out = state.out.union((player,))  # ACCUSE-7
    remaining = len(deal.hands) - len(out)
    if remaining == 0:  # END-1
        return State("over", state.asker, state.question, NOBODY, out), events
    if remaining == 1 and deal.rules.last_player == "wins":  # END-2
        last = next(seat for seat in range(len(deal.hands)) if seat not in out)
        return State("over", state.asker, state.question, NOBODY, out, last), events
    return State("ask", state.asker, state.question, NOBODY, out), events


def one_of_each_kind(rules: Rules, cards: tuple[str, ...]) -> bool:
    for kind in rules.deck.kind_sets:
        if kind.isdisjoint(cards):
            return False
    return len(cards) == len(rules.deck.kind_sets)


def may_ask(rules: Rules, state: State, seat: int) -> bool:
    return rules.out_players_ask or seat not in state.out


def next_asker(deal: Deal, state: State) -> int:
    """Whose turn it is when turns go in order. Seat 0 is on the left of NOBODY (TURN-2)."""
    seats = len(deal.hands)
    for distance in range(1, seats + 1):
        seat = (state.asker + distance) % seats
        if may_ask(deal.rules, state, seat):
            return seat
    return NOBODY


def to_act(deal: Deal, state: State) -> int:
    """The one seat that play waits for, if there is one."""
    if state.phase == "ask" and deal.rules.turns == "in_order":
        return next_asker(deal, state)
    return state.shower
