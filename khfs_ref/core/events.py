"""What players do (actions) and what then happens at the table (events)."""

from dataclasses import dataclass
from typing import TypeAlias


@dataclass(frozen=True, slots=True)
class Ask:
    """A question about one card of each kind. Both an action and an event.

    ``to`` is the seat that it is put to, with ``answers=chosen``.
    """

    player: int
    cards: tuple[str, ...]
    to: int | None = None


@dataclass(frozen=True, slots=True)
class Show:
    """A card shown to the asker. Both an action and an event; ``card`` is None if unseen."""

    player: int
    card: str | None


@dataclass(frozen=True, slots=True)
class Accuse:
    """The action of writing a solution down and looking at the centre."""

    player: int
    cards: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Pass:
    """The event of a seat that holds none of the named cards."""

    player: int


@dataclass(frozen=True, slots=True)
class Accusation:
    """The event that follows :class:`Accuse`. What was not seen is None.

    ``hand`` is the accuser's, after a wrong guess with ``out_hand=revealed``.
    """

    player: int
    cards: tuple[str, ...] | None
    correct: bool
    solution: tuple[str, ...] | None
    hand: tuple[str, ...] | None = None


@dataclass(frozen=True, slots=True)
class Fact:
    """Something learnt on the side. Only a seat's or a spectator's record has facts.

    With no ``player`` it is about the centre. With no ``card`` it is about ``cards``: at least one
    of them is there or, if ``holds`` is false, none.
    """

    player: int | None
    card: str | None
    holds: bool
    cards: tuple[str, ...] = ()

    @property
    def named(self) -> tuple[str, ...]:
        """The one card, or the several."""
        return self.cards if self.card is None else (self.card,)


Action: TypeAlias = Ask | Show | Accuse
Event: TypeAlias = Ask | Pass | Show | Accusation
RecordEvent: TypeAlias = Event | Fact
