"""Proofs, knowledge and conformance for The King of Hearts Has Five Sons.

The public interface is listed in ``__init__.pyi``, which gives ``__all__``. Each name is loaded on
first use, because Z3 and the other solvers are slow to import.
"""

import lazy_loader

_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    if name not in __all__:
        return _load(name)  # which raises the usual error
    from khfs_verify.runtime.solver_thread import on_solver_thread

    globals()[name] = on_solver_thread(_load)(name)
    return globals()[name]
