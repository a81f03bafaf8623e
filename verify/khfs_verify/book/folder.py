"""The folder of a book, and what in it may be replaced.

A manifest lists the files that khfs wrote there. A folder that has other things and no manifest is
not ours, and is left alone. In a folder of ours, a file that somebody else has put there stays, and
a source that somebody has edited is replaced only by force.
"""

import os
import shutil
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Literal

import msgspec

from khfs_ref.errors import BadInput, printable
from khfs_verify.runtime.files import OutputFolder, write_file
from khfs_verify.runtime.signals import winding_up

SOURCE = "source"
CACHE = "source/cache"
_MANIFEST = ".khfs-book.json"


class _Manifest(msgspec.Struct):
    """The digests that each file may have. It has two while it is being replaced."""

    format: Literal["khfs-book"]
    files: dict[str, list[str]]


class BookFolder:
    """A place that has been checked for a book. Every failure raises :class:`BadInput`."""

    def __init__(self, name: str, *, force: bool = False) -> None:
        OutputFolder(name, lambda _: False)  # which checks that it can be a folder
        self._name = printable(name)
        self._path = Path(name).absolute()
        self._force = force
        nearest = next(path for path in (self._path, *self._path.parents) if path.exists())
        if not os.access(nearest, os.W_OK):
            raise BadInput(f"{self._name}: cannot write the book: the folder is read-only")
        self._checked_files()

    def lend_cache(self, draft: Path) -> None:
        """Copy the cache into a new book, marked as unused."""
        for name in self._checked_files():
            if _is_cached(name):
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                os.utime(shutil.copyfile(self._path / name, draft / name), (0, 0))

    def replace_with(self, draft: Path) -> None:
        """Put in the files of the new book, but for what it has not used of the cache."""
        old = self._checked_files()
        new = {
            name: path
            for name, path in _files_in(draft).items()
            if path.stat().st_mtime or not _is_cached(name)
        }
        for name in new.keys() - old.keys():
            if os.path.lexists(self._path / name) and not _is_cached(name):
                self._refuse(name, "is not one of ours, and the book has a file of that name")
        digests = {name: [_digest(path)] for name, path in new.items()}
        both = {name: old.get(name, []) + digests.get(name, []) for name in (*old, *new)}
        with winding_up():
            write_file(self._path / _MANIFEST, msgspec.json.encode(_Manifest("khfs-book", both)))
            for name, path in new.items():
                write_file(self._path / name, path.read_bytes())
            for name in old.keys() - new.keys():
                (self._path / name).unlink()
                with suppress(OSError):  # it has other files
                    (self._path / name).parent.rmdir()
            write_file(self._path / _MANIFEST, msgspec.json.encode(_Manifest("khfs-book", digests)))

    def _checked_files(self) -> dict[str, list[str]]:
        """Those of ours that are there. The manifest's names are never used as paths."""
        if not self._path.exists() or not any(self._path.iterdir()):
            return {}
        try:
            listed = msgspec.json.decode(
                (self._path / _MANIFEST).read_bytes(), type=_Manifest
            ).files
        except (OSError, msgspec.DecodeError):
            raise BadInput(
                f"{self._name}: the folder is neither empty nor a book of khfs; choose another name"
            ) from None
        there = {name: path for name, path in _files_in(self._path).items() if name in listed}
        for name, path in there.items():
            is_source = name.startswith(f"{SOURCE}/") and not _is_cached(name)
            if is_source and _digest(path) not in listed[name]:
                self._refuse(name, "has been edited since khfs wrote it")
        return {name: listed[name] for name in there}

    def _refuse(self, name: str, cause: str) -> None:
        if not self._force:
            remedy = "move it away, choose another folder, or add --force to replace it"
            raise BadInput(f"{self._name}: {printable(name)} {cause}; {remedy}")


def _is_cached(name: str) -> bool:
    return name.startswith(f"{CACHE}/")


def _files_in(folder: Path) -> dict[str, Path]:
    """By relative name. We write no symbolic link, so none is ours."""
    files = (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
    return {path.relative_to(folder).as_posix(): path for path in files}


def _digest(path: Path) -> str:
    return sha256(path.read_bytes()).hexdigest()[:16]
