"""Exit statuses, messages, progress and output files, the same for every command."""

import json
import os
import shutil
import sys
import textwrap
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from pathlib import Path
from typing import TextIO
from unicodedata import combining, east_asian_width

from khfs_ref.errors import BadInput, listed, printable
from khfs_verify.runtime.signals import winding_up

HOLDS, FAILS, BAD_INPUT, UNDECIDED, INTERRUPTED = 0, 1, 2, 3, 130


def exit_status(statuses: Collection[str]) -> int:
    if "refuted" in statuses or "failed" in statuses:
        return FAILS
    return UNDECIDED if "unknown" in statuses else HOLDS


def complain(message: str) -> None:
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


def wrapped(text: str, indent: str = "", hanging: str | None = None) -> str:
    width = min(100, shutil.get_terminal_size((100, 24)).columns)
    return textwrap.fill(text, width, initial_indent=indent, subsequent_indent=hanging or indent)


def seats_in_words(tables: Sequence[int]) -> str:
    return f"{listed(map(str, tables))} seats"


def columns(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """Rows as lines, with the first column flush left and the others flush right."""
    widths = [max(map(_width, column)) for column in zip_longest(*rows, fillvalue="")]
    for row in rows:
        pads = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=False)]
        cells = [pad + cell for cell, pad in zip(row, pads, strict=True)]
        yield "  ".join([row[0] + pads[0], *cells[1:]]).rstrip() if row else ""


def _width(text: str) -> int:
    return sum(0 if combining(c) else 2 if east_asian_width(c) in "WF" else 1 for c in text)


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


def check_writable(path: str, *, starts_with: str) -> None:
    """Refuse, before any long work, a place that cannot be written or that holds another kind of
    file. An earlier report of the same kind may be replaced."""
    target = Path(path)
    try:
        if target.is_dir() or not target.parent.is_dir():
            raise BadInput(f"{path}: cannot write the file: it is a folder, or has no folder")
        if target.is_file():
            with target.open("rb") as file:
                start = file.read(len(starts_with))
            if start not in (b"", starts_with.encode()):
                raise BadInput(
                    f"{path}: the file exists and is not one of ours; choose another name"
                )
    except OSError as error:
        raise BadInput(f"{path}: cannot write the file: {error.strerror}") from None


def write_file(path: str | Path, text: str | bytes | Iterable[str], *, overwrite: bool) -> None:
    """Write all of ``text``, which may come in parts, or leave the file as it was."""
    target = Path(path)
    draft = target.parent / f".{target.name}.{os.getpid()}.part"
    try:
        if target.exists() and not target.is_file():
            _write(target, text)  # a device or a pipe is not ours to replace
            return
        if target.exists() and not overwrite:
            raise BadInput(f"{path}: the file exists; choose another name, or add --force")
        with winding_up():
            try:
                _write(draft, text)
                draft.replace(target)
            finally:
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise BadInput(f"{path}: cannot write the file: {error.strerror}") from None


def _write(path: Path, text: str | bytes | Iterable[str]) -> None:
    if isinstance(text, bytes):
        path.write_bytes(text)
        return
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
        file.writelines([text] if isinstance(text, str) else text)
