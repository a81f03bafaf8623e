"""How well the conformance suite finds faults: mutants of the engine, and the measurements."""
