"""Figures of speed and memory, each beside a peer or a baseline. Run with ``make bench``.

Only the commands and the public API are measured, so the same code can measure another release.
The exception is ``aiger``, which hands our model checker's circuits to ABC.
"""
