"""What a bot is given when it has to decide."""

from collections.abc import Callable
from functools import cache, cached_property, partial
from random import Random
from typing import TYPE_CHECKING, NamedTuple, TypeAlias, TypeVar, cast

from khfs_ref import Accuse, Action, Ask, Record, Show, View
from khfs_verify.bots.deductions import Deductions
from khfs_verify.games.position import Position
from khfs_verify.runtime import preload

if TYPE_CHECKING:
    from khfs_verify.deduction.notepad import Notepad

_Kind = TypeVar("_Kind", Ask, Show, Accuse)


class Invitation(NamedTuple):
    """The kinds of action that a seat is asked for, and whether it may decline."""

    seat: int
    kinds: tuple[type[Action], ...]
    may_wait: bool = False


class SeatMemory(NamedTuple):
    """What one seat keeps from turn to turn. Its ``deductions`` are made on first use."""

    random: Random
    deductions: Callable[[], Deductions]

    @classmethod
    def at(cls, start: Position, seat: int, random: Random) -> "SeatMemory":
        return cls(random, cache(partial(Deductions, start, seat)))


class Turn:
    """One decision of the bot in ``seat``, under ``rules``. Each part is worked out on request.

    The bot returns one of ``actions`` or, if it ``may_wait``, None. For a game to repeat with its
    seed, all chance must come from ``random``.
    """

    def __init__(
        self,
        position: Position,
        invitation: Invitation,
        random: Random,
        deductions: Callable[[], Deductions],
    ) -> None:
        self.seat = invitation.seat
        self.may_wait = invitation.may_wait
        self.random = random
        self.rules = position.table.rules
        self._position = position
        self._invitation = invitation
        self._deductions = deductions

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
        preload("khfs_verify.deduction.notepad")
        from khfs_verify.deduction.notepad import deduce  # slow to import, and often not needed

        return deduce(self.record)

    @cached_property
    def is_stuck(self) -> bool:
        """Whether this seat does not know the solution, and can learn nothing more about it.

        That is so if each card that may be hidden is known to be in no hand, or if ten rounds of
        questions have taught it nothing. It is false while a card is owed.
        """
        return self._position.game.phase == "ask" and self._deductions().is_stuck(self._position)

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

    def _legal(self, kind: type[_Kind]) -> tuple[_Kind, ...]:
        if kind not in self._invitation.kinds:
            return ()
        return cast(tuple[_Kind, ...], tuple(self._position.legal(self.seat, kind)))


Bot: TypeAlias = Callable[[Turn], Action | None]
