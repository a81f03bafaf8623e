"""Playing one game between bots: who decides next where the rules leave that open, and the end."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Literal

from khfs_ref import Accuse, Action, Ask, Rules, Show
from khfs_ref.core.dealing import tables_with_a_deal
from khfs_verify.bots.turn import Bot, Invitation, SeatMemory, Turn
from khfs_verify.games.names import Names
from khfs_verify.games.position import Position

MAX_QUESTIONS = 2_000  # after which a game is given up
MAX_QUESTIONS_WITH_HOUSE_RULES = 300  # each question then costs more than the one before
Ending = Literal["won", "all out", "no legal move", "given up"]
_USUAL_PLAYERS = 4


def default_players(*rule_sets: Rules) -> int:
    """Four seats, or else the nearest number that has a deal under all of these rules."""
    tables = set.intersection(*(set(tables_with_a_deal(rules)) for rules in rule_sets))
    return min(sorted(tables), key=lambda n: abs(n - _USUAL_PLAYERS), default=_USUAL_PLAYERS)


def play_out(position: Position, bots: Sequence[Bot], seed: object) -> Iterator[Position]:
    """Yield the position after each action, until the game is over, stuck or given up.

    Each seat draws from a ``Random`` of its own, so no bot can shift another's draws.
    """
    start = position.start_of_game
    memories = [SeatMemory.at(start, seat, Random(f"{seed} {seat}")) for seat in range(len(bots))]
    while not _is_too_long(position):
        for invitation in invitations(position):
            seat = invitation.seat
            action = bots[seat](Turn(position, invitation, *memories[seat]))
            if action is not None:
                break
        else:
            return
        position = position.after(action)
        yield position


def invitations(position: Position) -> Iterator[Invitation]:
    """The seats that are asked to act, in order. The first that does not decline acts.

    After a question the asker may accuse first, and then each seat to its left. Then the next
    question is due, in order even where turns are free. If the house rules leave none to ask, an
    accusation is due.
    """
    game = position.game
    if game.phase == "show" and game.to_act is not None:
        for seat in _able_seats(position, Show, [game.to_act], first=game.to_act):
            yield Invitation(seat, (Show,))
        return
    accusers = list(_able_seats(position, Accuse, game.accusers, first=max(0, position.asker)))
    for seat in accusers:
        yield Invitation(seat, (Accuse,), may_wait=True)
    asker = next_asker(position)
    if asker is not None:
        yield Invitation(asker, (Ask, Accuse))
    elif accusers:
        yield Invitation(accusers[0], (Accuse,))


def next_asker(position: Position) -> int | None:
    """The first seat to the left of the last asker that has a legal question."""
    askers = _able_seats(position, Ask, position.game.askers, first=max(0, position.asker + 1))
    return next(askers, None)


def _able_seats(
    position: Position, kind: type[Action], seats: Sequence[int], first: int
) -> Iterator[int]:
    """Those of ``seats`` that the house rules leave such an action, going left from ``first``."""
    players = position.game.players
    for step in range(players):
        seat = (first + step) % players
        if seat in seats and (not position.house or any(position.legal(seat, kind))):
            yield seat


def ending_of(position: Position) -> Ending | None:
    """How the game has ended, or None if play goes on."""
    if position.game.phase == "over":
        return "all out" if position.game.winner is None else "won"
    if _is_too_long(position):
        return "given up"
    return None if any(invitations(position)) else "no legal move"


def why_stuck(position: Position) -> str:
    """In words, why a game has no legal move."""
    game = position.game
    if game.phase == "show" and game.to_act is not None:
        owing = Names(position.table).seat(game.to_act)
        return f"{owing} owes a card, but the house rules allow none"
    return "The house rules allow no question and no accusation"


def _is_too_long(position: Position) -> bool:
    most = MAX_QUESTIONS_WITH_HOUSE_RULES if position.house else MAX_QUESTIONS
    return position.questions >= most
