"""What players do (actions) and what then happens at the table (events)."""

from dataclasses import dataclass
from typing import Final, Literal, TypeAlias

FACE_DOWN: Final = "face_down"
# Where a card that is not seen may lie: with a seat, face down beside the centre, or (None) in it.
Place: TypeAlias = int | Literal["face_down"] | None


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

    With no ``player`` it is about the centre, and with ``"face_down"`` about the cards that lie
    face down. With no ``card`` it is about ``cards``: at least one of them is there or, if
    ``holds`` is false, none.
    """

    player: Place
    card: str | None
    holds: bool
    cards: tuple[str, ...] = ()

    @property
    def named(self) -> tuple[str, ...]:
        """The one card, or the several."""
        return self.cards if self.card is None else (self.card,)


@dataclass(frozen=True, slots=True)
class Gap:
    """An answer that was not noted in full. It ends its question. No full record has one.

    One of the seats in ``showed`` was the next to show a card. With None, nothing more is known.
    """

    showed: tuple[int, ...] | None = None

    @property
    def player(self) -> None:
        """A gap is no one seat's event."""


Action: TypeAlias = Ask | Show | Accuse
Event: TypeAlias = Ask | Pass | Show | Accusation
RecordEvent: TypeAlias = Event | Fact | Gap
