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
