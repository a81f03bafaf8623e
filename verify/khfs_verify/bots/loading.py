"""From what a user calls a bot (a name, a file or a function) to something that plays.

Whatever goes wrong with a user's bot becomes :class:`BadInput` while it is loaded, and
:class:`BotFault` once it plays. ``isolation.py`` says where it runs.
"""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from khfs_ref import Action, BadInput, Record, record_to_json
from khfs_ref.errors import listed, quote, suggestion
from khfs_verify.bots.heuristics import BOTS
from khfs_verify.bots.isolation import (
    SECONDS_TO_SET_UP,
    BotCode,
    BotFile,
    BotProcess,
    BotThread,
    CheckedBot,
    Misbehaviour,
    user_frames,
)
from khfs_verify.bots.turn import Bot, Turn
from khfs_verify.runtime.workers import JobTimedOut, WorkerDied

DEFAULT_SECONDS = 10.0  # for one decision

# As a user gives it: a name, FILE.py, FILE.py:NAME, or the code itself.
BotSource: TypeAlias = str | BotCode
# Once it is found: a string is now always the name of one of our own bots.
BotSpec: TypeAlias = str | BotFile | BotCode
# Gives the bot for one seat of one game.
BotFactory: TypeAlias = Callable[[], Bot]


class BotFault(Exception):
    """The ``bot`` in ``seat`` raised, hung, exited or acted illegally, as ``cause`` says, at the
    end of the full ``record``. In a simulation, ``game`` is that game's number."""

    def __init__(
        self, bot: str, seat: int, cause: str, record: Record, game: int | None = None
    ) -> None:
        super().__init__(bot, seat, cause, record, game)
        self.bot = bot
        self.seat = seat
        self.cause = cause
        self.record = record
        self.game = game

    def to_json(self) -> dict[str, Any]:
        """The fault as ``khfs simulate --json`` prints it."""
        about = {key: getattr(self, key) for key in ("bot", "seat", "cause", "game")}
        return {**about, "record": record_to_json(self.record)}

    def __str__(self) -> str:
        where = "" if self.game is None else f"in game {self.game}, "
        return f"{where}the bot {self.bot} in seat {self.seat} {self.cause}"


def find_bots(sources: Sequence[BotSource], seats: int) -> tuple[BotSpec, ...]:
    """A bot for each seat, from one source for all or one for each. No user's code runs yet."""
    if len(sources) not in (1, seats):
        raise BadInput(f"name one bot for all, or {seats}, not {len(sources)}")
    return tuple(map(_find, sources)) * (seats // len(sources))


def _find(source: BotSource) -> BotSpec:
    if callable(source):
        return source
    if not isinstance(source, str):
        raise BadInput(f"a bot is a name, a Python file or a function, not {quote(source)}")
    if source.casefold() in BOTS:
        return source.casefold()
    path, function = _file_and_function(source)
    if path.suffix.casefold() != ".py":
        hint = suggestion(source, BOTS) or "."
        kinds = listed([*BOTS, "a Python file such as my_bot.py"], "or")
        raise BadInput(f"there is no bot {quote(source)}{hint} A bot is {kinds}")
    if not path.is_file():
        raise BadInput(f"{path}: there is no such file")
    return BotFile(source, str(path), path.absolute(), function)


def _file_and_function(source: str) -> tuple[Path, str]:
    """The two parts of ``FILE.py:NAME``. The name is ``act`` if none is given."""
    file, _, function = source.rpartition(":")
    if file.casefold().endswith(".py"):
        return Path(file), function
    return Path(source), "act"


def name_of(bot: BotSpec) -> str:
    if isinstance(bot, str):
        return bot
    if isinstance(bot, BotFile):
        return bot.source
    return str(getattr(bot, "__name__", type(bot).__name__))


class BotLoader:
    """Loads bots, and owns the process and the thread on which users' bots run.

    Each is started when it is first needed, and ended by :meth:`close`. ``in_worker`` says that
    this process is a worker, so a bot's file may run in it.
    """

    def __init__(self, seconds: float, *, in_worker: bool = False) -> None:
        self.seconds = seconds
        self._in_worker = in_worker
        self._code_of_file: dict[BotFile, BotCode] = {}  # if it was loaded in this process
        self._process: BotProcess | None = None
        self._thread: BotThread | None = None

    def load(self, bots: Sequence[BotSpec]) -> list[BotFactory]:
        """A factory for each bot. A file is run afresh, once, however many seats it fills."""
        for file in dict.fromkeys(bot for bot in bots if isinstance(bot, BotFile)):
            self._load_file(file)
        return [partial(self._new_player, bot) for bot in bots]

    def _load_file(self, bot: BotFile) -> None:
        seconds = max(self.seconds, SECONDS_TO_SET_UP)
        try:
            if self._in_worker:
                self._code_of_file[bot] = self._the_thread().run(bot.load, seconds)
            else:
                self._the_process().load(bot, seconds)
        except (Misbehaviour, JobTimedOut, WorkerDied) as error:
            cause = _cause(error, seconds, bot)
            raise BadInput(f"{bot.file}: while it was loaded, the file {cause}") from None

    def _new_player(self, bot: BotSpec) -> Bot:
        if isinstance(bot, str):
            return BOTS[bot]
        code = self._code_of_file.get(bot) if isinstance(bot, BotFile) else bot
        local = None if code is None else CheckedBot(code)

        def player(turn: Turn) -> Action | None:
            try:
                if local:
                    return self._the_thread().run(partial(local, turn), self.seconds)
                assert isinstance(bot, BotFile)
                return self._the_process().decide(bot, turn, self.seconds)
            except (Misbehaviour, JobTimedOut, WorkerDied) as error:
                cause = _cause(error, self.seconds, bot)
                raise BotFault(name_of(bot), turn.seat, cause, turn._position.record()) from None

        return player

    def _the_process(self) -> BotProcess:
        self._process = self._process or BotProcess()
        return self._process

    def _the_thread(self) -> BotThread:
        self._thread = self._thread or BotThread(in_worker=self._in_worker)
        return self._thread

    def close(self) -> None:
        if self._thread:
            self._thread.close()
        if self._process:
            self._process.close(self.seconds)


def _cause(error: Exception, seconds: float, bot: BotSpec) -> str:
    if isinstance(error, WorkerDied) and error.status < 0:
        return f"was killed by signal {-error.status}"
    if isinstance(error, WorkerDied):
        return f"ended its process with status {error.status}"
    cause = str(error)
    if isinstance(error, JobTimedOut):
        cause = f"gave no answer within {seconds:g} s{user_frames(error.stack)}"
    if isinstance(bot, BotFile):  # it is run by its absolute path, but named as the user named it
        return cause.replace(f'File "{bot.absolute_path}"', f'File "{bot.file}"')
    return cause
