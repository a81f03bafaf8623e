"""Calling a user's bot, which may raise anything or return anything, and checking its answer."""

import operator
import runpy
import threading
import traceback
from collections.abc import Callable
from itertools import dropwhile
from os.path import dirname
from typing import TypeAlias, TypeVar, cast

from khfs_ref import Accuse, Action, Ask, Show
from khfs_ref.errors import printable
from khfs_verify.bots.turn import Bot, Turn
from khfs_verify.runtime import workers
from khfs_verify.runtime.errors import Undecided

T = TypeVar("T")
# A function that takes a Turn, or a class whose instances do.
BotCode: TypeAlias = Bot | Callable[[], Bot]

_MOST_FRAMES = 8
_OUR_CALLERS = (workers.__file__, threading.__file__, runpy.__file__, "<frozen runpy>", "<string>")


class Misbehaviour(Exception):
    """What a user's code did wrong, as the end of a sentence that begins with its name."""


class CheckedBot:
    """A user's bot in one seat of one game. It gives a legal answer or raises ``Misbehaviour``."""

    def __init__(self, code: BotCode) -> None:
        self._code = code

    def __call__(self, turn: Turn) -> Action | None:
        if isinstance(self._code, type):
            self._code = call_user_code(self._code)
        returned = call_user_code(cast(Bot, self._code), turn)
        if returned is None and turn.may_wait:
            return None
        action = call_user_code(_plain_action, returned)
        flaw = _flaw(action, turn)
        if flaw:
            shown = printable(call_user_code(repr, returned)[:200])
            raise Misbehaviour(f"returned {shown}, {flaw}")
        return action


def call_user_code(function: Callable[..., T], *arguments: object) -> T:
    """Call it, and turn whatever it raises into :class:`Misbehaviour`, ``SystemExit`` too."""
    try:
        return function(*arguments)
    except Undecided:  # it asked us for something, such as a notepad, and we gave up
        raise
    except BaseException as error:
        place = user_frames(traceback.extract_tb(error.__traceback__))
        raise Misbehaviour(f"raised {type(error).__name__}: {str(error)[:500]}{place}") from None


def user_frames(stack: traceback.StackSummary) -> str:
    """The lines of a traceback from the user's first frame on, with a line break before each."""

    def is_ours(frame: traceback.FrameSummary) -> bool:
        return frame.filename in _OUR_CALLERS or dirname(frame.filename) == dirname(__file__)

    frames = list(dropwhile(is_ours, stack))[:_MOST_FRAMES]
    return "".join(["\n", *traceback.format_list(frames)]).rstrip()


def _plain_action(returned: object) -> Action | None:
    """A copy with built-in numbers and strings, and cards in a tuple. None if it is malformed."""
    if not isinstance(returned, Ask | Show | Accuse):
        return None
    try:
        player = operator.index(returned.player)
        if isinstance(returned, Show):
            return Show(player, str(returned.card))
        cards = tuple(map(str, returned.cards))
        if isinstance(returned, Accuse):
            return Accuse(player, cards)
        return Ask(player, cards, None if returned.to is None else operator.index(returned.to))
    except TypeError:
        return None


def _flaw(action: Action | None, turn: Turn) -> str | None:
    """Why this is no answer to the turn, or None if it is one."""
    if action is None:
        return f"which is no action, when {_what_is_due(turn)}"
    if action.player != turn.seat:
        return "which is an action of another seat"
    refusal = turn._position.refusal(action)
    if refusal:
        return f"which is illegal: {refusal}"
    if not isinstance(action, turn._invitation.kinds):
        return f"when {_what_is_due(turn)}"
    return None


def _what_is_due(turn: Turn) -> str:
    if turn.may_wait:
        return "it may only accuse or return None"
    if turn.shows:
        return "a show is due"
    return "a question is due" if turn.questions else "a guess is due"
