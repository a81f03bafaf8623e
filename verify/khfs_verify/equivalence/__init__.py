"""The proof that the engine, as written, equals the model."""
