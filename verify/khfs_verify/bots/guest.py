"""A person among bots: what the players are called, when play waits for the person, and the end.

A saved game is a full record, whose names say what kind of player sits in each seat. It never names
a user's bot, so opening one runs no code.
"""

from collections.abc import Sequence
from contextlib import suppress

from khfs_ref import Accuse, BadInput, Rules
from khfs_ref.core.dealing import MAX_PLAYERS
from khfs_ref.errors import printable, quote
from khfs_verify.bots.table import ending_of, next_asker, why_stuck
from khfs_verify.bots.turn import Turn
from khfs_verify.games.names import Names
from khfs_verify.games.position import Position
from khfs_verify.runtime.errors import Undecided

PERSON = "person"
OWN_BOT = "own bot"
_GUEST = "Guest"
# For each kind of bot, a name for each seat. No two players at a table have the same initial.
_NAMES = {
    "deducing": "Adder Badger Crow Dingo Eagle Fox Heron Ibis Jackal Kite",
    "random": "Apple Berry Cherry Damson Elder Fig Hazel Iris Juniper Kiwi",
    OWN_BOT: "Axle Bolt Cog Dial Engine Fuse Hinge Iron Joint Knob",
}
# The other form of name is one of these and the seat's number. Stored games and rules may have it.
_NUMBERED = {"deducing": "Sleuth", "random": "Dicer", OWN_BOT: "Robot"}


def names_for(kinds: Sequence[str], rules: Rules, formulas: Sequence[str] = ()) -> tuple[str, ...]:
    """The players' names. They are numbered if a formula uses that form, or a card has the name."""
    names = tuple(_names(kind, seat)[0] for seat, kind in enumerate(kinds))
    numbered = tuple(_names(kind, seat)[-1] for seat, kind in enumerate(kinds))
    written = " ".join([*formulas, *(text for _, text in rules.house + rules.define)]).casefold()
    is_used = any(name.casefold() in written for name in numbered if name != _GUEST)
    cards = {card.casefold() for card in rules.deck.cards}
    return numbered if is_used or cards.intersection(map(str.casefold, names)) else names


def kinds_of(names: Sequence[str] | None) -> list[str]:
    """The kind of player in each seat, or none unless these are the names of one person's game."""
    kinds = [
        kind
        for seat, name in enumerate((names or ())[:MAX_PLAYERS])
        for kind in (PERSON, *_NAMES)
        if name in _names(kind, seat)
    ]
    return kinds if len(kinds) == len(names or ()) and kinds.count(PERSON) == 1 else []


def _names(kind: str, seat: int) -> list[str]:
    if kind == PERSON:
        return [_GUEST]
    return [_NAMES[kind].split()[seat], f"{_NUMBERED[kind]} {seat}"]


class Guest:
    """When play waits for the person, in a game that was begun or resumed at ``start``.

    ``wants_to_guess`` is set when they ask for a chance to accuse, and lasts until they get one.
    """

    def __init__(self, start: Position) -> None:
        self._start = start
        self.wants_to_guess = False

    def has_a_say(self, turn: Turn) -> bool:
        """If not, they show their only card, or let play go on.

        A chance to guess is passed over unless they have asked for it, know the solution, or left
        the game there.
        """
        if turn.shows:
            return len(turn.shows) > 1
        if not turn.may_wait:
            return True
        if self.wants_to_guess:
            self.wants_to_guess = False
            return True
        start = self._start
        if turn._position is start and start.questions and next_asker(start) != turn.seat:
            return True
        with suppress(BadInput, Undecided):  # the deals cannot be counted
            solution = turn._deductions().solution(turn._position)
            return solution is not None and Accuse(turn.seat, solution) in turn.accusations
        return False


def outcome(last: Position, seat: int) -> str:
    """How the game has ended, as it is told to ``seat``."""
    ending = ending_of(last)
    winner = last.game.winner
    if ending == "given up":
        return f"The game is given up after {last.questions:,} questions."
    if ending == "no legal move":
        return f"{why_stuck(last)}."
    if winner is None:
        return "Nobody won."
    return f"{'You' if winner == seat else Names(last.table).seat(winner)} won."


def house_rule(name: str, rules: Rules) -> str:
    """In its author's wording, or else as a formula."""
    words = " ".join(dict(rules.house + rules.wording)[name].split())
    return printable(f"House rule {quote(name)}: {words}")
