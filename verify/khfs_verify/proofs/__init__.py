"""Proving the theorems about the model, and that the engine equals the model.

``run`` is the entry point. For each of the ``scopes`` it has ``prover`` prove the theorems by
inductive invariants, and ``bmc`` find the games that show each proof to be worth having.
``equivalence`` is the proof about the engine.
"""
