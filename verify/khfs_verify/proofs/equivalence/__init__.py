"""The proof that the engine's own source equals the model."""
