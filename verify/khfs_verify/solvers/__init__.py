"""Thin wrappers around the solvers. They know nothing of the game.

``terms``        Z3 terms, with constant folding
``smt``          Z3
``sat``          CaDiCaL, in a process of its own
``abc``          ABC's IC3, likewise
``bdd``          OxiDD, within a budget of time and memory
``obligations``  proof obligations, inductions, their discharge on other cores, and SMT-LIB
``cvc5``         a second solver for exported obligations

None of them takes a timeout or an ``unknown`` for an answer.
"""
