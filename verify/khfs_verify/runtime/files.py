"""Output files: which may be replaced, and how they are written.

A command names all of its outputs to one :class:`Outputs` before it starts work, so a mistake
costs no time. Each path is resolved there and then, and a later ``os.chdir`` cannot move it. An
existing file is replaced only if its content shows that we wrote it, or with ``--force``.

A file is written beside its target and then renamed, so it is never seen half written. A symbolic
link is followed, and the file keeps its mode. A device or a pipe is written to directly.
"""

import os
import re
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from khfs_ref.errors import BadInput
from khfs_verify.runtime.signals import winding_up

Content = str | bytes | Iterable[str]
# Says, of an existing file that is open for reading, whether it is an earlier output of ours.
Recogniser = Callable[[BinaryIO], bool]

_HEAD_BYTES = 1_000
_STANDARD_STREAMS = {1: "standard output", 2: "standard error"}


def starts_with(pattern: str) -> Recogniser:
    """Recognise a file whose start matches this regular expression."""
    return lambda file: re.match(pattern, file.read(_HEAD_BYTES).decode("latin-1")) is not None


def write_file(path: str | Path, content: Content) -> None:
    """Write a file at once, whatever it holds now, and make its folder if need be.

    This is for paths that no user chose.
    """
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    OutputFile(path, force=True).write(content)


class Outputs:
    """The files that one command writes. None may be one of its ``inputs``, or another output."""

    def __init__(self, inputs: Iterable[str | Path | None] = ()) -> None:
        self._uses: dict[object, str] = {}
        for descriptor, stream in _STANDARD_STREAMS.items():
            self._uses[_identity(descriptor)] = f"{stream} goes to the same file"
        for name in filter(None, inputs):
            self._uses[_identity(0 if name == "-" else name)] = "the command reads that very file"

    def add(
        self, name: str | Path, ours: Recogniser | None = None, *, force: bool = False
    ) -> "OutputFile":
        """One more :class:`OutputFile`. Raises :class:`BadInput` if it may not be written."""
        identity = _identity(name)
        if identity is not None and identity in self._uses:
            raise BadInput(f"{name}: {self._uses[identity]}; choose another name")
        self._uses[identity] = "another output goes to the same file"
        return OutputFile(name, ours, force=force)


def is_same_file(one: str, other: str) -> bool:
    return _identity(one) == _identity(other)


def _identity(file: str | Path | int) -> object:
    """A value that is equal for all names of one file, be it there yet or not.

    It is None for a device or a pipe, which can take several outputs and lose none.
    """
    try:
        status = os.stat(file)
    except OSError:
        return None if isinstance(file, int) else os.path.normcase(os.path.realpath(file))
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


class OutputFile:
    """A place that has been checked for writing. Every failure raises :class:`BadInput`.

    A file that is there is replaced with ``force``, or if it is empty or ``ours`` recognises it.
    With no recogniser, only ``force`` replaces it.
    """

    def __init__(
        self, name: str | Path, ours: Recogniser | None = None, *, force: bool = False
    ) -> None:
        self.name = str(name)
        self._ours = ours
        self._force = force
        with self._reporting_errors():
            given = Path(name)
            # A device or a pipe. It is not resolved, since /dev/stdout may lead to no real path.
            self.is_stream = given.exists() and not given.is_file() and not given.is_dir()
            self.path = given.absolute() if self.is_stream else Path(os.path.realpath(given))
            self._check()

    def write(self, content: Content) -> None:
        """Write all of ``content``, which may come in parts, or leave the file as it was."""
        with self._reporting_errors():
            if self.is_stream:
                with self.path.open("wb") as stream:
                    stream.writelines(_encoded(content))
            else:
                self._check()  # again, since the work may have taken long
                with self._draft(content) as draft:
                    draft.replace(self.path)

    def swap(self, expected: bytes, content: bytes) -> bool:
        """Compare and swap: write ``content`` only if the file still holds ``expected``.

        A missing file counts as empty. Once this returns true, the content is on the disk.
        """
        with self._reporting_errors(), self._draft(content, syncs=True) as draft:
            if self.path.exists() and not os.access(self.path, os.W_OK):
                raise self._cannot_write("it is read-only")
            with _holding(self.path.parent):
                if (self.path.read_bytes() if self.path.exists() else b"") != expected:
                    return False
                draft.replace(self.path)
        return True

    @contextmanager
    def log(self, heading: str) -> Iterator[Callable[[str], None]]:
        """Start the file afresh with ``heading``. Yields a function that appends a line at once."""
        if not self.is_stream:
            self.write("")
        with self._reporting_errors():
            file = self.path.open("ab", buffering=0)

        def append(line: str) -> None:
            data = b"".join(_encoded(f"{line}\n"))
            with self._reporting_errors():
                while data:  # an unbuffered write may be short
                    data = data[file.write(data) :]

        with file:
            append(heading)
            yield append

    def _check(self) -> None:
        if self.is_stream:
            return
        if self.path.is_dir() or not self.path.parent.is_dir():
            raise self._cannot_write("it is a folder, or has no folder")
        if not os.access(self.path.parent, os.W_OK):
            raise self._cannot_write("its folder is read-only")
        existing = self._status()
        if existing is None or self._force:
            return
        if self._ours is None:
            raise BadInput(f"{self.name}: the file exists; choose another name, or add --force")
        with self.path.open("rb") as file:
            if existing.st_size > 0 and not self._ours(file):
                raise BadInput(
                    f"{self.name}: the file exists and is not one of ours; choose another name"
                )

    @contextmanager
    def _draft(self, content: Content, *, syncs: bool = False) -> Iterator[Path]:
        draft = self.path.with_name(f".khfs-{os.urandom(6).hex()}.part")
        existing = self._status()
        with winding_up():  # so that a signal leaves no draft behind
            try:
                # The draft of a private file is private from the start.
                draft.touch(0o600 if existing else 0o666, exist_ok=False)
                with draft.open("wb") as file:
                    file.writelines(_encoded(content))
                    if syncs:
                        file.flush()
                        os.fsync(file.fileno())
                if existing:
                    _copy_rights(existing, draft)
                yield draft
            finally:
                draft.unlink(missing_ok=True)

    def _status(self) -> os.stat_result | None:
        try:
            return self.path.stat()
        except FileNotFoundError:
            return None

    @contextmanager
    def _reporting_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise self._cannot_write(error.strerror) from None

    def _cannot_write(self, cause: str | None) -> BadInput:
        return BadInput(f"{self.name}: cannot write the file: {cause}")


class OutputFolder:
    """A folder for files of one kind, whose names are known only after the work."""

    def __init__(self, name: str, ours: Recogniser) -> None:
        self._name = name
        self._path = Path(name).absolute()
        self._ours = ours
        nearest = next(path for path in (self._path, *self._path.parents) if os.path.lexists(path))
        if not nearest.is_dir():
            raise BadInput(f"{name}: cannot make the folder: {nearest} is a file")

    def write(self, contents: dict[str, str]) -> None:
        """Write each text under its relative name. If one file is refused, none is written."""
        try:
            for name in contents:
                (self._path / name).parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise BadInput(f"{self._name}: cannot make the folder: {error.strerror}") from None
        outputs = Outputs()
        files = {name: outputs.add(self._path / name, self._ours) for name in contents}
        for name, file in files.items():
            file.write(contents[name])


@contextmanager
def _holding(folder: Path) -> Iterator[None]:
    """Keep our other processes from swapping a file in the folder, and then sync its entries."""
    if sys.platform == "win32":  # which cannot open a folder
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # not every file system can do these two
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
        with suppress(OSError):
            os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _encoded(content: Content) -> Iterable[bytes]:
    if isinstance(content, bytes):
        return [content]
    parts = [content] if isinstance(content, str) else content
    return (part.encode(errors="backslashreplace") for part in parts)


def _copy_rights(original: os.stat_result, path: Path) -> None:
    """Give ``path`` the mode of the original and, as far as we may, its group and its owner."""
    if hasattr(os, "chown"):
        with suppress(OSError):
            os.chown(path, -1, original.st_gid)
            os.chown(path, original.st_uid, -1)
    with suppress(PermissionError):  # some file systems have no modes
        path.chmod(stat.S_IMODE(original.st_mode))
