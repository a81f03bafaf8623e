"""The part of a program's standard error that says why it died.

Python prints the exception below its stack trace. Node, Java, .NET, Ruby, Go and Rust print it
above, where a long trace pushes it out of the last few lines.
"""

import re
from collections.abc import Sequence

_FRAME_ABOVE = re.compile(r'\s+File "')
_FRAME_BELOW = re.compile(r"\s+(at|from) \S")
_PANIC = re.compile(r"panic: |fatal error: |thread .* panicked ")
_LONGEST_LINE = 200
_FRAMES = 4  # kept below the exception's line, where the innermost ones are


def exception_line(log: str) -> str:
    """The line that names the last exception in the log, or nothing."""
    lines = _lines(log)
    at = _last_exception(lines)
    if at is None:
        return ""
    goes_on = lines[at].endswith(":")  # Rust has its message on the next line
    return " ".join(line.strip() for line in lines[at : at + 1 + goes_on])


def excerpt(log: str, most: int) -> str:
    """The end of the log, below the exception and its first frames if they come before that."""
    lines = _lines(log)
    at = _last_exception(lines)
    if at is None or at >= len(lines) - most:
        return "\n".join(lines[-most:])
    head = [*lines[at : at + 1 + _FRAMES], "    ..."]
    return "\n".join([*head, *lines[len(head) - most :]])


def _lines(log: str) -> list[str]:
    return [line[:_LONGEST_LINE].rstrip() for line in log.rstrip().splitlines()]


def _last_exception(lines: Sequence[str]) -> int | None:
    found = None
    is_in_traceback = False
    for at, (line, below) in enumerate(zip(lines, [*lines[1:], ""], strict=False)):
        if line[:1].strip():
            if is_in_traceback or _FRAME_BELOW.match(below) or _PANIC.match(line):
                found = at
            is_in_traceback = False
        elif _FRAME_ABOVE.match(line):
            is_in_traceback = True
    return found
