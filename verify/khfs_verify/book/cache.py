"""Memoisation on disk, for answers that take a solver long to find.

An answer is kept under a digest of the question, of every file of khfs and of Z3's version. So no
change to the code leaves an old answer in use. It is kept as JSON, which runs nothing when it is
read. The wording of house rules is no part of a question.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar, TypeVarTuple, get_type_hints

import msgspec

import khfs_ref
import khfs_verify
from khfs_ref import Rules
from khfs_ref.rulebook import SPEC
from khfs_verify.runtime.files import write_file
from khfs_verify.runtime.workers import Workers

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

# Each folder by its place in a wheel, where the specification lies inside ``khfs_ref``.
SOURCES = {
    "khfs_ref": Path(khfs_ref.__file__).parent,
    "khfs_ref/spec": SPEC,
    "khfs_verify": Path(khfs_verify.__file__).parent,
}


def fingerprint(sources: Mapping[str, Path]) -> str:
    """A digest of Z3's version, and of the name and content of each file in these folders."""
    files = {
        f"{name}/{path.relative_to(folder).as_posix()}": path.read_bytes()
        for name, folder in sources.items()
        for path in folder.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    return _digest(version("z3-solver"), sorted(files.items()))


@dataclass(frozen=True)
class Cache:
    """An entry that is used is touched, so that a caller can tell which were not."""

    folder: Path

    def call(self, function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """The function's value, from the cache if it is there."""
        return self.start(Workers(), "", function, *arguments)()

    def start(
        self,
        workers: Workers,
        label: str,
        function: Callable[[*Arguments], T],
        *arguments: *Arguments,
    ) -> Callable[[], T]:
        """As :meth:`Workers.start`, but a value that is kept costs no job."""
        unworded = tuple(map(_unworded, arguments))
        key = function.__name__, *unworded
        kept: T | None = self.read(key, get_type_hints(function)["return"])
        if kept is not None:
            return lambda: kept
        job = workers.start(label, function, *unworded)
        return lambda: self.keep(key, job())

    def read(self, key: tuple[object, ...], shape: type[T]) -> T | None:
        """None if there is no such entry, or it is damaged."""
        path = self._path(key, "answer.json")
        with suppress(OSError, msgspec.DecodeError):
            value = msgspec.json.decode(path.read_bytes(), type=shape)
            path.touch()
            return value
        return None

    def keep(self, key: tuple[object, ...], value: T) -> T:
        write_file(self._path(key, "answer.json"), msgspec.json.encode(value))
        return value

    def file(self, name: str, key: tuple[object, ...], content: Callable[[], str]) -> Path:
        """A file of this name, whose content depends only on the key."""
        path = self._path(key, name)
        if not path.is_file():
            write_file(path, content())
        path.touch()
        return path

    def _path(self, key: tuple[object, ...], name: str) -> Path:
        return self.folder / _digest(own_fingerprint(), *map(_unworded, key)) / name


def _unworded(value: object) -> object:
    return replace(value, wording=()) if isinstance(value, Rules) else value


@cache
def own_fingerprint() -> str:
    return fingerprint(SOURCES)


def _digest(*parts: object) -> str:
    return sha256(ascii(parts).encode()).hexdigest()[:20]
