"""Proving the theorems about the model, and that the engine equals the model.

``run`` is the entry point. For each of the ``scopes`` it has ``prover`` prove the theorems by
inductive invariants, and ``bmc`` find the games that show each proof to be worth having.
``mutation`` tests the prover, and ``replay`` has the engine confirm the games. ``equivalence``
holds the proofs about the engine.
"""
