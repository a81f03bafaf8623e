"""Sending a line to an implementation, and the ways in which that can break down."""

import json
import traceback
from collections.abc import Callable
from functools import cache
from typing import Any, Literal, Protocol

CaseOutcome = Literal[
    "pass", "fail", "crash", "timeout", "protocol error", "unsupported", "not run"
]
to_line = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Breakdown(Exception):
    """The implementation gave no usable reply. That is never a refusal."""

    def __init__(self, outcome: CaseOutcome, diagnosis: str, log: str = "") -> None:
        super().__init__(diagnosis)
        self.outcome: CaseOutcome = outcome
        self.diagnosis = diagnosis
        self.log = log


class Connection(Protocol):
    @property
    def log(self) -> str:
        """The end of what it has written to its standard error."""

    def post(self, line: str, seconds: float) -> None:
        """Send a line, and do not wait for the reply. Raises :class:`Breakdown`."""

    def receive(self, seconds: float) -> str:
        """The line that comes back. Raises :class:`Breakdown`."""

    def close(self) -> None: ...


class InProcess:
    """A Python function from request to reply. Both pass through JSON, as they would on a pipe."""

    log = ""

    def __init__(self, make_handler: Callable[[], Callable[[Any], object]]) -> None:
        self._handler = cache(make_handler)  # made on first use, so that an error is a crash
        self._request = ""

    def post(self, line: str, seconds: float) -> None:
        self._request = line

    def receive(self, seconds: float) -> str:
        try:
            reply = self._handler()(json.loads(self._request))
        except (Exception, SystemExit) as error:
            raise Breakdown("crash", f"it raised {error!r}", traceback.format_exc(-3)) from None
        try:
            return to_line(reply)
        except (TypeError, ValueError, RecursionError) as error:
            raise Breakdown("protocol error", f"the reply is not JSON: {error}") from None

    def close(self) -> None:
        """There is nothing to release."""
