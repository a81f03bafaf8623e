"""Turns that are ended by an action (TURN-6), for a program whose ``hello`` says ``ends_turns``.

The reference engine has no such action, so the turn is tracked here, on top of its game. In goes
any script. Out comes one in which each seat is given the turn before it acts, wherever the rules
let it have the turn. A refusal in that script is then due to the rule that the script is about, so
every case of the suite serves for such a program too.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from khfs_ref import Accuse, Action, Ask, Game, Show
from khfs_verify.conformance.scripts import (
    EndTurn,
    Look,
    OutOfTurn,
    Script,
    ScriptBuilder,
    ScriptStep,
    rule_broken,
)


class Turn(NamedTuple):
    """The seat that has the turn, and whether it has asked in it."""

    seat: int = 0
    has_asked: bool = False

    def objection(self, game: Game, move: Ask | Accuse | EndTurn) -> str:
        """Why TURN-6 forbids the move, or nothing."""
        if game.phase != "ask":
            return "the game is over" if game.phase == "over" else "a card is owed"
        if move.player != self.seat:
            return "that seat does not have the turn"
        return "that seat has asked in this turn" if self.has_asked and type(move) is Ask else ""

    def after(self, move: Action | EndTurn, game: Game) -> "Turn":
        """The turn after a legal move, which has led to ``game``."""
        if isinstance(move, Ask):
            return Turn(self.seat, has_asked=True)
        if isinstance(move, Show) or game.phase == "over":
            return self
        seats = (seat % game.players for seat in range(self.seat + 1, 2 * game.players))
        return Turn(next(seat for seat in seats if seat not in game.out))

    def may_be_passed_on(self, game: Game) -> bool:
        """With turns in order, a seat that ended its turn unasked would leave nobody to ask."""
        return self.has_asked or game.rules.turns == "free"

    def ends_before(self, game: Game, action: Action) -> list[EndTurn]:
        """The turns to end so that the actor has one to act in. Empty if that cannot be done."""
        if isinstance(action, Show) or game.phase != "ask":
            return []
        ends: list[EndTurn] = []
        turn = self
        while turn.objection(game, action):
            if len(ends) == game.players or not turn.may_be_passed_on(game):
                return []
            ends.append(EndTurn(turn.seat, is_implied=True))
            turn = turn.after(ends[-1], game)
        return ends

    def admits(self, game: Game, action: Action) -> bool:
        """Whether an action that the other rules allow can be had by ending turns alone.

        With ``accusers=asker``, a guess is not tried in a later turn than its question.
        """
        if isinstance(action, Show):
            return True
        if isinstance(action, Accuse) and game.rules.accusers == "asker":
            return self == (action.player, True)
        return not self.objection(game, action) or bool(self.ends_before(game, action))


class TurnBuilder(ScriptBuilder):
    """A builder that gives each actor the turn, and leaves out a step of TURN-6 that is amiss."""

    def __init__(self, start: Game) -> None:
        super().__init__(start)
        self.turn = Turn()

    def add(self, *steps: ScriptStep) -> None:
        for step in steps:
            if isinstance(step, Look):
                super().add(step)
            elif isinstance(step, EndTurn):
                self._end_turn(step)
            elif isinstance(step, OutOfTurn):
                self._try_out_of_turn(step)
            else:
                self._act(step)

    def _end_turn(self, end: EndTurn) -> None:
        if self.turn.may_be_passed_on(self.game) and not self.turn.objection(self.game, end):
            super().add(end)
            self.turn = self.turn.after(end, self.game)

    def _try_out_of_turn(self, step: OutOfTurn) -> None:
        move = step.move
        game = self.game
        if not isinstance(move, EndTurn):
            is_tried = not rule_broken(game, move)
        elif game.phase == "over" and game.rules.turns != "free":  # only the winner has asked
            is_tried = self.turn == (move.player, True) and move.player == game.winner
        else:
            is_tried = move.player != self.turn.seat or self.turn.may_be_passed_on(game)
        if is_tried and (reason := self.turn.objection(game, move)):
            super().add(replace(step, reason=reason))

    def _act(self, action: Action) -> None:
        is_legal = not rule_broken(self.game, action)
        # A guesser may have lost the turn to an illegal action. Lapses bring it round again.
        while is_legal and not self.turn.admits(self.game, action):
            self.lapse(preferred_asker=action.player)
        self.add(*self.turn.ends_before(self.game, action))
        super().add(action)
        if is_legal:
            self.turn = self.turn.after(action, self.game)


def with_turns(script: Script) -> Script:
    """A script with a legal deal, as it is sent. Doing this twice changes nothing more."""
    builder = TurnBuilder(script.start())
    builder.add(*_own_steps(script))
    return script.with_steps(builder.steps)


def without_implied_turns(script: Script) -> Script:
    """The script less the ends of turns that :func:`with_turns` would put back."""
    return script.with_steps(_own_steps(script))


def with_explicit_turns(script: Script) -> Script:
    """The script with its implied ends of turns fixed where they are, whatever comes after."""
    return script.with_steps(EndTurn(s.player) if type(s) is EndTurn else s for s in script.steps)


def _own_steps(script: Script) -> Iterator[ScriptStep]:
    """An implied end that comes last has lost its action, so it now stands for itself."""
    for number, step in enumerate(script.steps, start=1):
        if not (isinstance(step, EndTurn) and step.is_implied):
            yield step
        elif number == len(script.steps):
            yield EndTurn(step.player)
