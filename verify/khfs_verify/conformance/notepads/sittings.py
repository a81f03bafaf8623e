"""Games as one seat would note them, made so that turns can be left out."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from khfs_ref import Accuse, Ask, Game, Record, Show, new_game


class PlannedTurn(NamedTuple):
    """A question or a wrong guess. A holder of several cards shows the first of them here."""

    action: Ask | Accuse
    shown_first: tuple[str, ...] = ()


class Sitting(NamedTuple):
    """A deal, the ``seat`` that keeps the notes, and the turns that are played."""

    start: Game
    seat: int
    turns: tuple[PlannedTurn, ...] = ()

    def record(self) -> Record:
        game = self.start
        for turn in self.turns:
            game = played(game, turn)
        return replace(game.record_for(self.seat), hand_sizes=game.hand_sizes)

    def beginnings(self) -> Iterator["Sitting"]:
        return (self._replace(turns=self.turns[:end]) for end in range(len(self.turns) + 1))

    def shorter(self) -> Iterator["Sitting"]:
        """Without each run of turns, the longest first."""
        turns = self.turns
        for length in range(len(turns), 0, -1):
            for first in range(len(turns) - length, -1, -1):
                yield self._replace(turns=turns[:first] + turns[first + length :])
            if length < len(turns):
                yield self._replace(turns=turns[length:])._opened_by(turns[length].action.player)

    def _opened_by(self, first: int) -> "Sitting":
        """The same table, with its seats numbered from that one."""
        start, players = self.start, self.start.players
        hands = start.hands[first:] + start.hands[:first]
        turns = (turn._replace(action=_moved(turn.action, -first, players)) for turn in self.turns)
        game = new_game(start.solution, hands, start.rules, start.face_up)
        return Sitting(game, (self.seat - first) % players, tuple(turns))


def played(game: Game, turn: PlannedTurn) -> Game:
    """If turns before it were left out, it falls to a seat that may take it, or is dropped."""
    action = turn.action
    allowed = game.askers if isinstance(action, Ask) else game.accusers
    if not allowed:
        return game
    if action.player not in allowed:
        action = _moved(action, allowed[0] - action.player, game.players)
    game = game.apply(action)
    while game.phase == "show":
        shows = {each.card: each for each in game.legal_actions() if isinstance(each, Show)}
        game = game.apply(next(shows[card] for card in turn.shown_first if card in shows))
    return game


def _moved(action: Ask | Accuse, seats: int, players: int) -> Ask | Accuse:
    if isinstance(action, Ask) and action.to is not None:
        action = replace(action, to=(action.to + seats) % players)
    return replace(action, player=(action.player + seats) % players)
