"""Proofs, knowledge and conformance for The King of Hearts Has Five Sons.

The names in ``__all__`` are the public interface. Each is loaded on first use, because Z3 and
the other solvers are slow to import.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from khfs_verify.checking import Verdict, check
    from khfs_verify.errors import Undecided

__all__ = [
    "Undecided",
    "Verdict",
    "check",
]

_HOMES = {
    "checking": ("Verdict", "check"),
    "errors": ("Undecided",),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
