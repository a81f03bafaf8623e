"""The transport: lines of JSON to and from a child process or a Python function.

The other side may do anything at all: hang, crash, flood its output, or leave children behind.
Each of these becomes a :class:`ReplyError` with a diagnosis, and no process outlives a connection.
"""

import json
import os
import selectors
import signal
import subprocess
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, Literal, Protocol

import psutil

from khfs_ref import BadInput
from khfs_ref.errors import quote
from khfs_verify.conformance.protocol.stderr import exception_line, excerpt
from khfs_verify.runtime.deadline import Deadline
from khfs_verify.runtime.signals import Family

CaseOutcome = Literal[
    "pass", "fail", "crash", "timeout", "protocol error", "unsupported", "not run"
]
to_line = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode

MAX_REPLY_BYTES = 4_000_000
_LOG_BYTES = 200_000  # enough for the exception above a thousand frames
_LOG_LINES = 30
_GRACE_SECONDS = 0.3
_POLL_SECONDS = 0.05
_CHUNK = 1 << 16


class ReplyError(Exception):
    """A crash, a timeout or a malformed reply. None of these ever counts as a refusal."""

    def __init__(self, outcome: CaseOutcome, diagnosis: str, log: str = "") -> None:
        super().__init__(diagnosis)
        self.outcome: CaseOutcome = outcome
        self.diagnosis = diagnosis
        self.log = log


class Connection(Protocol):
    """One running instance of a program."""

    @property
    def log(self) -> str:
        """The end of what it has written to its standard error."""

    def post(self, line: str, seconds: float) -> None:
        """Send a line, and do not wait for the reply. Raises :class:`ReplyError`."""

    def has_reply(self, seconds: float) -> bool:
        """Wait for a line, and leave it unread. Raises :class:`ReplyError` if none can come."""

    def receive(self, seconds: float) -> str:
        """The line that comes back. Raises :class:`ReplyError`."""

    def close(self, *, at_once: bool = False) -> None:
        """End the program: ``at_once``, or after a moment in which it may exit by itself."""


class InProcess:
    """A Python function from request to reply. Both pass through JSON, as they would on a pipe."""

    log = ""

    def __init__(self, make_handler: Callable[[], Callable[[Any], object]]) -> None:
        self._handler = cache(make_handler)  # made on first use, so that an error is a crash
        self._request = ""

    def post(self, line: str, seconds: float) -> None:
        self._request = line

    def has_reply(self, seconds: float) -> bool:
        return True

    def receive(self, seconds: float) -> str:
        try:
            reply = self._handler()(json.loads(self._request))
        except (Exception, SystemExit) as error:
            raise ReplyError("crash", f"it raised {error!r}", traceback.format_exc(-3)) from None
        try:
            return to_line(reply)
        except (TypeError, ValueError, RecursionError) as error:
            raise ReplyError("protocol error", f"the reply is not JSON: {error}") from None

    def close(self, *, at_once: bool = False) -> None:
        """There is nothing to release."""


class Process:
    """A command in a process of its own, with pipes to its three standard streams."""

    def __init__(self, command: Sequence[str]) -> None:
        self._family = Family()
        pipe = subprocess.PIPE
        try:
            self._process = subprocess.Popen(
                command,
                bufsize=0,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                start_new_session=True,
                env={**os.environ, **self._family.mark},
            )
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            raise BadInput(f"cannot run {quote(command[0])}: {cause}") from None
        pipes = self._process.stdin, self._process.stdout, self._process.stderr
        self._stdin, self._stdout, self._stderr = filter(None, pipes)
        os.set_blocking(self._stdin.fileno(), False)
        self._output = bytearray()
        self._log = bytearray()
        self._earlier_log = 0  # how much of it came before the last request
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._stdout, selectors.EVENT_READ, self._output)
        self._selector.register(self._stderr, selectors.EVENT_READ, self._log)

    @property
    def log(self) -> str:
        return excerpt(self._log.decode(errors="replace"), _LOG_LINES)

    def post(self, line: str, seconds: float) -> None:
        if self._output:
            extra = quote(self._output[:200].decode(errors="replace"))
            raise self._error("protocol error", f"it sent more than one reply: {extra}")
        self._earlier_log = len(self._log)
        data = line.encode() + b"\n"
        deadline = None
        while data:
            try:
                data = data[os.write(self._stdin.fileno(), data) :]
            except BlockingIOError:
                deadline = deadline or Deadline(seconds)
                if not deadline.left:
                    return  # receive reports the timeout
                self._read()
            except BrokenPipeError:
                return  # receive reports the crash

    def receive(self, seconds: float) -> str:
        if not self.has_reply(seconds):
            raise self._timed_out(seconds)
        end = self._output.index(b"\n")
        reply = self._output[:end]
        del self._output[: end + 1]
        try:
            return reply.decode().removeprefix("\ufeff").removesuffix("\r")
        except UnicodeDecodeError:
            shown = quote(bytes(reply[:200]))
            raise self._error("protocol error", f"it sent a line not in UTF-8: {shown}") from None

    def has_reply(self, seconds: float) -> bool:
        """Whether a whole line comes in time.

        Waiting for a processor on a busy machine is not hanging. So a program that is still
        runnable at the deadline may go on until it has used ``seconds`` of processor time.
        """
        poll = min(_POLL_SECONDS, seconds / 4)
        if not self._output:
            self._read(poll)
        if b"\n" in self._output:  # most replies are too quick to be worth metering
            return True
        deadline = Deadline(seconds)
        cpu_limit = None
        searched = 0
        while self._output.find(b"\n", searched) < 0:
            searched = len(self._output)
            if searched > MAX_REPLY_BYTES:
                raise self._error("protocol error", f"a line runs past {MAX_REPLY_BYTES:,} bytes")
            is_late = not deadline.left
            if is_late or (cpu_limit is None and deadline.left < seconds - poll):
                cpu_seconds, is_runnable = self._activity()
                if cpu_limit is None:
                    cpu_limit = cpu_seconds + seconds - poll
                if is_late and not (is_runnable and cpu_seconds < cpu_limit):
                    self._read(0)
                    return b"\n" in self._output
            self._read(poll)
            if len(self._output) == searched and self._has_ended():
                raise self._crashed()
        return True

    def _activity(self) -> tuple[float, bool]:
        """The processor time used by the process and its children, and whether any is runnable."""
        with suppress(psutil.Error):
            parent = psutil.Process(self._process.pid)
            members = [parent, *parent.children(recursive=True)]
            used = sum(sum(member.cpu_times()[:4]) for member in members)
            return used, any(member.status() == psutil.STATUS_RUNNING for member in members)
        return 0.0, False

    def _read(self, seconds: float = _POLL_SECONDS) -> None:
        for key, _ in self._selector.select(seconds):
            if chunk := os.read(key.fd, _CHUNK):
                key.data.extend(chunk)
            else:
                self._selector.unregister(key.fileobj)
        if (surplus := len(self._log) - _LOG_BYTES) > 0:
            del self._log[:surplus]
            self._earlier_log = max(0, self._earlier_log - surplus)

    def _has_ended(self) -> bool:
        if self._stdout not in self._selector.get_map():
            return True
        if self._process.poll() is None:
            return False
        # A child may hold the pipe open after the implementation itself has died.
        before = len(self._output)
        self._read()
        return len(self._output) == before

    def _wait_for_exit(self) -> None:
        """Give the process a moment to flush its output and exit."""
        deadline = Deadline(_GRACE_SECONDS)
        while deadline.left and len(self._output) <= MAX_REPLY_BYTES:
            if self._process.poll() is not None and not self._selector.select(0):
                return
            self._read(0.002)

    def _crashed(self) -> ReplyError:
        self._wait_for_exit()
        status = self._process.poll()
        if status is None:
            how = "it closed its standard output"
        elif status < 0:
            how = f"it was killed by a signal: {signal.strsignal(-status)}"
        else:
            how = f"it exited with status {status} instead of replying"
        exception = exception_line(self._log[self._earlier_log :].decode(errors="replace"))
        return self._error("crash", f"{how}: {exception}" if exception else how)

    def _timed_out(self, seconds: float) -> ReplyError:
        hint = "it may hang, or not flush its output; if it is only slow, raise --timeout"
        if self._output:
            hint = f"it sent {quote(self._output[:200].decode(errors='replace'))} with no line end"
        elif self._activity()[1]:
            hint = "it is still busy, as in an endless loop; if it is only slow, raise --timeout"
        else:
            self._stdin.close()
            self._wait_for_exit()
            if self._output:
                hint = "the reply came once its input was closed, so it does not flush each reply"
        return self._error("timeout", f"no reply within {seconds:g} s: {hint}")

    def _error(self, outcome: CaseOutcome, diagnosis: str) -> ReplyError:
        return ReplyError(outcome, diagnosis, self.log)

    def close(self, *, at_once: bool = False) -> None:
        try:
            if not (at_once or self._stdin.closed):
                self._stdin.close()
                self._wait_for_exit()
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
            self._family.end()
            for resource in (self._selector, self._stdin, self._stdout, self._stderr):
                resource.close()
