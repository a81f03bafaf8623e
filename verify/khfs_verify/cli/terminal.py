"""Exit statuses, the standard streams and the layout of text, the same for every command."""

import io
import json
import os
import shutil
import sys
import textwrap
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from typing import TextIO
from unicodedata import category, east_asian_width

from khfs_ref.errors import listed, printable
from khfs_verify.runtime.files import OutputFile

HOLDS = 0
FAILS = 1
BAD_INPUT = 2
UNDECIDED = 3
OUR_FAULT = 70
INTERRUPTED = 130
READER_GONE = 141


def exit_status(statuses: Collection[str]) -> int:
    """The worst of several results. One failure outweighs any number of unknowns."""
    if "refuted" in statuses or "failed" in statuses:
        return FAILS
    return UNDECIDED if "unknown" in statuses else HOLDS


def prepare_streams() -> None:
    """Make the standard streams take any character, and raise an error if output is lost."""
    if sys.stderr is None:  # it was closed
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115
        os.set_inheritable(sys.stderr.fileno(), True)  # for the workers
    out = sys.__stdout__
    if out is not None and out is sys.stdout and isinstance(out.buffer, io.RawIOBase):
        # Under PYTHONUNBUFFERED, Python drops the rest of a short write. A buffer tries again.
        sys.stdout = open(out.fileno(), "w", buffering=1, encoding=out.encoding, closefd=False)  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def complain(message: str) -> None:
    """Say something on standard error, with its control characters escaped."""
    try:
        _show_status("")
        print("khfs:", "\n".join(map(printable, message.split("\n"))), file=sys.stderr, flush=True)
    except OSError:  # nobody can be told, but the exit status must still be right
        silence(sys.stderr)


def silence(stream: TextIO) -> None:
    """Give up on a stream that cannot be written. Otherwise Python tries again as it exits."""
    try:
        stream.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def print_json(value: object) -> None:
    print(json.dumps(value))


def print_lines(lines: Iterable[str]) -> None:
    print("".join(f"{line}\n" for line in lines), end="", flush=True)


def say_written(output: OutputFile, what: str) -> None:
    if not output.is_stream:  # which may be standard output itself
        print(f"wrote {printable(output.name)}: {what}")


def wrapped(text: str, indent: str = "", hanging: str | None = None) -> str:
    """A paragraph that fits the terminal. ``hanging`` is the indent of its later lines."""
    width = min(100, shutil.get_terminal_size((100, 24)).columns)
    return textwrap.fill(
        text,
        width,
        initial_indent=indent,
        subsequent_indent=hanging or indent,
        break_on_hyphens=False,
    )


def seats_in_words(tables: Sequence[int]) -> str:
    return f"{listed(map(str, tables))} seats"


def columns(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """Rows as lines, with the first column flush left and the others flush right."""
    widths = [max(map(_width, column)) for column in zip_longest(*rows, fillvalue="")]
    for row in rows:
        cells: list[str] = []
        for cell, width in zip(row, widths, strict=False):
            padding = " " * (width - _width(cell))
            cells.append(padding + cell if cells else cell + padding)
        yield "  ".join(cells).rstrip()


def _width(text: str) -> int:
    """How many columns of a terminal the text takes."""
    drawn = (c for c in text if category(c) not in ("Mn", "Me", "Cf"))
    return sum(2 if east_asian_width(c) in "WF" else 1 for c in drawn)


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """A status line that rewrites itself on a terminal, and is silent elsewhere."""
    try:
        yield _show_status
    finally:
        _show_status("")


def _show_status(status: str) -> None:
    if sys.stderr.isatty():
        width = shutil.get_terminal_size().columns - 1
        print(f"\r\x1b[K{printable(status)[:width]}", end="", file=sys.stderr, flush=True)
