"""Who gets to decide next, where the rules leave that open."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Literal

from khfs_ref import Accuse, Action, Ask, Show
from khfs_verify.bots.deductions import Deductions
from khfs_verify.bots.turn import Bot, Invitation, Turn
from khfs_verify.games.position import Position

MAX_QUESTIONS = 2_000  # after which a game is given up
MAX_QUESTIONS_WITH_HOUSE_RULES = 300  # each question then costs more than the one before
Ending = Literal["won", "all out", "no legal move", "given up"]


class Round:
    """The players of one game, each with its own source of chance and its own deductions."""

    def __init__(self, position: Position, players: Sequence[Bot], seed: object) -> None:
        self._position, self._players, start = position, players, position.start_of_game
        self._randoms = [Random(f"{seed} {seat}") for seat in range(len(players))]
        self._deductions = [Deductions(start, seat) for seat in range(len(players))]

    def play(self) -> Iterator[Position]:
        """The position after each action, until the game is over, stuck or given up."""
        position = self._position
        while not _is_too_long(position) and (action := self._next_action(position)):
            yield (position := position.after(action))

    def _next_action(self, position: Position) -> Action | None:
        for invitation in invitations(position):
            seat = invitation.seat
            turn = Turn(position, invitation, self._randoms[seat], self._deductions[seat])
            if action := self._players[seat](turn):
                return action
        return None


def ending_of(position: Position) -> Ending | None:
    """None if play goes on."""
    if position.game.phase == "over":
        return "all out" if position.game.winner is None else "won"
    if _is_too_long(position):
        return "given up"
    return None if any(invitations(position)) else "no legal move"


def _is_too_long(position: Position) -> bool:
    most = MAX_QUESTIONS_WITH_HOUSE_RULES if position.house else MAX_QUESTIONS
    return position.questions >= most


def invitations(position: Position) -> Iterator[Invitation]:
    """After a question the asker may accuse first, and then each seat to its left.

    Then the next question is due, in order even where turns are free. If the house rules leave
    none to ask, an accusation is due.
    """
    game = position.game
    if game.phase == "show" and game.to_act is not None:
        yield from (Invitation(seat, (Show,)) for seat in _able(position, Show, [game.to_act]))
        return
    accusers = list(_able(position, Accuse, game.accusers))
    yield from (Invitation(seat, (Accuse,), may_wait=True) for seat in accusers)
    if (asker := next_asker(position)) is not None:
        yield Invitation(asker, (Ask, Accuse))
    elif accusers:
        yield Invitation(accusers[0], (Accuse,))


def next_asker(position: Position) -> int | None:
    return next(_able(position, Ask, position.game.askers, distance=1), None)


def _able(
    position: Position, kind: type[Action], seats: Sequence[int], distance: int = 0
) -> Iterator[int]:
    """Those of ``seats`` that the house rules leave such an action, going left from the asker."""
    players = position.game.players
    first = max(0, position.asker + distance)
    for seat in ((first + step) % players for step in range(players)):
        if seat in seats and (not position.house or any(position.legal(seat, kind))):
            yield seat
