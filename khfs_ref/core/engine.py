"""The rules of play, as pure functions. Guards stand in the order of the rule book.

This very code is run on symbolic values and proved equal to the model, so it keeps to a small
part of Python: no ``try``, no hashing of seats or cards, and ``is`` only with None.
"""

from typing import Literal, NamedTuple

from khfs_ref.core.events import Accusation, Accuse, Action, Ask, Event, Pass, Show
from khfs_ref.core.rules import Rules
from khfs_ref.errors import Refused

NOBODY = -1
Phase = Literal["ask", "show", "over"]


class Deal(NamedTuple):
    """What is fixed for a whole game. No function returns another one (DEAL-6)."""

    rules: Rules
    solution: tuple[str, ...]
    hands: tuple[frozenset[str], ...]
    face_up: tuple[str, ...] = ()
    face_down: tuple[str, ...] = ()


class State(NamedTuple):
    """What changes. The history is not part of it, so a step never gets slower."""

    phase: Phase = "ask"
    asker: int = NOBODY  # of the last question
    question: tuple[str, ...] = ()
    shower: int = NOBODY  # the seat that owes a card
    out: frozenset[int] = frozenset()
    winner: int = NOBODY
    showed: int = NOBODY  # the seat that last showed a card for that question
    accused: bool = False  # whether anyone has, since that question


Outcome = tuple[State, tuple[Event, ...]]


def step(deal: Deal, state: State, action: Action) -> Outcome:
    """The next state and the new events. A refusal is raised, and changes nothing (PLAY-3)."""
    if not 0 <= action.player < len(deal.hands):
        raise Refused("PLAY-1", f"there is no seat {action.player}")
    if state.phase == "over":
        raise Refused("PLAY-2", "the game is over")
    match action:
        case Accuse():
            return accuse(deal, state, action)
        case Ask():
            return ask(deal, state, action)
        case Show():
            return show(deal, state, action)
    raise TypeError(f"{action} is not an action")


def ask(deal: Deal, state: State, action: Ask) -> Outcome:
    player, cards, to = action.player, action.cards, action.to
    if not one_of_each_kind(deal.rules, cards):  # any such cards will do (ASK-2)
        raise Refused("ASK-1", "the question does not name one card of each kind")
    if state.phase == "show":
        raise Refused("ASK-3", "{} still owes a card", state.shower)
    if deal.rules.answers == "chosen":
        if to is None or not 0 <= to < len(deal.hands) or to == player:
            raise Refused("ASK-4", "the question must be put to one other seat")
    elif to is not None:
        action = Ask(player, cards)
    if not may_ask(deal.rules, state, player):
        raise Refused("TURN-1", "{} is out and no longer asks", player)
    if not has_the_turn(deal, state, player):
        if state.asker == NOBODY:
            raise Refused("TURN-2", "{} asks first, not {}", next_asker(deal, state), player)
        raise Refused("TURN-3", "{} asks next, not {}", next_asker(deal, state), player)

    shower, passes = first_holder(deal, cards, answerers(deal, player, action.to))
    phase: Phase = "ask" if shower == NOBODY else "show"  # with no holder, it lapses (ANSWER-4)
    return State(phase, player, cards, shower, state.out), (action, *passes)


def show(deal: Deal, state: State, action: Show) -> Outcome:
    player, asker, cards = action.player, state.asker, state.question
    if player != state.shower:
        raise Refused("SHOW-1", "{} owes no card", player)
    if action.card not in cards:
        raise Refused("SHOW-2", "the question does not name that card")
    if action.card not in deal.hands[player]:  # of those it holds, it chooses (SHOW-4)
        raise Refused("SHOW-3", "{} does not hold that card", player)

    if deal.rules.answers != "all":
        return State("ask", asker, cards, NOBODY, state.out, NOBODY, player), (action,)
    shower, passes = first_holder(deal, cards, between(deal, player, asker))  # ANSWER-5
    phase: Phase = "ask" if shower == NOBODY else "show"
    return State(phase, asker, cards, shower, state.out, NOBODY, player), (action, *passes)


def accuse(deal: Deal, state: State, action: Accuse) -> Outcome:
    rules, player, cards = deal.rules, action.player, action.cards
    if not one_of_each_kind(rules, cards):
        raise Refused("ACCUSE-1", "the guess does not name one card of each kind")
    if state.asker == NOBODY and rules.accusers != "turn":
        raise Refused("ACCUSE-2", "no question has been asked yet")
    if state.phase == "show":
        raise Refused("ACCUSE-3", "{} still owes a card", state.shower)
    if player in state.out:
        raise Refused("ACCUSE-4", "{} is out", player)
    if rules.accusers == "asker" and player != state.asker:
        raise Refused("ACCUSE-5", "only {}, who asked last, may accuse", state.asker)
    if rules.accusers == "turn" and not may_accuse_in_turn(deal, state, player):
        raise Refused("ACCUSE-5", "it is not the turn of {}", player)

    if is_right(deal, cards):  # ACCUSE-6
        correct, out, winner, hand = True, state.out, player, None
    else:  # ACCUSE-7
        correct, out = False, state.out.union((player,))
        winner = last_seat_to_win(deal, out)
        hand = rules.deck.sorted(deal.hands[player]) if rules.out_hand == "revealed" else None
    is_over = winner != NOBODY or len(out) == len(deal.hands)  # END-1
    phase: Phase = "over" if is_over else "ask"
    after = State(phase, state.asker, state.question, NOBODY, out, winner, state.showed, True)
    return after, (Accusation(player, cards, correct, deal.solution, hand),)


def one_of_each_kind(rules: Rules, cards: tuple[str, ...]) -> bool:
    kinds = rules.deck.kind_sets
    for kind in kinds:
        if kind.isdisjoint(cards):
            return False
    return len(cards) == len(kinds)


def answerers(deal: Deal, asker: int, to: int | None) -> tuple[int, ...]:
    """The seats that a question may reach, in order, out or not (ANSWER-3)."""
    if to is not None and deal.rules.answers == "chosen":  # ANSWER-6
        return (to,)
    return between(deal, asker, asker)  # ANSWER-1


def between(deal: Deal, start: int, end: int) -> tuple[int, ...]:
    """The seats that one meets going left from ``start`` to ``end``, not counting either."""
    seats = len(deal.hands)
    met: tuple[int, ...] = ()
    for distance in range(1, seats):
        seat = (start + distance) % seats
        if seat == end:
            break
        met += (seat,)
    return met


def first_holder(
    deal: Deal, cards: tuple[str, ...], seats: tuple[int, ...]
) -> tuple[int, tuple[Pass, ...]]:
    """The first of ``seats`` that holds a named card (ANSWER-2), and the passes before it."""
    passes: tuple[Pass, ...] = ()
    for seat in seats:
        if not deal.hands[seat].isdisjoint(cards):
            return seat, passes
        passes += (Pass(seat),)
    return NOBODY, passes


def is_right(deal: Deal, guess: tuple[str, ...]) -> bool:
    for card in guess:  # noqa: SIM110  (all() takes three times as long)
        if card not in deal.solution:
            return False
    return True


def last_seat_to_win(deal: Deal, out: frozenset[int]) -> int:
    if deal.rules.last_player != "wins" or len(deal.hands) - len(out) != 1:  # END-2
        return NOBODY
    return next(seat for seat in range(len(deal.hands)) if seat not in out)


def may_accuse_in_turn(deal: Deal, state: State, seat: int) -> bool:
    has_just_asked = seat == state.asker and not state.accused  # ACCUSE-8
    return has_just_asked or has_the_turn(deal, state, seat)


def may_ask(rules: Rules, state: State, seat: int) -> bool:
    return seat not in state.out or rules.out_players_ask


def has_the_turn(deal: Deal, state: State, seat: int) -> bool:
    return deal.rules.turns == "free" or seat == next_asker(deal, state)  # TURN-4


def next_asker(deal: Deal, state: State) -> int:
    """Whose turn it is when turns go in order. Seat 0 is on the left of NOBODY (TURN-2)."""
    start, seats = state.asker, len(deal.hands)
    if deal.rules.turns == "after_shower" and state.showed != NOBODY:  # TURN-5
        start = state.showed
    for distance in range(1, seats + 1):
        seat = (start + distance) % seats
        if may_ask(deal.rules, state, seat):
            return seat
    return NOBODY


def to_act(deal: Deal, state: State) -> int:
    """The one seat that play waits for, if there is one."""
    if state.phase == "ask" and deal.rules.turns != "free":
        return next_asker(deal, state)
    return state.shower
