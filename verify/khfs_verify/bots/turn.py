"""What a bot is given when it has to decide."""

from collections.abc import Callable
from functools import cached_property
from random import Random
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from khfs_ref import Accuse, Action, Ask, Record, Show, View
from khfs_verify.bots.deductions import Deductions
from khfs_verify.games.position import Position

if TYPE_CHECKING:
    from khfs_verify.deduction.notepad import Notepad


class Invitation(NamedTuple):
    """The kinds of action that the table invites from a seat, and whether it may decline."""

    seat: int
    kinds: tuple[type[Action], ...]
    may_wait: bool = False


class Turn:
    """One decision of the bot in ``seat``, under ``rules``. Each part is worked out on request.

    The bot returns one of ``actions`` or, if it ``may_wait``, None. For a game to repeat with its
    seed, all chance must come from ``random``.
    """

    def __init__(
        self, position: Position, invitation: Invitation, random: Random, deductions: Deductions
    ) -> None:
        self.seat, self.may_wait, self.random = invitation.seat, invitation.may_wait, random
        self.rules = position.table.rules
        self._position, self._kinds, self._deductions = position, invitation.kinds, deductions

    @cached_property
    def view(self) -> View:
        """All that this seat has seen."""
        return self._position.game.view(self.seat)

    @cached_property
    def record(self) -> Record:
        """The same, as this seat's record."""
        return self._position.record_for(self.seat)

    @cached_property
    def notepad(self) -> "Notepad":
        """This seat's exact odds, with all that the house rules reveal."""
        from khfs_verify.deduction.notepad import deduce  # slow to import, and often not needed

        return deduce(self.record)

    @cached_property
    def questions(self) -> tuple[Ask, ...]:
        """The legal questions, if it is this seat's turn to ask."""
        return self._legal(Ask)

    @cached_property
    def shows(self) -> tuple[Show, ...]:
        """The legal shows, if this seat owes a card."""
        return self._legal(Show)

    @cached_property
    def accusations(self) -> tuple[Accuse, ...]:
        """The legal accusations."""
        return self._legal(Accuse)

    @property
    def actions(self) -> tuple[Action, ...]:
        """All three together. There is always at least one."""
        return self.questions + self.shows + self.accusations

    def _legal(self, kind: type[Action]) -> tuple[Any, ...]:
        return tuple(self._position.legal(self.seat, kind)) if kind in self._kinds else ()


Bot: TypeAlias = Callable[[Turn], Action | None]
