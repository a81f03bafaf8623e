"""The proof that the engine's own source equals the model. Start with ``bisimulation``.

``correspondence`` is the relation that it keeps. ``symbolic_execution`` turns the engine's code
into formulas, ``inputs`` gives that code its arguments, and ``whitelist`` checks first that the
code is of a kind that can be executed in this way.

``deals`` proves that both allow the same deals, and ``deal_table`` is the engine's side of it.
"""
