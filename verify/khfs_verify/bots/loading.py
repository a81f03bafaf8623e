"""Finding a bot by name or in a Python file, and keeping watch over one that is not ours."""

import ctypes
import operator
import runpy
import sys
import threading
import traceback
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

from khfs_ref import Accuse, Action, Ask, BadInput, Record, Refused, Show, record_to_json
from khfs_ref.errors import listed, printable, quote, suggestion
from khfs_verify.bots.players import BOTS
from khfs_verify.bots.turn import Bot, Turn
from khfs_verify.errors import Undecided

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


class _Misbehaviour(Exception):
    """What a bot did, as the end of a sentence."""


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
    code = _from_file(source, seconds) if isinstance(source, str) else source
    if not callable(code):
        raise BadInput(f"a bot is a name, a Python file or a function, not {quote(source)}")
    return lambda: _Watched(name_of(source), code, seconds)


def split_source(source: str) -> tuple[Path, str]:
    """The file, and the name of the bot in it."""
    file, _, name = source.rpartition(":")
    return (Path(file), name) if file.casefold().endswith(".py") else (Path(source), "act")


def _from_file(source: str, seconds: float) -> Any:
    path, name = split_source(source)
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
        names = _within(max(seconds, _LEAST_SECONDS_TO_LOAD), lambda: runpy.run_path(str(path)))
    except _Misbehaviour as cause:
        raise BadInput(f"{path}: while it was loaded, the file {cause}") from None
    if not callable(names.get(name)):
        own = [n for n, v in names.items() if getattr(v, "__module__", "") == names["__name__"]]
        hint = f"; to use another, write {path}:{listed(own, 'or')}" if own else ""
        raise BadInput(f"{path}: the file has no function {name}(turn){hint}")
    return names[name]


class _Watched:
    """A user's bot, whose every decision is checked. A class is called once for each game."""

    def __init__(self, name: str, code: Any, seconds: float) -> None:
        self._name, self._code, self._seconds = name, code, seconds

    def __call__(self, turn: Turn) -> Action | None:
        try:
            return _within(self._seconds, lambda: _checked(self._decide(turn), turn))  # type: ignore[no-any-return]
        except _Misbehaviour as cause:
            raise BotFault(self._name, turn.seat, str(cause), turn._position.record()) from None

    def _decide(self, turn: Turn) -> object:
        if isinstance(self._code, type):
            self._code = self._code()
        return self._code(turn)


def _checked(returned: object, turn: Turn) -> Action | None:
    if returned is None and turn.may_wait:
        return None
    said = f"returned {printable(repr(returned)[:200])}"
    due = {Ask: "a question", Show: "a show", Accuse: "an accusation"}[turn._kinds[0]]
    due = "it may only accuse or return None" if turn.may_wait else f"{due} is due"
    if (action := _tidied(returned)) is None:
        raise _Misbehaviour(f"{said}, which is no action, when {due}")
    if action.player != turn.seat:
        raise _Misbehaviour(f"{said}, which is an action of another seat")
    try:
        turn._position.after(action)
    except Refused as refusal:
        raise _Misbehaviour(f"{said}, which is illegal: {refusal}") from None
    if not isinstance(action, turn._kinds):
        raise _Misbehaviour(f"{said} when {due}")
    return action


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


def _within(seconds: float, work: Callable[[], Any]) -> Any:
    """The work has a thread of its own, so that we can stop waiting whatever it catches."""
    outcome: list[tuple[Any, BaseException | None]] = []

    def attempt() -> None:
        try:
            outcome.append((work(), None))
        except BaseException as error:  # sys.exit() too
            outcome.append((None, error))

    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    thread.join(min(seconds, threading.TIMEOUT_MAX))
    frame = sys._current_frames().get(thread.ident or 0)
    if not outcome:
        place = _in_their_code(traceback.extract_stack(frame))
        ident, stop = ctypes.c_ulong(thread.ident or 0), ctypes.py_object(SystemExit)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ident, stop)
        raise _Misbehaviour(f"gave no answer within {seconds:g} s{place}")
    value, error = outcome[0]
    if isinstance(error, _Misbehaviour | Undecided):
        raise error
    if error is not None:
        place = _in_their_code(traceback.extract_tb(error.__traceback__))
        raise _Misbehaviour(f"raised {type(error).__name__}: {str(error)[:500]}{place}")
    return value


def _in_their_code(frames: traceback.StackSummary) -> str:
    ours = {__file__, threading.__file__, "<frozen runpy>", runpy.__file__}
    theirs = [frame for frame in frames if frame.filename not in ours][-8:]
    return "".join(["\n", *traceback.format_list(theirs)]).rstrip()
