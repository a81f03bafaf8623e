"""Running a user's code, which may raise anything or never return.

Finding a bot by name or in a Python file, and checking one that is not ours.
"""

import ctypes
import operator
import runpy
import sys
import threading
import traceback
import weakref
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import dropwhile
from os.path import dirname
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, TypeAlias, TypeVar

from khfs_ref import Accuse, Action, Ask, BadInput, Record, Show, record_to_json
from khfs_ref.errors import listed, printable, quote, suggestion
from khfs_verify.bots.heuristics import BOTS
from khfs_verify.bots.turn import Bot, Turn
from khfs_verify.runtime.errors import Undecided

T = TypeVar("T")
_Outcome = tuple[Any, BaseException | None]


class Misbehaviour(Exception):
    """What the code did, as the end of a sentence."""


class Minder:
    """Runs work on a thread of its own, so that we can stop waiting whatever the work catches.

    It is always the same thread, because a connection to a database, say, may serve no other.
    """

    def __init__(self) -> None:
        self._works: SimpleQueue[Callable[[], Any] | None] = SimpleQueue()
        self._outcomes: SimpleQueue[_Outcome] = SimpleQueue()
        queues = self._works, self._outcomes
        self._thread = threading.Thread(target=_serve, args=queues, daemon=True)
        self._thread.start()
        self._dismiss = weakref.finalize(self, self._works.put, None)

    def run(self, work: Callable[[], T], seconds: float) -> T:
        """Raises :class:`Misbehaviour`. If the time ran out, the minder is of no more use."""
        self._works.put(work)
        value: T
        try:
            value, error = self._outcomes.get(timeout=min(seconds, threading.TIMEOUT_MAX))
        except Empty:
            raise Misbehaviour(f"gave no answer within {seconds:g} s{self._stop()}") from None
        except KeyboardInterrupt:
            self._stop()
            raise
        if isinstance(error, Undecided):
            raise error
        if error is not None:
            place = _in_their_code(traceback.extract_tb(error.__traceback__))
            raise Misbehaviour(f"raised {type(error).__name__}: {str(error)[:500]}{place}")
        return value

    def _stop(self) -> str:
        """Ends the work if Python can, and says where it was."""
        ident = self._thread.ident or 0
        place = _in_their_code(traceback.extract_stack(sys._current_frames().get(ident)))
        self._dismiss()
        stop = ctypes.py_object(SystemExit)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(ident), stop)
        return place


def _serve(works: SimpleQueue[Callable[[], Any] | None], outcomes: SimpleQueue[_Outcome]) -> None:
    while work := works.get():
        try:
            outcomes.put((work(), None))
        except BaseException as error:  # sys.exit() too
            outcomes.put((None, error))
        del work  # it may refer to the minder, which must be free to go


def _in_their_code(frames: traceback.StackSummary) -> str:
    folder, runners = dirname(__file__), (threading.__file__, runpy.__file__, "<frozen runpy>")
    theirs = dropwhile(lambda f: f.filename in runners or dirname(f.filename) == folder, frames)
    return "".join(["\n", *traceback.format_list(list(theirs)[:8])]).rstrip()


DEFAULT_SECONDS = 10.0  # for one decision
_LEAST_SECONDS_TO_LOAD = 60.0
# A name, FILE.py, FILE.py:NAME, a function that takes a Turn, or a class of such callables.
BotSource: TypeAlias = str | Bot | Callable[[], Bot]


class BotFault(Exception):
    """The ``bot`` in ``seat`` raised, hung or acted illegally, as ``cause`` says, at the end of
    the full ``record``. In a simulation, ``game`` is that game's number."""

    def __init__(
        self, bot: str, seat: int, cause: str, record: Record, game: int | None = None
    ) -> None:
        super().__init__(bot, seat, cause, record, game)
        self.bot, self.seat, self.cause, self.record, self.game = bot, seat, cause, record, game

    def to_json(self) -> dict[str, Any]:
        """The fault as ``khfs simulate --json`` prints it."""
        about = {key: getattr(self, key) for key in ("bot", "seat", "cause", "game")}
        return {**about, "record": record_to_json(self.record)}

    def __str__(self) -> str:
        where = "" if self.game is None else f"in game {self.game}, "
        return f"{where}the bot {self.bot} in seat {self.seat} {self.cause}"


def one_for_each(bots: Sequence[BotSource], seats: int) -> list[BotSource]:
    """From one for all or one each."""
    if len(bots) not in (1, seats):
        raise BadInput(f"name one bot for all, or {seats}, not {len(bots)}")
    tidy = [b.casefold() if isinstance(b, str) and b.casefold() in BOTS else b for b in bots]
    return tidy * (seats // len(bots))


def name_of(source: BotSource) -> str:
    if isinstance(source, str):
        return source
    return str(getattr(source, "__name__", type(source).__name__))


def bot_makers(sources: Sequence[BotSource], seconds: float) -> list[Callable[[], Bot]]:
    """For each, what gives the bot for one seat of one game. Raises :class:`BadInput`."""
    makers: list[Callable[[], Bot]] = []
    for index, source in enumerate(sources):
        first = sources.index(source)
        makers.append(_maker(source, seconds) if first == index else makers[first])
    return makers


def _maker(source: BotSource, seconds: float) -> Callable[[], Bot]:
    if isinstance(source, str) and source in BOTS:
        return lambda: BOTS[source]
    minder = Minder()
    code = _from_file(source, minder, seconds) if isinstance(source, str) else source
    if not callable(code):
        raise BadInput(f"a bot is a name, a Python file or a function, not {quote(source)}")
    return lambda: _Minded(name_of(source), code, minder, seconds)


def _file_and_name(source: str) -> tuple[Path, str]:
    file, _, name = source.rpartition(":")
    return (Path(file), name) if file.casefold().endswith(".py") else (Path(source), "act")


def _from_file(source: str, minder: Minder, seconds: float) -> Any:
    path, name = _file_and_name(source)
    if path.suffix.casefold() != ".py":
        hint = suggestion(source, BOTS) or "."
        raise BadInput(
            f"there is no bot {quote(source)}{hint} "
            f"A bot is {listed([*BOTS, 'a Python file such as my_bot.py'], 'or')}"
        )
    if not path.is_file():
        raise BadInput(f"{path}: there is no such file")
    if (folder := str(path.resolve().parent)) not in sys.path:
        sys.path.append(folder)  # so that it can import its neighbours, as a script can
    try:
        names = minder.run(lambda: runpy.run_path(str(path)), max(seconds, _LEAST_SECONDS_TO_LOAD))
    except Misbehaviour as cause:
        raise BadInput(f"{path}: while it was loaded, the file {cause}") from None
    if not callable(names.get(name)):
        own = [n for n, v in names.items() if getattr(v, "__module__", "") == names["__name__"]]
        hint = f"; to use another, write {path}:{listed(own, 'or')}" if own else ""
        raise BadInput(f"{path}: the file has no function {name}(turn){hint}")
    return names[name]


class _Minded:
    """A user's bot, whose every decision is checked. A class is called once for each game."""

    def __init__(self, name: str, code: Any, minder: Minder, seconds: float) -> None:
        self._name, self._code, self._minder, self._seconds = name, code, minder, seconds

    def __call__(self, turn: Turn) -> Action | None:
        try:
            return _checked(self._minder.run(lambda: self._decide(turn), self._seconds), turn)
        except Misbehaviour as cause:
            raise BotFault(self._name, turn.seat, str(cause), turn._position.record()) from None

    def _decide(self, turn: Turn) -> object:
        if isinstance(self._code, type):
            self._code = self._code()
        return self._code(turn)


def _checked(returned: object, turn: Turn) -> Action | None:
    if returned is None and turn.may_wait:
        return None
    action = _tidied(returned)
    if action is None:
        flaw = f"which is no action, when {_what_is_due(turn)}"
    elif action.player != turn.seat:
        flaw = "which is an action of another seat"
    elif refusal := turn._position.refusal(action):
        flaw = f"which is illegal: {refusal}"
    elif not isinstance(action, turn._kinds):
        flaw = f"when {_what_is_due(turn)}"
    else:
        return action
    raise Misbehaviour(f"returned {printable(repr(returned)[:200])}, {flaw}")


def _what_is_due(turn: Turn) -> str:
    if turn.may_wait:
        return "it may only accuse or return None"
    return f"{'a show' if turn.shows else 'a question' if turn.questions else 'a guess'} is due"


def _tidied(action: object) -> Action | None:
    """With plain numbers and strings, and cards in a tuple. None if it is malformed."""
    if not isinstance(action, Ask | Show | Accuse):
        return None
    try:
        player = operator.index(action.player)
        if isinstance(action, Show):
            return Show(player, str(action.card))
        if isinstance(action, Ask) and action.to is not None:
            action = replace(action, to=operator.index(action.to))
        return replace(action, player=player, cards=tuple(map(str, action.cards)))
    except TypeError:
        return None
