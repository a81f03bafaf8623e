"""Exit statuses, messages, progress and output files, the same for every command."""

import json
import os
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from khfs_ref.errors import BadInput, printable

HOLDS, FAILS, BAD_INPUT, UNDECIDED, INTERRUPTED = 0, 1, 2, 3, 130


def complain(message: str) -> None:
    print("khfs:", "\n".join(map(printable, message.split("\n"))), file=sys.stderr)


def print_json(value: object) -> None:
    print(json.dumps(value))


def wrapped(text: str, indent: str = "") -> str:
    width = min(100, shutil.get_terminal_size().columns)
    return textwrap.fill(text, width, initial_indent=indent, subsequent_indent=indent)


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """A status line that rewrites itself on a terminal, and is silent elsewhere."""

    def show(status: str) -> None:
        if sys.stderr.isatty():
            width = shutil.get_terminal_size().columns - 1
            print(f"\r\x1b[K{printable(status)[:width]}", end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        show("")


def write_file(path: str | Path, text: str, *, overwrite: bool) -> None:
    """Write all of ``text`` or leave the file as it was."""
    target = Path(path)
    draft = target.parent / f".{target.name}.{os.getpid()}.part"
    try:
        if target.exists() and not target.is_file():
            target.write_text(text, encoding="utf-8")  # a device or a pipe is not ours to replace
            return
        if target.exists() and not overwrite:
            raise BadInput(f"{path}: the file exists; choose another name, or add --force")
        try:
            draft.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise BadInput(f"{path}: cannot write the file: {error.strerror}") from None
