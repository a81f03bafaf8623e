"""Running a user's bot, which may raise anything, return anything, or never return.

A bot in a file runs in a :class:`BotProcess`. It cannot exit our process, write to our standard
output or change our working folder, and it is killed if it takes too long. That guards against
accidents only: the process has the user's rights, and a copy of the whole game.

A bot that is given as a function may be a closure, and its caller may want its side effects. So it
runs in the caller's process, on a :class:`BotThread`. So does a bot in a file if the caller is
itself a worker, which can be spared: that saves a round trip between processes for each decision.

Either way a :class:`CheckedBot` calls it, and lets only a legal answer through.
"""

import ctypes
import operator
import runpy
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from importlib.machinery import PathFinder
from itertools import dropwhile
from os.path import dirname, join
from pathlib import Path
from queue import Empty, SimpleQueue
from random import Random
from typing import NamedTuple, TypeAlias, TypeVar, cast

from khfs_ref import Accuse, Action, Ask, BadInput, Record, Show
from khfs_ref.errors import listed, printable
from khfs_ref.records.excerpts import actions_of
from khfs_verify.bots.turn import Bot, Invitation, SeatMemory, Turn
from khfs_verify.games.position import Position
from khfs_verify.runtime import workers
from khfs_verify.runtime.deadline import Deadline
from khfs_verify.runtime.errors import Undecided
from khfs_verify.runtime.solver_thread import POLL_SECONDS
from khfs_verify.runtime.workers import JobTimedOut, Worker

T = TypeVar("T")
# A function that takes a Turn, or a class whose instances do.
BotCode: TypeAlias = Bot | Callable[[], Bot]

SECONDS_TO_SET_UP = 60.0
_MOST_FRAMES = 8
_OUR_CALLERS = (workers.__file__, threading.__file__, runpy.__file__, "<frozen runpy>", "<string>")
_SECONDS_TO_ALARM = 2.0  # past the deadline
_LONGEST_ALARM = 1e8  # seconds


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


class BotFile(NamedTuple):
    """A bot in a Python file. ``source`` and ``file`` are as the user wrote them."""

    source: str
    file: str
    absolute_path: Path
    function: str

    def load(self) -> BotCode:
        """Run the file afresh in this process. Raises ``BadInput`` if it lacks the function."""
        _prefer_neighbours(self.absolute_path.resolve().parent)
        names = call_user_code(runpy.run_path, str(self.absolute_path))
        if callable(names.get(self.function)):
            return cast(BotCode, names[self.function])
        module = names["__name__"]
        own = [name for name, value in names.items() if getattr(value, "__module__", "") == module]
        hint = f"; to use another, write {self.file}:{listed(own, 'or')}" if own else ""
        raise BadInput(f"{self.file}: the file has no function {self.function}(turn){hint}")


_bot_folders: list[str] = []  # those at the end of this process's sys.path


def _prefer_neighbours(folder: Path) -> None:
    """Let a bot import the modules beside it, as a script can, and not another bot's namesakes."""
    others = [each for each in _bot_folders if each != str(folder)]
    for name, module in list(sys.modules.items()):
        package = name.partition(".")[0]
        file = getattr(module, "__file__", None) or ""
        is_another_bots = file.startswith(tuple(join(other, package) for other in others))
        if is_another_bots and PathFinder.find_spec(package, [str(folder)]):
            del sys.modules[name]
    sys.path[:] = [each for each in sys.path if each not in _bot_folders] + [str(folder), *others]
    _bot_folders[:] = [str(folder), *others]


class BotProcess:
    """A worker process that hosts bots' files, and follows the game in which they play.

    A call raises ``Misbehaviour``, ``JobTimedOut`` or ``WorkerDied`` if the bot is at fault.
    """

    def __init__(self) -> None:
        self._worker = Worker()
        self._position: Position | None = None  # the latest that the host has been told of
        self._seated: set[int] = set()  # the seats that have had a turn in that game

    def load(self, bot: BotFile, seconds: float) -> None:
        """Run the bot's file afresh in the worker."""
        self._worker.call(_load, bot, seconds=seconds)

    def decide(self, bot: BotFile, turn: Turn, seconds: float) -> Action | None:
        """The bot's answer. The time to set up a game or a seat does not count against it."""
        actions = self._actions_since_last_call(turn._position)
        if actions is None:
            actions = []
            self._seated.clear()
            self._worker.call(_start_game, turn._position.record(), seconds=SECONDS_TO_SET_UP)
        self._position = turn._position
        if turn.seat not in self._seated:
            self._seated.add(turn.seat)
            self._worker.call(_take_seat, bot, turn.seat, turn.random, seconds=SECONDS_TO_SET_UP)
        return self._worker.call(_decide, actions, turn._invitation, seconds=seconds)

    def _actions_since_last_call(self, position: Position) -> list[Action] | None:
        """None if this is another game."""
        actions: list[Action] = []
        while position is not self._position:
            if position.before is None:
                return None
            actions[:0] = actions_of(position.game.latest)
            position = position.before
        return actions

    def close(self, seconds_to_exit: float) -> None:
        self._worker.close(seconds_to_exit)


class _Host:
    """What the process of a :class:`BotProcess` keeps. The four functions below run there."""

    position: Position

    def __init__(self) -> None:
        self.code: dict[BotFile, BotCode] = {}
        self.seats: dict[int, tuple[Bot, SeatMemory]] = {}


_host = _Host()


def _load(bot: BotFile) -> None:
    _host.code[bot] = bot.load()


def _start_game(so_far: Record) -> None:
    _host.position = Position.on_deal(so_far).after_all(actions_of(so_far.events))
    _host.seats.clear()


def _take_seat(bot: BotFile, seat: int, random: Random) -> None:
    memory = SeatMemory.at(_host.position.start_of_game, seat, random)
    _host.seats[seat] = CheckedBot(_host.code[bot]), memory


def _decide(actions: list[Action], invitation: Invitation) -> Action | None:
    _host.position = _host.position.after_all(actions)
    bot, memory = _host.seats[invitation.seat]
    return bot(Turn(_host.position, invitation, *memory))


class BotThread:
    """A thread for users' code. Its caller can stop waiting, whatever that code catches.

    It is always the same thread, since a database connection, say, serves no other. Native code
    that holds the interpreter lock stops the caller too, so ``in_worker`` an alarm is set as well,
    which kills the process.
    """

    def __init__(self, *, in_worker: bool) -> None:
        self._has_alarm = in_worker and hasattr(signal, "setitimer")
        self._requests: SimpleQueue[Callable[[], object] | None] = SimpleQueue()
        self._replies: SimpleQueue[tuple[object, BaseException | None]] = SimpleQueue()
        self._is_busy = False
        self._thread = threading.Thread(target=self._serve, name="khfs bots", daemon=True)
        self._thread.start()

    def run(self, work: Callable[[], T], seconds: float) -> T:
        """Give the work's value or raise its error. After ``JobTimedOut`` the thread is no use."""
        self._set_alarm(min(seconds + _SECONDS_TO_ALARM, _LONGEST_ALARM))
        self._is_busy = True
        self._requests.put(work)
        try:
            value, error = self._reply(Deadline(seconds))
        finally:
            self._set_alarm(0)
        self._is_busy = False
        if error:
            raise error
        return cast(T, value)

    def _reply(self, deadline: Deadline) -> tuple[object, BaseException | None]:
        while deadline.left:
            try:
                return self._replies.get(timeout=min(deadline.left, POLL_SECONDS))
            except Empty:
                continue
        raise JobTimedOut.of_thread(self._thread, deadline)

    def _set_alarm(self, seconds: float) -> None:
        if self._has_alarm:
            signal.setitimer(signal.ITIMER_REAL, seconds)

    def _serve(self) -> None:
        for work in iter(self._requests.get, None):
            try:
                self._replies.put((work(), None))
            except BaseException as error:
                self._replies.put((None, error))

    def close(self) -> None:
        """End the thread. A bot that is still at work gets ``SystemExit`` at its next line."""
        self._requests.put(None)
        if self._is_busy:
            thread = ctypes.c_ulong(self._thread.ident or 0)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(SystemExit))
