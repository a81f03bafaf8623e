"""Proofs, knowledge and conformance for The King of Hearts Has Five Sons.

The public interface is listed in ``__init__.pyi``, which gives ``__all__``. Each name is loaded on
first use, because Z3 and the other solvers are slow to import.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
