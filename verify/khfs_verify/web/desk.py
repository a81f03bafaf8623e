"""What the server needs of a game, be it notes of a real one or one against bots.

Each state has a version. A command names the version that its page showed, and is refused if that
is no longer the state, so no tab acts on what it has not seen. A command that arrives twice, as
when its reply was lost, is carried out once.
"""

import threading
from abc import ABC, abstractmethod
from collections import deque

from khfs_ref import BadInput
from khfs_verify.web.analysis import Analysis
from khfs_verify.web.commands import Command, Json, Request

_COMMANDS_REMEMBERED = 1_000


class Stale(Exception):
    """The state is no longer the one that was meant."""


class Desk(ABC):
    """Safe to use from many threads. The abstract methods are called with ``lock`` held."""

    def __init__(self) -> None:
        self.lock = threading.Condition()
        self._carried_out: deque[str] = deque(maxlen=_COMMANDS_REMEMBERED)

    def state(self, unless: str | None = None) -> Json | None:
        """All that the page shows at first, ``unless`` it has that version already."""
        with self.lock:
            version = self._version()
            return None if version == unless else {"version": version, **self._state()}

    def carry_out(self, request: Request) -> Json:
        """The next ``step`` of a form, or the new ``state``. Raises :class:`Stale`, and
        :class:`BadInput` or :class:`Refused` with words for the player."""
        with self.lock:
            if request.id not in self._carried_out:
                if request.version != self._version():
                    raise Stale
                if step := self._do(request.command):
                    return {"step": step}
                self._carried_out.append(request.id)
            return {"state": self.state()}

    def analysis(self, version: str | None) -> Analysis:
        """That of this version, or of any. It may be used without the lock."""
        with self.lock:
            is_meant = version in (self._version(), None)
            if is_meant and (analysis := self._analysis()):
                return analysis
            raise Stale

    def corrections(self, version: str) -> Json:
        raise BadInput("only notes can be corrected")

    @abstractmethod
    def _version(self) -> str:
        """Catch up with any change, and name the state."""

    @abstractmethod
    def _state(self) -> Json: ...

    @abstractmethod
    def _analysis(self) -> Analysis | None: ...

    @abstractmethod
    def _do(self, command: Command) -> Json | None:
        """The next step of a form, or None if the state has changed."""
