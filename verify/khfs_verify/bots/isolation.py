"""Where a user's bot runs, so that it can be timed and stopped.

A bot in a file runs in a :class:`BotProcess`. It cannot exit our process, write to our standard
output or change our working folder, and it is killed if it takes too long. That guards against
accidents only: the process has the user's rights, and a copy of the whole game.

A bot that is given as a function may be a closure, and its caller may want its side effects. So it
runs in the caller's process, on a :class:`BotThread`.
"""

import ctypes
import runpy
import sys
import threading
from pathlib import Path
from queue import Empty, SimpleQueue
from random import Random
from typing import NamedTuple

from khfs_ref import Action, BadInput, Record
from khfs_ref.errors import listed
from khfs_ref.records.excerpts import actions_of
from khfs_verify.bots.checking import BotCode, CheckedBot, call_user_code
from khfs_verify.bots.turn import Bot, Invitation, SeatMemory, Turn
from khfs_verify.games.position import Position
from khfs_verify.runtime.deadline import Deadline
from khfs_verify.runtime.solver_thread import POLL_SECONDS
from khfs_verify.runtime.workers import JobTimedOut, Worker

SECONDS_TO_SET_UP = 60.0


class BotFile(NamedTuple):
    """A bot in a Python file. ``source`` and ``file`` are as the user wrote them."""

    source: str
    file: str
    absolute_path: Path
    function: str


class BotProcess:
    """A worker process that hosts bots' files, and follows the game in which they play.

    A call raises ``Misbehaviour``, ``JobTimedOut`` or ``WorkerDied`` if the bot is at fault.
    """

    def __init__(self) -> None:
        self._worker = Worker()
        self._position: Position | None = None  # the latest that the host has been told of
        self._seated: set[int] = set()  # the seats that have had a turn in that game

    def load(self, bot: BotFile, seconds: float) -> None:
        """Run the bot's file afresh. Raises :class:`BadInput` if it has no such function."""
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
    folder = str(bot.absolute_path.resolve().parent)
    if folder not in sys.path:
        sys.path.append(folder)  # so that it can import its neighbours, as a script can
    names = call_user_code(runpy.run_path, str(bot.absolute_path))
    if not callable(names.get(bot.function)):
        module = names["__name__"]
        own = [name for name, value in names.items() if getattr(value, "__module__", "") == module]
        hint = f"; to use another, write {bot.file}:{listed(own, 'or')}" if own else ""
        raise BadInput(f"{bot.file}: the file has no function {bot.function}(turn){hint}")
    _host.code[bot] = names[bot.function]


def _start_game(so_far: Record) -> None:
    _host.position = Position.on_deal(so_far).after_all(actions_of(so_far.events))
    _host.seats.clear()


def _take_seat(bot: BotFile, seat: int, random: Random) -> None:
    memory = SeatMemory(_host.position.start_of_game, seat, random)
    _host.seats[seat] = CheckedBot(_host.code[bot]), memory


def _decide(actions: list[Action], invitation: Invitation) -> Action | None:
    _host.position = _host.position.after_all(actions)
    bot, memory = _host.seats[invitation.seat]
    return bot(Turn(_host.position, invitation, memory))


class BotThread:
    """A thread for bots that are functions. Its caller can stop waiting, whatever a bot catches.

    All decisions are made on this one thread, since a database connection, say, serves no other.
    """

    def __init__(self) -> None:
        self._requests: SimpleQueue[tuple[Bot, Turn] | None] = SimpleQueue()
        self._replies: SimpleQueue[Action | BaseException | None] = SimpleQueue()
        self._is_busy = False
        self._thread = threading.Thread(target=self._serve, name="khfs bots", daemon=True)
        self._thread.start()

    def decide(self, bot: Bot, turn: Turn, seconds: float) -> Action | None:
        """The bot's answer. After ``JobTimedOut``, the thread is of no more use."""
        deadline = Deadline(seconds)
        self._is_busy = True
        self._requests.put((bot, turn))
        while deadline.left:
            try:
                reply = self._replies.get(timeout=min(deadline.left, POLL_SECONDS))
            except Empty:
                continue
            self._is_busy = False
            if isinstance(reply, BaseException):
                raise reply
            return reply
        raise JobTimedOut.of_thread(self._thread, deadline)

    def _serve(self) -> None:
        for bot, turn in iter(self._requests.get, None):
            try:
                self._replies.put(bot(turn))
            except BaseException as error:
                self._replies.put(error)

    def close(self) -> None:
        """End the thread. A bot that is still at work gets ``SystemExit`` at its next line."""
        self._requests.put(None)
        if self._is_busy:
            thread = ctypes.c_ulong(self._thread.ident or 0)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(SystemExit))
