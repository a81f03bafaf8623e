"""Where a user's bot runs, so that it can be timed and stopped.

A bot in a file runs in a :class:`BotProcess`. It cannot exit our process, write to our standard
output or change our working folder, and it is killed if it takes too long. That guards against
accidents only: the process has the user's rights, and a copy of the whole game.

A bot that is given as a function may be a closure, and its caller may want its side effects. So it
runs in the caller's process, on a :class:`BotThread`. So does a bot in a file if the caller is
itself a worker, which can be spared: that saves a round trip between processes for each decision.
"""

import ctypes
import runpy
import signal
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from queue import Empty, SimpleQueue
from random import Random
from typing import NamedTuple, TypeVar, cast

from khfs_ref import Action, BadInput, Record
from khfs_ref.errors import listed
from khfs_ref.records.excerpts import actions_of
from khfs_verify.bots.checking import BotCode, CheckedBot, call_user_code
from khfs_verify.bots.turn import Bot, Invitation, SeatMemory, Turn
from khfs_verify.games.position import Position
from khfs_verify.runtime.deadline import Deadline
from khfs_verify.runtime.solver_thread import POLL_SECONDS
from khfs_verify.runtime.workers import JobTimedOut, Worker

T = TypeVar("T")

SECONDS_TO_SET_UP = 60.0
_SECONDS_TO_ALARM = 2.0  # past the deadline
_LONGEST_ALARM = 1e8  # seconds


class BotFile(NamedTuple):
    """A bot in a Python file. ``source`` and ``file`` are as the user wrote them."""

    source: str
    file: str
    absolute_path: Path
    function: str

    def load(self) -> BotCode:
        """Run the file afresh in this process. Raises ``BadInput`` if it lacks the function."""
        folder = str(self.absolute_path.resolve().parent)
        if folder not in sys.path:
            sys.path.append(folder)  # so that it can import its neighbours, as a script can
        names = call_user_code(runpy.run_path, str(self.absolute_path))
        if callable(names.get(self.function)):
            return cast(BotCode, names[self.function])
        module = names["__name__"]
        own = [name for name, value in names.items() if getattr(value, "__module__", "") == module]
        hint = f"; to use another, write {self.file}:{listed(own, 'or')}" if own else ""
        raise BadInput(f"{self.file}: the file has no function {self.function}(turn){hint}")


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

    def close(self) -> None:
        self._worker.close()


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
