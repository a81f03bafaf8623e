"""What the page can ask for, and the buttons that carry it. A request is checked by its type."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from khfs_ref import BadInput, Refused
from khfs_ref.core.dealing import MAX_PLAYERS, MIN_PLAYERS
from khfs_ref.errors import printable

Json = dict[str, Any]
FormName = Literal["question", "guess", "glimpse", "show"]
_Index = Annotated[int, Meta(ge=0)]


class Setting(Struct, rename="camel"):
    """All that is chosen before play. Cards are given by number, so that they can be renamed.

    ``seat`` is the player's own, or None for a spectator. ``larger`` has the seats with a card
    more than the others, if that was noted.
    """

    kinds: list[tuple[str, list[str]]]
    options: dict[str, str | bool]
    hand_size: int | None
    names: Annotated[list[str], Meta(min_length=MIN_PLAYERS, max_length=MAX_PLAYERS)]
    seat: _Index | None
    hand: list[_Index]
    face_up: list[_Index]
    larger: list[_Index]


class SetUp(Struct, tag=True, rename="camel"):
    """The notes' setting. For a new game, the notes so far are put by under another name."""

    setting: Setting
    is_new_game: bool = False


class Tap(Struct, tag=True):
    """A form with its ``picks`` so far. Once it is complete it is entered, unless it is ``asking``
    for one of its fields again. It goes before the entry ``at``, or ``replaces`` it, or else last.
    """

    form: FormName
    picks: dict[str, str] = {}
    asking: str | None = None
    at: _Index | None = None
    replaces: bool = False


class Open(Struct, tag=True):
    """Show an entry as a form, to correct it."""

    at: _Index


class Remove(Struct, tag=True):
    at: _Index


class Mend(Struct, tag=True):
    """Make the correction that has this number among the candidates."""

    number: _Index


class Undo(Struct, tag=True):
    pass


class Redo(Struct, tag=True):
    pass


class Wait(Struct, tag=True):
    """Let a chance to guess go by."""


class StopForGuess(Struct, tag=True):
    """Whether the bots are to wait at the person's next chance to guess."""

    is_wanted: bool


Command = SetUp | Tap | Open | Remove | Mend | Undo | Redo | Wait | StopForGuess


class Request(Struct):
    """A command about the ``version`` that the page shows. It keeps its ``id`` if sent again."""

    version: str
    id: Annotated[str, Meta(max_length=64)]
    command: Command


def button(label: str, command: Command | None, **more: object) -> Json:
    """With no command, the button leads back to the step that the page starts from."""
    return {"label": label, "command": command, **{key: v for key, v in more.items() if v}}


def in_one_line(error: Exception) -> str:
    """An error for the page. Its later lines point into a formula, which needs a terminal."""
    if isinstance(error, Refused):
        return printable(error.reason)
    messages = error.messages if isinstance(error, BadInput) else [str(error)]
    return printable("; ".join(message.partition("\n")[0].rstrip(":") for message in messages))
